"""The term follows the scheme and the outside marks as the instructor now has them, or says why it cannot."""

import os
import shutil

import pytest

from grader import term
from grader.operations.backing_up import backup
from problems.errors import InputError
from tests.courses import DATES, OWN

SCHEME = """
[[outside]]
name = "viva"
file = "viva.csv"
out_of = 20

[grading]
total = "0*weekly + viva"
letters = { A = 80, F = 0 }
"""


@pytest.fixture
def course(draft):
    """A term that is over, in which only the viva counts, and ant has 15 of its 20 marks."""
    for name in ("week1", "week2"):
        draft.add(OWN, name=name, entry=f'{DATES}; taken = "online"; group = "weekly" # {name}')
    (draft.root / "viva.csv").write_text("id,marks\nant,15\n")
    draft.file.write_text(draft.file.read_text() + SCHEME)
    draft.issue()
    draft.clock.set("2031-03-01 09:00")
    return draft


def ants_percent(folder):
    return 100 * term(folder, out=folder.parent / "term.csv").students["ant"].total


def save_later(path, text):
    path.write_text(text)
    os.utime(path, (path.stat().st_mtime + 60,) * 2)


@pytest.mark.parametrize(
    ("old", "new", "total", "letter"),
    [("A = 80", "A = 70", "75", "A"), ("out_of = 20", "out_of = 25", "60", "F"), ("+ viva", "+ viva/3", "25", "F")],
)
def test_no_totals_are_given_by_a_scheme_that_has_since_been_edited(course, old, new, total, letter):
    backup(course.folder, course.root / "copy")
    course.change(old, new, "course.toml")
    with pytest.raises(InputError, match="kmquiz generate"):
        course.term()
    assert ants_percent(course.root / "copy") == 75
    course.issue()
    assert [course.term()["ant"][column] for column in ("total", "letter")] == [total, letter]


def test_an_edit_that_leaves_the_scheme_alone_does_not_stop_the_term(course):
    course.change("Tess", "Tessa", "course.toml")
    assert ants_percent(course.folder) == 75


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A = 80", "A = 0.8", "1% in everything would earn A"),
        ("0*weekly + viva", "30*weekly + 70*viva", "1% in everything would earn A"),
        ('"weekly" # week2', '"Weekly"', 'week2 is in the group "Weekly", which the total does not use'),
    ],
)
def test_a_scheme_with_a_slip_is_refused(course, old, new, message):
    with pytest.raises(InputError, match=message):
        course.edit(old, new, "course.toml")


def test_a_total_need_not_use_any_group(course):
    course.edit("0*weekly + viva", "viva", "course.toml")
    assert course.term()["ant"]["weekly"] == "0"


def test_a_group_may_be_listed_only_to_be_shown(course):
    course.change('"weekly" # week2', '"warm-up"', "course.toml")
    course.edit("[grading]", '[grading]\ngroups = { "warm-up" = {} }', "course.toml")
    assert course.term()["ant"]["warm-up"] == "0"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,out of,marks\nant,10,9\n", "out of 10"),
        ("id,marks (%)\nant,19\n", "out of 100"),
        ("Student,ID,SIS User ID,Section,viva\nPoints Possible,,,,10.00\nSample Ant,41,ant,A,9\n", "out of 10.00"),
        ("id,marks,comment\nant,17,5\n", "may be 17,5"),
    ],
)
def test_outside_marks_that_mean_something_else_are_refused(course, table, message):
    (course.root / "viva.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        course.term()


def test_outside_marks_that_were_saved_under_another_ending_are_not_passed_over(course):
    save_later(course.root / "viva.tsv", "id\tmarks\nant\t15\n")
    assert ants_percent(course.folder) == 75
    save_later(course.root / "viva.tsv", "id\tmarks\nant\t19\n")
    with pytest.raises(InputError, match="is newer than"):
        course.term()


def test_a_copy_of_the_whole_course_reads_its_own_outside_marks(course, tmp_path_factory):
    copy = shutil.copytree(course.root, tmp_path_factory.mktemp("elsewhere") / "copy")
    (copy / "viva.csv").write_text("id,marks\nant,19\n")
    assert ants_percent(copy / "ml") == 95


def test_a_backup_holds_the_outside_marks_of_its_day(course):
    (course.root / "viva.csv").write_text("id,marks\nant,19\n")
    copy = backup(course.folder, course.root / "copy")
    (course.root / "viva.csv").unlink()
    assert ants_percent(copy) == 95


def test_a_table_of_totals_in_which_someone_has_typed_is_kept(course):
    course.term()
    table = course.root / "term.csv"
    save_later(table, edited := table.read_text().replace(",F", ",A"))
    course.term()
    course.term()
    assert [kept.read_text() for kept in course.root.glob("term-edited-*")] == [edited]


def test_an_upload_that_nothing_vouches_for_is_removed(course):
    (upload := course.root / "term-upload.csv").write_text("from before term.csv was moved away")
    course.term()
    assert not upload.exists()
