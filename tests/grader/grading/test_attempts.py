"""A real week: resubmissions, downloads that come twice, tables that are edited, and the wrong zip."""

import shutil
from zipfile import ZipInfo

import pytest

from grader import InputError, undo
from tests.support import contents, zipped

RIGHT, ONE_WRONG, MISSING = ("graded", "6"), ("graded", "4"), ("missing", None)
CANVAS_NAME = "antsample_4101_880017_q.ipynb"


def test_an_override_does_not_pass_to_a_resubmission_that_came_with_it(week):
    week.grade(week.hand_in("a/s001.ipynb", week.notebook("s001", q1="no idea")))
    week.override("s001,q1,0")
    assert week.marks(week.hand_in("b/s001.ipynb", week.notebook("s001")))["s001"] == ("review", "6")
    assert "another answer: no idea" in week.review[0]["reason"]


def test_an_override_stays_with_an_answer_that_is_handed_in_again(week):
    week.grade(week.hand_in("a/s001.ipynb", week.notebook("s001", q1="no idea", q4="7")))
    week.override("s001,q1,1")
    assert week.marks(week.hand_in("b/s001.ipynb", week.notebook("s001", q1="no idea")))["s001"] == ("graded", "5")


def test_hand_marks_below_everyones_are_named(week):
    week.hand_in_all()
    week.override("s001,q4,0.5", "s002,q4,1", "*,q4,1")
    assert [notice for notice in week.grade().notices if "q4: s001." in notice]


def test_a_chosen_file_does_not_beat_one_that_came_later(week):
    week.hand_in("a/s001.ipynb", week.notebook("s001", q1="[1]"))
    week.grade(week.hand_in("b/s001.ipynb", week.notebook("s001", q4="7")), week.inbox / "a")
    week.override("s001,file:a/s001.ipynb")
    assert week.grade(week.inbox / "a").students["s001"].status == "graded"
    assert week.marks(week.hand_in("c/s001.ipynb", week.notebook("s001")))["s001"] == ("review", "4")
    assert "c/s001.ipynb has come since" in week.review[0]["reason"]


@pytest.mark.parametrize("graded_between", [True, False])
def test_setting_a_file_aside_does_not_set_aside_its_name(week, graded_between):
    week.grade(late := week.hand_in("late/s001.ipynb", b"{"))
    week.override("-,file:late/s001.ipynb")
    assert not graded_between or week.marks(late)["s001"] == MISSING
    assert week.marks(week.hand_in("late/s001.ipynb", week.notebook("s001")))["s001"] == RIGHT


@pytest.mark.parametrize("name", [CANVAS_NAME, "s001.ipynb", "quiz.ipynb"])
def test_the_same_download_under_another_name_changes_nothing(week, name):
    download = zipped(week.root / "submissions.zip", {name: week.notebook("s001", q1="[1]")})
    week.grade(download)
    week.grade(week.hand_in("mail/s001.ipynb", week.notebook("s001")), feedback=True)
    before = contents(week.folder)
    assert week.marks(shutil.copy(download, week.root / "submissions (1).zip"), feedback=True)["s001"] == RIGHT
    assert contents(week.folder) == before


MOODLE_NAME = "Sample Ant_7731_assignsubmission_file/q.ipynb"


@pytest.mark.parametrize("folders", ["aaa", "abc", "abb"])
def test_a_return_to_an_earlier_file_goes_to_review(week, folders):
    first, second = week.notebook("s001"), week.notebook("s001", q1="[1]")
    for folder, content, expected in zip(folders, (first, second, first), (RIGHT, ONE_WRONG, ("review", "6"))):
        assert week.marks(path := week.hand_in(f"{folder}/s001.ipynb", content))["s001"] == expected
    before = contents(week.folder)
    assert not week.grade(path).notices and contents(week.folder) == before
    week.override("s001,checked")
    assert week.marks(path)["s001"] == RIGHT


def test_a_return_in_a_newer_download_goes_to_review(week):
    first, second = {MOODLE_NAME: week.notebook("s001")}, {MOODLE_NAME: week.notebook("s001", q1="[1]")}
    other = {"Sample Bee_7732_assignsubmission_file/q.ipynb": week.notebook("s002")}
    downloads = [zipped(week.root / f"{at}.zip", each) for at, each in enumerate((first, second, first | other))]
    marks = [week.marks(downloads[at])["s001"] for at in (0, 1, 0, 2)]
    assert marks == [RIGHT, ONE_WRONG, ONE_WRONG, ("review", "6")]


@pytest.mark.parametrize(("days", "expected"), [((4, 5), ONE_WRONG), ((4, 4), ONE_WRONG), ((5, 4), ("review", "4"))])
def test_an_older_download_that_is_graded_last_goes_to_review(week, days, expected):
    for at, (day, answers) in enumerate(zip(days, ({}, {"q1": "[1]"}))):
        entry = ZipInfo(MOODLE_NAME, (2031, 3, day, 12, 0, 0))
        marks = week.marks(zipped(week.root / f"{at}.zip", {entry: week.notebook("s001", **answers)}))
    assert marks["s001"] == expected


def test_an_old_download_of_the_same_name_changes_nothing(week):
    first = {MOODLE_NAME: week.notebook("s001")}
    second = {MOODLE_NAME: week.notebook("s001", q1="[1]"), "s002.ipynb": week.notebook("s002")}
    marks = [week.marks(zipped(week.root / "d.zip", each))["s001"] for each in (first, second, first, second | first)]
    assert marks == [RIGHT, ONE_WRONG, ONE_WRONG, ("review", "6")]


@pytest.mark.parametrize("name", ["s001.ipynb", MOODLE_NAME])
def test_an_earlier_file_that_is_passed_over_is_named(week, name):
    week.grade(download := zipped(week.root / "d.zip", {name: week.notebook("s001")}))
    week.grade(week.hand_in("mail/s001.ipynb", week.notebook("s001", q1="[1]")))
    grading = week.grade(download)
    assert grading.students["s001"].total == "4" and f"still counts: d.zip/{name}" in grading.notices[-1]
    week.override(f"s001,file:d.zip/{name}")
    assert week.marks(download)["s001"] == RIGHT


def test_a_folder_that_is_graded_again_undoes_no_correction(week):
    week.hand_in_all()
    week.grade()
    (mail := week.root / "s001.ipynb").write_bytes(week.notebook("s001", q1="[1]"))
    week.grade(mail)
    for again in (week.inbox, week.inbox / "s001.ipynb", shutil.copytree(week.inbox, week.root / "copy")):
        assert week.marks(again)["s001"] == ONE_WRONG


def test_an_extension_in_a_fresh_download_is_not_undone_by_the_old_one(week):
    old = zipped(week.root / "old.zip", {CANVAS_NAME.replace("_4101", "_LATE_4101"): week.notebook("s001")})
    new = zipped(week.root / "new.zip", {CANVAS_NAME: week.notebook("s001")})
    assert [week.marks(each, late_penalty=0.5)["s001"][1] for each in (old, new, old)] == ["3", "6", "6"]


def test_the_same_bytes_from_two_senders_are_two_attempts(week):
    for student in ("s001", "s002"):
        week.hand_in(f"{student}/quiz.ipynb", week.notebook("s001"))
    assert list(week.marks().values()) == [RIGHT, ("review", "0"), MISSING]


def test_after_another_weeks_zip_the_right_one_simply_wins(week):
    other = {CANVAS_NAME.replace("_4101_88", "_LATE_4101_99"): week.notebook("s001").replace(b"`week3`", b"`week5`")}
    week.grade(zipped(week.root / "week5.zip", other), late_penalty=0.5)
    assert week.marks(zipped(week.root / "week3.zip", {CANVAS_NAME: week.notebook("s001")}))["s001"] == RIGHT


def test_undo_goes_back_a_run_at_a_time(week):
    week.grade(week.hand_in("a/s001.ipynb", week.notebook("s001", q1="[1]")), feedback=True)
    before = contents(week.folder / "results")
    week.grade(week.hand_in("b/s001.ipynb", week.notebook("s001")), withhold=True, feedback=True)
    assert undo(week.folder).regraded.changed == {"s001": ("6", "4")}
    assert contents(week.folder / "results") == before
    assert undo(week.folder).regraded.students["s001"].status == "missing"
    with pytest.raises(InputError, match="nothing to undo"):
        undo(week.folder)


@pytest.mark.parametrize("graded_between", [True, False])
def test_a_row_about_work_that_is_undone_does_not_pass_to_other_work(week, graded_between):
    week.grade(week.hand_in("a/s001.ipynb", week.notebook("s001", q1="[1]")))
    week.grade(week.hand_in("b/s001.ipynb", week.notebook("s001", q1="no idea")))
    week.override("s001,q1,2")
    if graded_between:
        week.grade(week.inbox / "b")
        undo(week.folder)
    assert undo(week.folder).rows == ["s001,q1"]
    assert week.marks(week.inbox / "a")["s001"] == ("review", "4")


def test_deleting_the_results_loses_nothing(week):
    week.hand_in_all()
    week.override("s001,q1,1,kept")
    week.grade(feedback=True, withhold=True)
    before = contents(week.folder / "results")
    for name in (week.folder / "results", week.folder / ".cache", week.inbox):
        shutil.rmtree(name)
    week.grade(feedback=True)
    assert contents(week.folder / "results") == before


def test_damaged_results_or_caches_are_only_made_again(week):
    week.hand_in_all()
    week.grade(feedback=True)
    before = contents(week.folder)
    for name in ("results/results.json", ".cache/derived"):
        (week.folder / name).write_bytes(
            before[week.folder.joinpath(name).relative_to(week.folder)].replace(b"6", b"5")
        )
        week.grade(feedback=True)
        assert contents(week.folder) == before


@pytest.mark.parametrize(("content", "message"), [(None, "is missing"), (b"", "is empty"), (b"x" * 999, "damaged")])
def test_lost_records_are_never_taken_for_a_fresh_start(week, content, message):
    week.hand_in_all()
    week.grade()
    (week.folder / "records.sqlite").unlink()
    if content is not None:
        (week.folder / "records.sqlite").write_bytes(content)
    with pytest.raises(InputError, match=message):
        week.grade()
