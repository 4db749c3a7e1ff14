"""Many runs of the perceptron at once in NumPy, to find data on which the named mistakes show. No key uses them."""

from typing import NamedTuple

import numpy as np

from problems.drawing.sieve import Array
from problems.topics.perceptron.runs import Recovery, Rule

NO_UPDATE, NOT_WITHHELD = -1, -1


class Batch(NamedTuple):
    """Whole-numbered data sets. Each array has an entry for each of them."""

    points: Array
    y: Array
    withheld: Array  # the place of the withheld point, or NOT_WITHHELD
    clue: Array  # the weights after that point's first update

    def where(self, is_kept: Array) -> "Batch":
        """Return the batch of those data sets that are kept."""
        return Batch(*(array[is_kept] for array in self))


class RoughRuns(NamedTuple):
    """One run on each data set of a batch."""

    visits: Array  # for each update, how many visits came before it, or NO_UPDATE once the run has stopped
    weights: Array  # at the end
    fits: Array  # whether those weights make no mistake

    @property
    def counts(self) -> Array:
        """Return how many updates each run made."""
        return np.asarray((self.visits != NO_UPDATE).sum(axis=1))


def rough_runs(
    batch: Batch,
    zero: Rule,
    updates: int,
    restarting: bool = False,
    recovery: Recovery = "change",
    passes: int = 1000,
) -> RoughRuns:
    """Return the runs from zero, of at most so many updates and passes, by the same rules as `mistaken_run`."""
    size, n, dimensions = batch.points.shape
    rows, everyone, places = batch.points * batch.y[..., None], np.arange(size), np.arange(n)
    least_right_score = {"positive": batch.y < 0, "negative": batch.y > 0, "mistake": True}[zero]
    is_withheld = places == batch.withheld[:, None]
    is_unknown = is_withheld.copy()
    weights, visited = np.zeros((size, dimensions), int), np.zeros(size, int)
    visits = np.full((size, updates), NO_UPDATE)
    for update in range(updates + 1):
        is_wrong = np.einsum("bnd,bd->bn", rows, weights) < least_right_score
        is_wrong = (is_wrong & ~is_withheld if recovery == "nothing" else is_wrong) | is_unknown
        waits = np.where(is_wrong, (places - visited[:, None]) % n, n).min(axis=1)
        visited = visited + waits
        goes_on = (waits < n) & (visited < passes * n)
        if update == updates or not goes_on.any():
            break
        visits[goes_on, update] = visited[goes_on]
        place = visited % n
        steps = rows[everyone, place]
        if (meets := is_unknown[everyone, place]).any():
            steps[meets] = (batch.clue - weights)[meets]
            rows[meets, place[meets]] = (steps if recovery == "change" else batch.clue)[meets]
            is_unknown[meets] = False
        weights += steps * goes_on[:, None]
        visited = 0 * visited if restarting else visited + 1
    return RoughRuns(visits, weights, waits == n)
