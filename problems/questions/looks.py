"""Choose a choice's wrong options so that the right one cannot be told by its looks.

A look is a way to put options in order without doing the question: by size, by length, by simplicity, or by how like
the others they are. "Always pick the second longest" is then a strategy, and none may do better than chance. So the
rule is that the key takes each place in each of these orders equally often.

options.py supplies a pool of values, with the key first. A group is one way to pick the options from that pool, as a
row of places in it. `even_group` weighs all the groups at once, in NumPy arrays, and returns one.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import combinations, zip_longest
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from problems.answers import Set, exact
from problems.answers.base import AnswerType

Array: TypeAlias = NDArray[Any]

HAND = 16  # groups of options that between them place the key evenly
DISCOUNT = 0.985  # on a group's cost, for each named mistake that it offers
# A number, a name or a sign: "2.5x - y" has the words 2.5x, - and y.
_WORD = re.compile(r"[\w.]+|[-+]")


def _entries(answer_type: AnswerType, option: Any) -> set[Any]:
    """Return the pieces of an option that a student would compare, place by place, with those of another."""
    if isinstance(answer_type, Set):
        return set(option)
    return set(
        enumerate(_WORD.findall(option) if answer_type.is_text else map(exact.as_float, exact.numbers_in(option)))
    )


def _words(text: str) -> set[Any]:
    """Return the numbers and signs that are printed, wherever they stand. Repeats are told apart by a count."""
    words = _WORD.findall(text)
    return {(word, words[:place].count(word)) for place, word in enumerate(words)}


def _shares_in_common(pieces: Sequence[set[Any]]) -> Array:
    """Return, for each pair of options, the share of their pieces that both have."""
    return np.array([[len(first & second) / (len(first) + len(second) or 1) for second in pieces] for first in pieces])


def _plain_edits(coordinates: Array) -> Array:
    """Return, for each pair of options, whether one is the other negated, doubled, halved or taken from 1."""
    first, second = coordinates[:, :, None], coordinates[:, None, :]
    gaps = np.array([first + second, first - 2 * second, second - 2 * first, first + second - 1])
    return np.asarray((abs(gaps) < 1e-9).all(axis=1).any(axis=0))


def _looks(answer_type: AnswerType, options: Sequence[Any], groups: Array) -> Array:
    """Return every look of every member of every group, with the axes look, member and group."""
    texts = list(map(answer_type.show, options))
    numbers = [[] if answer_type.is_text else exact.numbers_in(option) for option in options]
    floats = [list(map(exact.as_float, row)) for row in numbers]
    # A row for each entry and a column for each option. Shorter options are filled up with zeros.
    coordinates = np.array(list(zip_longest(*floats, fillvalue=0.0))).reshape(-1, len(options))
    # How far from whole numbers it is.
    denominators = [exact.as_float(sum(number.denominator - 1 for number in row)) for row in numbers]
    # The looks that an option has alone: its size, its length as printed, and how awkward its fractions are.
    by_itself = np.array([coordinates.sum(axis=0), list(map(len, texts)), denominators], dtype=float)

    entries = [_entries(answer_type, option) for option in options]
    likenesses = np.array(
        [_shares_in_common(entries), _shares_in_common(list(map(_words, texts))), _plain_edits(coordinates)]
    )
    distances = abs(coordinates[:, :, None] - coordinates[:, None, :]).sum(axis=0)
    # The remaining looks compare a member with its group. `others[k]` has, for each member, the one k + 1 places away.
    members = groups.T
    others = np.array([np.roll(members, shift, axis=0) for shift in range(1, len(members))])
    like_the_others = likenesses[:, members, others].sum(axis=1)
    from_the_nearest = distances[members, others].min(axis=0)
    return np.concatenate([by_itself[:, members], like_the_others, [from_the_nearest]])


def _chances_of_places(looks: Array) -> Array:
    """Return, for each group, the chance that each place in each look's order is the key's.

    The key is each group's first member. Options that tie in a look share their places.
    """
    key = looks[:, :1]
    is_tied = abs(looks - key) <= 1e-9 * abs(key)
    below, tied = ((looks < key) & ~is_tied).sum(axis=1), is_tied.sum(axis=1)
    places = np.arange(looks.shape[1])[:, None, None]
    return np.concatenate(((below <= places) & (places < below + tied)) / tied).T


@cache
def _groups(available: int, wanted: int) -> Array:
    """Return every group of `wanted` places that starts with the key's, a row each."""
    return np.array([(0, *wrong) for wrong in combinations(range(1, available), wanted - 1)])


def even_group(
    answer_type: AnswerType, options: Sequence[Any], mistakes: int, wanted: int, random: Random
) -> list[int]:
    """Return the places of the `wanted` options to offer. `options` has the key, then so many `mistakes`, then others.

    A hand of groups is dealt, in which each group best evens out those before it. One of the hand is taken at random.
    Every group has a named mistake, if there is one.
    """
    groups = _groups(len(options), wanted)
    offered_mistakes = (groups[:, 1:] <= mistakes).sum(axis=1)
    if mistakes:
        groups, offered_mistakes = groups[offered_mistakes > 0], offered_mistakes[offered_mistakes > 0]
    # For each group, the factor by which dealing it multiplies the weight of each place in each look's order.
    growth = np.exp(_chances_of_places(_looks(answer_type, options, groups)))
    discounts = DISCOUNT**offered_mistakes
    # A place weighs the more, the more often the key has stood in it so far. So the next group avoids those places.
    weights = np.ones(growth.shape[1])
    # Dealing stops at a random point, which comes to the same as dealing the whole hand and taking one of it.
    for _ in range(random.randint(1, HAND)):
        costs = growth @ weights * discounts
        dealt = (costs <= costs.min() * (1 + 1e-9)).argmax()  # a tie is the same tie on every machine
        weights *= growth[dealt]
    return [int(place) for place in groups[dealt]]
