"""Make up wrong values that no named mistake gives, from which a choice can fill up its options (options.py).

An edit is the key after a small random change, which the answer type's `nudge` makes. If every wrong option were an
edit, the key would be the one that is most like all the others. So some edits are also crossed with a slip, which is a
named mistake's answer or another edit. Where the key is (1, 2), the slip (5, 2) and the edit (1, 3), that gives (5, 3).
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

from problems.answers import Direction, Line, Number, Region, Set, Vector, exact
from problems.answers.base import AnswerType
from problems.answers.multiples import simplest

EDITS = 8  # how many wrong options are made by editing the key, half of them smaller than it and half larger
CROSSINGS = 4  # how many are made by combining such an edit with a mistake
PATIENCE = 24  # tries, after which any new edit will do, whether it is smaller or larger than the key
MAX_TRIES = 100  # an answer with few alternatives never has enough edits
# `far_misses` makes so many walks from the key, of so many nudges. They are short because each nudge makes an exact
# form such as sqrt(2)/3 longer.
WALKS, STEPS = 20, 20
SIMPLE = 12  # the largest factor by which a student would see that one option is a multiple of another


def _size(answer_type: AnswerType, value: Any) -> float:
    """Return a rough size, by which a student might put options in order."""
    return len(value) if answer_type.is_text else sum(map(exact.as_float, exact.numbers_in(value)))


def _edits(answer_type: AnswerType, key: Any, mistakes: Sequence[Any], random: Random) -> Iterator[Any]:
    """Yield new values, each a nudge of the key or of an earlier one, evenly on both sides of the key's size."""
    family, key_size = [key], _size(answer_type, key)
    room = {True: EDITS // 2, False: EDITS // 2}  # how many more edits are wanted, by whether they are smaller
    for tries in range(MAX_TRIES):
        edit = answer_type.nudge(random.choice(family if tries < PATIENCE else [*family, *mistakes]), random)
        size = _size(answer_type, edit)
        is_smaller = size < key_size if size != key_size else room[True] > room[False]
        if (room[is_smaller] > 0 or tries >= PATIENCE) and edit not in family and edit not in mistakes:
            room[is_smaller] -= 1
            family.append(edit)
            yield edit


def far_misses(answer_type: AnswerType, key: Any, random: Random) -> Iterator[Any]:
    """Yield values that wander away from the key, for when the rounding rule cannot tell the near ones from it."""
    for _ in range(WALKS):
        value = key
        for _ in range(STEPS):
            value = answer_type.nudge(value, random)
            yield value


def _slipped_likewise(key: list[Any], slip: list[Any], other: list[Any]) -> list[Any] | None:
    """Return `other` reordered, scaled or taken from 1 in the way that makes `slip` of `key`, if one of these does."""
    if all(right + wrong == 1 for right, wrong in zip(key, slip)):
        return [1 - number for number in other]
    if sorted(key) == sorted(slip):
        places = range(len(key))
        # For each place of the slip, the place in the key that its entry came from.
        sources = dict(zip(sorted(places, key=slip.__getitem__), sorted(places, key=key.__getitem__)))
        return [other[sources[place]] for place in places]
    factor = next((Fraction(wrong) / Fraction(right) for right, wrong in zip(key, slip) if right), Fraction(0))
    simple = Fraction(exact.as_float(factor)).limit_denominator(SIMPLE)
    if 0 < abs(simple.numerator) <= SIMPLE and all(right * simple == wrong for right, wrong in zip(key, slip)):
        return [number * simple for number in other]
    return None


def _both_changes(right: Any, wrong: Any, edited: Any) -> Any:
    """Return an entry with the change that the slip or the edit makes to it. The same change twice is none.

    `right` is the entry in the key, `wrong` in the slip and `edited` in the edit. If both change it, the slip wins.
    """
    if wrong == right:
        return edited
    return right if wrong == edited else wrong


def _crossed(answer_type: AnswerType, key: Any, slip: Any, edit: Any) -> Any:
    """Return what two departures from the key would give together, or None.

    The four values are then the corners of a square, and none is the centre that the others are edits of.
    """
    if isinstance(answer_type, Set):
        return tuple(sorted(set(key) ^ set(slip) ^ set(edit)))
    if isinstance(answer_type, Line):  # two of each direction, so that the options do not tell the slope
        # A line is (a, b, c). The result has the direction (a, b) of one, and the other's change to the constant c.
        turned, shifted = (edit, slip) if simplest(slip[:-1]) == simplest(key[:-1]) else (slip, edit)
        return simplest((*turned[:-1], turned[-1] + shifted[-1] - key[-1]))
    if answer_type.is_text or isinstance(answer_type, Direction | Region):
        return None
    rows = [exact.numbers_in(value) for value in (key, slip, edit)]
    if len(set(map(len, rows))) > 1:
        return None
    numbers = _slipped_likewise(*rows)
    # Otherwise the changes are mixed entry by entry, as for a point or a matrix. A `listed` vector is left out, since
    # that could break an order or a sum that its entries must have.
    if numbers is None and isinstance(key, tuple) and not (isinstance(answer_type, Vector) and answer_type.listed):
        numbers = list(map(_both_changes, *rows))
    is_whole = not answer_type.rounds
    if numbers is None or (is_whole and any(number.denominator > 1 for number in numbers)):
        return None
    # A `Number` that has a `most` is a label, which runs from 1 to that.
    is_no_label = isinstance(answer_type, Number) and answer_type.most and not 1 <= numbers[0] <= answer_type.most
    return None if is_no_label else exact.refilled(key, numbers)


def near_misses(answer_type: AnswerType, key: Any, mistakes: Sequence[Any], random: Random) -> list[Any]:
    """Return different values, none of which is the key or one of the mistakes."""
    edits = list(islice(_edits(answer_type, key, mistakes, random), EDITS))
    found = [key, *mistakes, *edits]
    for turn, edit in enumerate(edits[:CROSSINGS]):
        slip = mistakes[turn % len(mistakes)] if mistakes else random.choice(edits)
        crossed = _crossed(answer_type, key, slip, edit)
        if crossed is None:
            crossed = answer_type.nudge(slip, random)
        if crossed not in found:
            found.append(crossed)
    return found[1 + len(mistakes) :]
