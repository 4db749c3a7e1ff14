"""Random data for the perceptron, on which each named mistake gives another answer."""

from collections.abc import Iterator
from typing import Annotated, get_args

import numpy as np
from numpy.random import Generator

from problems.drawing.sieve import Array, exact_point, exact_points, nonzero
from problems.drawing.twists import Twist
from problems.kind import Settings, about
from problems.topics.perceptron.rough_runs import NO_UPDATE, NOT_WITHHELD, Batch, RoughRuns, rough_runs
from problems.topics.perceptron.runs import Perceptron, Rule, Zero, count_updates, run

BATCH_SIZE, MOST_BATCHES = 2048, 300
NEW_POINTS = 24  # that are tried with each data set, for the ask `label`
PATIENCE = 300  # runs of the right length, after which the stated settings are taken to leave some mistake harmless
EXTRA_UPDATES = 3  # that a mistaken run is followed for, beyond the right one


class Running(Settings, frozen=True):
    n: Annotated[int, about("how many points", 3, 6)] = 0
    dimensions: Annotated[int, about("how many coordinates each point has", 2, 3)] = 2
    updates: Annotated[int, about("stop after so many updates", 1, 5)] = 0
    zero: Zero = "positive"
    twist: Twist = None


def _batch_of(points: Array, y: Array) -> Batch:
    """Return those of the data sets that have different points, and both classes."""
    codes = np.sort(points @ 20 ** np.arange(points.shape[2]))
    is_kept = np.diff(codes).all(axis=1) & (abs(y.sum(axis=1)) < y.shape[1])
    return Batch(points, y, np.full(len(y), NOT_WITHHELD), 0 * points[:, 0]).where(is_kept)


def _separable(rng: Generator, s: Running, updates: int, size: int = BATCH_SIZE) -> Batch:
    """Return separable data sets. For more than two updates the margin is narrow, since a long run needs that."""
    points = rng.integers(-3, 4, (size, s.n, s.dimensions))
    scores = np.einsum("bnd,bd->bn", points, nonzero(rng, 5, (size, s.dimensions)))
    least_score = abs(scores).min(axis=1)
    is_kept = (least_score > 0) & (least_score <= (2 if updates > 2 else 5))
    return _batch_of(points[is_kept], np.sign(scores[is_kept]))


def _given(batch: Batch, place: int, s: Running, point: Array | None = None) -> Perceptron:
    """Return one of the batch's data sets as a question's exact data."""
    return Perceptron(
        exact_points(batch.points[place]),
        tuple(batch.y[place].tolist()),
        updates=s.updates or None,
        point=None if point is None else exact_point(point),
        zero=s.zero,
        withheld=int(batch.withheld[place]) + 1 or None,
    )


def _with_a_point_withheld(batch: Batch, runs: RoughRuns) -> Batch:
    """Return the data sets in which the second update's point can be withheld, with that point withheld.

    The update must be in the first pass, and the point must cause another later, or nobody would need to recover it.
    """
    n, everyone = batch.y.shape[1], np.arange(len(batch.y))
    first, second, later = runs.visits[:, 0] % n, runs.visits[:, 1], runs.visits[:, 2:]
    rows = batch.points * batch.y[..., None]
    clue = rows[everyone, first] + rows[everyone, second % n]
    is_needed = ((later != NO_UPDATE) & (later % n == second[:, None])).any(axis=1)
    return Batch(batch.points, batch.y, second, clue).where(is_needed)


def _of_length(rng: Generator, s: Running, updates: int) -> Batch:
    """Return data sets whose run has this many updates. A run that stops by itself updates in a second pass too."""
    batch = _separable(rng, s, updates)
    runs = rough_runs(batch, s.zero, updates)
    is_kept = (runs.counts == updates) & runs.weights.any(axis=1)
    if not s.updates:
        is_kept &= runs.fits & (runs.visits[:, -1] >= s.n)
    if s.twist:
        return _with_a_point_withheld(batch.where(is_kept), RoughRuns(*(array[is_kept] for array in runs)))
    return batch.where(is_kept)


def _mistaken_runs(batch: Batch, s: Running, updates: int) -> list[RoughRuns]:
    """Return the runs by each named mistake, and the runs that go on past a stated number of updates."""
    most = s.updates or updates + EXTRA_UPDATES
    found = [rough_runs(batch, rule, most) for rule in get_args(Rule) if rule != s.zero]
    found.append(rough_runs(batch, s.zero, most, restarting=True))
    if s.updates:
        found.append(rough_runs(batch, s.zero, most + EXTRA_UPDATES))
    else:
        found.append(rough_runs(batch, s.zero, most, passes=1))
    if (batch.withheld != NOT_WITHHELD).any():
        found.append(rough_runs(batch, s.zero, most, recovery="weights"))
        found.append(rough_runs(batch, s.zero, most, recovery="nothing"))
    return found


def _shown_mistakes(right: RoughRuns, mistaken: list[RoughRuns], new_points: Array, s: Running) -> Array:
    """Return, for each mistake, data set and new point, whether the mistake changes every answer that is asked for."""
    shows = []
    for wrong in mistaken:
        differs = (wrong.weights != right.weights).any(axis=1, keepdims=True)
        if "mistakes" in s.asks:
            differs &= (wrong.counts != right.counts)[:, None]
        if "label" in s.asks:
            differs = differs & ((wrong.weights @ new_points.T) * (right.weights @ new_points.T) < 0)
        shows.append(differs)
    return np.array(shows)


def telling_runs(rng: Generator, s: Running) -> Iterator[Perceptron]:
    """Yield data on which the named mistakes change the answer, or failing that as many of them as can."""
    # With fewer updates than these, no run that needs a second pass depends on the order of its visits.
    fewest = 4 if s.zero == "mistake" or s.twist else s.level(3, 3, 4)
    most = 5 if s.n == 3 else fewest + 2  # three points hardly ever need more
    # The count and the label are fixed first, or the commonest would be worth guessing.
    updates = s.updates or (int(rng.integers(fewest, most + 1)) if "mistakes" in s.asks else fewest)
    label, tried = nonzero(rng, 1, ()), 0
    for attempt in range(MOST_BATCHES):
        batch = _of_length(rng, s, updates)
        if not len(batch.y):
            continue
        right, mistaken = rough_runs(batch, s.zero, updates), _mistaken_runs(batch, s, updates)
        new_points = nonzero(rng, 4, (NEW_POINTS, s.dimensions))
        shown = _shown_mistakes(right, mistaken, new_points, s).sum(axis=0)
        tried += len(batch.y)
        # A mistake that now and then gives the right one of two labels still pays less than a guess.
        enough = len(mistaken) * 3 // 4 if "label" in s.asks else len(mistaken)
        if shown.max() < enough and tried < PATIENCE and attempt < MOST_BATCHES // 4:
            continue
        for place, choice in np.argwhere(shown == shown.max()):
            if "label" not in s.asks:
                yield _given(batch, place, s)
                continue
            # The opposite point has the other label under every run.
            point = new_points[choice] * np.sign(new_points[choice] @ right.weights[place]) * label
            if point.any() and point.tolist() not in batch.points[place].tolist():
                yield _given(batch, place, s, point)


def _with_opposite_pair(rng: Generator, s: Running, label: int) -> Batch:
    """Return data sets in which two points of this class are on opposite sides of the origin, in line with it.

    Only a boundary through both can get the two right, and it separates the other points.
    """
    normals = nonzero(rng, 2, (BATCH_SIZE // 8, s.dimensions))
    along = np.zeros_like(normals)
    along[:, 0], along[:, 1] = -normals[:, 1], normals[:, 0]
    pair = along[:, None] * rng.integers(1, 3, (len(normals), 2, 1)) * [[1], [-1]]
    points = np.concatenate([pair, rng.integers(-3, 4, (len(normals), s.n - 2, s.dimensions))], axis=1)
    y = np.sign(np.einsum("bnd,bd->bn", points, normals))
    y[:, :2] = label
    order, is_kept = rng.permutation(s.n), y.all(axis=1)
    return _batch_of(points[is_kept][:, order], y[is_kept][:, order])


def _settled_by_zero(rng: Generator, s: Running, stops: bool) -> Iterator[Perceptron]:
    """Yield data on which the run stops just if a score of 0 is right for two points that must lie on the boundary."""
    stopping_rule = s.zero if stops else "negative" if s.zero == "positive" else "positive"
    for _ in range(MOST_BATCHES):
        batch = _with_opposite_pair(rng, s, 1 if stopping_rule == "positive" else -1)
        for place in np.flatnonzero(rough_runs(batch, stopping_rule, 4).fits).tolist():
            yield _given(batch, place, s)


def _settled_by_labels(rng: Generator, s: Running, stops: bool, updates: int) -> Iterator[Perceptron]:
    """Yield separable data. Where the run is to cycle, the last label is changed, which mostly spoils that."""
    for _ in range(MOST_BATCHES):
        batch = _separable(rng, s, updates, BATCH_SIZE // 8)
        if not stops and not s.updates:
            batch.y[:, -1] *= -1
            batch = _batch_of(batch.points, batch.y)
        runs = rough_runs(batch, s.zero, updates)
        for place in np.flatnonzero((runs.counts == updates) & (runs.fits == stops)).tolist():
            yield _given(batch, place, s)


def stopping_or_not(rng: Generator, s: Running) -> Iterator[Perceptron]:
    """Yield short runs, half of which do not converge. Those cycle, or with `updates` they are cut short."""
    stops = bool(rng.integers(2))
    if s.twist and not (stops and s.zero == "mistake"):
        proposals, lengths = _settled_by_zero(rng, s, stops), range(3, 7)
    else:
        updates = s.updates or s.level(3, 4, 5)
        proposals, lengths = _settled_by_labels(rng, s, stops, updates), range(updates, updates + 1)
    for given in proposals:
        made = run(given, most_visits=lengths.stop * s.n)
        if made.converges is stops and count_updates(made.visits) in lengths:
            yield given
