"""Ridge regression: w = (XXᵀ + λI)⁻¹Xy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector
from problems.drawing import linear_models
from problems.drawing.sieve import Array
from problems.errors import InputError, Undefined
from problems.kind import Ask, Kind, about
from problems.maths.eigen import Spectrum, exactly
from problems.maths.fits import Equations, Fit, square_root
from problems.maths.linear import ZERO
from problems.maths.points import Point, Points, ratio, squared_norm
from problems.questions.given import check_length, check_points, needed
from problems.topics.regularisation import models
from problems.topics.regularisation.penalties import Penalised, check_lams, penalised

Halved = Annotated[bool, about("the objective is SSE/2 + (λ/2)‖w‖², not SSE + λ‖w‖²")]


class Ridge(Penalised, frozen=True, kw_only=True):
    points: Points = ()
    y: Point = ()
    halved: Halved = True
    xxt: Annotated[Points | None, about("the matrix XXᵀ, in place of `points` and `y`")] = None
    xy: Annotated[Point | None, about("the vector Xy, with `xxt`")] = None
    spread: Annotated[Rational | None, about("a prior's variance; the question gives it and the noise's, not λ")] = None

    def __post_init__(self) -> None:
        if self.spread is not None and (self.spread <= 0 or self.lam <= 0):
            raise InputError('with "spread", both it and lam must be above 0')
        if self.xxt is None and self.xy is None:
            return super().__post_init__()
        if self.points or self.y or self.intercept or self.xxt is None:
            raise InputError('give "points" and "y" (with any "intercept"), or else "xxt" and "xy"')
        check_points(xxt=self.xxt)
        check_length("xy", self.xy, len(self.xxt), 'rows in "xxt"')
        if not Equations(self.xxt, self.xxt[0]).possible:
            raise InputError("xxt must be square and symmetric, with no negative eigenvalue")
        check_lams("lam", self.lam)
        return self.check_sizes()

    @property
    def size(self) -> int:
        return len(self.xxt) if self.xxt else super().size


class Shrinking(linear_models.Sizes, frozen=True):
    halved: Halved = True
    sums: Annotated[bool, about("the question gives XXᵀ and Xy, not the points")] = False


@dataclass(frozen=True)
class Working:
    g: Ridge
    equations: Equations

    @property
    def weights(self) -> Point:
        needed(self.g.xy or self.g.y or None, '"xy"')
        return self.equations.weights

    @property
    def plain(self) -> "Working":
        """Return the working of plain least squares on the same data."""
        return with_equations(self, lam=ZERO)

    @property
    def ratio(self) -> Expr:
        if not (unpenalised := squared_norm(self.plain.weights)):
            raise Undefined("the least-squares weights are 0")
        return square_root(squared_norm(self.weights) / unpenalised)

    @property
    def fit(self) -> Fit:
        needed(self.g.points or None, '"points" and "y"')
        return self.g.fit(self.g.w or self.weights)

    @property
    def loss(self) -> Rational:
        return objective(self.g, self.fit)

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.equations.matrix)


def objective(g: Ridge, fit: Fit) -> Rational:
    return (fit.sse + g.lam * squared_norm(fit.weights)) / (1 + g.halved)


def work(g: Ridge) -> Working:
    stated = g.xxt and Equations(g.xxt, g.xy or (ZERO,) * g.size, g.lam)
    return Working(g, stated or Equations.of(g.features, g.y, g.lam))


def with_equations(made: Working, **changes: Any) -> Working:
    return Working(made.g, replace(made.equations, **changes))


def settle(settings: Shrinking) -> Shrinking:
    weights = (2, 2, 2) if "eigenvalues" in settings.asks else (1, 1, 1) if "ratio" in settings.asks else (1, 2, 2)
    square = not (settings.intercept or {"ratio", "eigenvalues"} & {*settings.asks})  # such an X invites transposing
    s = settings.sized(n=(3, 2 if square else 3, 3), weights=weights)
    s.require(s.size <= 2 or "eigenvalues" not in s.asks, "dimensions", '"eigenvalues" needs at most two weights')
    s.require(not s.sums or "loss" not in s.asks, "sums", 'the ask "loss" needs the points')
    s.require(not s.sums or not s.intercept, "sums", "an intercept needs the points")
    return s


def whole_eigenvalues(xxt: Array) -> Array:
    values = np.linalg.eigvalsh(xxt)
    return np.asarray(linear_models.entangled(xxt) & (abs(values - values.round()) < 1e-9).all(axis=1))


def propose(rng: Generator, s: Shrinking) -> Iterator[Ridge]:
    whole = "eigenvalues" in s.asks and not s.intercept  # a row of ones seldom allows that
    while True:
        lam = int(rng.integers(1, 10 if s.size == 1 or "eigenvalues" in s.asks else 7))
        given = penalised(rng, s, lam, lam, whole_eigenvalues if whole else linear_models.entangled)
        if s.sums:
            sums = Equations.of(given.pop("points"), given.pop("y"))
            given |= {"xxt": sums.xxt, "xy": None if s.asks == ("eigenvalues",) else sums.xy}
        # A hard question leaves λ to be found, unless an ask is about λ itself.
        hides_lam = s.difficulty == "hard" and not {"loss", "eigenvalues"} & {*s.asks}
        spread = ratio(int(rng.integers(2, 6))) if hides_lam else None
        yield Ridge(**given, halved=s.halved, spread=spread)


def everywhere(g: Ridge, made: Working) -> Working | None:
    added = tuple([tuple([entry + g.lam for entry in row]) for row in made.equations.xxt])
    return with_equations(made, xxt=added, lam=ZERO) if g.size > 1 else None


def transposed(g: Ridge, made: Working) -> Working | None:
    wrong = linear_models.transposed_data(g, g.lam)
    return Working(g, wrong) if wrong else None


FITTING = (
    "penalty-dropped",
    "added-everywhere",
    "transposed-data",
    "lambda-times-n",
    "lambda-doubled",
    "lambda-halved",
    "variances-inverted",
)
KIND: Kind[Ridge, Working] = Kind(
    name="ridge",
    about="Ridge regression's weights, how far they shrink, and its objective.",
    given=Ridge,
    work=work,
    asks={
        "weights": linear_models.weights_ask(
            "the ridge weights", FITTING, code=models.ridge, floats=lambda g, made: g.points
        ),
        "prediction": linear_models.prediction_ask(*FITTING),
        "ratio": Ask(
            about="the ridge weight over the least-squares weight; with several, the ratio of the lengths",
            type=lambda g: Number(),
            answer=lambda g, made: made.ratio,
            mistakes=[("ratio-inverted", lambda g, made: 1 / made.ratio)],
            catches=("ratio-inverted", "lambda-times-n", "lambda-doubled", "lambda-halved", "variances-inverted"),
        ),
        "loss": Ask(
            about="the objective at `w`, or at the ridge weights if those are asked too",
            type=lambda g: Number(),
            answer=lambda g, made: made.loss,
            mistakes=[
                ("half-dropped", lambda g, made: 2 * made.loss if g.halved else None),
                ("half-added", lambda g, made: None if g.halved else made.loss / 2),
                ("sse-alone", lambda g, made: made.fit.sse / (1 + g.halved)),
            ],
            catches=("half-dropped", "half-added", "sse-alone"),
            follows={"weights": lambda g, weights: None if g.w else objective(g, g.fit(weights))},
        ),
        "unpenalised": Ask(
            about="the least-squares weights, for comparison",
            type=linear_models.weight_vector,
            answer=lambda g, made: made.plain.weights,
            mistakes=[("penalty-kept", lambda g, made: made.weights)],
            catches=("penalty-kept",),
        ),
        "eigenvalues": Ask(
            about="those of XXᵀ + λI, largest first",
            type=lambda g: Vector((g.size,), listed=True),
            answer=lambda g, made: exactly(made.spectrum.values),
            mistakes=[("diagonal-taken", lambda g, made: sorted(made.equations.diagonal, reverse=True))],
            catches=("penalty-dropped",),
        ),
    },
    mistakes=[
        ("penalty-dropped", lambda g, made: made.plain),
        ("added-everywhere", everywhere),
        ("transposed-data", transposed),
        ("lambda-times-n", lambda g, made: with_equations(made, lam=g.lam * len(g.y)) if g.y else None),
        ("lambda-doubled", lambda g, made: with_equations(made, lam=2 * g.lam)),
        ("lambda-halved", lambda g, made: with_equations(made, lam=g.lam / 2)),
        ("variances-inverted", lambda g, made: with_equations(made, lam=1 / g.lam) if g.spread else None),
    ],
    settings=Shrinking,
    settle=settle,
    propose=propose,
)
