"""Helpers for the kinds of question that print or draw a few numbered things, and ask which of them fits.

"Which of these four arrows is the first principal component?" is one. Its answer is a number from 1 to 4.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from numpy.random import Generator

from problems.answers import Number
from problems.errors import Undefined
from problems.maths.points import places_of

T = TypeVar("T")


def shuffled(rng: Generator, things: Sequence[T]) -> tuple[T, ...]:
    return tuple([things[place] for place in rng.permutation(len(things))])


def picked(rng: Generator, things: Sequence[T]) -> T:
    return things[int(rng.integers(len(things)))]


def one_of(things: Sequence[object] | None) -> Number:
    """Return the type of an answer that is the number of one of these things."""
    return Number(whole=True, most=len(things or ()))


def only_place(truths: Iterable[object], plural: str) -> int:
    """Return the place, from 1, of the one thing that fits. `plural` names the things, for when it is not just one."""
    places = places_of(truths)
    if len(places) != 1:
        raise Undefined(f"{len(places)} of the {plural} fit, where just one must")
    return places[0]
