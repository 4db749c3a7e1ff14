import csv
import re
from io import StringIO

from grader import generate, history
from grader.web import jobs
from tests.grader.web.conftest import QUIZZES
from tests.serving import decide, finished, links_of, ticks_on
from tests.support import Week, zipped

PUZZLE = "see my paper"


def test_two_tas_share_the_queue_and_neither_overwrites_the_other(course, served):
    for name in ("s001", "s002"):
        course.student(served.folder, name).hand_in(served.texts(name) | {"q4": PUZZLE})
    tess, theo = course.staff(served.folder), course.staff(served.folder, "Theo")
    hers, his = (finished(ta, ta.get(f"{ta.home}/queue")) for ta in (tess, theo))
    assert ("student=s001" in hers.path, "student=s002" in his.path) == (True, True)
    assert all(each in hers.words for each in (PUZZLE, "Could not be read", "The key", "Sample Ånt"))

    also_hers = theo.get(hers.path)
    assert "Tess has this open too" in also_hers.words
    assert decide(tess, hers).status == 400  # Enter alone gives no marks, not 0
    assert "from 0 to 1" in decide(tess, hers, marks="7").words
    decide(tess, hers, marks="0,5", comment="The right idea.")
    refused = decide(theo, also_hers, give="none")
    assert (refused.status, "Already decided: 0.5 of 1" in refused.words) == (409, True)
    assert served.marks()["s001"] == ("graded", "11/2")
    assert [event.author for event in history(served.folder, "s001").events] == ["s001", "Tess", "Tess"]


def test_equal_answers_the_rubric_and_undo(course, tmp_path):
    week = Week(tmp_path)
    week.folder = course.root / "written"
    for name, text in {"s001": "It falls.", "s002": "It  falls.", "s003": "Magic <script>"}.items():
        course.student(week.folder, name).hand_in({"q1": text})
    ta = course.staff(week.folder)
    page = finished(ta, ta.get(f"{ta.home}/queue"))
    falls, _ = ticks_on(page)
    page = decide(ta, page, tick=[falls], comment="Why finite?")
    assert "Magic &lt;script&gt;" in page.text
    (again,) = re.findall(r'value="(\w+)" data-key="q"', page.text)
    assert "The queue is empty" in finished(ta, decide(ta, page, give=again)).words
    assert set(week.marks().values()) == {("graded", "1")}

    change = {"entry": falls, "marks": "1.5", "text": "It falls"}
    assert "Changed for 3 students" in ta.post(f"{ta.home}/rubric?part=q1", change).words
    assert ta.post(f"{ta.home}/rubric?part=q1", change).status == 409  # it is no longer as they saw it
    parts = {result.parts["q1"] for result in week.grade().students.values()}
    assert {(part.marks, part.override.comment) for part in parts} == {("3/2", "✓ It falls\nWhy finite?")}
    asked = ta.get(re.search(r'href="([^"]*)" data-key="z"', ta.get(f"{ta.home}/history").text)[1])
    assert "Marks will move for 3: s001 1.5 → 1" in asked.words
    assert "Took back" in finished(ta, ta.post(asked.path, {"change": asked.field("change")})).words
    assert set(week.marks().values()) == {("graded", "1")}


def marked_by_rubric(course, served):
    """One student has the first of two items."""
    (served.root / "quiz.toml").write_text(QUIZZES["written"])
    generate(served.root / "quiz.toml", served.folder, replace="q1")
    student, ta = course.student(served.folder), course.staff(served.folder)
    student.hand_in({"q1": "It goes down."})
    page = ta.get(f"{ta.home}/item?student=s001&part=q1")
    decide(ta, page, tick=ticks_on(page)[:1])
    return student, ta


def test_ticked_items_are_withheld_with_the_rubric(course, served):
    student, _ = marked_by_rubric(course, served)
    served.override("s002,extension,2999-01-01")
    served.grade(due="2020-01-01")
    marks = student.get(f"{student.home}/marks").words
    assert ("Marks held back" in marks, "The objective falls" in marks) == (True, False)
    served.grade(withhold=False)
    assert "✓ The objective falls" in student.get(f"{student.home}/marks").words


def test_a_rubric_that_is_changed_in_the_quiz_file_is_the_one_to_tick(course, served):
    _, ta = marked_by_rubric(course, served)
    (served.root / "quiz.toml").write_text(QUIZZES["written"].replace("[{", '[{marks = 2, text = "Ties stay"}, {'))
    generate(served.root / "quiz.toml", served.folder, force=True)
    course.student(served.folder, "s002").hand_in({"q1": "All of that."})
    path, rubric = f"{ta.home}/item?student=s002&part=q1", f"{ta.home}/rubric?part=q1"
    assert "1 Ties stay +2 2 The objective falls +1 3 Labellings are finite +1" in ta.get(path).words

    ta.post(rubric, {"entry": ta.get(rubric).field("entry"), "marks": "1", "text": "The objective falls"})
    page = ta.get(path)
    decide(ta, page, tick=ticks_on(page))
    assert list(served.marks().values())[:2] == [("graded", "1"), ("graded", "4")]


def test_a_deduction_comes_off_and_can_be_changed_for_everyone(course, served):
    rubric = '[{marks = -0.5, text = "Claims the optimum"}, {'
    (served.root / "quiz.toml").write_text(QUIZZES["written"].replace("[{", rubric))
    generate(served.root / "quiz.toml", served.folder, replace="q1")
    course.student(served.folder).hand_in({"q1": "It goes down to the optimum."})
    ta = course.staff(served.folder)
    page = ta.get(f"{ta.home}/item?student=s001&part=q1")
    assert "Claims the optimum −0.5" in page.words
    decide(ta, page, tick=ticks_on(page)[:2])
    assert served.marks()["s001"] == ("graded", "1/2")
    ta.post(f"{ta.home}/rubric?part=q1", {"entry": ticks_on(page)[0], "marks": "-2", "text": "Claims the optimum"})
    assert served.marks()["s001"] == ("graded", "0")


def test_from_a_download_to_the_upload(course, served):
    files = {"s001.ipynb": served.notebook("s001"), "s002.ipynb": b"{", "whose.ipynb": b"{"}
    download, ta = zipped(served.root / "download.zip", files).read_bytes(), course.staff(served.folder)
    done = finished(ta, ta.post(f"{ta.home}/grade", files={"files": ("../download.zip", download)}))
    assert "1 graded, 1 to review, 1 missing" in done.words
    page = finished(ta, ta.get(f"{ta.home}/queue"))
    assert "Whose file is this? download.zip/whose.ipynb" in page.words
    page = ta.post(page.path, {"do": "set aside"})
    assert "damaged or cut off" in page.words
    assert "You skipped 1" in finished(ta, ta.post(f"{ta.home}/queue", {"student": "s002"})).words
    assert "Class report" in finished(ta, ta.get(f"{ta.home}/report")).words
    assert "6 of 6 marks" in ta.get(f"{ta.home}/feedback/s001.html").words

    book = b"Student,ID,SIS User ID,Section,Week 3 (1)\nPoints Possible,,,,12\nAnt,1,s001,A,\n"
    finished(ta, ta.post(f"{ta.home}/grade", files={"gradebook": ("book.csv", book)}))
    assert list(csv.reader(StringIO(ta.get(f"{ta.home}/files/upload.csv").text)))[-1][-1] == "12"
    decide(ta, ta.get(f"{ta.home}/item?student=s001&part=q1"), give="none")
    assert finished(ta, ta.get(f"{ta.home}/files/upload.csv")).status == 404  # never with old marks
    assert ta.get(f"{ta.home}/files/key.json").status == 404
    assert "is not a time" in finished(ta, ta.post(f"{ta.home}/grade", {"due": "soon"})).words


def test_a_job_tells_how_far_it_is(week, tmp_path):
    week.hand_in_all()
    assert "3 graded" in jobs.grading(tmp_path, week.folder, [week.inbox], {"feedback": False})
    _, done, count = jobs.BackgroundJob("Grading", "Tess", tmp_path, None).progress
    assert 1 <= done <= count == 3


def test_release_a_second_look_and_work_that_was_only_saved(course, served):
    student, forgetful, ta = (
        *(course.student(served.folder, s) for s in ("s001", "s002")),
        course.staff(served.folder),
    )
    student.hand_in(served.texts("s001") | {"q2b": "1001"})
    forgetful.post(forgetful.home, served.texts("s002"))
    assert "1 more has saved answers" in finished(ta, ta.get(ta.home)).words

    finished(ta, ta.post(f"{ta.home}/grade", {"solutions": "release"}))
    assert "6 of 6 marks" in ta.get(f"{ta.home}/student?student=bee@example.edu").words
    student.post(f"{student.home}/marks", {"part": "q2b", "reason": "Please look."})
    page = finished(ta, ta.get(f"{ta.home}/queue"))
    assert "Please look." in page.words
    assert "The queue is empty" in finished(ta, decide(ta, page, give="keep", comment="It stands.")).words
    marks = student.get(f"{student.home}/marks").words
    assert all(each in marks for each in ("5 of 6 marks", "It stands.", "has looked at it again"))


def test_a_link_can_be_replaced(course, served):
    old, student, ta = links_of(served.folder)["s001"], course.student(served.folder), course.staff(served.folder)
    student.post(student.home, {"q1": "kept"})
    ta.post(f"{ta.home}/student?student=s001", {"do": "replace link"})
    assert student.get(student.home).status == 403
    assert course.client().get(old.removeprefix(course.address)).status == 404
    assert 'value="kept"' in course.student(served.folder).get(student.home).text


def test_extensions_excusals_and_the_term(course, served):
    ta, rules = course.staff(served.folder), {"due": "2020-01-01 12:00", "late_penalty": "10% a day", "grace": "1 hour"}
    finished(ta, ta.post(f"{ta.home}/grade", rules))
    overview = finished(ta, ta.get(ta.home))
    assert {name: overview.field(name) for name in rules} == rules
    for name, fields in {"s001": {"do": "more-time", "until": "2999-01-01"}, "s002": {"do": "left-out"}}.items():
        page = ta.get(f"{ta.home}/student?student={name}")
        token = re.search(rf'value="(\w+)"><input type="hidden" name="do" value="{fields["do"]}"', page.text)[1]
        assert ta.post(page.path, fields | {"token": token}).status == 200
    ant, bee = (course.student(served.folder, each) for each in ("s001", "s002"))
    assert "after the due date" not in ant.hand_in(served.texts("s001")).words
    assert "8 Jan 2999" in ant.get(f"{ant.home}/marks").words
    assert all("You are excused" in bee.get(bee.home + end).words for end in ("", "/marks"))
    assert served.marks() == {"s001": ("graded", "6"), "s002": ("excused", None), "s003": ("missing", None)}
    assert "is still running for s001. A release shows" in finished(ta, ta.get(ta.home)).words
    assert "Sample Ånt" in ta.get("/staff/term").text


def test_a_practice_quiz_does_not_count_in_the_term(course, week):
    week.hand_in_all()
    week.grade()
    page = jobs.term_page([week.folder, course.root / "practice"])
    assert "<b>3</b>of 3 totals are final" in page


def test_the_pages_know_that_the_first_attempt_counts(course, served):
    served.grade(attempt="first")
    ta, student = course.staff(served.folder), course.student(served.folder)
    assert "<option selected>first" in finished(ta, ta.get(ta.home)).text  # or "Set" would change it
    assert "finish before you hand in" in student.get(student.home).words
    student.hand_in(served.texts("s001"))
    assert "Only your first hand-in counts, and that is in." in student.get(student.home).words


def test_a_return_to_an_earlier_notebook_is_not_lost(course, served):
    ta, student = course.staff(served.folder), course.student(served.folder)
    for answers in ({}, {"q1": "[1]"}, {}):
        student.post(f"{student.home}/notebook", files={"notebook": ("a.ipynb", served.notebook("s001", **answers))})
        finished(ta, ta.post(f"{ta.home}/grade", files={"files": ("s002.ipynb", served.notebook("s002", **answers))}))
    assert list(served.marks().values())[:2] == [("graded", "6"), ("review", "6")]
