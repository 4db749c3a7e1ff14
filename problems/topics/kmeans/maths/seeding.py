"""K-means++. Picks are point numbers, from 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod

from sympy import Rational

from problems.errors import Undefined
from problems.maths.linear import dot
from problems.maths.points import Points, least, ratio, squared_distance, total

MAX_UNORDERED = 8
Score = Callable[[Sequence[Rational]], Rational]


def nearest_pick(distances: Sequence[Rational]) -> Rational:
    return distances[least(distances)[0] - 1]


@dataclass(frozen=True)
class Draw:
    """The next pick, after those in `chosen`. A named mistake changes `score`."""

    points: Points
    chosen: tuple[int, ...]
    score: Score = nearest_pick

    @cached_property
    def distances(self) -> list[list[Rational]]:
        picks = [self.points[number - 1] for number in self.chosen]
        return [[squared_distance(point, pick) for pick in picks] for point in self.points]

    @cached_property
    def scores(self) -> tuple[Rational, ...]:
        if not self.chosen:
            raise Undefined("there are no scores before the first pick, which is uniform")
        rows = enumerate(self.distances, 1)
        return tuple([ratio(0) if number in self.chosen else self.score(row) for number, row in rows])

    @cached_property
    def total(self) -> Rational:
        return total(self.scores)

    def probability(self, pick: int) -> Rational:
        return _share(self.scores[pick - 1], self.total) if self.chosen else ratio(1, len(self.points))

    @cached_property
    def probabilities(self) -> tuple[Rational, ...]:
        return tuple(map(self.probability, range(1, len(self.points) + 1)))


def _share(score: Rational, whole: Rational) -> Rational:
    if not whole.p:
        raise Undefined("every point coincides with a pick, so all scores are 0 and no probability exists")
    return ratio(score.p * whole.q, score.q * whole.p)


def shares(scores: Sequence[Rational]) -> tuple[Rational, ...]:
    whole = total(scores)
    return tuple([_share(score, whole) for score in scores])


def draws(points: Points, sequence: Sequence[int], score: Score = nearest_pick) -> list[Draw]:
    """Return the draw behind each pick after the first."""
    return [Draw(points, tuple(sequence[:made]), score) for made in range(1, len(sequence))]


def conditional(later_draws: Sequence[Draw], sequence: Sequence[int]) -> Rational:
    """Return the probability of the later picks in this order, given the first."""
    factors = []
    for draw, pick in zip(later_draws, sequence[1:]):
        factors.append(draw.probability(pick))
        if not factors[-1].p:  # the run cannot get this far, so later draws need not exist
            break
    return ratio(prod(factor.p for factor in factors), prod(factor.q for factor in factors))


def unordered(points: Points, picks: Sequence[int], score: Score = nearest_pick) -> Rational:
    """Return the probability that the first picks are these, in any order."""
    if len(picks) > MAX_UNORDERED:
        raise Undefined(f"the sum over all orders is limited to {MAX_UNORDERED} picks")
    if len(set(picks)) < len(picks):
        return ratio(0)

    @cache
    def finishing(made: frozenset[int]) -> Rational:
        left = [pick for pick in picks if pick not in made]
        if not left:
            return ratio(1)
        draw = Draw(points, tuple(sorted(made)), score)
        possible = {pick: chance for pick in left if (chance := draw.probability(pick)).p}
        return dot(possible.values(), [finishing(made | {pick}) for pick in possible])

    return finishing(frozenset())


def least_likely(chosen: Sequence[int], probabilities: Sequence[Rational]) -> tuple[int, ...]:
    return least([None if number in chosen else probability for number, probability in enumerate(probabilities, 1)])
