"""What Practice and "Your data" solve cannot be handed in for marks unseen."""

import json
from urllib.parse import urlencode

import pytest

from grader.operations.live import LiveQuiz
from tests.courses import OWN, SHARED
from tests.grader.course.test_sittings import ONLINE, answer, make_up

AFTER_THE_CLOSE = "2031-01-21 12:00"


def solve_data_of(course, student):
    """Type a student's data into "Your data"."""
    question = LiveQuiz(course.week).questions(student)["q1"]
    boxes = {name: json.dumps(value) for name, value in question.given.items()}
    return course.student(student).get("/solve?" + urlencode({"kind": question.kind, "do": "solve"} | boxes))


def extend(course, *students):
    course.override(*(f"{student},extension,5 days," for student in students))
    course.grade()


def test_data_that_were_solved_after_the_close_go_to_review_in_an_extension(draft):
    draft.add('kind = "assign"', entry=ONLINE).issue()
    draft.clock.set(AFTER_THE_CLOSE)
    assert solve_data_of(draft, "ant").status == 200
    extend(draft, "ant", "bee")
    answer(draft, "ant")
    answer(draft, "bee")
    marks = draft.marks()
    assert (marks["ant"], marks["bee"]) == (("review", "1"), ("graded", "1"))


def test_your_data_stays_closed_when_a_quiz_that_has_been_seen_is_postponed(draft):
    draft.add('kind = "assign"', entry=ONLINE).issue()
    draft.student().form()
    draft.edit("2031-01-13T", "2031-01-17T", "course.toml")
    assert solve_data_of(draft, "ant").status == 403


def test_trying_a_formula_with_no_data_again_counts_as_seeing_its_solution(draft):
    draft.add('kind = "formula"; text = "What are six sevens?"; answer = "42"', entry=ONLINE).issue()
    draft.clock.set(AFTER_THE_CLOSE)
    assert "six sevens" in draft.student().get("/practice/next?retry=week1").words
    extend(draft, "ant")
    assert "You have had your feedback" in answer(draft).words


def test_a_practice_quiz_waits_for_a_graded_one_that_asks_its_question(draft):
    draft.add(OWN, SHARED, entry=ONLINE)
    draft.add(SHARED, name="same", entry="", head='mode = "practice"')
    draft.add(OWN, name="own", entry="", head='mode = "practice"').issue()
    same, own = draft.student(quiz="same"), draft.student(quiz="own")
    assert (same.get(same.home).status, own.get(own.home).status) == (403, 200)
    draft.clock.set(AFTER_THE_CLOSE)
    assert same.get(same.home).status == 200


def test_a_make_up_that_closes_before_the_quiz_opens_cannot_be_tried_again(draft):
    draft.add(SHARED, entry=ONLINE).issue()
    draft.clock.set("2031-01-08 12:00")
    make_up(draft, "2031-01-10")
    draft.clock.set("2031-01-11 12:00")
    assert draft.student().get("/practice/next?retry=week1").status == 403


@pytest.mark.parametrize(("now", "due"), [(AFTER_THE_CLOSE, ""), ("2031-01-08 12:00", "2031-01-10")])
def test_a_practice_quiz_waits_for_a_make_up_that_is_undated_or_early(draft, now, due):
    draft.add(OWN, SHARED, entry=ONLINE).add(SHARED, name="same", entry="", head='mode = "practice"').issue()
    draft.clock.set(now)
    make_up(draft, due)
    same = draft.student(quiz="same")
    assert same.get(same.home).status == 403
    answer(draft)
    if due:
        draft.clock.set("2031-01-11 12:00")
    assert same.get(same.home).status == 200


def test_a_question_is_not_set_again_while_a_quiz_that_nobody_has_opened_asks_it(draft):
    next_week = 'opens = 2031-01-20T09:00:00; due = 2031-01-26T23:59:00; taken = "online"'
    draft.add(SHARED, entry=ONLINE).add(SHARED, name="week2", entry=next_week).issue()
    draft.clock.set(AFTER_THE_CLOSE)
    assert draft.student().get("/practice/next?retry=week1").status == 403
