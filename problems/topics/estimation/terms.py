"""Each family's log-likelihood as a sum of terms, and the slips that students make in each term.

A term is a factor times a function of the parameter. A factor is written as its multiples of 1 and of the family's
statistics. With the statistics n and Σx, the factor (0, 1, −1) is n − Σx.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from sympy import Rational

from problems.maths.linear import HALF, ONE
from problems.maths.points import Point

Name: TypeAlias = Literal["bernoulli", "categorical", "exponential", "poisson", "geometric", "gaussian", "laplace"]
Factor: TypeAlias = tuple[Rational | int, ...]


class Term(NamedTuple):
    right: Factor
    slips: Mapping[str, Factor] = {}


class Family(NamedTuple):
    terms: tuple[Term, ...]
    statistics: Callable[[Rational], Point]  # what one observation adds to each statistic
    allows: Callable[[Rational], bool]  # whether it can give this value
    drawn_from: tuple[int, int]  # the least and the greatest value that a drawn sample holds


_LOG_OF_SCALE = Term((0, -1, 0), {"factor-once": (-1, 0, 0), "sign-flipped": (0, 1, 0)})
_LOG_FOR_EACH = Term((0, 1, 0), {"factor-once": (1, 0, 0), "sum-for-count": (0, 0, 1)})
FAMILIES: dict[Name, Family] = {
    "bernoulli": Family(
        (
            Term((0, 0, 1), {"other-count": (0, 1, -1), "whole-sample": (0, 1, 0)}),
            Term((0, 1, -1), {"other-count": (0, 0, 1), "whole-sample": (0, 1, 0)}),
        ),
        lambda x: (ONE, x),
        lambda x: x in (0, 1),
        (0, 1),
    ),
    "categorical": Family(
        (
            Term((0, 1, 0, 0), {"other-count": (0, 0, 0, 1), "whole-sample": (0, 1, 1, 1)}),
            Term((0, 0, 1, 0)),
            Term((0, 0, 0, 1), {"other-count": (0, 1, 0, 0), "whole-sample": (0, 1, 1, 1)}),
        ),
        lambda x: tuple([ONE * int(x == value) for value in (1, 2, 3)]),
        lambda x: x in (1, 2, 3),
        (1, 3),
    ),
    "exponential": Family(
        (_LOG_FOR_EACH, Term((0, 0, -1), {"sign-flipped": (0, 0, 1), "count-for-sum": (0, -1, 0)})),
        lambda x: (ONE, x),
        lambda x: x >= 0,
        (1, 9),
    ),
    "poisson": Family(
        (
            Term((0, 0, 1), {"count-for-sum": (0, 1, 0)}),
            Term((0, -1, 0), {"factor-once": (-1, 0, 0), "sign-flipped": (0, 1, 0), "sum-for-count": (0, 0, -1)}),
        ),
        lambda x: (ONE, x),
        lambda x: x >= 0 and x.q == 1,
        (0, 7),
    ),
    "geometric": Family(
        (_LOG_FOR_EACH, Term((0, -1, 1), {"success-counted": (0, 0, 1), "count-for-sum": (0, 1, 0)})),
        lambda x: (ONE, x),
        lambda x: x >= 1 and x.q == 1,
        (1, 7),
    ),
    "gaussian": Family(
        (_LOG_OF_SCALE, Term((0, 0, -HALF), {"half-dropped": (0, 0, -1), "sign-flipped": (0, 0, HALF)})),
        lambda x: (ONE, x * x),
        lambda x: True,
        (-4, 4),
    ),
    "laplace": Family(
        (_LOG_OF_SCALE, Term((0, 0, -1), {"half-added": (0, 0, -HALF), "sign-flipped": (0, 0, 1)})),
        lambda x: (ONE, abs(x)),
        lambda x: True,
        (-6, 6),
    ),
}
SLIPS = sorted({name for family in FAMILIES.values() for term in family.terms for name in term.slips})
