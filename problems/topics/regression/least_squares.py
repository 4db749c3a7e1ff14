"""The least-squares fit, its prediction and its errors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr

from problems.answers import Number
from problems.drawing import linear_models
from problems.drawing.sieve import exact_point, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Kind, about
from problems.maths.fits import Equations, Fit, square_root
from problems.maths.linear import ZERO, least_squares, solve, times, with_constant
from problems.maths.points import Point, Points, total
from problems.questions.given import check_numbers
from problems.topics.regression import models

Halved = Annotated[bool, about("the MSE divides by 2n, not n")]


class LeastSquares(linear_models.Model, frozen=True):
    w: Annotated[Point | None, about("used in place of the fit for the prediction and the errors")] = None
    halved: Halved = False
    on_fit: Annotated[int | None, about("a point that is said to lie on the fit, and has no label printed")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_numbers("on_fit", [self.on_fit], len(self.points), "the points")
        if self.on_fit:
            others = Equations.of(*self.labelled) if self.points[1:] else None
            if self.w or not others or others.singular or self.fit(others.weights).errors[self.on_fit - 1]:
                raise InputError('on_fit must be a point on the one best fit of the others, and does not go with "w"')

    @property
    def labelled(self) -> tuple[Points, Point]:
        """Return the features and the labels of the points whose labels are printed."""
        places = [place for place in range(len(self.points)) if place + 1 != self.on_fit]
        features = self.features
        return tuple([features[place] for place in places]), tuple([self.y[place] for place in places])


class Fitting(linear_models.Sizes, frozen=True):
    halved: Halved = False
    supplied: Annotated[bool, about("the question gives the weights, so that nothing is fitted")] = False
    twist: Twist = None


@dataclass(frozen=True)
class Working:
    equations: Equations
    fit: Fit

    @property
    def weights(self) -> Point:
        return self.fit.weights


def work(g: LeastSquares) -> Working:
    equations = Equations.of(*g.labelled)
    return Working(equations, g.fit(g.w or equations.weights))


def settle(settings: Fitting) -> Fitting:
    spare = bool({"sse", "mse", "rmse"} & {*settings.asks})  # or every error would be 0
    s = settings.sized(n=(3, 3, 4), weights=(1, 2, 2), spare=spare)
    s.require(not s.supplied or "weights" not in s.asks, "supplied", 'it would print the answer to "weights"')
    s.require(s.halved <= ("mse" in s.asks), "halved", 'it applies only to the ask "mse"')
    plain = s.asks == ("shortest",) and not (settings.dimensions or s.intercept)
    s.require(plain or "shortest" not in s.asks, "ask", '"shortest" goes alone, on two features and no intercept')
    has_room = s.n > max(2, s.size + spare) and not s.supplied and "shortest" not in s.asks
    return with_twist(s, has_room, 'a point to spare, so raise n, and neither "supplied" nor "shortest"')


def on_one_line(rng: Generator, s: Fitting) -> Iterator[LeastSquares]:
    """Yield data whose points are all multiples of one direction, so that many weights fit equally well."""
    for given in linear_models.labelled(rng, linear_models.Sizes((), s.difficulty, s.n, dimensions=1)):
        direction = exact_point(rng.permutation([1, int(rng.integers(2, 4))]) * nonzero(rng, 1, 2))
        yield LeastSquares(tuple([times(multiple, direction) for (multiple,) in given["points"]]), given["y"])


def with_a_point_on_the_fit(rng: Generator, s: Fitting) -> Iterator[LeastSquares]:
    """Yield data in which one point lies on the fit of the others, so that its label is not needed."""
    for given in linear_models.labelled(rng, changed(s, n=s.n - 1)):
        others, extra = LeastSquares(**given, halved=s.halved), exact_point(nonzero(rng, 4, s.dimensions))
        if extra not in (*others.points, others.point):
            label, place = changed(others, point=extra).predict(work(others).weights), int(rng.integers(s.n))
            points = (*others.points[:place], extra, *others.points[place:])
            yield changed(others, points=points, y=(*others.y[:place], label, *others.y[place:]), on_fit=place + 1)


def propose(rng: Generator, s: Fitting) -> Iterator[LeastSquares]:
    if "shortest" in s.asks:
        yield from on_one_line(rng, s)
    elif s.twist:
        yield from with_a_point_on_the_fit(rng, s)
    else:
        for given in linear_models.labelled(rng, s):
            w = exact_point(nonzero(rng, 3, s.size)) if s.supplied else None
            yield LeastSquares(**given, w=w, halved=s.halved)


def misfitted(weights: Callable[[LeastSquares, Equations], Point | None]) -> Callable[..., Working | None]:
    def spoil(g: LeastSquares, made: Working) -> Working | None:
        wrong = None if g.w else weights(g, made.equations)
        return replace(made, fit=g.fit(wrong)) if wrong else None

    return spoil


def fitted_apart(g: LeastSquares, equations: Equations) -> Point | None:
    diagonal = equations.diagonal
    return tuple([b / a for a, b in zip(diagonal, equations.xy)]) if g.size > 1 and all(diagonal) else None


def determinant_dropped(g: LeastSquares, equations: Equations) -> Point | None:
    if g.size != 2:
        return None
    (a, b), (_, d) = equations.matrix
    return times(a * d - b * b, solve(equations.matrix, equations.xy))


def ratio_of_sums(g: LeastSquares, equations: Equations) -> Point | None:
    features, labels = g.labelled
    return solve([(total(x for (x,) in features),)], [total(labels)]) if g.size == 1 else None


def transposed(g: LeastSquares, equations: Equations) -> Point | None:
    wrong = linear_models.transposed_data(g, ZERO)
    return wrong.weights if wrong else None


def blank_as_zero(g: LeastSquares, equations: Equations) -> Point | None:
    if not g.on_fit:
        return None
    return least_squares(g.features, (*g.y[: g.on_fit - 1], ZERO, *g.y[g.on_fit :]))


def mean_of_the_others(g: LeastSquares, fit: Fit) -> Expr:
    """Return the mean squared error of a student who leaves the point on the fit out of the count too."""
    if not g.on_fit:
        raise Undefined("every point has its label")
    return fit.sse / (len(g.y) - 1)


def unasked_intercept(g: LeastSquares, made: Working) -> Point | None:
    features, labels = g.labelled
    return None if g.intercept else least_squares(with_constant(features), labels)[1:]


def shortest(g: LeastSquares, made: Working) -> Point:
    if not made.equations.singular:
        raise Undefined("only one weight vector fits best")
    return made.equations.weights if g.w else made.weights


def not_shortest(g: LeastSquares, made: Working) -> Point | None:
    """Return the best fit on the first feature alone, where the second adds nothing to it."""
    (a, *_), *_ = made.equations.xxt
    return (made.equations.xy[0] / a, ZERO) if g.size == 2 and a and made.equations.singular else None


def own_prediction(g: LeastSquares, weights: Point) -> Expr | None:
    return None if g.w else linear_models.own_prediction(g, weights)


def error_ask(words: str, of: Callable[[LeastSquares, Fit], Expr], *mistakes: Any) -> Ask[Any, Any]:
    """Return an ask for a measure of error. Its mistakes, like `of`, take the fit."""
    return Ask(
        about=words,
        type=lambda g: Number(),
        answer=lambda g, made: of(g, made.fit),
        mistakes=[(name, lambda g, made, wrong=wrong: wrong(g, made.fit)) for name, wrong in mistakes],
        catches=[name for name, _ in mistakes],
        follows={"weights": lambda g, weights: None if g.w else of(g, g.fit(weights))},
    )


FITTING = ("fitted-apart", "ratio-of-sums", "transposed-data", "blank-as-zero")
KIND: Kind[LeastSquares, Working] = Kind(
    name="least-squares",
    about="Fit a linear model by the normal equations, then predict with it or measure its error.",
    given=LeastSquares,
    work=work,
    asks={
        "weights": linear_models.weights_ask(
            "the least-squares weights; the shortest, if there are several",
            ("unasked-intercept", *FITTING),
            ("unasked-intercept", unasked_intercept),
            answer=lambda g, made: made.equations.weights if g.w else made.weights,
            code=models.least_squares,
        ),
        "prediction": replace(linear_models.prediction_ask(*FITTING), follows={"weights": own_prediction}),
        "sse": error_ask(
            "the sum of the squared errors",
            lambda g, fit: fit.sse,
            ("half-added", lambda g, fit: fit.sse / 2),
            ("mean-for-sum", lambda g, fit: fit.mse),
            ("errors-unsquared", lambda g, fit: total(map(abs, fit.errors))),
        ),
        "rmse": error_ask(
            "the root of the mean squared error, never halved",
            lambda g, fit: fit.rmse,
            ("root-dropped", lambda g, fit: fit.mse),
            ("sum-for-mean", lambda g, fit: square_root(fit.sse)),
            ("half-added", lambda g, fit: square_root(fit.mse / 2)),
            ("point-uncounted", lambda g, fit: square_root(mean_of_the_others(g, fit))),
        ),
        "mse": error_ask(
            "the mean squared error",
            lambda g, fit: fit.mse / (1 + g.halved),
            ("half-added", lambda g, fit: None if g.halved else fit.mse / 2),
            ("half-dropped", lambda g, fit: fit.mse if g.halved else None),
            ("sum-for-mean", lambda g, fit: fit.sse / (1 + g.halved)),
            ("point-uncounted", lambda g, fit: mean_of_the_others(g, fit) / (1 + g.halved)),
        ),
        "shortest": Ask(
            about="the shortest least-squares weights, where the features are multiples of each other",
            type=linear_models.weight_vector,
            answer=shortest,
            mistakes=[("not-shortest", not_shortest)],
            catches=("not-shortest", "fitted-apart"),
        ),
    },
    mistakes=[
        ("fitted-apart", misfitted(fitted_apart)),
        ("determinant-dropped", misfitted(determinant_dropped)),
        ("ratio-of-sums", misfitted(ratio_of_sums)),
        ("transposed-data", misfitted(transposed)),
        ("blank-as-zero", misfitted(blank_as_zero)),
    ],
    settings=Fitting,
    settle=settle,
    propose=propose,
)
