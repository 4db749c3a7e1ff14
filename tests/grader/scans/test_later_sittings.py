"""Paper that is sat after the rest of the class: with an extension, or as a make-up."""

import pytest

from grader import makeup
from tests.grader.scans.exams import print_exam
from tests.grader.scans.test_whose_pages import scan


@pytest.fixture
def sheets(draft):
    """The class's sheets, after Ant's has been scanned, the exam is over and Ant's feedback has been written."""
    draft.add(entry='taken = "paper"; due = 2031-01-16').issue()
    printed = print_exam(draft.week, draft.root / "paper", bubbles=True)
    scan(draft, printed["ant"].scanned(1))
    draft.clock.set("2031-01-18 12:00")
    draft.grade(feedback=True)
    return printed


def test_a_later_pile_is_marked_but_a_sitting_after_the_solutions_goes_to_a_person(draft, sheets):
    draft.override("cat,extension,2031-01-20 12:00,")
    marks = scan(draft, sheets["bee"].scanned(1), sheets["cat"].scanned(1))
    assert (marks["bee"], marks["cat"]) == (("graded", "2"), ("review", "2"))
    assert "after solutions" in draft.reasons()


def test_the_first_sheet_is_not_taken_for_a_make_up_and_a_spare_is_not_dropped_beside_one(draft, sheets):
    makeup(draft.root / "week1.toml", draft.week, ["bee", "cat"])
    made_up = print_exam(draft.week, draft.root / "later", bubbles=True)["cat"]
    spare = print_exam(draft.week, draft.root / "later", "spares", spares=1, bubbles=True)["Spare 1"]
    marks = scan(draft, sheets["bee"].scanned(1), made_up.scanned(1, q1="5", q2=""), spare.scanned(1, "cat"))
    assert (marks["bee"][0], marks["cat"][0]) == ("review", "review")
    assert "given a make-up" in draft.reasons() and "was handed in too" in draft.reasons()
