"""How many rounds of PCA leave no residue, when the features obey linear relations."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator

from problems.answers import Number
from problems.drawing.sieve import exact_points
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import rank
from problems.maths.points import Points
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


def propose(rng: Generator, s: Settings) -> Iterator[Relations]:
    # From medium on, half the class has a last relation that follows from the others.
    count = s.level(2, 3, 4)
    independent = count - (s.difficulty != "easy" and rng.random() < 0.5)
    d = independent + int(rng.integers(2, 8))
    while True:
        rows = np.zeros((count, d), int)
        for row in rows:
            row[rng.choice(d, 3, replace=False)] = rng.choice((-2, -1, 1, 1, 2, 3), 3)
        if s.difficulty != "easy":
            implied = rows[0] + rng.choice((-1, 1)) * rows[1]
            rows[-1] = implied if independent < count else rng.permutation(implied)
        if rows.any(1).all() and np.linalg.matrix_rank(rows) == independent:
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
