"""Due dates, extensions, excusals, penalties, which attempt counts, and make-ups."""

import pytest

from grader import InputError, generate, history, makeup, undo
from grader.operations.live import LiveQuiz
from grader.store.facts import Decision
from tests.support import QUIZ, contents, quiz, rows_of, zipped

DUE = "2001-03-04 17:00"
OWN = 'kind = "formula"; text = "{{ a }}"; vary = { a = "1..9999" }; answer = "a"; marks = 6'
SHARED = 'kind = "formula"; text = "Two?"; answer = "2"; marks = 4'


def state(week, head):
    (week.root / "quiz.toml").write_text(head + "\n" + QUIZ)
    return generate(week.root / "quiz.toml", week.folder)


def send(week, student, time, **answers):
    path = week.hand_in(f"{time[:10]} {time[11:13]}/{student}.ipynb", week.notebook(student, **answers))
    return week.grade(path, handed_in=time).students[student]


def told(week, student):
    return " ".join(event.text for event in history(week.folder, student).events)


@pytest.mark.parametrize(
    ("written", "due"),
    [
        ("2031-03-04", "2031-03-04T23:59:59"),
        ("2031-03-04T17:00:00", "2031-03-04T17:00:00"),
        ("2031-03-04 17:00:00-05:00", "2031-03-04T17:00:00-05:00"),
        ('"2031-03-04 17:00"', "2031-03-04T17:00:00"),
        ('"Tuesday, 4 March 2031, 5:00 PM CET"', "2031-03-04T17:00:00+01:00"),
        ('"March 4, 2031"', "2031-03-04T23:59:59"),
        ('"24/03/2031 17:00"', "2031-03-24T17:00:00"),
    ],
)
def test_a_due_date_in_the_quiz_file_needs_no_reissue(week, written, due):
    before = contents(week.folder / "notebooks")
    assert state(week, f"due = {written}").edit is None
    assert week.grade().results.policy.due == due and contents(week.folder / "notebooks") == before


@pytest.mark.parametrize(
    ("head", "said"),
    [
        ('due = "03/04/2031"', "its day or its month first"),
        ("due = 17:00:00", "is not a time"),
        ("late_penalty = 10", "not a share"),
        ("grace = 15", "15 minutes"),
        ('attempt = "last"', "latest"),
    ],
)
def test_a_policy_that_could_be_misread_is_refused(week, head, said):
    with pytest.raises(InputError, match=said):
        state(week, head)


def test_the_quiz_file_and_the_options_each_change_only_what_they_change(issue):
    text = quiz(OWN, head='due = 2031-03-04\nlate_penalty = "10% a day"')
    week = issue(text)
    with pytest.raises(InputError, match="nothing to undo"):
        undo(week.folder)
    week.grade(due="2031-03-05")
    issue(text.replace("10%", "20%"))
    policy = week.grade().results.policy
    assert (policy.due[:10], policy.late_penalty, policy.per_day) == ("2031-03-05", "1/5", True)
    assert told(week, "s001").endswith("Policy: a late penalty of 20% a day.")
    undo(week.folder)
    assert week.grade().results.policy.late_penalty == "1/10"
    issue(quiz(OWN))
    assert week.grade().results.policy.due == ""


@pytest.mark.parametrize(
    ("time", "row", "total"),
    [
        ("2001-03-04 17:15", "", "6"),
        ("2001-03-04 17:16", "", "9/2"),
        ("2001-03-05 17:00", "", "9/2"),
        ("2001-03-05 17:01", "", "3"),
        ("2001-04-05 17:01", "", "0"),
        ("2001-03-06 17:15", "2 days", "6"),
        ("2001-03-06 17:16", "+48h", "9/2"),
        ("2001-03-06 23:00", "2001-03-06", "6"),
    ],
)
def test_a_penalty_by_the_day_after_grace_and_any_extension(week, time, row, total):
    state(week, f'due = "{DUE}"\nlate_penalty = "25% a day"\ngrace = "15 min"')
    week.override(*[f"s001,extension,{row},Ill"] * bool(row))
    result = send(week, "s001", time)
    assert (result.status, result.total) == ("graded", total)
    listed = rows_of(week.folder / "results/grades.csv")[0]
    assert (
        float(listed["total"]) + float(listed.get("late_penalty", 0)) == 6 and ("late_penalty" in listed) == result.late
    )


def test_an_extension_outlives_a_spreadsheets_spelling_and_withholds_solutions(week):
    week.hand_in_all()
    week.override("s002,extension,2099-03-06 17:00")
    assert "withheld from s002, whose extension" in week.grade(due=DUE).notices[0]
    week.override("s002,extension,3/6/2099 17:00")
    week.grade(withhold=False)
    live = LiveQuiz(week.folder)
    assert [bool(live.withheld(student).solutions) for student in ("s001", "s002")] == [False, True]
    assert told(week, "s002").count("an extension until 2099-03-06 17:00") == 1
    live.decide("ta", (Decision("s001", "more-time", until="9999 weeks"), live.view("s001").tokens["more-time"]))
    assert live.withheld("s001").solutions
    week.override("s002,extension,4/6/2099 17:00")
    with pytest.raises(InputError, match=r"row 2.*month first"):
        week.grade()


def test_what_an_lms_calls_late_without_a_time_is_never_guessed(week):
    download = zipped(
        week.root / "d.zip", {f"a_LATE_410{n}_90{n}_q.ipynb": week.notebook(f"s00{n}") for n in (1, 2, 3)}
    )
    week.override("s002,extension,2099-01-01", "s003,extension,1 day")
    marks = week.marks(download, due=DUE, late_penalty="50% a day")
    assert marks == {"s001": ("review", "3"), "s002": ("graded", "6"), "s003": ("review", "6")}
    marks = week.marks(download, handed_in="2001-03-05 18:00")
    assert marks == {"s001": ("graded", "0"), "s002": ("graded", "6"), "s003": ("graded", "3")}


def test_moodles_worksheet_says_how_late(week):
    week.hand_in_all()
    week.override("s003,extension,1 day")
    rows = zip(("ant", "bee", "cat"), ("3 mins 2 secs", "1 day 2 hours", "1 day 2 hours"))
    (sheet := week.root / "worksheet.csv").write_text(
        "Identifier,Email address,Status,Grade,Maximum Grade\n"
        + "".join(
            f"Participant {at},{who}@example.edu,Submitted for grading - {late} late,,6.00\n"
            for at, (who, late) in enumerate(rows, 1)
        )
    )
    marks = week.marks(roster=sheet, due=DUE, late_penalty="25% a day", grace="5 minutes")
    assert marks == {"s001": ("graded", "6"), "s002": ("graded", "3"), "s003": ("graded", "9/2")}


def test_an_excused_student_has_no_total_and_is_not_awaited(issue):
    week = issue(quiz(SHARED), 2)
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.override("s002,excused,,Ill")
    (book := week.root / "book.csv").write_text(
        "Student,ID,SIS User ID,Section,Week 3 (1)\nPoints Possible,,,,4\nA,1,s001,A,\nB,2,s002,A,0\n"
    )
    grading = week.grade(gradebook=book)
    assert (grading.students["s002"].status, grading.students["s002"].total, grading.notices) == ("excused", None, [])
    assert [row["Week 3 (1)"] for row in rows_of(week.folder / "results/upload.csv")] == ["4", "4", "EX"]
    book.write_text("Username,Week 3 [Total Pts: 4 Score] |12\ns001,\ns002,\n")
    week.hand_in("s002.ipynb", week.notebook("s002"))
    grading = week.grade(gradebook=book)
    assert grading.upload.left_out == ["s002 (excused)"] and "is not marked: s002" in grading.notices[0]
    week.override()
    assert week.marks()["s002"] == ("graded", "4")


def test_which_attempt_counts(issue):
    week = issue(quiz(OWN, SHARED, head=f'due = "{DUE}"\nlate_penalty = 0.5'), 1)
    send(week, "s001", "2001-03-02 10:00", q2="0")
    send(week, "s001", "2001-03-01 10:00", q1="0")
    send(week, "s001", "2001-03-09 10:00")
    marks = [week.marks(attempt=which)["s001"] for which in ("latest", "first", "best")]
    assert marks == [("graded", "5"), ("graded", "4"), ("graded", "6")]
    assert send(week, "s001", "2001-03-03 10:00", q2="ask me").status == "review"
    week.override("s001,file:2001-03-01 10/s001.ipynb")
    assert week.marks()["s001"] == ("graded", "4")


@pytest.mark.parametrize("head", ["", "versions = 2"])
def test_a_make_up_counts_for_the_same_quiz(issue, head):
    week = issue(quiz(OWN, SHARED, head=f'due = "{DUE}"\nlate_penalty = 0.5\nattempt = "first"\n{head}'))
    path, first = week.root / "quiz.toml", {student: week.texts(student) for student in ("s001", "s002", "s003")}
    old = week.notebook("s003")
    send(week, "s001", "2001-03-01 10:00")
    send(week, "s002", "2001-03-01 10:00", q1="0")
    made = makeup(path, week.folder, ["s002", "S003"], due="2001-04-01")
    assert made.unchanged == ["q2"] and not made.regraded.changed
    assert [week.texts(student) == texts for student, texts in first.items()] == [True, False, False]
    fresh = week.notebook("s002")
    path.write_text(path.read_text().replace("marks = 4", "marks = 2"))
    assert not generate(path, week.folder, force=True).new_data
    result = week.grade(week.hand_in("new/s002.ipynb", fresh), handed_in="2001-03-31 10:00").students["s002"]
    assert (result.status, result.total) == ("graded", "8")
    assert week.marks(week.hand_in("new/s003.ipynb", old))["s003"] == ("review", "8")
    result = send(week, "s003", "2001-04-02 10:00")
    assert (result.status, result.total) == ("graded", "4")
    assert "A make-up was issued, due 2001-04-01 23:59" in told(week, "s003")


def test_a_make_up_withholds_only_what_would_help_and_can_be_undone(issue):
    week = issue(quiz(OWN, SHARED, head=f'due = "{DUE}"'), 2)
    week.hand_in_all()
    week.grade()
    before = week.blank("s002")
    makeup(week.root / "quiz.toml", week.folder, "s002")
    live = LiveQuiz(week.folder)
    assert [live.withheld(student).solutions for student in ("s001", "s002")] == [("q2",), ("q1", "q2")]
    undo(week.folder)
    assert week.blank("s002") == before and not live.withheld("s001").solutions


def test_a_later_copy_does_not_make_work_late(week):
    week.grade(due="2020-03-04 17:00", late_penalty="50%")
    first, copy = (week.hand_in(f"{place}/s001.ipynb", week.notebook("s001")) for place in ("first", "copy"))
    week.grade(first, handed_in="2020-03-04 10:00")
    assert week.marks(copy, handed_in="2020-03-09 10:00")["s001"] == ("graded", "6")
    assert week.marks(first, handed_in="2020-03-05 10:00")["s001"] == ("graded", "3")


def through_moodle(week, status, day, **answers):
    """A download and its worksheet."""
    name = "Sample Ant_7731_assignsubmission_file/q.ipynb"
    (sheet := week.root / f"worksheet {day}.csv").write_text(
        "Identifier,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        f"Participant 7731,ant@example.edu,{status},,6.00,{day} March 2001,-\n"
    )
    download = zipped(week.root / f"{day}.zip", {name: week.notebook("s001", **answers)})
    return week.marks(download, roster=sheet, due=DUE, late_penalty="50%")["s001"]


@pytest.mark.parametrize("attempt", ["first", "best"])
def test_a_worksheet_does_not_make_an_earlier_attempt_late(week, attempt):
    through_moodle(week, "Submitted for grading", 4, q1="[1]")
    assert through_moodle(week, "Submitted for grading - 2 days late", 6) == ("graded", "3")
    assert week.marks(attempt=attempt)["s001"] == ("review", "4")
    assert week.marks(week.root / "4.zip", handed_in="2001-03-04 12:00")["s001"] == ("graded", "4")


def test_an_old_worksheet_does_not_undo_a_newer_one(week):
    through_moodle(week, "Submitted for grading", 4, q1="[1]")
    through_moodle(week, "Submitted for grading - 2 days late", 6)
    grading = week.grade(gradebook=week.root / "worksheet 4.csv")
    assert grading.students["s001"].total == "3" and "older than the last" in grading.notices[-1]
    assert through_moodle(week, "Submitted for grading", 6) == ("graded", "6")  # the due date has been moved


def test_work_that_the_worksheet_does_not_have_lacks_a_time(week):
    through_moodle(week, "No submission", 4)
    assert any("No time is known for the work of s001" in notice for notice in week.grade().notices)


def test_a_waiver_does_not_pass_to_a_later_attempt_unseen(week):
    week.grade(due=DUE, late_penalty="10% a day")
    send(week, "s001", "2001-03-04 17:05", q1="[1]")
    week.override("s001,on-time,,The LMS was down.", "s002,on-time")
    assert send(week, "s001", "2001-03-04 18:05", q4="7").status == "graded"
    assert send(week, "s002", "2001-03-09 12:00").total == "6"
    assert send(week, "s001", "2001-03-09 12:00").status == "review"
    week.override("s001,on-time,,That too.")
    assert week.marks()["s001"] == ("graded", "6")


def test_a_resubmission_asks_for_a_fresh_worksheet(week):
    through_moodle(week, "Submitted for grading", 4, q1="[1]")
    again = week.hand_in("Sample Ant_7731_assignsubmission_file/q.ipynb", week.notebook("s001"))
    assert "fresh worksheet" in week.grade(again).notices[-1]
