"""Every ask that offers the code form: its model solution against the exact key."""

from functools import cache
from itertools import islice

import pytest

from grader.reading.running import Trial
from grader.sandbox.session import Session
from problems.drawing.hidden import HIDDEN, LEVELS, in_code_form, model_agrees, sound_variants
from problems.drawing.variant import Recipe
from problems.questions.code import Outcome
from problems.questions.marking import mark_question
from problems.questions.question import Question
from problems.questions.stated import settings_of
from problems.topics import KINDS, TOPICS, kind_named

OFFERED = [(kind, name) for kind in KINDS for name, ask in kind_named(kind).asks.items() if ask.code]


def recipe_of(kind, ask):
    return Recipe("q1", kind_named(kind), settings_of(kind_named(kind), [ask]), form="code")


@cache
def part_of(kind, ask):
    return in_code_form(recipe_of(kind, ask), 1, {})[1]["q1"]


def mark(part, outcomes):
    return mark_question(Question("any", {}, {"q1": part}), {"q1": part.code.reading(outcomes)}, 2, lambda _: None)[
        "q1"
    ]


def test_every_week_offers_it():
    assert {KINDS[kind] for kind, _ in OFFERED} == {topic.folder for topic in TOPICS.values() if topic.kinds}


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_no_hidden_data_are_passed_over_for_a_fault_in_the_model(kind, ask):
    recipe = recipe_of(kind, ask)
    for variant in islice(sound_variants(recipe, 2, {}, LEVELS), HIDDEN):
        assert model_agrees(recipe, variant.question.parts["q1"], variant), variant.given


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_a_constant_fails_and_each_mistake_is_named(kind, ask):
    part = part_of(kind, ask)
    calls = part.code.calls
    assert len(calls) == 1 + HIDDEN
    assert mark(part, [Outcome(part.code.example_answer)] * len(calls)).verdict == "wrong"
    for name, stored in part.mistakes:
        marked = mark(part, [Outcome(call.type.show(value)) for call, value in zip(calls, part.code.load(stored))])
        assert marked.verdict == "wrong", name
        assert name in marked.mistakes


def test_every_model_earns_full_marks_in_the_sandbox(sandbox):
    with Session() as session:
        for kind, ask in OFFERED:
            part = part_of(kind, ask)
            marked = mark(part, Trial("q1", ((1, part.code.model),), part.code).run(session).outcomes)
            assert marked.marks == 1, (kind, ask, marked.why)
