"""The base of a loss's logarithm, on which the course's sources differ."""

from typing import Annotated, Literal

from sympy import Expr

from problems.kind import about
from problems.maths.exponentials import ln
from problems.maths.points import ratio

Base = Annotated[Literal["e", 2], about("the base of the loss's logarithm")]


def in_base(natural: Expr, base: Base, rough: bool = False) -> Expr:
    return natural if base == "e" else natural / ln(ratio(2), rough)


def other(base: Base) -> Base:
    return 2 if base == "e" else "e"
