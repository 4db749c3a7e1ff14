"""One file and one store for a whole term: its people, its time zone, its scheme, its backups and its next term."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from grader import InputError, backup, generate, grade, term
from grader.issuing.course_file import read_course
from grader.issuing.course_starter import init_course
from grader.operations.live import LiveQuiz
from grader.operations.opening import open_course
from tests.courses import DATES, OWN, ROSTER, SHARED, Clock, SmallCourse, served_here, toml
from tests.serving import Client, Server, links_of
from tests.support import contents, kmquiz, kmquiz_here, quiz, rows_of

SCHEME = """
[[outside]]
name = "viva"
file = "viva.csv"
out_of = 20

[grading]
groups = { weekly = { best = 2 } }
total = "0.3*weekly + max(0.7*final, 0.5*final + 0.2*viva)"
letters = { A = 80, B = 65, C = 50, F = 0 }
"""
TEN, TERM_IS_OVER = f"{OWN}; marks = 10", "2031-06-01"


def opens(port, link):
    return Client(port).get("/link/" + link.rpartition("/")[2]).status == 200


@pytest.fixture
def whole_term(draft):
    for name in ("week1", "week2", "week3"):
        draft.add(TEN, name=name, entry=f'{DATES}; group = "weekly"')
    draft.add(TEN, name="drill", entry='group = "weekly"', head='mode = "practice"').add(TEN, name="final")
    draft.file.write_text(draft.file.read_text() + SCHEME)
    (draft.root / "viva.csv").write_text("id,marks\n")
    draft.issue()
    marks = {"week1": (10, 5, 8), "week2": (2, 5, 8), "week3": (8, 5, 8), "final": (1, 9, 8)}
    for name, given in marks.items():
        draft.override(*(f"{student},q1,{mark}" for student, mark in zip(("ant", "bee", "cat"), given)), quiz=name)
        draft.grade(quiz=name)
    draft.clock.set(TERM_IS_OVER)
    return draft


def test_the_scheme_gives_totals_and_letters(whole_term):
    (whole_term.root / "viva.csv").write_text("Viva marks\n\nID;Name;Marks\nANT;Sample Ant;20\nbee;;9,5\ncat;;\n")
    table = whole_term.term()
    assert list(table["ant"])[2:] == ["week1", "week2", "week3", "drill", "final", "viva", "weekly", "total", "letter"]
    # By hand: 0.3*90 + max(7, 5 + 20) = 52, and 0.3*50 + max(63, 45 + 9.5) = 78. An empty cell is no 0.
    assert [(row["weekly"], row["total"], row["letter"]) for row in table.values()] == [
        ("90", "52", "C"),
        ("50", "78", "B"),
        ("80", "", ""),
    ]
    assert (
        "viva: the total needs a mark, and there is none for cat"
        in kmquiz_here("term", whole_term.folder, "--out", whole_term.root).stdout
    )


def test_a_total_waits_for_a_quiz_that_is_open_or_under_review(whole_term):
    (whole_term.root / "viva.csv").write_text("id,marks\nant,20\nbee,10\ncat,16\n")
    whole_term.override("ant,q1,10", "bee,q1,5", "bee,extension,2031-07-01", "cat,excused")
    assert [row["total"] for row in whole_term.term().values()] == ["52", "", "80"]
    assert whole_term.term()["cat"]["letter"] == "A"
    assert "Falling behind (0)" in (whole_term.root / "term.html").read_text()


def test_a_late_joiner_is_one_edit_and_one_command_while_the_server_runs(whole_term):
    ant, links = whole_term.student("ant"), links_of(whole_term.folder)
    whole_term.add(OWN, name="week4", entry="due = 2031-06-09")
    whole_term.change(SCHEME, "", "course.toml")
    (whole_term.root / "roster.csv").write_text(f"{ROSTER}dog,Sample Dog,B\n")
    assert whole_term.issue().added == ["dog"]
    assert links.items() < links_of(whole_term.folder).items() and "week4" in ant.get("/").words
    assert "Your receipt" in whole_term.student("dog", "week4").hand_in(whole_term.right("dog", "week4")).words
    whole_term.clock.on(days=30)
    assert (whole_term.term()["dog"]["week1"], whole_term.term()["dog"]["total"]) == ("", "100")


def test_a_copy_or_a_practice_quiz_does_not_count_in_a_term_of_lone_quizzes(issue, tmp_path):
    week = issue(quiz(OWN), 2)
    shutil.copytree(week.folder, tmp_path / "week-backup")
    week.grade(week.table(s001=week.texts("s001")))
    (tmp_path / "drill.toml").write_text(quiz(OWN, head='mode = "practice"').replace("week3", "drill"))
    generate(tmp_path / "drill.toml", tmp_path / "week-drill", count=2)
    done = term(sorted(tmp_path.glob("week*")), out=tmp_path / "term.csv")
    assert [row.total for row in done.students.values()] == [1, 0] and list(done.term.quizzes) == ["week3", "drill"]


def test_the_zone_of_the_server_makes_no_work_late(issue, monkeypatch):
    week = issue(quiz(OWN, head='timezone = "America/Los_Angeles"\ndue = "2031-01-14 23:00"\nlate_penalty = "50%"'), 1)
    Clock(monkeypatch)  # 22:30 on the day before, in Los Angeles
    LiveQuiz(week.folder).hand_in("s001", week.texts("s001"))
    assert kmquiz("grade", week.folder, env={"TZ": "Asia/Tokyo"}).returncode == 0
    assert rows_of(week.folder / "results/grades.csv")[0]["total"] == "1"


@pytest.mark.parametrize(("time", "total"), [("17:30", "1"), ("18:01", "3/4")])
def test_a_day_is_a_calendar_day_when_the_clocks_change(issue, time, total):
    head = 'timezone = "America/New_York"\ndue = "29 October 2031, 6:00 PM EDT"\nlate_penalty = "25% a day"'
    week = issue(quiz(OWN, head=head), 1)
    week.override("s001,extension,7 days")
    assert week.marks(week.table(s001=week.texts("s001")), handed_in=f"2031-11-05 {time}")["s001"] == ("graded", total)


def test_a_time_is_taken_as_the_app_prints_it(draft):
    draft.add(entry='due = "2031-01-20 23:59 IST"').issue()
    assert "Due Mon 20 Jan 2031, 23:59 IST" in (ant := draft.student()).get(ant.home).words


def test_a_staff_link_that_was_replaced_stays_dead_beside_another_folder(week, tmp_path):
    other = shutil.copytree(week.folder, tmp_path / "other")
    with Server(other, week.folder) as server:
        old = server.staff_link
    with Server(week.folder, "--new-staff-link"):
        pass
    with Server(other, week.folder) as server:
        assert not opens(server.port, old) and server.staff_link.rpartition("/")[2] not in old


def test_a_new_seed_ends_the_links_of_a_copy_but_not_of_the_folder_itself(course, monkeypatch):
    course.student()
    links, copy = links_of(course.folder), shutil.copytree(course.folder, course.root / "next")
    course.edit("seed of the tests", "next term's seed", "course.toml")
    assert generate(course.file, copy).links_ended and links_of(course.folder) == links
    with served_here(monkeypatch, copy) as port:
        assert not opens(port, links["ant"]) and opens(port, links_of(copy)["ant"])


def test_next_terms_copy_has_new_dates_and_data(draft):
    (draft.root / "logo.txt").write_text("not needed")
    draft.add(OWN).add(OWN, name="week2", entry="", head='due = "2031-01-26"; seed = "its own"').issue()
    draft.change("[[staff]]", "# Who marks\n[[staff]]", "course.toml")
    written = init_course(draft.root / "may", "2031-05-12", old=draft.file)
    assert sorted(path.name for path in written) == ["course.toml", "roster.csv", "week1.toml", "week2.toml"]
    (draft.root / "may/roster.csv").write_text(ROSTER)
    assert "# Who marks" in written[0].read_text()
    with pytest.raises(InputError, match="into a new folder"):
        generate(written[0], draft.folder)
    may = generate(written[0], draft.root / "may/ml")
    assert [issue.policy.due for issue in may.quizzes.values()] == ["2031-05-18T23:59:00", "2031-05-25T23:59:59"]
    for name in may.quizzes:
        assert LiveQuiz(may.folder / name).questions("ant") != LiveQuiz(draft.folder / name).questions("ant")


def test_a_backup_while_serving_has_the_links_and_the_work(issue, tmp_path):
    week = issue(quiz(OWN), 1)
    with Server(week.folder) as server:
        server.student(week.folder).hand_in(week.texts("s001"))
        copy = backup(week.folder, tmp_path / "copy")
        by_hand = shutil.copytree(week.folder, tmp_path / "by hand", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    assert grade(copy).students["s001"].total == "1"
    assert open_course(copy).identified("link", links_of(week.folder)["s001"].rpartition("/")[2]).id == "s001"
    with pytest.raises(InputError, match=r"older than.*-wal"):
        grade(by_hand)
    with pytest.raises(InputError, match="is there already"):
        backup(week.folder, copy)


@pytest.mark.parametrize(
    ("content", "cause"), [("older", "is older than"), (b"", "is empty"), (None, "is missing"), (b"x" * 999, "damaged")]
)
def test_a_database_that_lacks_what_was_given_out_is_refused(course, content, cause):
    path = course.folder / "records.sqlite"
    older = path.read_bytes()
    LiveQuiz(course.week).hand_in("ant", {"q1": "1"})
    path.unlink()
    if content is not None:
        path.write_bytes(older if content == "older" else content)
    for command in (course.grade, course.issue, course.term):
        with pytest.raises(InputError, match=cause):
            command()


def test_a_lone_quiz_starts_afresh_without_its_records_and_results(issue):
    week = issue(quiz(OWN, head='due = "2031-03-04"'), 1)
    week.grade(week.table(s001=week.texts("s001")))
    (week.folder / "records.sqlite").unlink()
    shutil.rmtree(week.folder / "results")
    grading = week.grade()
    assert (grading.students["s001"].status, grading.results.policy.due) == ("missing", "2031-03-04T23:59:59")
    assert week.marks(week.table(s001=week.texts("s001")))["s001"] == ("graded", "1")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Asia/Kolkata", "Asia/Kolkatta", r"course.toml: unknown timezone.*Did you mean"),
        ('timezone = "Asia/Kolkata"\n', "", '"timezone" is missing'),
        ("roster =", "rooster =", 'Did you mean "roster"'),
        ('role = "instructor"', 'role = "boss"', r"\[\[staff\]\] number 1 at line 7: unknown role"),
        ('name = "Theo"', 'name = "tess"', "number 3.*a name of their own"),
        ('["B"]', '["Z"]', "Only B: unknown section"),
        ('"week2.toml"', '"week9.toml"', r"\[\[quiz\]\] number 2 at line \d+: .*week9.toml does not exist"),
        ('"week2.toml"', '"week1.toml"', 'also called "week1"'),
        ("due = 2031-01-19", "due = 2031-01-12", r'number 1.*"opens" .* is later than "due"'),
        ("opens =", "open =", 'Did you mean "opens"'),
        ('group = "weekly"', 'taken = "post"', "unknown way"),
        ("weekly = {", "weakly = {", r"\[grading\].*unknown group"),
        ("best = 2", "best = 9", "that group has 4"),
        ("0.3*weekly", "0.3*weekley", "weekley"),
        ("0.3*weekly", "30% * weekly", "as a decimal"),
        (", F = 0", "", "the lowest must be 0"),
        ('"viva.csv"', '"none.csv"', r"\[\[outside\]\] number 1.*does not exist"),
        ('name = "viva"', 'name = "final"', "two columns"),
    ],
)
def test_a_mistake_in_the_course_file_is_placed_and_changes_nothing(issued_term, old, new, said):
    text, before = issued_term.file.read_text(), contents(issued_term.folder)
    issued_term.change(old, new, "course.toml")
    try:
        with pytest.raises(InputError, match=said):
            issued_term.issue()
    finally:
        issued_term.file.write_text(text)
    assert contents(issued_term.folder) == before


@pytest.fixture(scope="module")
def issued_term(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        course = SmallCourse(tmp_path_factory.mktemp("term"), patch)
    for name in ("week1", "week2", "week3", "week4", "final"):
        course.add(OWN, name=name, entry=DATES if name == "final" else f'{DATES}; group = "weekly"')
    course.file.write_text(course.file.read_text() + SCHEME)
    (course.root / "viva.csv").write_text("id,marks\n")
    course.issue()
    return course


@pytest.mark.parametrize(
    ("row", "said"), [("eel,3", "not one student"), ("ant,21", "from 0 to 20"), ("ant,AB", "not one number")]
)
def test_a_slip_in_outside_marks_is_named(whole_term, row, said):
    (whole_term.root / "viva.csv").write_text(f"id,marks\n{row}\n")
    with pytest.raises(InputError, match=f"row 2: .*{said}"):
        whole_term.term()


def test_one_quizs_question_stops_the_whole_course_from_changing(course):
    course.student().hand_in({"q1": "1"})
    course.add(OWN, name="week2").change(toml(SHARED), toml(OWN))
    (course.root / "roster.csv").write_text(f"{ROSTER}dog,Sample Dog,B\n")
    with pytest.raises(InputError, match="--replace week1/q2"):
        course.issue()
    opened = open_course(course.folder)
    assert (list(opened.quizzes()), len(opened.students())) == (["week1"], 3)


def test_issuing_again_changes_nothing_and_a_quiz_that_is_dropped_keeps_its_work(course):
    LiveQuiz(course.week).hand_in("ant", course.right("ant"))
    before, text = contents(course.folder), course.file.read_text()
    course.issue()
    assert contents(course.folder) == before
    course.file.write_text(text.partition("[[quiz]]")[0])
    assert course.issue().unlisted == ["week1"]
    course.file.write_text(text)
    course.issue()
    assert course.marks()["ant"] == ("graded", "2")


def test_init_writes_a_course_from_its_start(tmp_path):
    done = kmquiz_here("init", "--course", "--start", "13 January 2031", "--timezone", "asia/kolkata", cwd=tmp_path)
    assert done.returncode == 0
    file = read_course(tmp_path)  # the instructor's guide goes on to issue it
    assert len(file.quizzes) == 14 and file.quizzes["week12"].policy["due"] == "2031-04-06 23:59:00"


def test_a_course_is_issued_without_drawing_anything(course):
    with closing(sqlite3.connect(course.folder / "records.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM variants").fetchall() == [(0,)]


@pytest.mark.parametrize("entry", ["", DATES])
def test_a_quiz_that_was_released_before_a_student_joined_is_left_out(draft, entry):
    draft.add(entry=entry).issue()
    draft.student("ant").hand_in(draft.right("ant"))
    draft.clock.on(hours=1)
    (draft.root / "roster.csv").write_text(f"{ROSTER}dog,Sample Dog,B\n")
    draft.issue()
    draft.clock.on(hours=1)
    draft.grade(withhold=False)
    draft.clock.on(hours=1)
    (draft.root / "roster.csv").write_text(f"{ROSTER}dog,Sample Dog,B\neel,Sample Eel,B\nfox,Sample Fox,B\n")
    draft.issue()
    draft.override("fox,extension,2031-01-25")
    draft.grade()
    draft.clock.set(TERM_IS_OVER)
    assert [draft.term()[student]["week1"] for student in ("dog", "eel", "fox")] == ["0", "", "0"]


def test_a_person_decides_the_penalty_of_a_student_who_joined_after_the_due_date(draft):
    draft.add(entry='due = 2031-01-19T23:59:00; late_penalty = "10% a day"').issue()
    draft.clock.set("2031-01-22 12:00")
    (draft.root / "roster.csv").write_text(f"{ROSTER}dog,Sample Dog,B\n")
    draft.issue()
    for student in ("ant", "dog"):
        draft.student(student).hand_in(draft.right(student))
    draft.clock.set(TERM_IS_OVER)
    assert [draft.term()[student]["week1"] for student in ("ant", "dog")] == ["70", ""]
    draft.override("dog,on-time,")
    draft.grade()
    assert draft.term()["dog"]["week1"] == "100"


def test_a_student_who_left_and_comes_back_is_a_late_joiner(course):
    course.student("ant").hand_in(course.right("ant"))
    (course.root / "roster.csv").write_text(ROSTER.replace("bee,Sample Bee,A\n", ""))
    course.issue()
    course.clock.set(TERM_IS_OVER)
    (course.root / "roster.csv").write_text(ROSTER)
    course.issue()
    assert [course.term()[student]["week1"] for student in ("bee", "cat")] == ["", "0"]


def test_next_terms_copy_renews_a_password_wherever_it_is_stated(draft):
    draft.add(head='password = "known"').add(name="week2", entry='password = "known"')
    draft.add(name="week3", entry='password = ""')
    may = read_course(init_course(draft.root / "may", "2031-05-12", old=draft.file)[0])
    first, second, third = (quiz.policy.get("password", "") for quiz in may.quizzes.values())
    assert first not in ("", "known") and second not in ("", "known") and third == ""


def test_an_outside_mark_is_read_from_the_column_with_its_name(whole_term):
    (whole_term.root / "viva.csv").write_text("id,project,viva,score\nant,20,10,15\n")
    assert whole_term.term()["ant"]["viva"] == "50"


def test_the_term_says_when_a_table_of_outside_marks_has_gone(whole_term):
    (whole_term.root / "viva.csv").unlink()
    (notice,) = term(whole_term.folder, out=whole_term.root).term.notices
    assert "viva.csv is not there" in notice
