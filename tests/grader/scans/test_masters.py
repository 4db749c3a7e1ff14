"""Copies of a master, of which a student may take any version."""

import shutil

import pytest

from grader import backup
from grader.operations.live import LiveQuiz
from tests.courses import OWN, SHARED
from tests.grader.scans.exams import booklets_in, print_exam
from tests.grader.scans.test_whose_pages import ON_PAPER, scan
from tests.support import rows_of


@pytest.fixture
def masters(draft):
    """The two masters of a quiz in which Ant is issued version A."""
    draft.add(OWN, SHARED, entry=ON_PAPER, head="versions = 2").issue()
    backup(draft.folder, draft.root / "before printing")
    first = print_exam(draft.week, draft.root / "paper", "master-A")["Version A"]
    (second,) = booklets_in(draft.week, draft.root / "paper/master-B.pdf")
    assert answers_to(first) == draft.right("ant") and answers_to(first)["q2"] != answers_to(second)["q2"]
    return first, second


def answers_to(master):
    return {name: part.text.strip('"') for name, part in master.parts.items()}


def test_a_keyed_in_row_is_marked_as_the_version_whose_code_it_has(draft, masters):
    assert {row["variant"] for row in rows_of(draft.root / "paper/answers.csv")} == {""}
    row = answers_to(masters[1]) | {"q1": "17"}
    assert draft.marks(draft.table(("ant", row)))["ant"] == ("review", "0") and "Version B" in draft.reasons()
    row["variant"] = masters[1].printed.sheet.variant
    assert draft.marks(draft.table(("ant", row)), replace=True)["ant"] == ("graded", "1")
    row["variant"] = masters[0].printed.sheet.variant
    assert draft.marks(draft.table(("ant", row)), replace=True)["ant"] == ("graded", "0")


def test_the_same_bubbles_on_two_versions_are_two_answers(draft, masters):
    scan(draft, *(master.scanned(1, "ant", q1="", q2="A") for master in masters))
    assert "handed in too" in draft.reasons()


def test_scans_that_came_before_their_sheets_were_printed_again_are_then_read(draft, masters):
    page = masters[0].scanned(1, "ant")
    shutil.rmtree(draft.folder)
    shutil.copytree(draft.root / "before printing", draft.folder)
    print_exam(draft.week, draft.root / "paper", "master-A", paper="letter")
    assert scan(draft, page)["ant"] == ("missing", None)
    print_exam(draft.week, draft.root / "paper", "master-A")
    assert scan(draft, page)["ant"] == ("review", "1")  # the handwritten part waits for a person


def test_no_master_is_solved_while_someone_may_still_take_a_copy(draft, masters):
    draft.clock.set("2031-02-01 12:00")
    draft.override("bee,extension,2031-02-03,")
    assert draft.right("bee") != draft.right("ant")
    draft.grade(draft.table(("ant", answers_to(masters[0]))))
    assert LiveQuiz(draft.week).withheld("ant").verdicts == ("q1", "q2")
    draft.clock.set("2031-02-04 12:00")
    assert LiveQuiz(draft.week).withheld("ant").verdicts == ()
