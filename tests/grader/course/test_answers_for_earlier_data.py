"""A student works on paper, the quiz's data change, and they then type their answers into the new page."""

import pytest

from tests.courses import DATES, OWN, SHARED


def type_in(course, student, answers):
    device = course.student(student)
    assert device.hand_in(device.form() | answers).status == 200


@pytest.fixture
def reseeded(draft):
    """The course after a change of seed, and each student's right answers from before it."""
    draft.add(OWN, SHARED, entry=f'{DATES}; taken = "online"').issue()
    before = {student: draft.right(student) for student in ("ant", "bee", "cat")}
    for student in before:
        draft.student(student).form()
    draft.edit("seed of the tests", "another seed", file="course.toml")
    return draft, before


def test_an_answer_for_the_earlier_data_waits_for_a_person(reseeded):
    course, before = reseeded
    type_in(course, "ant", course.right("ant") | {"q1": before["ant"]["q1"]})
    assert course.marks()["ant"][0] == "review"
    assert "before the quiz was edited, in q1." in course.reasons()
    course.override("ant,q1,1,", "ant,checked,,")
    assert course.marks()["ant"] == ("graded", "2")


def test_a_wrong_number_or_an_earlier_letter_needs_no_review(reseeded):
    course, before = reseeded
    assert any(before[student]["q2"] != course.right(student)["q2"] for student in before)
    for student, answers in before.items():
        type_in(course, student, answers | {"q1": "1"})
    assert {status for status, _ in course.marks().values()} == {"graded"}
