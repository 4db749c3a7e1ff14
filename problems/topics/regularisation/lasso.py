"""The lasso, whose weights are drawn for perpendicular features and so come by soft thresholding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Rational, sign

from problems.answers import Number
from problems.drawing import linear_models
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Kind, about
from problems.maths.fits import Equations, Fit
from problems.maths.linear import ZERO, apply, minus
from problems.maths.points import Point, squared_norm, total
from problems.topics.regularisation.penalties import Penalised, absolute_sum, lasso_weights, penalised

Halved = Annotated[bool, about("the objective is SSE/2 + λ‖w‖₁, not SSE + λ‖w‖₁")]


class Lasso(Penalised, frozen=True, kw_only=True):
    halved: Halved = True
    first_zero: Annotated[bool | None, about("`lam` is not printed: it is the least that makes a weight 0")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.first_zero and not (self.sums.perpendicular and self.lam == self.least_dropping_lam):
            raise InputError(f"first_zero needs perpendicular features, and lam = {self.least_dropping_lam}")

    @property
    def sums(self) -> Equations:
        return Equations.of(self.features, self.y)

    @property
    def least_dropping_lam(self) -> Rational:
        """Return the least λ that makes a weight 0, where the features are perpendicular."""
        return min(map(abs, self.sums.xy)) * (2 - self.halved)

    def loss(self, fit: Fit, penalty: Rational | None = None) -> Rational:
        return fit.sse / (1 + self.halved) + self.lam * (absolute_sum(fit.weights) if penalty is None else penalty)


class Thresholding(linear_models.Sizes, frozen=True):
    halved: Halved = True
    twist: Twist = None


@dataclass(frozen=True)
class Working:
    g: Lasso
    sums: Equations
    threshold: Rational
    mistaken: Point | None = None

    @cached_property
    def weights(self) -> Point:
        return self.mistaken or lasso_weights(self.sums, self.threshold)

    @property
    def pulls(self) -> Point:
        return minus(self.sums.xy, apply(self.sums.xxt, self.weights))

    @cached_property
    def fit(self) -> Fit:
        return self.g.fit(self.g.w or self.weights)


def work(g: Lasso) -> Working:
    return Working(g, g.sums, g.lam / (2 - g.halved))


def settle(settings: Thresholding) -> Thresholding:
    s = settings.sized(n=(3, 3, 4), weights=(1, 2, 2))
    s.require(s.size <= 2 or s.asks == ("loss",), "dimensions", "at most two weights can be found by hand")
    return with_twist(s, s.size == 2 and s.asks != ("loss",), "two weights to find")


def propose(rng: Generator, s: Thresholding) -> Iterator[Lasso]:
    wanted = linear_models.entangled if s.asks == ("loss",) else lambda xxt: ~linear_models.entangled(xxt)
    while True:
        lam = int(rng.integers(1, 10 if s.size == 1 else 16)) * (2 - s.halved)
        given = Lasso(**penalised(rng, s, lam, 0, wanted), halved=s.halved)
        yield changed(given, lam=given.least_dropping_lam, first_zero=True) if s.twist else given


def suits(g: Lasso, made: Working, s: Thresholding) -> bool:
    """Return whether just one weight survives, and none sits exactly on the threshold unless that is the question."""
    if g.w and min(g.w) > 0:  # the penalty's absolute values would make no difference
        return False
    if s.asks == ("loss",):
        return True
    return sum(map(bool, made.weights)) == 1 and bool(g.first_zero or made.threshold not in map(abs, made.sums.xy))


def overshot(g: Lasso, made: Working) -> Working | None:
    sums = made.sums
    if not sums.perpendicular or not all(sums.diagonal):
        return None
    return replace(made, mistaken=tuple([(b - sign(b) * made.threshold) / a for a, b in zip(sums.diagonal, sums.xy)]))


def left_unshrunk(g: Lasso, made: Working) -> Working | None:
    """Return the working of a student who drops the right weight, and leaves the rest at their plain values."""
    if not g.first_zero:
        return None
    pairs = zip(made.sums.weights, made.weights)
    return replace(made, mistaken=tuple([plain if shrunk else ZERO for plain, shrunk in pairs]))


def lengths_ignored(g: Lasso, made: Working) -> Working | None:
    """Return the working of a student who takes the size of the smallest plain weight off every plain weight."""
    if not g.first_zero:
        return None
    cut = min(map(abs, made.sums.weights))
    return replace(made, mistaken=tuple([plain - sign(plain) * cut for plain in made.sums.weights]))


def with_ridge_weights(g: Lasso, made: Working) -> Working:
    return replace(made, mistaken=replace(made.sums, lam=g.lam).weights)


def with_printed_lam(mistake: Callable[[Lasso, Working], Working | None]) -> Callable[..., Working | None]:
    """Return a mistake in the use of λ, which cannot be made where the student finds the threshold directly."""
    return lambda g, made: None if g.first_zero else mistake(g, made)


FITTING = ("half-dropped", "half-added", "ridge-penalty", "penalty-dropped", "survivor-unshrunk", "lengths-ignored")
KIND: Kind[Lasso, Working] = Kind(
    name="lasso",
    about="The lasso's weights by soft thresholding, and its objective.",
    given=Lasso,
    work=work,
    asks={
        "weights": linear_models.weights_ask("the lasso weights", FITTING),
        "loss": Ask(
            about="the objective at `w`, or at the lasso weights if those are asked too",
            type=lambda g: Number(),
            answer=lambda g, made: g.loss(made.fit),
            mistakes=[
                ("sse-unhalved", lambda g, made: g.loss(made.fit) + made.fit.sse / 2 if g.halved else None),
                ("sse-halved", lambda g, made: None if g.halved else g.loss(made.fit) - made.fit.sse / 2),
                ("signs-kept", lambda g, made: g.loss(made.fit, total(made.fit.weights))),
                ("weights-squared", lambda g, made: g.loss(made.fit, squared_norm(made.fit.weights))),
                ("sse-alone", lambda g, made: g.loss(made.fit, ZERO)),
            ],
            catches=("sse-unhalved", "sse-halved", "weights-squared", "sse-alone"),
            follows={"weights": lambda g, weights: None if g.w else g.loss(g.fit(weights))},
        ),
        "prediction": linear_models.prediction_ask(*FITTING),
    },
    mistakes=[
        ("half-dropped", with_printed_lam(lambda g, made: replace(made, threshold=g.lam / 2) if g.halved else None)),
        ("half-added", with_printed_lam(lambda g, made: None if g.halved else replace(made, threshold=g.lam))),
        ("ridge-penalty", with_printed_lam(with_ridge_weights)),
        ("penalty-dropped", lambda g, made: replace(made, mistaken=made.sums.weights)),
        ("past-zero", with_printed_lam(overshot)),
        ("survivor-unshrunk", left_unshrunk),
        ("lengths-ignored", lengths_ignored),
    ],
    settings=Thresholding,
    settle=settle,
    propose=propose,
    suits=suits,
)
