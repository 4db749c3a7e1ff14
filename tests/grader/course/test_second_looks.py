"""A reply, a shared decision or an undo changes only the marks that its maker meant it to."""

import pytest

from grader import undo
from tests.courses import DATES, OWN
from tests.serving import decide

ONLINE = f'{DATES}; taken = "online"'
CLOSED = "2031-01-21 12:00"


def item(ta, student="ant"):
    return ta.get(f"{ta.home}/item?student={student}&part=q1")


def answer(course, text, student="ant"):
    device = course.student(student)
    device.hand_in(device.form() | {"q1": text})


def ask_again(course, part="q1"):
    ant = course.student()
    ant.post(f"{ant.home}/marks", {"part": part, "reason": "Please look again."})


@pytest.fixture
def wrong(draft):
    """A closed quiz of one question, which one student has answered wrongly."""
    draft.add(OWN, entry=ONLINE).issue()
    answer(draft, "1")
    draft.clock.set(CLOSED)
    return draft


def test_marks_that_were_kept_twice_still_follow_a_decision_for_everyone(wrong):
    tess = wrong.staff("Tess")
    for reply in ("It is not right.", "It is still not right."):
        ask_again(wrong)
        decide(tess, item(tess), give="keep", comment=reply)
    wrong.override("*,q1,1,The question was unclear.")
    assert wrong.marks()["ant"] == ("graded", "1")


def test_marks_that_were_kept_go_with_the_decision_that_gave_them(wrong):
    tess, theo = wrong.staff("Tess"), wrong.staff("Theo")
    decide(tess, item(tess), marks="0.5")
    ask_again(wrong)
    decide(theo, item(theo), give="keep", comment="It stands.")
    assert wrong.marks()["ant"] == ("graded", "1/2")
    undo(wrong.week, author="Tess")
    assert wrong.marks()["ant"] == ("graded", "0")
