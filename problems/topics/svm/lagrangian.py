"""Lagrange duality in one variable: a parabola under one linear constraint."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Set
from problems.drawing.sieve import exact_point, nonzero
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ZERO
from problems.maths.points import Point, places_of, ratio
from problems.questions.given import check_points, needed, on_a_line


class Constrained(Given, frozen=True):
    centre: Annotated[Rational, about("the objective is (w − centre)²/2")]
    slope: Annotated[Rational, about("the constraint is slope·w + constant ≤ 0")]
    constant: Rational
    trials: Annotated[Point | None, about("values of w at which to maximise over α")] = None

    def __post_init__(self) -> None:
        check_points(trials=on_a_line(self.trials))
        if not self.slope:
            raise InputError("slope cannot be 0")

    def objective(self, w: Rational) -> Rational:
        return (w - self.centre) ** 2 / 2

    def constraint(self, w: Rational) -> Rational:
        return self.slope * w + self.constant

    @property
    def tried(self) -> Point:
        """Return the constraint's value at each trial."""
        return tuple(map(self.constraint, needed(self.trials, '"trials"')))

    @property
    def edge(self) -> Rational:
        return -self.constant / self.slope

    @property
    def unclipped(self) -> Rational:
        """Return the multiplier that would put w on the edge, which is negative if the constraint does not bind."""
        return self.constraint(self.centre) / self.slope**2

    @property
    def multiplier(self) -> Rational:
        return max(self.unclipped, ZERO)

    @property
    def optimum(self) -> Rational:
        return self.centre - self.multiplier * self.slope


def propose(rng: Generator, s: Settings) -> Iterator[Constrained]:
    """Yield a constraint that binds, but for `optimum` alone only half of the time. One trial is on its edge."""
    binds = "multiplier" in s.asks or bool(rng.integers(2))
    while True:
        slope = s.level(1, int(nonzero(rng, 4, ())), -int(rng.integers(2, 6)))
        edge, gap = int(rng.integers(-9, 10)), int(rng.integers(1, 16))
        centre = edge + gap * (1 if (slope > 0) == binds else -1)
        steps = [0, *rng.choice([*range(-6, 0), *range(1, 7)], 4, replace=False)]
        trials = exact_point(edge + rng.permutation(steps)) if "infinite" in s.asks else None
        yield Constrained(ratio(centre), ratio(slope), ratio(-slope * edge), trials)


KIND: Kind[Constrained, None] = Kind(
    name="lagrangian",
    about="Work with the Lagrangian of a parabola under one linear constraint, as a model of the SVM's dual.",
    given=Constrained,
    work=lambda g: None,
    asks={
        "infinite": Ask(
            about="the `trials` at which the Lagrangian grows without limit in α",
            type=lambda g: Set(len(g.trials or ()), "candidate"),
            answer=lambda g, _: places_of(value > 0 for value in g.tried),
            mistakes=[
                ("edge-counted", lambda g, _: places_of(value >= 0 for value in g.tried)),
                ("feasible-listed", lambda g, _: places_of(value <= 0 for value in g.tried)),
            ],
        ),
        "optimum": Ask(
            about="the w that solves the problem",
            type=lambda g: Number(),
            answer=lambda g, _: g.optimum,
            mistakes=[
                ("constraint-ignored", lambda g, _: g.centre if g.multiplier else None),
                ("always-binding", lambda g, _: None if g.multiplier else g.edge),
            ],
        ),
        "multiplier": Ask(
            about="the optimal α",
            type=lambda g: Number(),
            answer=lambda g, _: g.multiplier,
            mistakes=[
                ("sign-flipped", lambda g, _: -g.unclipped),
                ("slope-dropped", lambda g, _: abs(g.centre - g.edge) if abs(g.slope) != 1 else None),
            ],
        ),
    },
    propose=propose,
    suits=lambda g, _, s: not g.trials or min(g.tried) < 0 < max(g.tried),
)
