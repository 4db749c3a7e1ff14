"""Roots and logarithms, as they are given to `solve` and as its answers show them."""

import pytest

from grader import mark_answer, solve
from problems.drawing.variant import draw
from templates.media.terminal import terminal
from tests.topics.promises import recipe


@pytest.mark.parametrize(
    ("kind", "given", "ask", "shown"),
    [
        ("svm", {"w": [1, 1]}, "width", "√2 (about 1.4142)"),
        ("svm", {"w": [3, 4]}, "width", "2/5"),
        ("split", {"left": [1, 5], "right": [4, 0]}, "children", "(about 0.65, 0)"),
    ],
)
def test_a_closed_form_has_its_rounded_value_beside_it(kind, given, ask, shown):
    assert terminal(solve(kind, given).wording.answer(ask)).endswith(shown)


@pytest.mark.parametrize(("kind", "ask"), [("pca", "percentage"), ("pca-storage", "saved")])
def test_a_percentage_may_have_its_sign(kind, ask):
    part = draw(recipe(kind, [ask]), 0).question.parts["q"]
    key = part.asked.load(part.answer)
    assert part.asked.accepts(key, part.asked.read(f"{float(key):.3f} %").value, 2)


def test_a_number_that_is_right_without_its_percent_sign_goes_to_a_person():
    assert mark_answer("number", "175/3", "58.33%").verdict == "unreadable"
