"""What Moodle's grading worksheet says of when work came, and of whether it came at all."""

import pytest

from grader import InputError, history
from tests.support import zipped

DUE = "2001-03-04 17:00"
SUBMITTED = "Submitted for grading"
EXTENDED = "Extension granted until: Tuesday, 6 March 2001, 5:00 PM"


def worksheet(week, status, time="-", number=7731, who="ant"):
    path = week.root / f"worksheet {number}.csv"
    path.write_text(
        "Identifier,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        f'Participant {number},{who}@example.edu,"{status}",,6.00,"{time}",-\n'
    )
    return path


def download(week, number=7731, **answers):
    files = {f"Sample Ant_{number}_assignsubmission_file/q.ipynb": week.notebook("s001", **answers)}
    return zipped(week.root / f"{number}.zip", files)


@pytest.fixture
def week(week):
    """A quiz that is out of 6, and loses a mark for each day."""
    week.grade(due=DUE + "Z", late_penalty="1/6 a day")
    return week


@pytest.mark.parametrize("time", ["Wednesday, 7 March 2001, 8:00 PM", "-"])
@pytest.mark.parametrize(("extension", "total"), [("", "4"), ("1 day", "4"), ("2 days", "4"), ("3 days", "5")])
def test_moodle_counts_from_its_own_extension(week, time, extension, total):
    if extension:
        week.override(f"s001,extension,{extension}")
    sheet = worksheet(week, f"{SUBMITTED} - 1 day 3 hours late - {EXTENDED}", time)
    assert week.marks(download(week), roster=sheet)["s001"] == ("graded", total)


def test_lateness_follows_a_due_date_that_moves(week):
    sheet = worksheet(week, f"{SUBMITTED} - 2 days 1 hour late", "Tuesday, 6 March 2001, 6:40 PM")
    assert week.marks(download(week), roster=sheet)["s001"] == ("graded", "3")
    for due, total in (("06 18:30", "5"), ("09 17:00", "6"), ("03 17:00", "2")):
        assert week.marks(due=f"2001-03-{due}Z", gradebook=sheet)["s001"] == ("graded", total)


@pytest.mark.parametrize("status", [f"{SUBMITTED} - 2 days late", "Remis pour évaluation - 1 heure 3 min en retard"])
def test_with_no_time_a_later_due_date_puts_the_penalty_in_doubt(week, status):
    week.grade(download(week), roster=worksheet(week, status))
    assert week.marks(due="2001-03-09 17:00Z")["s001"] == ("review", "6")
    assert week.marks(download(week), handed_in="2001-03-06 17:30Z")["s001"] == ("graded", "6")


@pytest.mark.parametrize(
    ("late", "time", "expected"),
    [
        ("30 secs", "5:00 PM", ("graded", "5")),
        ("2 hours", "10:00 PM", ("graded", "5")),  # another zone, which makes no difference
        ("2 hours", "2:00 PM", ("review", "6")),
    ],
)
def test_a_time_and_a_length_that_give_different_penalties_go_to_review(week, late, time, expected):
    sheet = worksheet(week, f"{SUBMITTED} - {late} late", f"Sunday, 4 March 2001, {time}")
    assert week.marks(download(week), roster=sheet)["s001"] == expected


def test_a_hand_in_whose_file_has_not_come_is_in_review(week):
    sheet = worksheet(week, SUBMITTED, number=7732, who="bee")
    marks = week.marks(week.hand_in("s001.ipynb", week.notebook("s001")), roster=sheet, all_in=True)
    assert (marks["s002"], marks["s003"]) == (("review", None), ("missing", None))
    assert "no file has come" in week.review[0]["reason"]
    week.override("s002,checked")
    assert week.marks()["s002"] == ("missing", None)
    assert week.marks(week.hand_in("s002.ipynb", week.notebook("s002")))["s002"] == ("graded", "6")


@pytest.mark.parametrize("option", ["roster", "gradebook"])
def test_another_assignments_worksheet_is_refused_and_changes_nothing(week, option):
    other = {option: worksheet(week, f"{SUBMITTED} - 3 days late", number=8800)}
    with pytest.raises(InputError, match="another assignment"):
        week.grade(download(week), **other)
    week.grade(download(week), roster=worksheet(week, SUBMITTED))
    changes = len(history(week.folder).entries)
    with pytest.raises(InputError, match="s001 has 7731"):
        week.grade(late_penalty="50%", **other)
    assert len(history(week.folder).entries) == changes and not (week.folder / "results/upload.csv").exists()
    assert week.marks()["s001"] == ("graded", "6")
    assert week.marks(download(week, 8800, q1="[1]"), **other)["s001"][0] == "review"  # taken, as a second attempt


def test_a_download_is_refused_after_another_assignments_worksheet_until_its_own_is_given(week):
    week.grade(roster=worksheet(week, f"{SUBMITTED} - 2 days late", number=9000))
    with pytest.raises(InputError, match="of another assignment"):
        week.grade(download(week))
    assert week.marks(download(week), roster=worksheet(week, SUBMITTED))["s001"] == ("graded", "6")
