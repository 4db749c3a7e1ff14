"""AdaBoost's first round, where only the number of wrong points is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.fits import square_root
from problems.maths.points import ratio


class Tally(Given, frozen=True):
    """The number of points, and how many of them AdaBoost's first learner gets wrong."""

    n: Annotated[int, about("how many points there are, with equal weights", 2, 10**6)]
    wrong: Annotated[int, about("how many the weak learner gets wrong", 1)]
    withheld: Annotated[bool, about("the question hides `wrong`, and gives the ratio of the new weights")] = False

    def __post_init__(self) -> None:
        if self.wrong >= self.n:
            raise InputError("wrong must be less than n, or the vote is infinite")

    @property
    def right(self) -> int:
        return self.n - self.wrong


class Weighing(Settings, frozen=True):
    twist: Twist = None


@dataclass(frozen=True)
class FirstRound:
    """The first round on `n` points, whose learner is right `odds` times as often as it is wrong."""

    n: int
    odds: Rational

    @property
    def factor(self) -> Expr:
        """Return e to the power α, by which a wrong point's weight is multiplied."""
        return square_root(self.odds)

    @property
    def raised(self) -> Rational:
        """Return a wrong point's new weight. The wrong points share one half equally."""
        return self.odds * self.lowered

    @property
    def lowered(self) -> Rational:
        """Return a right point's new weight. The right points share the other half."""
        return (1 + self.odds) / (2 * self.n * self.odds)


def propose(rng: Generator, s: Weighing) -> Iterator[Tally]:
    while True:
        n = int(rng.choice(s.level((10, 20, 25, 40), (20, 25, 40, 50, 100), (24, 30, 36, 45, 60, 75, 90))))
        yield Tally(n, int(rng.integers(2, (n + 1) // 2)), withheld=bool(s.twist))


def ratio_as_factor(g: Tally, made: FirstRound) -> FirstRound | None:
    """Return the round of a student who takes the ratio of the new weights for e to the power α."""
    return FirstRound(g.n, made.odds**2) if g.withheld else None


def ratio_as_share(g: Tally, made: FirstRound) -> FirstRound | None:
    """Return the round of a student who takes the ratio r of the new weights to mean that the error is 1/r."""
    return FirstRound(g.n, made.odds - 1) if g.withheld and made.odds > 1 else None


MISREADINGS = ("ratio-as-factor", "ratio-as-share")
KIND: Kind[Tally, FirstRound] = Kind(
    name="adaboost-counts",
    about="A point's new weight after AdaBoost's first round, from the number of wrong points alone.",
    given=Tally,
    work=lambda g: FirstRound(g.n, ratio(g.right, g.wrong)),
    asks={
        "unnormalised": Ask(
            about="a wrong point's weight before the weights are scaled to add up to 1",
            type=lambda g: Number(),
            answer=lambda g, made: made.factor / g.n,
            mistakes=[
                ("half-dropped", lambda g, made: made.odds / g.n),
                ("wrong-way", lambda g, made: 1 / (made.factor * g.n)),
                ("normalised", lambda g, made: made.raised),
            ],
            catches=("half-dropped", "wrong-way", "normalised", *MISREADINGS),
        ),
        "raised": Ask(
            about="a wrong point's weight after that scaling",
            type=lambda g: Number(),
            answer=lambda g, made: made.raised,
            mistakes=[
                ("not-normalised", lambda g, made: made.factor / g.n),
                ("other-group", lambda g, made: made.lowered),
            ],
            catches=("not-normalised", "other-group", *MISREADINGS),
        ),
        "lowered": Ask(
            about="a right point's weight after that scaling",
            type=lambda g: Number(),
            answer=lambda g, made: made.lowered,
            mistakes=[
                ("not-normalised", lambda g, made: 1 / (made.factor * g.n)),
                ("other-group", lambda g, made: made.raised),
            ],
            catches=("not-normalised", "other-group", *MISREADINGS),
        ),
    },
    mistakes=[("ratio-as-factor", ratio_as_factor), ("ratio-as-share", ratio_as_share)],
    settings=Weighing,
    settle=with_twist,
    propose=propose,
)
