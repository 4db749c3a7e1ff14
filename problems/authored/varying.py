"""Draw the values of an authored question, and work out the names that follow from them.

`vary` gives each drawn name its range, `let` defines further names by formulas, and `require` lists conditions that the
values must meet. For example:

    vary = { a = "1..9", b = "1..9" }
    let = { gap = "a - b" }
    require = "gap > 0"

One student's `Values` might be {"a": "7", "b": "2"}, and their `Names` are then a = 7, b = 2 and gap = 5.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from problems.authored.ranges import Range, check_name, ranges_of, spelt
from problems.errors import InputError, Undefined
from problems.parsing.arrays import MAX_STEPS, UnbrokenTie, metered
from problems.parsing.formula import calculate, holds
from problems.parsing.values import Refused, Unreadable

if TYPE_CHECKING:
    from numpy.random import Generator

PLAIN_TRIES = 200  # random draws for one student, before the list of allowed values is used
MAX_SEARCH = 30_000  # sets of values that are tried in making that list
MAX_LETS = 100
SEARCH_STEPS = 30 * MAX_STEPS  # of arithmetic, in one search for values
Formula = str | int | float | list[Any]
Values = dict[str, str]  # each as a formula that gives it, or a word
Names = Mapping[str, Any]  # the value of each name
# A name in a formula. The e5 of 1e5, and the T of M.T, are not names.
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


class Tied(Undefined):
    """A formula met a tie at these values. That is no fault of the formula, and such values are simply never drawn."""


class FinalNames(dict[str, Any]):
    """A mapping of names whose values no longer change, so that each formula over them is worked out only once."""

    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self.worked: dict[str, Any] = {}


def value_of(place: str, formula: Formula, names: Names) -> Any:
    """Return a formula's value. `place` is its setting's name, for the author to find it by."""
    text, worked = spelt(formula), names.worked if isinstance(names, FinalNames) else {}
    try:
        if text not in worked:
            worked[text] = calculate(text, names)
        return worked[text]
    except Refused as reason:  # it has no value for these numbers, as with a division by zero
        error_type = Tied if isinstance(reason, UnbrokenTie) else Undefined
        raise error_type(f"{place} has no value: {reason}.") from None
    except Unreadable as reason:  # it is wrong for any numbers
        raise InputError(f'{place} = "{text[:60]}" cannot be worked out: {reason}.') from None


@lru_cache(1 << 14)
def _drawn(text: str) -> Any:
    """Return a drawn value. What is no formula is a word, such as the name of a fruit."""
    with suppress(Unreadable):
        value = calculate(text, {})
        return text if isinstance(value, str) else value
    return text


def names_in(formulas: Iterable[Formula | None]) -> set[str]:
    """Return every name that these formulas mention."""
    return {name for formula in formulas for name in NAME.findall(spelt(formula))}


class Varying:
    """The values that vary in an authored question, with the formulas and conditions on them.

    `unknowns` are the student's variables, which `let` may use as well.
    """

    def __init__(
        self, vary: Mapping[str, Any], let: Mapping[str, Formula], require: str | list[str], unknowns: Names
    ) -> None:
        self.ranges: dict[str, Range] = ranges_of(vary)
        self.let, self.unknowns = let, unknowns
        self.conditions = [require] if isinstance(require, str) else require
        if len(let) + len(self.conditions) > MAX_LETS:
            raise InputError(f"let and require may have up to {MAX_LETS} formulas between them.")
        self.taken = list(vary)  # every name that a text or a formula may use
        for name in (*unknowns, *let):
            check_name(name, self.taken)
            self.taken.append(name)
        self._behind_conditions = self.behind(names_in(self.conditions))  # the only names that `meets` must work out

    def behind(self, names: set[str]) -> set[str]:
        """Return these names, and all that they are worked out from."""
        for name, formula in reversed(list(self.let.items())):
            if name in names:
                names = names | names_in([formula])
        return names

    def names(self, values: Values, only: set[str] | None = None, shown: Names | None = None) -> dict[str, Any]:
        """Return the value of each name, or of `only` those. A value in `shown` stands in for the true one."""
        shown = shown or {}
        names = {name: shown.get(name, _drawn(text)) for name, text in values.items()} | dict(self.unknowns)
        for name, formula in self.let.items():
            if only is None or name in only:
                names[name] = shown[name] if name in shown else value_of(f"let.{name}", formula, names)
        return names

    def meets(self, values: Values) -> bool:
        """Return whether drawn values meet every condition. They do not if a condition has no value for them."""
        with suppress(Undefined):
            names = self.names(values, self._behind_conditions)
            try:
                return all(holds(value_of("require", condition, names)) for condition in self.conditions)
            except Unreadable as reason:
                raise InputError(f"require cannot be worked out: {reason}.") from None
        return False

    def random(self, rng: "Generator", count: int) -> Iterator[Values]:
        """Yield random values, whether or not they meet the conditions."""
        single = {name: stated.choices for name, stated in self.ranges.items() if not stated.shape}
        sizes = list(map(len, single.values()))
        for _ in range(count):
            places = dict(zip(single, rng.integers(sizes).tolist())) if single else {}
            yield {
                name: stated.array(rng) if stated.shape else stated.choices[places[name]]
                for name, stated in self.ranges.items()
            }

    def _everything(self) -> Iterator[Values]:
        """Yield all the values in a fixed but mixed order, or a sample if there are too many."""
        from numpy.random import default_rng

        ranges = self.ranges.values()
        if any(stated.shape for stated in ranges) or prod(len(stated.choices) for stated in ranges) > MAX_SEARCH:
            return self.random(default_rng(0), MAX_SEARCH)
        rows = list(product(*(stated.choices for stated in ranges)))
        return (dict(zip(self.ranges, rows[index])) for index in default_rng(0).permutation(len(rows)))

    def allowed(self, most: int) -> list[Values]:
        """Return up to `most` values that meet the conditions, the same ones every time."""
        found: list[Values] = []
        with metered() as meter:  # counts the steps of arithmetic, so that a costly search stops
            for values in self._everything():
                if self.meets(values):
                    found.append(values)
                if len(found) == most or meter.steps > SEARCH_STEPS:
                    break
        return found

    @cached_property
    def listed(self) -> list[Values]:
        """Return a fixed list of values that meet the conditions."""
        return self.allowed(PLAIN_TRIES)

    def proposals(self, rng: "Generator") -> Iterator[Values]:
        """Yield values that meet the conditions. Chance finds most; the list ensures that no student's draw fails."""
        yield from filter(self.meets, self.random(rng, PLAIN_TRIES))
        yield from (self.listed[index] for index in rng.permutation(len(self.listed)))

    def untold(self, needed: set[str], printed: set[str]) -> list[str]:
        """Return the drawn names that an answer needs, and that nothing which is printed could tell."""
        # A condition that ties several names together may let a student work one out from the others.
        tied = (self.behind(names_in([condition])) & self.ranges.keys() for condition in self.conditions)
        told = self.behind(printed).union(*(names for names in tied if len(names) > 1))
        hidden = self.behind(needed) - told
        return [name for name, stated in self.ranges.items() if name in hidden and len(stated.choices) > 1]
