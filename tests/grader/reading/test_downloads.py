"""What the names in a download say."""

import pytest

from grader.lms.downloads import gradescope_origins, origin_of
from grader.lms.names import names_agree
from tests.support import zipped


@pytest.mark.parametrize("name", ["शर्माप्रिया", "王小明", "12345", "o'neil-smithjo", "de_la_cruzana", ""])
@pytest.mark.parametrize("late", ["", "LATE_"])
def test_a_canvas_name_in_any_script(name, late):
    origin = origin_of(f"{name}_{late}41001_880000_2031_w.ipynb", {})
    assert (origin.account, origin.serial, origin.late, origin.name) == ("41001", 880000, bool(late), name)
    assert [piece for piece in origin.prefix.split("_") if piece.isdigit()] == ["41001", "880000"]


def test_anonymous_grading():
    origins = [origin_of(f"{late}anon_Xy7Qp_880101_q.ipynb", {}) for late in ("", "LATE_")]
    assert [(origin.account, origin.late) for origin in origins] == [("anon_Xy7Qp", False), ("anon_Xy7Qp", True)]


@pytest.mark.parametrize("name", ["s001_2027_11_15_q.ipynb", "ann_15_11_2027_q.ipynb", "2027_11_15_q.ipynb"])
def test_a_date_is_no_sender(name):
    assert not origin_of(name, {}).lms


@pytest.mark.parametrize(
    "name",
    [
        "submissions_2027_01_15.zip",
        "gradebook_202710_10683_W3.zip",
        "gradebook_ML101_Week3_2027-01-15-09-30-00_copy.zip",
        "2026-27 - ML-Week 3-5512.zip",
        "ml_101_300_week3.zip",
        "101-300 - Week 3.zip",
    ],
)
@pytest.mark.parametrize("inside", ["{}.ipynb", "Week 3_{}_attempt_2031-03-04-16-05-09_q.ipynb"])
def test_the_name_of_a_download_is_no_sender(week, name, inside):
    download = zipped(week.root / name, {inside.format(s): week.notebook(s) for s in ("s001", "s002")})
    results = list(week.grade(download).students.values())[:2]
    expected = "blackboard" * ("attempt" in inside)
    assert [(r.status, r.total, r.origin.lms) for r in results] == [("graded", "6", expected)] * 2


def test_one_students_own_zip_keeps_its_sender(week):
    own = zipped(week.root / "antsample_LATE_4101_880017_work.zip", {"q.ipynb": week.notebook("s001")})
    assert week.grade(own).students["s001"].late


@pytest.mark.parametrize(
    ("folder", "account", "group"),
    [
        ("Team A_1", "", "Team A"),
        ("Gruppe3_12", "", "Gruppe3"),
        ("Default group", "", "Default group"),
        ("Team A-Ada Quill_7731", "7731", ""),
        ("Ada Teamon_7731", "7731", ""),
    ],
)
def test_a_moodle_team_is_no_participant(folder, account, group):
    origin = origin_of(f"{folder}_assignsubmission_file/q.ipynb", {})
    assert (origin.lms, origin.account, origin.group) == ("moodle", account, group)


def test_a_gradescope_group_lists_its_members():
    metadata = b"s_1:\n  :submitters:\n  - {':sid': '007', ':email': a@example.edu}\n  - {':email': b@example.edu}"
    assert gradescope_origins(metadata)["s_1"].members == (("007", "a@example.edu"), ("b@example.edu",))


def test_names_agree_in_any_order():
    assert all(names_agree(name, "Jane Doe") for name in ("doejane", "Doe, Jane", "jd12 Jane M. Doé"))
    assert not any(names_agree(name, "Jane Doe") for name in ("Red Rockets", "doerick"))
