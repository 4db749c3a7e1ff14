"""From an SVM's multipliers to its weights and predictions, with or without a kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from numpy.random import Generator
from sympy import Add, Expr, Rational

from problems.answers import Classes, Number, Vector, is_exact
from problems.drawing.sieve import exact_point, exact_points, grid_points, nonzero
from problems.drawing.two_classes import Count, check_labelled
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.kernels import Kernel
from problems.maths.linear import combination, dot
from problems.maths.points import Point, Points, squared_norm, total
from problems.maths.separators import classes_of, times_signs
from problems.questions.given import check_length, check_points, needed, on_a_line
from problems.topics.svm import models

MAX_TERMS, MAX_PAIRED = 30, 8  # 8 points make 28 pairs


class Dual(Given, frozen=True):
    points: Points
    y: tuple[int, ...]
    alpha: Point
    point: Annotated[Point | None, about("a new point to score and label")] = None
    degree: Annotated[int | None, about("the kernel is (1 + xᵀx′) to this power")] = None
    sigma2: Annotated[Rational | None, about("the kernel is Gaussian, with this σ²")] = None

    def __post_init__(self) -> None:
        check_labelled(self.points, self.y, point=self.point)
        check_length("alpha", self.alpha, len(self.points))
        check_points(alpha=on_a_line(self.alpha))
        if min(self.alpha) < 0:
            raise InputError("alpha cannot be below 0. The signs belong in y")
        self.kernel  # noqa: B018 (it checks its own givens)

    @property
    def kernel(self) -> Kernel:
        return Kernel(self.degree, self.sigma2)

    @property
    def linear(self) -> bool:
        return self.degree is None and self.sigma2 is None


class Predicting(Settings, frozen=True):
    n: Count = 0
    degree: Annotated[int, about("use the polynomial kernel of this degree", 1, 3)] = 0


def _exact_sum(terms: list[Expr]) -> Expr:
    if not is_exact(found := Add(*terms)):
        raise Undefined("the kernel's values are too small to write exactly")
    return found


@dataclass(frozen=True)
class Expansion:
    g: Dual
    factors: Point  # each αᵢyᵢ
    kernel: Kernel

    @property
    def weights(self) -> Point:
        if not self.g.linear:
            raise Undefined("with a kernel, w lies in the feature space")
        return combination(self.factors, self.g.points)

    @cached_property
    def squared_length(self) -> Expr:
        """Return the squared length of w, which is the dual objective's double sum."""
        if self.g.linear:
            return squared_norm(self.weights)
        used = [(factor, point) for factor, point in zip(self.factors, self.g.points) if factor]
        if len(used) > (most := MAX_PAIRED if self.g.sigma2 else MAX_TERMS):
            raise Undefined(f"with this kernel it is written for at most {most} support vectors")
        return _exact_sum([a * b * self.kernel(x, z) for a, x in used for b, z in used])

    @property
    def objective(self) -> Expr:
        return total(self.g.alpha) - self.squared_length / 2

    @cached_property
    def terms(self) -> list[tuple[int, Rational, Expr]]:
        """Return each support vector's number, factor and kernel value."""
        point, used = needed(self.g.point, '"point"'), [at for at, factor in enumerate(self.factors) if factor]
        if self.g.sigma2 and len(used) > MAX_TERMS:
            raise Undefined(f"a Gaussian kernel's score is written for at most {MAX_TERMS} support vectors")
        return [(at + 1, self.factors[at], self.kernel(self.g.points[at], point)) for at in used]

    @cached_property
    def score(self) -> Expr:
        return _exact_sum([factor * value for _, factor, value in self.terms])

    @property
    def label(self) -> int:
        return classes_of(self.g.y)[bool(self.score.evalf(30, maxn=2000) >= 0)]


def expand(g: Dual, kernel: Kernel | None = None) -> Expansion:
    return Expansion(g, times_signs(g.alpha, g.y), kernel or g.kernel)


def settle(settings: Predicting) -> Predicting:
    s = settings.unless_stated(n=settings.level(4, 5, 6))
    s.require(not (s.degree and "weights" in s.asks), "degree", '"weights" needs the linear kernel')
    return s if {"weights", "objective"} & {*s.asks} else s.unless_stated(degree=s.level(0, 0, 2))


def propose(rng: Generator, s: Predicting) -> Iterator[Dual]:
    used, label = min(s.level(2, 3, 4), s.n - 1), rng.choice((-1, 1))
    # The label needs the whole kernel: for half of the students its linear part misleads, and for half its top power.
    careless = Kernel(s.degree, constant=0) if s.degree and rng.integers(2) else Kernel()
    needs_kernel = "label" in s.asks and s.degree > 1
    for _ in range(20_000):
        alpha = rng.permutation([*rng.integers(1, s.level(4, 6, 10), used), *[0] * (s.n - used)])
        y, reach = nonzero(rng, 1, s.n), 2 if s.degree else 4
        points = exact_points(grid_points(rng, s.n, 2, -reach, reach))
        point = exact_point(nonzero(rng, reach, 2)) if {"label", "score"} & {*s.asks} else None
        if abs(y[alpha > 0].sum()) < used and point not in points:
            g = Dual(points, tuple(y.tolist()), exact_point(alpha, s.level(1, 2, 10)), point, s.degree or None)
            if needs_kernel and expand(g, careless).score * int(label) >= 0:
                continue
            if point is None or expand(g).score * int(label) > 0:
                yield g


KIND: Kind[Dual, Expansion] = Kind(
    name="svm-dual",
    about="Turn an SVM's multipliers into its weights, or into a prediction with a kernel.",
    given=Dual,
    work=expand,
    asks={
        "weights": Ask(
            about="w = Σαᵢyᵢxᵢ",
            type=lambda g: Vector((len(g.points[0]),), noun="weight vector"),
            answer=lambda g, made: made.weights,
            catches=("labels-dropped",),
            code=models.dual_weights,
        ),
        "label": Ask(
            about="the label of `point`",
            type=lambda g: Classes(labels=classes_of(g.y)),
            answer=lambda g, made: made.label,
        ),
        "score": Ask(
            about="the score of `point`, Σαᵢyᵢk(xᵢ, x)",
            type=lambda g: Number(),
            answer=lambda g, made: made.score,
            catches=("labels-dropped", "constant-dropped"),
            follows={"weights": lambda g, w: dot(w, g.point or ()) if any(w) else None},
            code=models.dual_score,
        ),
        "objective": Ask(
            about="the dual objective's value",
            type=lambda g: Number(),
            answer=lambda g, made: made.objective,
            mistakes=[("half-dropped", lambda g, made: total(g.alpha) - made.squared_length)],
            catches=("labels-dropped", "half-dropped"),
        ),
    },
    mistakes=[
        ("labels-dropped", lambda g, made: Expansion(g, g.alpha, g.kernel)),
        ("constant-dropped", lambda g, made: expand(g, Kernel(g.degree, constant=0)) if g.degree else None),
    ],
    settings=Predicting,
    settle=settle,
    propose=propose,
    suits=lambda g, made, s: not g.linear or any(made.weights),
)
