"""Deadlines, and when solutions may leave the staff's hands."""

import csv
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader import InputError
from tests.support import contents, quiz, rows_of

SOLUTION = "Worked solution"
CANVAS_NAME = "antsample_4101_880017_q.ipynb"
GIVEN = 'kind = "bisector"; given = { centroids = [[1, 3], [7, 5]] }'
WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade),Feedback comments
Participant 7731,Sample Ant,ant@example.edu,{},,100.00,-,
"""


def page(week, student="s001"):
    return (week.folder / f"results/feedback/{student}.html").read_text("utf-8")


def test_solutions_wait_for_the_due_date(week):
    download = week.hand_in(CANVAS_NAME, week.notebook("s001"))

    def zipped_solutions(**options):
        grading = week.grade(download, feedback=True, feedback_zip=True, **options)
        with ZipFile(week.folder / grading.zips[0]) as archive:
            shown = SOLUTION.encode() in archive.read(archive.namelist()[0])
        assert shown != any("withheld" in notice for notice in grading.notices)
        return shown

    assert not zipped_solutions(due="2099-01-01")
    assert zipped_solutions(withhold=False)
    assert not zipped_solutions(due="2099-02-01")
    assert zipped_solutions(due="2001-01-01")


def test_a_shared_question_waits_for_everyone_who_has_it(issue):
    week = issue(quiz(GIVEN, 'kind = "centroid"'), count=2)
    notices = week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True).notices
    assert "q1" in notices[0] and "s002" in notices[0]
    assert (page(week).count(SOLUTION), page(week).count("✓ Right")) == (1, 1)
    week.grade(week.hand_in("s002.ipynb", week.blank("s002")), feedback=True)
    assert page(week).count(SOLUTION) == 1
    week.grade(week.hand_in("s002.ipynb", week.notebook("s002")), feedback=True)
    assert page(week).count(SOLUTION) == 2


def test_a_withheld_page_of_a_shared_version_is_the_same_for_right_and_wrong(issue):
    week = issue(quiz('kind = "centroid"; ask = ["centroids", "objective"]', head="versions = 2"), count=6)
    pages = []
    for answer in (week.texts("s001")["q1b"], "98765"):
        week.hand_in_all()
        week.hand_in("s001.ipynb", week.notebook("s001", q1b=answer))
        week.grade(feedback=True, withhold=True)
        pages.append(page(week).replace(f"<code>{answer}</code>", ""))
    assert pages[0] == pages[1]


@pytest.mark.parametrize("withhold", [None, True])
def test_an_attempt_after_the_verdicts_goes_to_review(week, withhold):
    week.hand_in(CANVAS_NAME, week.notebook("s001", q1="[1]"))
    for _ in range(2):
        assert week.marks(feedback=True, feedback_zip=True, withhold=withhold)["s001"] == ("graded", "4")
    assert week.marks(week.hand_in("mail/s001.ipynb", week.notebook("s001")))["s001"] == ("review", "6")
    week.override("s001,checked")
    assert week.marks()["s001"] == ("graded", "6")


def test_a_fresh_worksheet_takes_lateness_back(week):
    week.hand_in("Sample Ant_7731_assignsubmission_file/q.ipynb", week.notebook("s001"))
    for status, expected in (
        ("Submitted for grading - 3 mins late", ("graded", "3")),
        ("Submitted for grading - Extension granted until: Friday, 7 March 2031, 5:00 PM", ("graded", "6")),
        ("Draft (not submitted)", ("review", "6")),
        ("Jokin muu - tila", ("graded", "6")),
    ):
        (week.root / "worksheet.csv").write_text(WORKSHEET.format(f'"{status}"'), "utf-8")
        assert week.marks(roster=week.root / "worksheet.csv", late_penalty="50%")["s001"] == expected
    assert any("Jokin muu" in notice for notice in week.grade().notices)


@pytest.mark.parametrize(("due", "late"), [("17:00+00:00", False), ("16:00+00:00", True), ("17:00", True)])
def test_a_forms_zone_counts(week, due, late):
    with (week.root / "form.csv").open("w", newline="") as file:
        texts = week.texts("s001")
        csv.writer(file).writerows(
            [["Timestamp", "id", *texts], ["2031/03/04 5:30:00 PM GMT+1", "s001", *texts.values()]]
        )
    assert week.grade(week.root / "form.csv", due=f"2031-03-04 {due}").students["s001"].late == late


def test_a_plain_file_can_be_given_its_time(week):
    week.hand_in("late/s001.ipynb", week.notebook("s001"))
    grading = week.grade(due="2031-03-04 17:00", late_penalty="50%")
    assert grading.students["s001"].total == "6" and any("--handed-in" in notice for notice in grading.notices)
    totals = [week.marks(handed_in=time)["s001"][1] for time in ("2031-03-05", None, "2031-03-04 16:00", "2031-03-05")]
    assert totals == ["3", "3", "6", "3"]


def test_marks_are_rounded_in_one_way(week):
    week.hand_in_all()
    week.override("s001,q4,0.125")
    week.grade(feedback=True)
    assert "5.13 of 6" in page(week) and "5.13,2.0,1.0,1.0,1.0,0.13]" in (
        week.folder / "results/report.html"
    ).read_text("utf-8")
    assert rows_of(week.folder / "results/grades.csv")[0]["total"] == "5.125"


def test_overrides_in_another_case_count_too(week):
    week.hand_in_all()
    (week.folder / "overrides.CSV").write_text("student,part,marks,comment\ns001,q1,1,\n")
    assert week.marks()["s001"] == ("graded", "5")


def test_an_open_quote_in_the_overrides_loses_no_row(week):
    week.hand_in_all()
    week.override('s001,q1,1,"half', "s002,q1,0,")
    with pytest.raises(InputError, match=r"overrides\.csv, line 2"):
        week.grade()


def test_nothing_changes_while_the_grades_are_open_in_excel(week, monkeypatch):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
    week.hand_in_all()
    before, replace = contents(week.folder), Path.replace

    def as_on_windows(source, target):
        if target == week.folder / "results/grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match=r"grades\.csv is open.*Close the file"):
        week.grade(feedback=True)
    assert contents(week.folder) == before


def test_shuffled_options_are_still_shared_data(issue):
    choice = 'kind = "choice"; text = "Which?"; options = ["one", "two", "three", "four", "five"]; right = 2'
    week = issue(quiz(choice), count=2)
    assert len({str(student["questions"]["q1"]["given"]) for student in week.key["students"].values()}) == 2
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
    assert SOLUTION not in page(week) and "✓" not in page(week)


def test_a_damaged_file_that_is_marked_by_hand_is_still_late(week):
    week.hand_in("antsample_LATE_4101_880017_s001.ipynb", b"{")
    week.override(*(f"s001,{part},1" for part in week.parts("s001")))
    assert week.marks(late_penalty="20%")["s001"] == ("graded", "4")


def test_the_summary_says_when_totals_are_held_back(issue):
    week = issue(quiz(GIVEN, 'kind = "centroid"'), 2)
    week.hand_in("s001.ipynb", week.notebook("s001"))
    assert "of q1, and the total, are withheld from the feedback for 1 student" in week.grade().notices[0]
    assert not week.grade(withhold=False).notices
