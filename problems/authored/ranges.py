"""Read the `vary` table of a question, which says what values each name may take.

A name has a range such as "1..9", a list of numbers or words, or a table that describes a random vector or matrix.
Every value is kept as the text of a formula, so that it stays exact and can be stored.
"""

import keyword
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, Any

import msgspec

from problems.answers import exact
from problems.errors import InputError
from problems.parsing.formula import calculate
from problems.parsing.values import Unreadable
from problems.questions.stated import converted

if TYPE_CHECKING:
    from numpy.random import Generator

MAX_VALUES, MAX_NAMES, MAX_ENTRIES = 100_000, 30, 200


def check_name(name: str, taken: Sequence[str]) -> None:
    """Refuse a name that a formula could not use, or that is already taken."""
    # "lambda" is the one keyword that is allowed, since the formulas' parser renames it.
    is_reserved = name == "answer" or (keyword.iskeyword(name) and name != "lambda")
    if not (name.isidentifier() and name.isascii()) or name[0] == "_" or is_reserved:
        raise InputError(f'"{name}" cannot name a value. Use letters and digits, such as "a" or "lam".')
    if name in taken:
        raise InputError(f'two values are called "{name}". Rename one.')


def spelt(value: Any) -> str:
    """Return a number or list from the quiz file as a formula."""
    return "[" + ", ".join(map(spelt, value)) + "]" if isinstance(value, list | tuple) else str(value)


class _ArrayEntry(msgspec.Struct, frozen=True):
    """The table that describes a vector or a matrix, such as { shape = [3, 2], values = "-3..3" }."""

    shape: int | list[int]
    values: Any
    distinct: bool = False
    symmetric: bool = False


@dataclass(frozen=True)
class Range:
    """The values that one name can take: one of `choices`, each a formula or a word, or a vector or matrix of them."""

    choices: Sequence[str]
    shape: tuple[int, ...] = ()
    distinct: bool = False  # no two entries of a vector, or rows of a matrix, are the same
    symmetric: bool = False

    def array(self, rng: "Generator") -> str:
        """Return a random vector or matrix, as a formula."""
        count = len(self.choices)
        indices = rng.integers(count, size=self.shape).tolist()
        if self.distinct and len(self.shape) == 1:
            indices = rng.choice(count, self.shape, replace=False).tolist()
        elif self.distinct:
            for row_index in range(len(indices)):
                while indices[row_index] in indices[:row_index]:
                    indices[row_index] = rng.integers(count, size=self.shape[1]).tolist()
        if self.symmetric:
            sides = range(len(indices))
            indices = [[indices[min(row, column)][max(row, column)] for column in sides] for row in sides]
        return spelt(exact.map_numbers(self.choices.__getitem__, indices))


@lru_cache(32)  # a quiz file is read several times in one command, and after each edit in the editor
def _steps(text: str) -> tuple[str, ...]:
    """Return the numbers of "1..9" or "0.1..0.9 by 0.1", with both ends."""
    span, _, step = text.replace(" step ", " by ").partition(" by ")
    low, _, high = span.replace("...", "..").partition("..")
    first, last, gap = (calculate(end, {}) for end in (low, high, step or "1"))
    if not step and (first % 1 or last % 1):
        raise Unreadable('its ends are not whole, so it needs a step, as in "0.1..0.9 by 0.1"')
    if gap <= 0 or not 0 <= (last - first) / gap < MAX_VALUES:
        raise Unreadable(f"it must rise from its first end to its last, in at most {MAX_VALUES:,} steps")
    return tuple(exact.dump(first + gap * count) for count in range(int((last - first) / gap) + 1))


def _choices(name: str, stated: Any) -> list[str]:
    """Return every value that a range, or a list of values and ranges, allows."""
    choices: list[str] = []
    for item in stated if isinstance(stated, list) else [stated]:
        try:
            choices += _steps(item) if isinstance(item, str) and ".." in item else [spelt(item)]
        except (Unreadable, TypeError) as reason:
            raise InputError(f"in vary, {name} = {stated!r} is not a range: {reason}.") from None
        if len(choices) > MAX_VALUES or isinstance(item, dict):
            raise InputError(f"in vary, {name} may list up to {MAX_VALUES:,} numbers, points or words.")
    if not choices or (isinstance(stated, str) and ".." not in stated):
        raise InputError(f'in vary, {name} must be a range such as "1..9", or a list such as [10, 20, 30].')
    return choices


def _array(name: str, stated: Mapping[str, Any]) -> Range:
    """Return the range of a vector or a matrix."""
    try:
        entry = converted(stated, _ArrayEntry, "setting")
    except InputError as error:
        raise InputError(f'in vary, {name}: {error} Write it as {{ shape = [3, 2], values = "-3..3" }}.') from None
    shape = tuple(entry.shape) if isinstance(entry.shape, list) else (entry.shape,)
    choices = _choices(name, entry.values)
    if len(shape) not in (1, 2) or min(shape) < 1 or prod(shape) > MAX_ENTRIES:
        raise InputError(f"in vary, {name} needs a shape of one or two sizes, with up to {MAX_ENTRIES} entries in all.")
    if entry.symmetric and (entry.distinct or shape != (shape[0], shape[0])):
        raise InputError(f"in vary, {name} can be symmetric only if it is square and not distinct.")
    # The power is the number of different rows that there can be, or of different entries for a vector.
    if entry.distinct and len(set(choices)) ** prod(shape[1:]) < shape[0]:
        raise InputError(f"in vary, {name} has too few values for {shape[0]} distinct ones.")
    return Range(list(dict.fromkeys(choices)) if entry.distinct else choices, shape, entry.distinct, entry.symmetric)


def ranges_of(vary: Mapping[str, Any]) -> dict[str, Range]:
    """Return each name's range, from the `vary` table."""
    if len(vary) > MAX_NAMES:
        raise InputError(f"vary may have up to {MAX_NAMES} names.")
    for name in vary:
        check_name(name, [])
    return {
        name: _array(name, stated) if isinstance(stated, dict) else Range(_choices(name, stated))
        for name, stated in vary.items()
    }
