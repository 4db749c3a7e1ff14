"""The least degree of a polynomial kernel under which a curved relation among the features becomes a linear one."""

from collections.abc import Iterator
from typing import Annotated, TypeAlias

from numpy.random import Generator

from problems.answers import Number
from problems.drawing.numbered import shuffled
from problems.drawing.sieve import nonzero
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about

Power: TypeAlias = Annotated[int, about("", 0, 20)]
Term: TypeAlias = tuple[int, Power, Power]
Factor: TypeAlias = tuple[Term, ...]


class Relation(Given, frozen=True):
    factors: Annotated[tuple[Factor, ...], about("x₃ is their product; each lists terms `[c, i, j]`, for c·x₁ⁱ·x₂ʲ")]

    def __post_init__(self) -> None:
        if not self.factors or not all(self.factors):
            raise InputError("factors must list at least one factor, and each factor at least one term")
        for factor in self.factors:
            if not all(c for c, _, _ in factor) or len({(i, j) for _, i, j in factor}) < len(factor):
                raise InputError("no term may have c = 0, or the same powers as another term of its factor")


def degrees(g: Relation) -> list[int]:
    return [max(i + j for _, i, j in factor) for factor in g.factors]


def largest_power(g: Relation, _: list[int]) -> int:
    """Return the highest power of a single coordinate, once the factors are multiplied out."""
    return max(sum(max(term[place] for term in factor) for factor in g.factors) for place in (1, 2))


def factor_of_degree(rng: Generator, degree: int) -> Factor:
    """Return a term of this degree in both coordinates, and a term of a lower degree in one of them."""
    first = int(rng.integers(1, degree)) if degree > 1 else int(rng.integers(2))
    lower = int(rng.integers(max(degree - 2, 0), degree))
    top, other = nonzero(rng, 4, 2).tolist()
    return shuffled(rng, [(top, first, degree - first), (other, lower, 0) if rng.integers(2) else (other, 0, lower)])


def propose(rng: Generator, s: Settings) -> Iterator[Relation]:
    degree = int(rng.integers(*s.level((3, 7), (3, 8), (4, 9))))
    while True:
        split = int(rng.integers(1, degree))
        parts = [degree] if s.difficulty == "easy" else [split, degree - split]
        yield Relation(tuple([factor_of_degree(rng, part) for part in parts]))


# The working is the degree of each factor.
KIND: Kind[Relation, list[int]] = Kind(
    name="kernel-degree",
    about="The least polynomial kernel under which a curved relation among the features becomes a linear one.",
    given=Relation,
    work=degrees,
    asks={
        "degree": Ask(
            about="the least degree p",
            type=lambda g: Number(whole=True),
            answer=lambda g, parts: max(sum(parts), 1),
            mistakes=[
                ("largest-power", largest_power),
                ("largest-factor", lambda g, parts: max(parts) if len(parts) > 1 else None),
            ],
            catches=("largest-power", "largest-factor"),
        )
    },
    propose=propose,
    tabular=False,
)
