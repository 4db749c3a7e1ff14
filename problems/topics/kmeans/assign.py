"""One reassignment pass, under the tie rule."""

from collections.abc import Iterator

from numpy.random import Generator

from problems.answers import Labels, Set
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind, Settings
from problems.maths.points import Centroids, Labelling, Points
from problems.questions.given import check_labels, check_points
from problems.topics.kmeans import mistakes, starts
from problems.topics.kmeans.maths.kmeans import Pass, reassign


class Assign(Given, frozen=True):
    points: Points
    centroids: Centroids
    labels: Labelling | None = None

    def __post_init__(self) -> None:
        check_points(points=self.points, centroids=self.centroids)
        check_labels(self.labels, len(self.points), len(self.centroids))


def moved(given: Assign, labels: Labelling) -> list[int]:
    if given.labels is None:
        raise Undefined("on a first pass the points have no labels to move from")
    return [number for number, (old, new) in enumerate(zip(given.labels, labels), 1) if old != new]


def settle(settings: Settings) -> Settings:
    # On a line, two clusters have room for one tie only.
    crowded = settings.dimensions == 1 and "tied" in settings.asks
    s = starts.sized(settings.unless_stated(start="labels"), n=(6, 8, 9), k=(2 + crowded, 3, 3))
    s.require(s.start == "labels" or "moved" not in s.asks, "start", 'the ask "moved" needs given labels')
    outside_tie = s.difficulty == "hard" and s.start == "labels"
    s.require(s.k > 2 or not outside_tie, "k", "a hard pass has a tie between two other clusters, so it needs 3")
    return s


def propose(rng: Generator, settings: Settings) -> Iterator[Assign]:
    for points, centroids, labels in starts.for_a_pass(rng, settings):
        yield Assign(points, centroids or (), labels)


def suits(given: object, made: Pass, s: Settings) -> bool:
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
    given=Assign,
    work=lambda g: reassign(g.points, g.centroids, g.labels),
    asks={
        "labels": Ask(
            type=lambda g: Labels(len(g.points), len(g.centroids), g.labels or ()),
            answer=lambda g, made: made.labels,
            mistakes=[("labels-unchanged", lambda g, made: g.labels)],
            catches=(*TIES, "labels-unchanged"),
        ),
        "moved": Ask(
            type=lambda g: Set(len(g.points)),
            answer=lambda g, made: moved(g, made.labels),
            mistakes=[("labels-unchanged", lambda g, made: ())],
            catches=(*TIES, "labels-unchanged"),
            follows={"labels": lambda g, labels: moved(g, labels) or None},  # copied labels are no work
        ),
        "tied": Ask(type=lambda g: Set(len(g.points)), answer=lambda g, made: made.tied),
    },
    mistakes=mistakes.IN_A_PASS,
    takes=("n", "k", "dimensions", "start", "empty"),
    settle=settle,
    propose=propose,
    suits=suits,
)
