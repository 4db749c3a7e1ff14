"""The next k-means++ pick."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Number, Set, Vector
from problems.drawing.sieve import exact_points
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind
from problems.maths.points import Points, greatest, ratio
from problems.questions.given import check_numbers, check_points, needed
from problems.topics.kmeans import batch, mistakes, models
from problems.topics.kmeans.checks import MAX_CLUSTERS
from problems.topics.kmeans.maths.seeding import Draw, least_likely, shares
from problems.topics.kmeans.settings import Seeding


class NextPick(Given, frozen=True):
    points: Points
    chosen: tuple[int, ...]
    target: int | None = None

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_numbers("chosen", self.chosen, len(self.points), "the points")
        check_numbers("target", [self.target], len(self.points), "the points")
        if len(set(self.chosen)) < len(self.chosen) or len(self.chosen) > MAX_CLUSTERS:
            raise InputError(f"chosen must list up to {MAX_CLUSTERS} different points")


def at_target(given: NextPick, probabilities: Sequence[Rational]) -> Rational:
    return probabilities[needed(given.target, 'a "target"') - 1]


def chance_of_target(given: NextPick, draw: Draw) -> Rational:
    return draw.probability(needed(given.target, 'a "target"'))


def own(numbers: Sequence[Rational], most: Rational | None = None) -> Sequence[Rational]:
    """Return a student's own scores or probabilities, or raise `Undefined` if they could not be such."""
    if min(numbers) < 0 or len(set(numbers)) == 1 or (most and max(numbers) > most):
        raise Undefined("scores are not negative or all alike, and no probability is above 1")
    return numbers


def uniform(given: NextPick, left_out: Sequence[int]) -> tuple[Rational, ...]:
    return shares([ratio(int(number not in left_out)) for number in range(1, len(given.points) + 1)])


def settle(settings: Seeding) -> Seeding:
    s = settings.unless_stated(picked=settings.k - 1 if settings.k > 1 else settings.level(1, 2, 3), dimensions=2)
    s = s.unless_stated(n=max(s.level(6, 7, 8), s.picked + 4))
    s.require(not s.k or s.k > s.picked, "k", f"after {s.picked} picks there must be one left to make")
    s.require(s.n >= s.picked + 2, "n", f"after {s.picked} picks there must be 2 points left to choose from")
    return s


def propose(rng: Generator, s: Seeding) -> Iterator[NextPick]:
    # One likeliest point among 7 is guessed or copied too easily, so more often than not two tie.
    likeliest = 1 + ("most_likely" in s.asks and rng.random() < 0.7)
    rarest = "least_likely" in s.asks and "most_likely" not in s.asks and 1 + (rng.random() < 0.7)
    for size in batch.batches(s, 16):
        points = batch.scattered(rng, s, s.n, size)
        table = batch.distances(points[s.picked :], points[: s.picked])
        scores = table.min(1)
        wanted = batch.nearest(table).any(0).sum(0) >= min(s.picked, s.n - s.picked, 3)
        wanted &= (scores == scores.max(0)).sum(0) == likeliest
        wanted &= not rarest or (scores == scores.min(0)).sum(0) == rarest
        for at in batch.survivors(wanted, points):
            order = rng.permutation(s.n)
            numbers = (np.argsort(order) + 1).tolist()
            shown = points[order, :, at] - batch.origin(s, points[..., at])
            target = numbers[-1] if "probability" in s.asks else None
            yield NextPick(exact_points(shown), tuple(numbers[: s.picked]), target)


def one_each(given: NextPick) -> Vector:
    return Vector((len(given.points),), listed=True)


KIND: Kind[NextPick, Draw] = Kind(
    name="kpp-next",
    about="The next k-means++ pick.",
    given=NextPick,
    work=lambda g: Draw(g.points, g.chosen),
    asks={
        "probability": Ask(
            about="that `target` is next",
            type=lambda g: Number(),
            answer=chance_of_target,
            mistakes=[
                ("uniform-pick", lambda g, draw: at_target(g, uniform(g, g.chosen))),
                ("uniform-pick", lambda g, draw: at_target(g, uniform(g, ()))),
                ("one-over-n-put-in", lambda g, draw: chance_of_target(g, draw) / len(g.points)),
            ],
            catches=(*mistakes.SCORES, "uniform-pick"),
            follows={
                "scores": lambda g, scores: at_target(g, shares(own(scores))),
                "probabilities": lambda g, p: at_target(g, own(p, 1)),
            },
        ),
        "probabilities": Ask(
            about="each point's chance of being next",
            type=one_each,
            answer=lambda g, draw: draw.probabilities,
            code=models.next_pick,
            mistakes=[
                ("uniform-pick", lambda g, draw: uniform(g, g.chosen)),
                ("uniform-pick", lambda g, draw: uniform(g, ())),
                ("scores-not-normalised", lambda g, draw: draw.scores),
            ],
            catches=(*mistakes.SCORES, "uniform-pick"),
            follows={"scores": lambda g, scores: shares(own(scores))},
        ),
        "scores": Ask(
            about="each point's squared distance to the nearest pick",
            type=one_each,
            answer=lambda g, draw: draw.scores,
            catches=tuple(mistakes.SCORES),
        ),
        "most_likely": Ask(
            about="the likeliest points, since several can tie",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, draw: greatest(draw.probabilities),
            mistakes=[
                ("uniform-pick", lambda g, draw: greatest(uniform(g, g.chosen))),
                ("uniform-pick", lambda g, draw: greatest(uniform(g, ()))),
            ],
            catches=("last-pick-only", "farthest-pick"),
            follows={
                "scores": lambda g, scores: greatest(own(scores)),
                "probabilities": lambda g, p: greatest(own(p, 1)),
            },
        ),
        "least_likely": Ask(
            about="the least likely of the points that are not yet picked",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, draw: least_likely(g.chosen, draw.probabilities),
            mistakes=[("uniform-pick", lambda g, draw: least_likely(g.chosen, uniform(g, ())))],
            catches=("last-pick-only", "farthest-pick", "uniform-pick"),
            follows={
                "scores": lambda g, scores: least_likely(g.chosen, own(scores)),
                "probabilities": lambda g, p: least_likely(g.chosen, own(p, 1)),
            },
        ),
    },
    mistakes=mistakes.in_the_scores(lambda g: len(g.chosen)),
    idle=mistakes.IDLE,
    settings=Seeding,
    settle=settle,
    propose=propose,
)
