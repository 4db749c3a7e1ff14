"""How many rounds of PCA leave no residue, when the features obey linear relations."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_points
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import apply, gram, rank, solve
from problems.maths.points import Point, Points
from problems.questions.given import check_points


class Relations(Given, frozen=True):
    relations: Annotated[Points, about("each is a row a, for aᵀx = 0, with an entry for every feature")]

    def __post_init__(self) -> None:
        check_points(relations=self.relations)
        if not all(map(any, self.relations)):
            raise InputError("relations holds a row of zeros, which says nothing")

    @property
    def d(self) -> int:
        return len(self.relations[0])

    @property
    def implied(self) -> dict[int, dict[int, Rational]]:
        """Return the number of each relation that follows from earlier ones, with its multiples of those."""
        independent: dict[int, Point] = {}
        found = {}
        for number, row in enumerate(self.relations, 1):
            earlier = list(independent.values())
            if rank([*earlier, row]) > len(earlier):
                independent[number] = row
            else:
                found[number] = dict(zip(independent, solve(gram(earlier), apply(earlier, row))))
        return found


def propose(rng: Generator, s: Settings) -> Iterator[Relations]:
    """Yield linear relations between features.

    From medium on, one or two of the relations are sums or differences of others, so counting them is no help.
    """
    count = s.level(2, 4, 5)
    independent = count if s.difficulty == "easy" else count - int(rng.integers(1, 3))
    d = independent + int(rng.integers(2, 8))
    while True:
        rows = np.zeros((count, d), int)
        for row in rows[:independent]:
            row[rng.choice(d, 3, replace=False)] = rng.choice((-2, -1, 1, 1, 2, 3), 3)
        for row in rows[independent:]:
            first, second = rows[rng.choice(independent, 2, replace=False)]
            row[:] = first + rng.choice((-1, 1)) * second
        none_repeats = all(np.linalg.matrix_rank(pair) == 2 for pair in combinations(rows, 2))
        if none_repeats and np.linalg.matrix_rank(rows) == independent:
            yield Relations(exact_points(rng.permutation(rows)))


KIND: Kind[Relations, int] = Kind(
    name="pca-rank",
    about="How many components hold all of the data, given linear relations among the features.",
    given=Relations,
    work=lambda g: rank(g.relations),
    asks={
        "rounds": Ask(
            about="the rounds after which every residue is zero",
            type=lambda g: Number(whole=True),
            answer=lambda g, independent: g.d - independent,
            mistakes=[
                ("relations-ignored", lambda g, _: g.d),
                ("every-relation-counted", lambda g, _: max(g.d - len(g.relations), 0)),
            ],
        )
    },
    propose=propose,
)
