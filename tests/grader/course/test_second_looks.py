"""A reply, a shared decision or an undo changes only the marks that its maker meant it to."""

import pytest

from grader import InputError, undo
from tests.courses import DATES, OWN, WRITTEN
from tests.serving import decide, ticks_on

ONLINE = f'{DATES}; taken = "online"'
CLOSED = "2031-01-21 12:00"


def item(ta, student="ant"):
    return ta.get(f"{ta.home}/item?student={student}&part=q1")


def answer(course, text, student="ant"):
    device = course.student(student)
    device.hand_in(device.form() | {"q1": text})


def ask_again(course):
    ant = course.student()
    ant.post(f"{ant.home}/marks", {"part": "q1", "reason": "Please look again."})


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


def test_undoing_marks_that_were_taken_back_does_not_remove_those_under_them(wrong):
    tess, theo = wrong.staff("Tess"), wrong.staff("Theo")
    decide(tess, item(tess), marks="0.5")
    decide(theo, item(theo), give="full")
    decide(tess, item(tess), give="back")
    with pytest.raises(InputError, match="taken back already"):
        undo(wrong.week, author="Theo")
    assert wrong.marks()["ant"] == ("graded", "1/2")


def test_an_undo_does_not_seem_to_remove_marks_that_a_change_for_everyone_has_copied(draft):
    draft.add(WRITTEN, entry=ONLINE).issue()
    answer(draft, "It must.")
    tess, theo = draft.staff("Tess"), draft.staff("Theo")
    decide(tess, item(tess), tick=ticks_on(item(tess))[:1])
    page = theo.get(f"{theo.home}/rubric?part=q1")
    theo.post(page.path, {"entry": page.field("entry"), "text": "It falls", "marks": "0.5"})
    with pytest.raises(InputError, match="changed for everyone"):
        undo(draft.week, author="Tess")
    undo(draft.week, author="Theo")
    undo(draft.week, author="Tess")
    assert draft.marks()["ant"] == ("review", None)


def test_a_decision_does_not_pass_to_the_same_words_on_a_question_that_replaced_it(draft):
    draft.add(WRITTEN, entry=ONLINE).issue()
    answer(draft, "Yes.", "ant")
    answer(draft, "Yes.", "bee")
    draft.edit("Why does ridge shrink?", "Is the lasso smooth?", replace=["week1/q1"])
    answer(draft, "Yes.", "cat")
    tess = draft.staff("Tess")
    tess.get(tess.home)
    decide(tess, item(tess), give="full")
    assert draft.marks() == {"ant": ("graded", "4"), "bee": ("graded", "4"), "cat": ("review", None)}


def test_a_request_on_a_part_that_has_gone_does_not_block_the_queue(wrong):
    ask_again(wrong)
    wrong.edit("kind =", 'id = "other"\nmarks = 0\nkind =', replace=["week1/other"])
    tess = wrong.staff("Tess")
    assert tess.get(f"{tess.home}/queue").status == 200


def test_no_decision_settles_a_request_that_its_maker_has_not_read(draft):
    draft.add(WRITTEN).issue()
    ant, bee, tess = draft.student("ant"), draft.student("bee"), draft.staff("Tess")
    for device in (ant, bee):
        device.hand_in({"q1": "It falls."})
    draft.clock.set("2031-01-21 12:00")
    bee.post(f"{bee.home}/marks", {"part": "q1", "reason": "Please read the notes."})
    tess.get(tess.home)
    page = tess.get(f"{tess.home}/item?student=ant&part=q1")
    ant.post(f"{ant.home}/marks", {"part": "q1", "reason": "Please read the book."})
    page = decide(tess, page, give="none")
    assert page.status == 409 and "Please read the book." in page.words
    decide(tess, page, give="none")
    assert [draft.marks()[student][0] for student in ("ant", "bee")] == ["graded", "review"]
