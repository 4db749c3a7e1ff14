"""The question that a tree asks of one feature."""

from typing import Annotated

from sympy import Rational

from problems.kind import about

Inclusive = Annotated[bool, about("a question is x ≤ θ, not x < θ")]


def says_yes(value: Rational, threshold: Rational, inclusive: bool) -> bool:
    excess = value.p * threshold.q - threshold.p * value.q
    return bool(excess < 0 or (inclusive and excess == 0))
