"""A logistic model's givens, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from msgspec.structs import replace
from sympy import Add, Expr, Rational, log

from problems.drawing.linear_models import Intercept
from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.exponentials import in_base, logistic_loss, shortened, sigmoid
from problems.maths.linear import ZERO, apply, combination, dot, plus, times, transpose, weighted, with_constant
from problems.maths.points import Point, Points, places_of, ratio
from problems.maths.separators import check_classes, classes_of, signs
from problems.questions.given import alone, check_length, check_points, needed, on_a_line

MAX_TERMS = 20
Strict = Annotated[bool, about("a probability equal to the threshold predicts 0")]
Base = Annotated[Literal["e", 2, 10], about("the base of the loss's logarithm")]


class Logistic(Given, frozen=True):
    w: Annotated[Point | None, about("the weights; a step starts from zero unless they are stated")] = None
    point: Annotated[Point | None, about("where to find the probability")] = None
    points: Points | None = None
    y: tuple[int, ...] | None = None
    step: Annotated[Rational | None, about("the step size η")] = None
    threshold: Annotated[Rational | None, about("the least probability that predicts 1; 1/2 unless stated")] = None
    scores: Annotated[Point | None, about("each point's wᵀx, in place of `points` and `w`")] = None
    known: Annotated[Point | None, about("all the coordinates of a point but its last")] = None
    intercept: Intercept = False
    strict: Strict = False
    base: Base = "e"
    candidates: Annotated[Points | None, about("several weight vectors")] = None
    log_odds: Annotated[Rational | None, about("for `consistent`, the probability at `point` is σ of this")] = None

    def __post_init__(self) -> None:
        check_points(points=self.points, point=alone(self.point))
        check_points(w=alone(self.w))
        check_points(scores=on_a_line(self.scores))
        check_classes("y", self.y)
        if self.scores and (self.points or self.w):
            raise InputError('give "scores", or "points" and "w", not both')
        if self.data:
            check_length("w", self.w, len(self.data[0]) + self.intercept, "features" + self._constant)
            for candidate in self.candidates or ():
                check_length("a candidate", candidate, len(self.data[0]) + self.intercept, "features" + self._constant)
        if self.scores or self.data:
            check_length("y", self.y, len(self.scores or self.data))
        if self.known is not None:
            check_length("w", self.w, len(self.known) + 1 + self.intercept, "features" + self._constant)
        if self.step is not None and self.step <= 0:
            raise InputError("step must be above 0")
        if not 0 < self.level < 1:
            raise InputError("threshold must be above 0 and below 1")

    @property
    def _constant(self) -> str:
        return ", with the constant 1" * self.intercept

    @property
    def data(self) -> Points:
        return self.points or ((self.point,) if self.point and not self.scores else ())

    @property
    def level(self) -> Rational:
        return ratio(1, 2) if self.threshold is None else self.threshold

    @property
    def classes(self) -> tuple[int, int]:
        return classes_of(self.y, negative=0)

    @property
    def start(self) -> Point:
        if self.step and self.data and not self.w:
            return (ZERO,) * (len(self.data[0]) + self.intercept)
        return needed(self.w, '"w"')


@lru_cache(4096)
def passes(score: Rational, level: Rational, strict: bool) -> bool:
    """Return whether σ(score) reaches the level. Only the score 0 has a rational σ, so only it can tie."""
    gap = score - log(level / (1 - level)).evalf(60)
    return bool(gap > 0 if strict else gap >= 0)


@dataclass(frozen=True)
class Model:
    g: Logistic

    @cached_property
    def features(self) -> Points:
        return with_constant(needed(self.g.data or None, '"point" or "points"'), self.g.intercept)

    @cached_property
    def scores(self) -> Point:
        return self.g.scores or apply(self.features, self.g.start)

    @property
    def few_scores(self) -> Point:
        if sum(map(bool, self.scores)) > MAX_TERMS:
            raise Undefined(f"a closed form is written for at most {MAX_TERMS} points")
        return self.scores

    @property
    def score(self) -> Rational:
        """Return the score of the one point whose probability is asked for."""
        if self.g.point:
            return dot(self.g.start, with_constant([self.g.point], self.g.intercept)[0])
        return needed(self.scores[0] if len(self.scores) == 1 else None, '"point"')

    @property
    def probability(self) -> Expr:
        return sigmoid(self.score)

    @property
    def probabilities(self) -> Point:
        return tuple(map(sigmoid, self.few_scores))

    @property
    def candidate_scores(self) -> Point:
        [features] = with_constant([needed(self.g.point, '"point"')], self.g.intercept)
        return apply(needed(self.g.candidates or None, '"candidates"'), features)

    def consistent(self, way: int = 1) -> list[int]:
        return places_of([way * score == needed(self.g.log_odds, '"log_odds"') for score in self.candidate_scores])

    def labels(self, level: Rational | None = None, strict: bool | None = None) -> list[int]:
        rule = level or self.g.level, self.g.strict if strict is None else strict
        return [self.g.classes[passes(score, *rule)] for score in self.scores]

    @property
    def truths(self) -> tuple[int, ...]:
        return signs(needed(self.g.y, '"y"'))

    def loss(self, base: str | int | None = None, way: int = 1, rough: bool = False) -> Expr:
        """Return the total loss. The arguments serve the mistakes."""
        return in_base(Add(*self.losses(way, rough)), base or self.g.base, rough)

    def losses(self, way: int = 1, rough: bool = False) -> list[Expr]:
        """Return each point's loss, in natural logarithms."""
        return [logistic_loss(way * sign * score, rough) for sign, score in zip(self.truths, self.few_scores)]

    @cached_property
    def errors(self) -> Point:
        """Return each yᵢ − σᵢ, as one term: 1 − σ(s) is σ(−s)."""
        return tuple([sign * sigmoid(-sign * score) for sign, score in zip(self.truths, self.few_scores)])

    @cached_property
    def gradient(self) -> Point:
        return tuple([weighted(axis, self.errors) for axis in transpose(self.features)])

    def stepped(self, factor: Rational | int = 1) -> Point:
        step = needed(self.g.step, '"step"') * factor
        return tuple([weight + step * slope for weight, slope in zip(self.g.start, self.gradient)])

    @property
    def after_step(self) -> "Model":
        """Return the model after its step, with weights to twelve digits."""
        errors = [sign * sigmoid(-sign * score, rough=True) for sign, score in zip(self.truths, self.few_scores)]
        move = times(needed(self.g.step, '"step"'), combination(errors, self.features))
        return Model(replace(self.g, w=tuple(map(shortened, plus(self.g.start, move)))))

    @property
    def odds(self) -> Rational:
        return self.g.level / (1 - self.g.level)

    @property
    def cutoff(self) -> Expr:
        return log(self.odds)

    @property
    def known_score(self) -> Rational:
        g = self.g
        return dot(g.start, with_constant([g.known or ()], g.intercept)[0])

    def feature(self, score: Expr) -> Expr:
        """Return the last coordinate that gives this score."""
        if len(self.g.start) > 1 + self.g.intercept:
            needed(self.g.known, '"known"')
        if not self.g.start[-1]:
            raise Undefined("the last weight is 0")
        return (score - self.known_score) / self.g.start[-1]
