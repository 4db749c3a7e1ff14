"""Staff are people: their decisions stack, no stale form overwrites a colleague's, and each undoes their own."""

import re
from html import unescape

import pytest

from grader import InputError, history, undo
from grader.summaries.history import history_summary
from tests.courses import OWN, WRITTEN
from tests.serving import decide, finished, ticks_on
from tests.support import kmquiz_here, rows_of

CLOSED = "2031-01-21"


def item(ta, student="ant", part="q1"):
    return ta.get(f"{ta.home}/item?student={student}&part={part}")


def dates_form(head):
    shown = re.findall(r'name="was\.(\w+)" value="([^"]*)"', finished(head, head.get(head.home)).text)
    return {prefix + name: unescape(value) for name, value in shown for prefix in ("", "was.")}


def set_dates(head, form, **typed):
    return finished(head, head.post(f"{head.home}/grade", form | typed))


def allow(ta, student, action, **fields):
    page = ta.get(f"{ta.home}/student?student={student}")
    token = re.search(rf'value="(\w+)"><input type="hidden" name="do" value="{action}"', page.text)[1]
    return ta.post(page.path, {"do": action, "token": token} | fields)


@pytest.fixture
def written(draft):
    draft.add(WRITTEN).issue()
    for student in ("ant", "bee", "cat"):
        draft.student(student).hand_in({"q1": "It falls."})
    finished(tess := draft.staff("Tess"), tess.get(tess.home))
    return draft


def test_a_comment_never_changes_marks_and_its_row_takes_back_only_itself(written):
    decide(tess := written.staff("Tess"), item(tess), marks="3", twins=[])
    written.grade()
    for row, total, comment in [
        ("ant,q1,,Neat", "3", "Neat"),
        ("", "3", ""),
        ("ant,q1,1,Less", "1", "Less"),
        ("", "3", ""),
    ]:
        written.override(row)
        result = written.grade().students["ant"]
        assert (result.total, result.parts["q1"].override.comment) == (total, comment)


def test_a_form_from_an_older_page_changes_only_what_was_typed_in_it(course):
    head = course.staff()
    older = dates_form(head)
    set_dates(head, dates_form(head), due="2031-01-21 17:00 IST", late_penalty="12.5% a day")
    set_dates(head, older, grace="15 minutes")
    now = dates_form(head)
    assert (now["due"], now["late_penalty"], now["grace"]) == ("2031-01-21 17:00", "12.5% a day", "15 minutes")
    refused = set_dates(head, older, due="2031-01-30")
    assert refused.status == 409 and dates_form(head) == now


def test_a_second_look_starts_from_the_items_that_were_earned(written):
    tess = written.staff("Tess")
    decide(tess, page := item(tess), tick=ticks_on(page)[:3], twins=[])
    page = item(tess)
    ticked = re.findall(r'name="tick" value="(\w+)" data-key="\d" checked', page.text)
    decide(tess, page, tick=[*ticked, ticks_on(page)[3]], twins=[])
    assert written.marks()["ant"] == ("graded", "4")


def test_a_box_that_was_unticked_stays_so_after_a_slip(written):
    tess = written.staff("Tess")
    decide(tess, decide(tess, item(tess), marks="44", twins=[]), marks="4")
    assert [status for status, _ in written.marks().values()] == ["graded", "review", "review"]


def test_undo_takes_back_ones_own_change_and_first_says_whose_marks_move(written):
    tess, theo = written.staff("Tess"), written.staff("Theo")
    decide(tess, item(tess, "ant"), marks="1", twins=[])
    decide(theo, item(theo, "bee"), marks="2", twins=[])
    own, his = (re.search(r'href="([^"]*)" data-key="z"', ta.get(f"{ta.home}/history").text)[1] for ta in (tess, theo))
    asked = tess.get(own)
    assert "Marks will move for 1: ant 1 → none" in asked.words and written.marks()["ant"] == ("graded", "1")
    assert tess.post(his).status == 403
    finished(tess, tess.post(own))
    assert list(written.marks().values())[:2] == [("review", None), ("graded", "2")]
    with pytest.raises(InputError, match=r"Tess has nothing to undo.*by Theo: --change"):
        undo(written.week, author="Tess")
    said = kmquiz_here("undo", written.folder, "--change", his.rpartition("=")[2]).stdout
    assert said.index("bee: 2 → none") < said.index("Took back")


def test_an_earlier_change_of_the_dates_is_undone_by_itself(course):
    course.grade(due="2031-01-25", author="one")
    course.grade(grace="5 minutes", author="other")
    undo(course.week, author="one")
    policy = course.grade().results.policy
    assert (policy.due, policy.grace) == ("2031-01-19T23:59:00", 300)


def test_the_history_says_what_changed_and_whose_marks_moved(course):
    course.student("ant").hand_in(course.right("ant"))
    head = course.staff()
    set_dates(head, dates_form(head), due="2031-01-14 12:00")
    set_dates(head, dates_form(head), late_penalty="50%")
    set_dates(head, {}, solutions="release")
    for told in (head.get(f"{head.home}/history").words, " ".join(history_summary(history(course.folder)).split())):
        assert all(words in told for words in ("due 2031-01-14 12:00 IST", "late penalty of 50%", "feedback released"))
        assert "2 → 1" in told and "1 → 1" not in told


def test_students_see_the_rubric_that_they_were_marked_by(written):
    tess, ant = written.staff("Tess"), written.student("ant")
    decide(tess, page := item(tess), tick=ticks_on(page)[:1])
    tess.post(f"{tess.home}/rubric?part=q1", {"entry": ticks_on(page)[0], "marks": "2", "text": "It goes down"})
    written.clock.set(CLOSED)
    written.grade(feedback=True)
    for shown in (ant.get(f"{ant.home}/marks").text, (written.week / "results/feedback/ant.html").read_text()):
        assert shown.count("It goes down") == 2 and shown.count("It falls") == 1  # the one is their own answer


def test_both_requests_about_one_part_are_kept(course):
    ant, tess = course.student("ant"), course.staff("Tess")
    ant.hand_in({"q1": "1"})
    course.clock.set(CLOSED)
    for reason in ("First reason", "Second reason"):
        page = ant.post(f"{ant.home}/marks", {"part": "q1", "reason": reason})
    course.grade()
    for shown in (page.words, item(tess).words, course.reasons()):
        assert "First reason" in shown and "Second reason" in shown


def test_a_student_whose_notebook_was_damaged_is_told_that_nothing_was_marked(course):
    (path := course.root / "ant.ipynb").write_text("{")
    course.override("ant,checked")
    course.grade(path)
    course.clock.set(CLOSED)
    page = (ant := course.student("ant")).get(f"{ant.home}/marks")
    assert page.status == 200 and "Nothing that you handed in could be marked" in page.words


@pytest.mark.parametrize(
    ("entry", "until", "said"),
    [("", "2 days", "no due date"), ("", "2031-01-01", "in the past"), ("due = 2031-01-19", "2031-01-18", "is due at")],
)
def test_an_extension_that_gives_no_time_is_refused(draft, entry, until, said):
    draft.add(OWN, entry=entry).issue()
    assert said in allow(draft.staff("Tess"), "ant", "more-time", until=until).words
    draft.override(f"ant,extension,{until}")
    with pytest.raises(InputError, match=f"row 2: .*{said}"):
        draft.grade()


def test_a_ta_has_their_sections_and_the_instructor_has_the_rest(written):
    only_b, tess = written.staff("Only B"), written.staff("Tess")
    assert "student=cat" in finished(only_b, only_b.get(f"{only_b.home}/queue")).path
    page = item(only_b, "cat")
    assert "Also for" not in page.words and decide(only_b, page, give="full", twins=["x ant"]).status == 403
    assert allow(only_b, "cat", "more-time", until="2 days").status == 200
    closed = ["item?student=ant&part=q1", "student?student=ant", "report", "files/grades.csv"]
    assert {only_b.get(f"{only_b.home}/{end}").status for end in closed} == {only_b.get("/staff/term").status} == {403}
    refused = [tess.post(f"{tess.home}/grade", fields) for fields in ({"due": "2031-02-01"}, {"solutions": "release"})]
    refused += [tess.get(path) for path in (f"{tess.home}/files/links.csv", "/staff/files/staff-links.csv")]
    refused += [tess.post(f"{tess.home}/student?student=ant", {"do": "replace link"}), tess.post("/staff/link")]
    assert {reply.status for reply in refused} == {403}
    assert "/link/" not in tess.get("/staff").text + tess.get(f"{tess.home}/student?student=ant").text
    assert written.student("ant").get("/staff").status == 403


def test_someone_who_leaves_the_course_file_loses_their_link(course):
    theo, cat = course.staff("Theo"), course.student("cat")
    course.change('[[staff]]\nname = "Theo"\n', "", "course.toml")
    course.edit("cat,Sample Cat,B", "dog,Sample Dog,B", "roster.csv")
    assert (theo.get("/staff").status, cat.get(cat.home).status) == (403, 403)
    assert [row["name"] for row in rows_of(course.folder / "staff-links.csv")] == ["Sample Head", "Tess", "Only B"]


def test_parts_are_listed_in_the_order_of_the_quiz(draft):
    draft.add(*[OWN] * 8, WRITTEN, WRITTEN).issue()
    draft.student("ant").hand_in({"q9": "Nine", "q10": "Ten"})
    draft.grade()
    assert [row["part"] for row in rows_of(draft.week / "results/review.csv")] == ["q9", "q10"]


def test_the_report_counts_a_shuffled_choice_by_its_text(course):
    for student in ("ant", "bee", "cat"):
        page = (device := course.student(student)).get(device.home)
        device.hand_in({"q2": re.search(r"([ABC])\W{1,3}three", page.words)[1]})
    course.grade()
    assert "<code>three</code> (3)" in (course.week / "results/report.html").read_text()


def test_the_course_page_counts_what_each_ta_has_to_review(draft):
    draft.add(OWN, WRITTEN).issue()
    for student in ("ant", "bee", "cat"):
        draft.student(student).hand_in({"q2": f"Because {student} says so"})
    tess, only_b = draft.staff("Tess"), draft.staff("Only B")
    assert "See what is new" in tess.get("/staff").words
    draft.grade()
    assert '/queue">3</a>' in tess.get("/staff").text
    assert '/queue">1</a>' in only_b.get("/staff").text
