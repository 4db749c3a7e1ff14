"""Worked solutions with one wrong step."""

from collections import Counter
from fractions import Fraction
from itertools import count

import pytest

from grader import InputError, solve
from problems.drawing.variant import draw
from problems.topics import TOPICS
from problems.topics.steps.methods import methods_of
from templates.topics.steps.notation import arithmetic
from tests.support import ROOT
from tests.topics.promises import LEVELS, check_key, check_words, recipe

RESIDUE = {"method": "residue", "numbers": {"a": 5, "b": 2, "u": 2, "v": -1}, "mistake": "sum-squared"}


@pytest.mark.parametrize("name", methods_of())
def test_every_mistake_of_every_method_is_drawn_and_found_from_the_prompt(name):
    waiting = set(methods_of()[name].mistakes)
    for seed in count():
        variant = draw(recipe("wrong-step", ["step", "result"], method=name, difficulty=LEVELS[seed % 3]), seed)
        if variant.given.mistake in waiting:
            check_key(variant.question)
            check_words(variant.question)
            waiting.remove(variant.given.mistake)
        if not waiting:
            break
        assert seed < 60, waiting


def test_every_week_has_a_method_and_the_manual_names_them_all():
    manual = (ROOT / "docs/reference/kinds.md").read_text("utf-8")
    for week in TOPICS:
        assert f"| {week} | " + " ".join(f"`{name}`" for name in methods_of(week)) + " |" in manual
    assert sum(len(methods_of(week)) for week in TOPICS) == len(methods_of())


def test_no_step_is_worth_guessing():
    steps = Counter(draw(recipe("wrong-step", method="residue"), seed).working.step for seed in range(200))
    assert len(steps) == 4 and max(steps.values()) < 70


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("a - (b + c)", r"-2 - \left(3 + 0.5\right)"),
        ("b*a^2 - a", r"3 \cdot \left(-2\right)^{2} - \left(-2\right)"),
        ("-(a*b + c)", r"-\left(\left(-2\right) \cdot 3 + 0.5\right)"),
        ("(b/c)^2", r"\left(\frac{3}{0.5}\right)^{2}"),
    ],
)
def test_arithmetic_has_the_brackets_that_it_needs(formula, written):
    assert arithmetic(formula, {"a": Fraction(-2), "b": Fraction(3), "c": Fraction(1, 2)}) == written


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "residu"}, 'Did you mean "residue"'),
        ({"mistake": "none"}, "unknown residue mistake"),
        ({"numbers": {"a": 5}}, "b from 2 to 9"),
        ({"numbers": {"a": 2, "b": 4, "u": 2, "v": -1}, "mistake": "length-unsquared"}, "changes too little"),
    ],
)
def test_stated_data_are_checked(change, message):
    assert dict(solve("wrong-step", RESIDUE)) == {"step": 4, "result": "81/5"}
    with pytest.raises(InputError, match=message):
        solve("wrong-step", RESIDUE | change)
