"""Roots and logarithms, as they are given to `solve` and as its answers show them."""

import pytest

from grader import solve
from templates.media.terminal import terminal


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
