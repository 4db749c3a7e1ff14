"""What the kinds that fit a linear model to numbers share: givens, settings, random data and two asks."""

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
Wanted = Callable[[Array], Array]  # sifts many XXᵀ at once
BATCH = 64


class Labelled(Given, frozen=True):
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
    n: Annotated[int, about("how many points", 2, 8)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 1, 3)] = 0
    intercept: Intercept = False

    @property
    def size(self) -> int:
        return self.dimensions + self.intercept

    def sized(self, n: tuple[int, int, int], weights: tuple[int, int, int], spare: int = 0) -> Self:
        """Return the settings with the default sizes for their difficulty.

        There are at least `spare` more points than weights.
        """
        s = self.unless_stated(dimensions=max(1, self.level(*weights) - self.intercept))
        s = s.unless_stated(n=max(s.level(*n), s.size + spare))
        s.require(s.n >= s.size + spare, "n", f"this question needs at least {s.size + spare} points")
        return s


def entangled(xxt: Array) -> Array:
    """Return which of these matrices are not diagonal, so that the weights cannot be fitted one by one."""
    return np.asarray(np.triu(xxt, 1).any(axis=(1, 2)))


def _positions(rng: Generator, s: Sizes, lam: int, wanted: Wanted) -> Iterator[Array]:
    """Yield sets of different points, a row each, whose equations have one solution and a small determinant."""
    reach = max(4, s.n - 2) if s.dimensions == 1 else 3 if s.dimensions == 2 else 2
    for _ in range(2000):
        points = rng.integers(-reach, reach + 1, (BATCH, s.n, s.dimensions))
        codes = np.sort(points @ 100 ** np.arange(s.dimensions), axis=1)
        fine = np.diff(codes, axis=1).all(axis=1) & (codes.all(axis=1) | s.intercept)
        features = np.concatenate([np.ones_like(points[..., : int(s.intercept)]), points], axis=2)
        xxt = features.transpose(0, 2, 1) @ features
        fine &= np.linalg.det(xxt) > 1.5
        if s.size > 1:
            fine &= wanted(xxt)
        found = np.flatnonzero(fine)[: 1 if s.size == 1 else 16]
        if len(found):
            yield features[found[np.linalg.det(xxt[found] + lam * np.eye(s.size)).argmin()]]


def labelled(rng: Generator, s: Sizes, lam: int = 0, wanted: Wanted = entangled) -> Iterator[dict[str, Any]]:
    """Yield givens whose labels lie near a plane, and whose fitted weights have the smallest denominators found."""
    # One weight needs more denominators than several do, or students' answers would be alike.
    small = 6 if s.size == 1 else s.level(1, 2, 4)
    for features in _positions(rng, s, lam, wanted):
        y = np.rint(rng.uniform(-3.5, 3.5, (BATCH, s.size)) @ features.T) + rng.integers(-3, 4, (BATCH, s.n))
        matrix = features.T @ features + lam * np.eye(s.size)
        determinant = round(np.linalg.det(matrix))
        tops = np.rint(y @ features @ np.linalg.inv(matrix) * determinant).astype(int)
        bottoms = determinant // np.gcd(np.gcd.reduce(tops, axis=1), determinant)
        best = np.where(tops.all(axis=1), np.maximum(bottoms, small), determinant + small).argmin()
        points = exact_points(features[:, int(s.intercept) :])
        given = {"points": points, "y": exact_point(y[best].astype(int)), "intercept": s.intercept}
        if "prediction" not in s.asks:
            yield given
        elif (point := exact_point(nonzero(rng, 6, s.dimensions))) not in points:
            yield given | {"point": point}


def transposed_data(g: Labelled, lam: Rational) -> Equations | None:
    """Return the equations of a student who takes X's rows for its columns, or None unless X is square."""
    return Equations.of(transpose(g.features), g.y, lam) if len(g.points) == g.size else None


def weight_vector(g: Labelled) -> Vector:
    return Vector((g.size,), noun="weight vector")


def weights_ask(about: str, catches: Sequence[str], *mistakes: Any, **more: Any) -> Ask[Any, Any]:
    """Return the ask for the weight vector, for a working that has `weights`. `more` are further fields of the ask."""
    last = ("intercept-last", lambda g, made: (*made.weights[1:], made.weights[0]) if g.intercept else None)
    return replace(Ask(weight_vector, lambda g, made: made.weights, [*mistakes, last], catches, about=about), **more)


def own_prediction(g: Model, weights: Point) -> Rational | None:
    """Return the prediction from a student's own weights, or None if they are all 0.

    Weights of 0 predict 0 on anybody's data, so nothing follows through from them.
    """
    return g.predict(weights) if any(weights) else None


def prediction_ask(*catches: str) -> Ask[Any, Any]:
    return Ask(
        about="the model's prediction at `point`",
        type=lambda g: Number(),
        answer=lambda g, made: g.predict(made.weights),
        mistakes=[("intercept-dropped", lambda g, made: g.predict((0, *made.weights[1:])) if g.intercept else None)],
        catches=(*catches, "intercept-dropped"),
        follows={"weights": own_prediction},
    )
