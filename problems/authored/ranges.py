"""The values that a formula question's names may take, and the search for ones that meet its conditions."""

import keyword
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from math import prod
from typing import TYPE_CHECKING, Any

from problems.answers import exact
from problems.errors import InputError
from problems.parsing.formula import calculate
from problems.parsing.values import Unreadable

if TYPE_CHECKING:
    from numpy.random import Generator

MAX_VALUES, MAX_NAMES = 100_000, 30
PLAIN_TRIES, MAX_SEARCH = 200, 30_000
Values = dict[str, str]  # each as a formula that gives it, or a word


def check_name(name: str, taken: Sequence[str]) -> None:
    if not (name.isidentifier() and name.isascii()) or name[0] == "_" or keyword.iskeyword(name) or name == "answer":
        raise InputError(f'"{name}" cannot name a value. Use letters and digits, such as "a" or "lam".')
    if name in taken:
        raise InputError(f'two values are called "{name}". Rename one.')


def spelt(value: Any) -> str:
    """A number or list from the quiz file, as a formula."""
    return "[" + ", ".join(map(spelt, value)) + "]" if isinstance(value, list | tuple) else str(value)


def _steps(text: str) -> list[str]:
    """ "1..9" or "0.1..0.9 by 0.1", with both ends."""
    span, _, step = text.replace(" step ", " by ").partition(" by ")
    low, _, high = span.replace("...", "..").partition("..")
    first, last, gap = (calculate(each, {}) for each in (low, high, step or "1"))
    if not step and (first % 1 or last % 1):
        raise Unreadable('its ends are not whole, so it needs a step, as in "0.1..0.9 by 0.1"')
    if gap <= 0 or not 0 <= (last - first) / gap < MAX_VALUES:
        raise Unreadable(f"it must rise from its first end to its last, in at most {MAX_VALUES:,} steps")
    return [exact.dump(first + gap * at) for at in range(int((last - first) / gap) + 1)]


def choices_of(vary: Mapping[str, Any]) -> dict[str, list[str]]:
    if len(vary) > MAX_NAMES:
        raise InputError(f"vary may have up to {MAX_NAMES} names.")
    choices: dict[str, list[str]] = {}
    for name, stated in vary.items():
        check_name(name, [])
        try:
            items = [
                _steps(each) if isinstance(each, str) and ".." in each else [spelt(each)] for each in _listed(stated)
            ]
        except (Unreadable, TypeError) as reason:
            raise InputError(f"in vary, {name} = {stated!r} is not a range: {reason}.") from None
        choices[name] = [value for item in items for value in item]
        if not choices[name] or (isinstance(stated, str) and ".." not in stated):
            raise InputError(f'in vary, {name} must be a range such as "1..9", or a list such as [10, 20, 30].')
    return choices


def _listed(stated: Any) -> list[Any]:
    return stated if isinstance(stated, list) else [stated]


class Search:
    """Chance finds most values. Where few are allowed, those are listed once, so that no student's draw can fail."""

    def __init__(self, choices: Mapping[str, Sequence[str]], allowed: Callable[[Values], bool]) -> None:
        self.choices, self.allowed = choices, allowed
        self.listed = cache(lambda: list(islice(filter(allowed, self.everything()), PLAIN_TRIES)))

    def _drawn(self, rng: "Generator", count: int) -> Iterator[Values]:
        sizes = list(map(len, self.choices.values()))
        for _ in range(count):
            yield {name: each[at] for (name, each), at in zip(self.choices.items(), rng.integers(sizes).tolist())}

    def everything(self) -> Iterator[Values]:
        """In a fixed but mixed order; of too many, a sample."""
        from numpy.random import default_rng

        if prod(map(len, self.choices.values())) > MAX_SEARCH:
            return self._drawn(default_rng(0), MAX_SEARCH)
        rows = list(product(*self.choices.values()))
        return (dict(zip(self.choices, rows[at])) for at in default_rng(0).permutation(len(rows)))

    def proposals(self, rng: "Generator") -> Iterator[Values]:
        yield from self._drawn(rng, PLAIN_TRIES)
        yield from (self.listed()[at] for at in rng.permutation(len(self.listed())))
