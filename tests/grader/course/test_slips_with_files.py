"""Slips that staff make with downloads, tables and rosters cost nobody marks, and show nobody another's."""

import os
from zipfile import ZipFile

import pytest

from grader.issuing.course_starter import init_course
from problems.errors import InputError
from tests.courses import DATES, OWN, ROSTER
from tests.support import zipped

OUTSIDE = '[[outside]]\nname = "{}"\nfile = "marks.csv"\nout_of = 20\n'


def with_outside_marks(course, table, *names):
    (course.root / "marks.csv").write_text(table)
    scheme = "".join(map(OUTSIDE.format, names)) + '[grading]\ntotal = "viva"\n'
    course.file.write_text(f"{course.file.read_text()}\n{scheme}")
    course.issue()


def test_feedback_does_not_go_to_the_friend_who_uploaded_the_work(course):
    folder = "Sample Ant_7731_assignsubmission_file"
    files = {f"{folder}/{student}.ipynb": course.notebook(student).read_bytes() for student in ("ant", "bee")}
    course.clock.set("2031-01-21 09:00")
    course.grade(zipped(course.root / "all.zip", files))
    course.override("bee,file:bee.ipynb,,", "ant,file:ant.ipynb,,")
    grading = course.grade(feedback=True, feedback_zip=True)
    assert grading.students["bee"].status == "graded"
    with ZipFile(course.week / "results/feedback-moodle.zip") as returned:
        assert returned.namelist() == [f"{folder}/feedback.html"]
        assert b"Sample Bee" not in returned.read(f"{folder}/feedback.html")


def test_another_weeks_table_goes_to_review_and_a_weak_class_does_not(draft):
    draft.add(OWN).add(OWN, name="week2").issue()
    wrong_week = draft.table(("ant", draft.right("ant", "week2")), ("bee", {"q1": "7"}))
    assert draft.marks(wrong_week)["bee"][0] == "review"
    assert "fit week2 better" in draft.reasons()
    assert draft.marks(draft.table(("cat", {"q1": "7"}), name="weak.csv"))["cat"] == ("graded", "0")


def test_a_wrong_answer_that_is_everyones_key_in_another_week_is_only_wrong(draft):
    fixed = 'kind = "formula"; text = "What is {0} + 0?"; answer = "{0}"'
    draft.add(fixed.format(5)).add(fixed.format(7), name="week2").issue()
    rows = [(student, draft.right(student, "week2")) for student in ("ant", "bee", "cat")]
    assert set(draft.marks(draft.table(*rows)).values()) == {("graded", "0")}


def test_a_second_response_to_a_form_does_not_silently_erase_the_first(course):
    right = course.right("ant")
    first, second = {"q1": right["q1"], "time": "2031-01-14 10:00"}, {"q2": right["q2"], "time": "2031-01-14 10:05"}
    assert course.marks(course.table(("ant", first), ("ant", second)))["ant"][0] == "review"


def test_a_column_that_nobody_has_keyed_in_yet_is_not_a_column_of_zeros(course):
    ant, bee = ((student, {"q1": course.right(student)["q1"]}) for student in ("ant", "bee"))
    assert course.marks(course.table(ant, bee))["bee"][0] == "review"
    assert course.marks(course.table(("ant", course.right("ant")), bee), replace=True)["bee"] == ("graded", "1")


@pytest.mark.parametrize("entry", [f'{DATES}; late_penalty = "10% a day"', 'taken = "paper"'])
def test_whoever_joins_after_a_quiz_fell_due_gets_no_zero_for_it(draft, entry):
    draft.add(entry=entry).issue()
    draft.clock.set("2031-01-21 09:00")
    draft.grade(draft.table(("ant", draft.right("ant"))), all_in=True)
    draft.clock.set("2031-01-26 20:00")
    (draft.root / "roster.csv").write_text(ROSTER + "dog,Sample Dog,A\n")
    draft.issue()
    draft.clock.set("2031-03-01 09:00")
    assert [draft.term()[student]["week1"] for student in ("cat", "dog")] == ["0", ""]


@pytest.mark.parametrize(
    ("table", "names", "message"),
    [
        ("id,viva,Project (20),Score\nant,10,5,15\n", ["viva", "project"], 'needs a column headed "project"'),
        ("id,marks,score\nant,9,18\n", ["viva"], "two columns may hold the marks"),
        ("id,Grade,Maximum grade\nant,9,10.00\n", ["viva"], "has marks out of 10.00"),
        ("id,name,marks\nant,Sample Bee,20\nbee,Sample Ant,2\n", ["viva"], "the id of ant, but the name of bee"),
    ],
)
def test_a_table_of_outside_marks_that_contradicts_the_course_is_refused(course, table, names, message):
    with pytest.raises(InputError, match=message):
        with_outside_marks(course, table, *names)


def test_next_terms_table_has_a_column_for_each_outside_mark(course):
    with_outside_marks(course, "id,name,viva,out of,project\nant,Anty,10,20.00,5\n", "viva", "project")
    init_course(course.root / "may", "2031-05-12", old=course.file)
    assert (course.root / "may/marks.csv").read_text().split() == ["id,viva,project"]


@pytest.mark.parametrize("name", ["review", "grades"])
def test_marks_that_were_typed_into_the_results_are_kept(course, name):
    course.grade(course.notebook("ant", q1="a lot"))
    table, kept = (course.week / f"results/{name}{ending}.csv" for ending in ("", "-edited-1"))

    def saved_a_minute_later(content):
        table.write_bytes(content)
        os.utime(table, (table.stat().st_mtime + 60,) * 2)
        return course.grade().notices

    saved_a_minute_later(table.read_bytes())
    assert not kept.exists()
    notices = saved_a_minute_later(edited := table.read_bytes() + b"ant,q1,0.5\n")
    assert kept.read_bytes() == edited
    assert kept.name in notices[0]
