"""One reassignment pass, under the tie rule."""

from collections.abc import Iterator

from numpy.random import Generator

from problems.answers import Labels, Set
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind
from problems.maths.points import Labelling, Points
from problems.topics.kmeans import mistakes, models, starts
from problems.topics.kmeans.checks import check_centroids, check_labels
from problems.topics.kmeans.maths.kmeans import Centroids, Pass, reassign
from problems.topics.kmeans.settings import Passes


class Assign(Given, frozen=True):
    points: Points
    centroids: Centroids
    labels: Labelling | None = None

    def __post_init__(self) -> None:
        check_centroids(self.centroids, self.points)
        check_labels(self, self.labels, len(self.points), len(self.centroids))


def moved(given: Assign, labels: Labelling) -> list[int]:
    if given.labels is None:
        raise Undefined("on a first pass the points have no labels to move from")
    return [number for number, (old, new) in enumerate(zip(given.labels, labels), 1) if old != new]


def settle(settings: Passes) -> Passes:
    # On a line, two clusters have room for one tie only.
    crowded = settings.dimensions == 1 and "tied" in settings.asks
    s = starts.sized(settings.unless_stated(start="labels"), n=(6, 8, 9), k=(2 + crowded, 3, 3))
    s.require(s.start == "labels" or "moved" not in s.asks, "start", 'the ask "moved" needs given labels')
    outside_tie = s.difficulty == "hard" and s.start == "labels"
    s.require(s.k > 2 or not outside_tie, "k", "a hard pass has a tie between two other clusters, so it needs 3")
    return s


def propose(rng: Generator, settings: Passes) -> Iterator[Assign]:
    for points, centroids, labels in starts.for_a_pass(rng, settings):
        yield Assign(points, centroids or (), labels)


def suits(given: object, made: Pass, s: Passes) -> bool:
    lost = len(made.centroids) - len(set(made.labels))
    if lost != s.empty or len(made.tied) < starts.least_ties(s) or len(set(made.centroids)) < s.k:
        return False
    if s.empty or made.before is None:
        return True
    lessons = ["tie-to-smallest", "kept-when-not-nearest"][: s.level(1, 1, 2)]
    return bool(made.moved) and all(mistakes.retied(made, mistakes.TIE_RULES[name]) for name in lessons)


TIES = ("tie-to-smallest", "kept-when-not-nearest")
KIND: Kind[Assign, Pass] = Kind(
    name="assign",
    about="One pass under the tie rule, with a point that moves and a tie that matters.",
    given=Assign,
    work=lambda g: reassign(g.points, g.centroids, g.labels),
    asks={
        "labels": Ask(
            about="each point's cluster after the pass",
            type=lambda g: Labels(len(g.points), len(g.centroids), g.labels or ()),
            answer=lambda g, made: made.labels,
            code=models.assign,
            mistakes=[("labels-unchanged", lambda g, made: g.labels)],
            catches=(*TIES, "labels-unchanged"),
        ),
        "moved": Ask(
            about="the points that change cluster",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: moved(g, made.labels),
            mistakes=[("labels-unchanged", lambda g, made: ())],
            catches=(*TIES, "labels-unchanged"),
            follows={"labels": lambda g, labels: moved(g, labels) or None},  # copied labels are no work
        ),
        "tied": Ask(
            about="the points with more than one nearest centroid",
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: made.tied,
        ),
    },
    mistakes=mistakes.IN_A_PASS,
    idle=mistakes.IDLE,
    settings=Passes,
    settle=settle,
    propose=propose,
    suits=suits,
)
