"""AdaBoost's first round, where only the number of wrong points is known."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.fits import square_root
from problems.maths.points import ratio


class Tally(Given, frozen=True):
    n: Annotated[int, about("how many points there are, with equal weights", 2, 10**6)]
    wrong: Annotated[int, about("how many the weak learner gets wrong", 1)]

    def __post_init__(self) -> None:
        if self.wrong >= self.n:
            raise InputError("wrong must be less than n, or the vote is infinite")

    @property
    def right(self) -> int:
        return self.n - self.wrong

    @property
    def error(self) -> Rational:
        return ratio(self.wrong, self.n)


def propose(rng: Generator, s: Settings) -> Iterator[Tally]:
    while True:
        n = int(rng.choice(s.level((10, 20, 25, 40), (20, 25, 40, 50, 100), (30, 45, 60, 75, 90))))
        yield Tally(n, int(rng.integers(2, (n + 1) // 2)))


KIND: Kind[Tally, Expr] = Kind(
    name="adaboost-counts",
    about="A point's new weight after AdaBoost's first round, from the number of wrong points alone.",
    given=Tally,
    work=lambda g: square_root(ratio(g.right, g.wrong)),  # e to the power α
    asks={
        "unnormalised": Ask(
            about="a wrong point's weight before the weights are scaled to add up to 1",
            type=lambda g: Number(),
            answer=lambda g, factor: factor / g.n,
            mistakes=[
                ("half-dropped", lambda g, factor: factor**2 / g.n),
                ("wrong-way", lambda g, factor: 1 / (factor * g.n)),
                ("normalised", lambda g, factor: ratio(1, 2 * g.wrong)),
            ],
            catches=("half-dropped", "wrong-way", "normalised"),
        ),
        "raised": Ask(
            about="a wrong point's weight after that scaling",
            type=lambda g: Number(),
            answer=lambda g, factor: ratio(1, 2 * g.wrong),
            mistakes=[
                ("not-normalised", lambda g, factor: factor / g.n),
                ("other-group", lambda g, factor: ratio(1, 2 * g.right)),
            ],
            catches=("not-normalised", "other-group"),
        ),
        "lowered": Ask(
            about="a right point's weight after that scaling",
            type=lambda g: Number(),
            answer=lambda g, factor: ratio(1, 2 * g.right),
            mistakes=[
                ("not-normalised", lambda g, factor: 1 / (factor * g.n)),
                ("other-group", lambda g, factor: ratio(1, 2 * g.wrong)),
            ],
            catches=("not-normalised", "other-group"),
        ),
    },
    propose=propose,
)
