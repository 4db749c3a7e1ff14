"""Marks that a person gives for work on paper: what they settle, and when the person is asked again."""

import pytest

from grader import export
from tests.courses import OWN, WRITTEN
from tests.grader.scans.exams import print_exam
from tests.grader.scans.test_whose_pages import ON_PAPER, scan

TRIPLED = f'{OWN}; mistakes.tripled = "3*a"'


@pytest.mark.parametrize("added", ['accept = ["5*a"]', 'tolerance = "5%"', "credit = { tripled = 0.5 }"])
def test_no_marks_for_handwriting_are_asked_again_when_more_answers_earn_marks(draft, added):
    draft.add(TRIPLED, entry=ON_PAPER).issue()
    sheets = print_exam(draft.week, draft.root / "paper", bubbles=False)
    scan(draft, sheets["ant"].scanned(1), sheets["bee"].scanned(1))
    draft.override("ant,q1,0,", "bee,q1,1,")
    draft.grade()
    draft.edit("answer =", f"{added}\nanswer =")
    marks = draft.marks()
    assert (marks["ant"], marks["bee"]) == (("review", "0"), ("graded", "1"))
    draft.override("ant,q1,0,Looked at again.", "bee,q1,1,")
    assert draft.marks()["ant"] == ("graded", "0")


def test_marks_for_a_paper_that_was_never_scanned_are_asked_again_only_where_the_key_changes(draft):
    draft.add(entry=ON_PAPER).issue()
    export(draft.week, "print", draft.root / "paper", students=["ant"])
    draft.override("ant,q1,0,", "ant,q2,1,")
    draft.grade()
    draft.edit("1000..9999", "100..999")
    draft.edit("Double", "Now double")
    assert draft.marks()["ant"] == ("graded", "1")
    draft.edit("2*a", "3*a")
    assert [name for name, part in draft.grade().students["ant"].parts.items() if part.review] == ["q1"]


def test_marks_for_every_part_settle_neither_an_id_nor_a_second_sheet(draft):
    draft.add(WRITTEN, entry=ON_PAPER).issue()
    spare = print_exam(draft.week, draft.root / "paper", "spares", spares=1)["Spare 1"]
    unused = print_exam(draft.week, draft.root / "paper")["bee"]
    scan(draft, spare.scanned(1, "bee", q1="It falls."))
    draft.override("bee,q1,4,")
    assert draft.marks()["bee"] == ("review", "4") and "Only bubbles" in draft.reasons()
    scan(draft, unused.scanned(1, q1=""))
    draft.override("bee,q1,0,")
    assert draft.marks()["bee"] == ("review", "0") and "handed in too" in draft.reasons()
