"""What staff decide in the LMS's gradebook, or in a table of their own, is never misread or passed over in silence."""

import os

import pytest

from problems.errors import InputError
from tests.courses import OWN

ROW = "student,part,marks\nant,q1,0.5\n"


@pytest.fixture
def course(draft):
    draft.add(OWN, OWN).issue()
    draft.clock.set("2031-01-21 09:00")
    draft.grade(draft.notebook("ant"))
    return draft


def gradebook(course, bee="", cat=""):
    rows = ["Student,ID,SIS User ID,Section,week1 (5511)", "Points Possible,,,,10", "Sample Ant,41,ant,A,3"]
    path = course.root / "gradebook.csv"
    path.write_text("\n".join([*rows, f"Sample Bee,42,bee,A,{bee}", f"Sample Cat,43,cat,B,{cat}"]))
    return path


@pytest.mark.parametrize(
    "name", ["week1/overrides (1).csv", "week1/overrides.csv.txt", "week1/results/overrides.csv", "overrides.csv"]
)
def test_overrides_that_were_saved_in_the_wrong_place_are_named(course, name):
    (course.folder / name).write_text(ROW)
    for command in (course.grade, course.term):
        with pytest.raises(InputError, match="row 2 has a decision that would not count"):
            command()
    course.override("ant,q1,0.5,")
    assert course.marks()["ant"] == ("graded", "3/2")


def test_renaming_the_overrides_takes_their_decisions_back(course):
    course.override("ant,q1,0.5,")
    course.grade()
    (course.week / "overrides.csv").rename(course.week / "overrides-old.csv")
    assert course.marks()["ant"] == ("graded", "2")


def test_a_kept_copy_of_earlier_overrides_stops_nothing(course):
    course.override("ant,q1,0.5,")
    course.grade()
    (copy := course.week / "overrides-old.csv").write_text(ROW)
    os.utime(copy, (copy.stat().st_mtime - 60,) * 2)
    course.override()
    assert course.marks()["ant"] == course.marks()["ant"] == ("graded", "2")


@pytest.mark.parametrize(
    ("row", "message"), [("ant,Sample Bee,q1,0", "the name of bee"), ("ant,Anty,q1,+0.5", "may mean marks to add")]
)
def test_a_row_of_overrides_that_could_mean_two_things_is_refused(course, row, message):
    (course.week / "overrides.csv").write_text(f"student,name,part,marks\n{row}\n")
    with pytest.raises(InputError, match=message):
        course.grade()


def test_an_excusal_in_the_gradebook_counts_in_the_term(course):
    course.grade(gradebook=gradebook(course, bee="EX", cat="0.00"), all_in=True)
    assert [row["week1"] for row in course.term().values()] == ["100", "", "0"]


def test_an_excusal_that_was_taken_back_does_not_return_from_the_gradebook(course):
    course.override("bee,excused,,")
    course.grade()
    course.override()
    assert course.marks(gradebook=gradebook(course, bee="EX"))["bee"] == ("missing", None)


def test_a_grade_in_the_gradebook_with_no_work_behind_it_is_no_zero(course):
    for _ in range(2):
        marks = course.marks(gradebook=gradebook(course, bee="8", cat="5"), all_in=True)
        assert [status for status, _ in marks.values()] == ["graded", "review", "review"]
    assert "has the grade 8" in course.reasons()
    assert course.term()["bee"]["total"] == ""
    course.override("bee,q1,1,", "bee,q2,0.6,")
    marks = course.marks(course.notebook("cat"))
    assert (marks["bee"], marks["cat"]) == (("graded", "8/5"), ("graded", "2"))


def test_a_grade_in_the_gradebook_is_no_sign_that_the_download_has_been_graded(draft):
    draft.add(OWN, OWN).issue()
    draft.clock.set("2031-01-21 09:00")
    draft.grade(gradebook=gradebook(draft))
    assert [row["week1"] for row in draft.term().values()] == ["", "", ""]
    draft.grade(draft.notebook("cat"))
    assert draft.term()["bee"]["week1"] == ""


def test_a_table_of_marks_is_not_graded_as_answers(course):
    with pytest.raises(InputError, match="holds marks, not answers"):
        course.grade(course.table(("bee", {"q1": 1, "q2": "0.5", "Total": "1.5"}), ("cat", {"q1": 1, "Total": 1})))
    assert course.marks(course.table(("bee", course.right("bee") | {"Total": 2})))["bee"] == ("graded", "2")


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        (["bee,extension,1 day,"], "review"),
        (["bee,on-time,,"], "review"),
        (["bee,excused,,"], "excused"),
        (["bee,q1,1,", "bee,q2,1,"], "graded"),
    ],
)
def test_only_marks_by_hand_account_for_a_grade_in_the_gradebook(course, rows, status):
    course.override(*rows)
    course.grade()
    assert course.marks(gradebook=gradebook(course, bee="8"), all_in=True)["bee"][0] == status
