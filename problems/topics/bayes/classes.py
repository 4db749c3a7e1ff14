"""What both generative models make of labelled points."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.sieve import Array
from problems.errors import InputError
from problems.maths.points import Points
from problems.maths.separators import check_classes
from problems.questions.given import check_length


def by_class(points: Points, y: Sequence[int]) -> list[Points]:
    """Return class 0's points, then class 1's."""
    return [tuple([point for point, label in zip(points, y) if (label == 1) == positive]) for positive in (False, True)]


def check_source(points: Points | None, y: Sequence[int] | None, prior: Rational | None, **supplied: object) -> None:
    """Check that the model is either fitted to labelled points or supplied, but not both."""
    fitted = bool(points and y) and not any(supplied.values())
    if not fitted and (points or y or not all(supplied.values())):
        raise InputError('give either "points" and "y", or "' + '" and "'.join(supplied) + '"')
    check_length("y", y, len(points or ()))
    check_classes("y", y)
    if prior is not None and not 0 < prior.p < prior.q:
        raise InputError("prior must be between 0 and 1")


def shuffled_labels(rng: Generator, sizes: Array | Sequence[int]) -> Array:
    """Return labels in a random order. Either class may have either of the sizes."""
    return rng.permutation(np.repeat(rng.permutation(2), sizes))
