"""Reading a figure: which way of clustering a pictured data set K-means can end with."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator

from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import Array, exact_labels, exact_points
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Labelling, Points
from problems.questions.given import check_length, check_numbers, check_points, needed
from problems.topics.kmeans.maths.kmeans import Pass, means, reassign

MAX_BOXES = 6
PLAINLY = 1.5  # times as far from its own mean as from the other, for a point that is seen to be misplaced


class Pictures(Given, frozen=True):
    points: Points
    candidates: Annotated[tuple[Labelling, ...], about("each gives every point the label 1 or 2")]
    groups: Annotated[Labelling | None, about("the two groups that the eye sees")] = None

    def __post_init__(self) -> None:
        check_points(points=self.points)
        check_length("each point", self.points[0], 2, "coordinates in a figure")
        if not 0 < len(self.candidates) <= MAX_BOXES:
            raise InputError(f"candidates must list 1 to {MAX_BOXES} labellings")
        for labels in self.candidates:
            check_length("each of the candidates", labels, len(self.points))
            check_numbers("each of the candidates", labels, 2, "the clusters")
            if len(set(labels)) < 2:
                raise InputError("each of the candidates must use both labels")


def passes(g: Pictures) -> list[Pass]:
    return [reassign(g.points, means(g.points, labels, 2), labels) for labels in g.candidates]


def shapes_followed(g: Pictures, _: list[Pass]) -> int:
    groups = needed(g.groups, '"groups"')
    splits = (len(set(zip(labels, groups))) == 2 for labels in g.candidates)  # whichever group is called 1
    return only_place(splits, "boxes")


def _ring(count: int, radius: float, centre: float = 0) -> Array:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([radius * np.cos(angles) + centre, radius * np.sin(angles)])


def _two_groups(rng: Generator, s: Settings) -> tuple[Array, Array]:
    """Return two groups that the eye tells apart at once, but that no boundary halfway between their means does."""
    along = np.linspace(-8, 8, 9)
    ring_and_core = _ring(14, 9), _ring(5, 2.2, centre=3)
    shifted_bars = np.c_[along - 2.5, np.full(9, 2)], np.c_[along + 2.5, np.full(9, -2)]
    half_turn = np.linspace(0, np.pi, 10)
    hook = np.c_[7 * np.cos(half_turn) - 3.5, 7 * np.sin(half_turn) - 2]
    return picked(rng, s.level([ring_and_core], [ring_and_core, shifted_bars], [shifted_bars, (hook, -hook)]))


def _distance_ratios(points: Array, labels: Array) -> Array:
    """Return each point's distance from its own cluster's mean, over its distance from the other mean."""
    centres = np.array([points[labels == label].mean(axis=0) for label in (0, 1)])
    own, other = (np.linalg.norm(points - centres[which], axis=1) for which in (labels, 1 - labels))
    return np.asarray(own / np.maximum(other, 1e-9))


def _cut(rng: Generator, points: Array, share: float) -> Array:
    """Return the labels that a straight cut in a random direction gives, with this share of the points on one side."""
    heights = points @ rng.normal(size=2)
    return np.asarray(np.argsort(np.argsort(heights)) < round(share * len(points))).astype(int)


def propose(rng: Generator, s: Settings) -> Iterator[Pictures]:
    first, second = _two_groups(rng, s)
    groups = np.repeat([0, 1], [len(first), len(second)])
    while True:
        angle = rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        points = np.rint(np.vstack([first, second]) @ turn + rng.uniform(-0.4, 0.4, (len(groups), 2))).astype(int)
        # Straight cuts that are plainly wrong stand beside the right one, so that straightness alone does not tell.
        even_cuts = (_cut(rng, points, rng.uniform(0.4, 0.6)) for _ in range(8))
        right = next((labels for labels in even_cuts if _distance_ratios(points, labels).max() < 0.95), None)
        if right is None:
            continue
        other_cuts = [_cut(rng, points, rng.uniform(0.1, 0.5)) for _ in range(12)]
        wrong = {tuple(labels) for labels in other_cuts if _distance_ratios(points, labels).max() > PLAINLY}
        if len(wrong) >= 2 and _distance_ratios(points, groups).max() > 1.25:
            labellings = [right, groups, *np.array(shuffled(rng, sorted(wrong))[:2])]
            candidates = [exact_labels(labels ^ rng.integers(2)) for labels in labellings]
            yield Pictures(exact_points(points), shuffled(rng, candidates), exact_labels(groups))


KIND: Kind[Pictures, list[Pass]] = Kind(
    name="cluster-figure",
    about="Read from a figure which way of clustering a data set K-means can end with.",
    given=Pictures,
    work=passes,
    asks={
        "converged": Ask(
            about="which box of the figure shows a fixed point of K-means",
            type=lambda g: one_of(g.candidates),
            answer=lambda g, made: only_place([not one_pass.moved for one_pass in made], "boxes"),
            mistakes=[("shapes-followed", shapes_followed)],
            catches=("shapes-followed",),
            pictured=True,
        )
    },
    propose=propose,
    tabular=False,
)
