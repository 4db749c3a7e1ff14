"""What the kinds of question that fit a linear model share: their data, their settings, random data and two asks.

kind.py explains kinds, givens and asks. The regression kinds build on `Labelled` or `Model` for their givens, on
`Sizes` for their settings, and on `labelled` to propose data that can be worked by hand. The weights w solve (XXᵀ +
λI)w = Xy, where X has the points as its columns and `lam` is λ. So the weights are simple fractions if that matrix has
a small determinant. NumPy tries a batch of random candidates at a time, and the simplest is kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import Array, exact_point, exact_points, nonzero
from problems.kind import Ask, Given, Settings, about
from problems.maths.fits import Equations, Fit
from problems.maths.linear import dot, transpose, with_constant
from problems.maths.points import Point, Points
from problems.questions.given import check_length, check_points, needed, on_a_line

Intercept = Annotated[bool, about("a constant 1 is the first feature")]
Wanted = Callable[[Array], Array]  # takes a batch of matrices XXᵀ, and returns whether each will do
BATCH = 64  # candidates that are drawn at a time
MOST_BATCHES = 2000


class Labelled(Given, frozen=True):
    """Given points, each with a number `y` to be predicted."""

    points: Points
    y: Point
    intercept: Intercept = False

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_points(y=on_a_line(self.y))
        check_length("y", self.y, len(self.points))

    @property
    def features(self) -> Points:
        return with_constant(self.points, self.intercept)

    @property
    def size(self) -> int:
        """Return how many weights the model has."""
        return len(self.points[0]) + self.intercept

    def fit(self, weights: Point) -> Fit:
        return Fit(self.features, self.y, weights)


class Model(Labelled, frozen=True):
    """Labelled points, with perhaps some weights `w` and a new point at which to predict."""

    point: Annotated[Point | None, about("where to predict")] = None
    w: Point | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_sizes()

    def check_sizes(self) -> None:
        check_length("point", self.point, self.size - self.intercept, "coordinates in each point")
        check_length("w", self.w, self.size, "features, with the constant 1" if self.intercept else "features")

    @property
    def new_features(self) -> Point:
        return with_constant([needed(self.point, '"point"')], self.intercept)[0]

    def predict(self, weights: Point) -> Rational:
        return dot(weights, self.new_features)


class Sizes(Settings, frozen=True):
    """The settings for how many points and weights there are. 0 leaves a size to the difficulty."""

    n: Annotated[int, about("how many points", 2, 8)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 1, 3)] = 0
    intercept: Intercept = False

    @property
    def size(self) -> int:
        return self.dimensions + self.intercept

    def sized(self, n: tuple[int, int, int], weights: tuple[int, int, int], spare: int = 0) -> Self:
        """Return the settings with the default sizes for their difficulty.

        `n` and `weights` have the counts for an easy, a medium and a hard question. There are at least `spare` more
        points than weights.
        """
        sizes = self.unless_stated(dimensions=max(1, self.level(*weights) - self.intercept))
        sizes = sizes.unless_stated(n=max(sizes.level(*n), sizes.size + spare))
        sizes.require(sizes.n >= sizes.size + spare, "n", f"this question needs at least {sizes.size + spare} points")
        return sizes


def entangled(xxt: Array) -> Array:
    """Return which of these matrices are not diagonal, so that the weights cannot be fitted one by one."""
    return np.asarray(np.triu(xxt, 1).any(axis=(1, 2)))


def _positions(rng: Generator, sizes: Sizes, lam: int, wanted: Wanted) -> Iterator[Array]:
    """Yield sets of different points, a row each, whose equations have one solution and a small determinant."""
    reach = {1: max(4, sizes.n - 2), 2: 3}.get(sizes.dimensions, 2)  # the largest size of a coordinate
    for _ in range(MOST_BATCHES):
        points = rng.integers(-reach, reach + 1, (BATCH, sizes.n, sizes.dimensions))
        # Each point as one number, with its coordinates as digits in base 100. Only the origin is 0.
        codes = np.sort(points @ 100 ** np.arange(sizes.dimensions), axis=1)
        are_different, avoid_origin = np.diff(codes, axis=1).all(axis=1), codes.all(axis=1)
        # Without an intercept, a point at the origin would have no effect on the weights.
        fine = are_different & (avoid_origin | sizes.intercept)
        constants = np.ones_like(points[..., : int(sizes.intercept)])  # a column of ones, or no column
        features = np.concatenate([constants, points], axis=2)
        xxt = features.transpose(0, 2, 1) @ features
        fine &= np.linalg.det(xxt) > 1.5  # it is a whole number, and neither 0 nor 1
        if sizes.size > 1:
            fine &= wanted(xxt)
        # The simplest of up to 16 is kept. With one weight any will do, and taking the first keeps the data varied.
        candidates = np.flatnonzero(fine)[: 1 if sizes.size == 1 else 16]
        if len(candidates):
            determinants = np.linalg.det(xxt[candidates] + lam * np.eye(sizes.size))
            yield features[candidates[determinants.argmin()]]


def labelled(rng: Generator, sizes: Sizes, lam: int = 0, wanted: Wanted = entangled) -> Iterator[dict[str, Any]]:
    """Yield givens whose labels lie near a plane, and whose fitted weights have the smallest denominators found."""
    # One weight needs more denominators than several do, or students' answers would be alike.
    small_enough = 6 if sizes.size == 1 else sizes.level(1, 2, 4)
    for features in _positions(rng, sizes, lam, wanted):
        planes = rng.uniform(-3.5, 3.5, (BATCH, sizes.size))
        y = np.rint(planes @ features.T) + rng.integers(-3, 4, (BATCH, sizes.n))  # a row of labels for each candidate
        matrix = features.T @ features + lam * np.eye(sizes.size)
        determinant = round(np.linalg.det(matrix))
        # Each candidate's weights are whole numbers over the determinant, which may cancel to a smaller denominator.
        numerators = np.rint(y @ features @ np.linalg.inv(matrix) * determinant).astype(int)
        denominators = determinant // np.gcd(np.gcd.reduce(numerators, axis=1), determinant)
        # The first candidate whose denominator is small enough wins, or else the smallest. One with a weight of 0 comes
        # last.
        has_no_zero_weight, worst_cost = numerators.all(axis=1), determinant + small_enough
        best = np.where(has_no_zero_weight, np.maximum(denominators, small_enough), worst_cost).argmin()
        points = exact_points(features[:, int(sizes.intercept) :])
        given = {"points": points, "y": exact_point(y[best].astype(int)), "intercept": sizes.intercept}
        if "prediction" not in sizes.asks:
            yield given
        elif (point := exact_point(nonzero(rng, 6, sizes.dimensions))) not in points:
            yield given | {"point": point}


def transposed_data(given: Labelled, lam: Rational) -> Equations | None:
    """Return the equations of a student who takes X's rows for its columns, or None unless X is square."""
    return Equations.of(transpose(given.features), given.y, lam) if len(given.points) == given.size else None


def weight_vector(given: Labelled) -> Vector:
    return Vector((given.size,), noun="weight vector")


def _intercept_last(given: Labelled, working: Any) -> Point | None:
    """Return the answer of a student who lists the intercept last, or None if there is no intercept."""
    return (*working.weights[1:], working.weights[0]) if given.intercept else None


def weights_ask(about: str, catches: Sequence[str], *mistakes: Any, **more: Any) -> Ask[Any, Any]:
    """Return the ask for the weight vector, for a working that has `weights`. `more` are further fields of the ask."""
    # Each mistake is a name with a function that gives its answer. `catches` names those that must be marked wrong.
    all_mistakes = [*mistakes, ("intercept-last", _intercept_last)]
    ask = Ask[Any, Any](weight_vector, lambda given, working: working.weights, all_mistakes, catches, about=about)
    return replace(ask, **more)


def own_prediction(given: Model, weights: Point) -> Rational | None:
    """Return the prediction from a student's own weights, or None if they are all 0.

    Weights of 0 predict 0 on anybody's data, so nothing follows through from them.
    """
    return given.predict(weights) if any(weights) else None


def _intercept_dropped(given: Model, working: Any) -> Rational | None:
    """Return the prediction of a student who forgets the intercept, or None if there is none."""
    return given.predict((0, *working.weights[1:])) if given.intercept else None


def prediction_ask(*catches: str) -> Ask[Any, Any]:
    """Return the ask for the prediction at the new point, which must catch these mistakes."""
    return Ask(
        about="the model's prediction at `point`",
        type=lambda given: Number(),
        answer=lambda given, working: given.predict(working.weights),
        mistakes=[("intercept-dropped", _intercept_dropped)],
        catches=(*catches, "intercept-dropped"),
        follows={"weights": own_prediction},
    )
