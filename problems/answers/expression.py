"""The answer type for an expression in named variables, such as a derivative. Any equal expression is right.

parsing/expressions.py parses a student's text, and the value is that tree written back as plain text. No algebra is
done: the value and the key are both evaluated at fixed points (parsing/sampling.py), and must agree at them all.
base.py says what each method of an answer type is for.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any, Literal, TypeAlias

from problems.answers import reasons
from problems.answers.base import AnswerType, Reading
from problems.errors import Undefined
from problems.parsing import printing, sampling
from problems.parsing.expressions import ExpressionTree, readings, usual_reading
from problems.parsing.plain.algebra import plain_algebra
from problems.parsing.values import Refused, Unreadable
from problems.words import counted

Domain: TypeAlias = Literal["real", "positive", "probability", "whole"]
FEWEST_POINTS = 4  # at which two expressions must both have a value
# The entries of the key and of the answer at one point. The answer's are None where it has no value.
_Pair: TypeAlias = tuple[list[Any], list[Any] | None]
_stored_tree = lru_cache(4096)(usual_reading)


class Expression(AnswerType, frozen=True):
    """An answer that is an expression, held as plain text. Two are compared to 60 digits, at fixed points."""

    variables: tuple[str, ...]
    domains: tuple[Domain, ...] = ()  # of each variable, where the author has stated them
    size: int = 1  # more for a list of expressions, such as a gradient
    is_text = True

    @property
    def own_words(self) -> str:  # type: ignore[override]
        return "|".join([*self.variables, "e"])

    @property
    def expected(self) -> str:
        what = "an exact expression" if self.size == 1 else f"a list of {self.size} exact expressions"
        return f"{what} in {reasons.listed(self.variables)}, in quotes"

    @property
    def rounds(self) -> bool:
        return False

    def _tree(self, value: str) -> ExpressionTree:
        return _stored_tree(value, self.variables)

    def read(self, text: str) -> Reading:
        try:
            plain = plain_algebra(text.strip().removeprefix("..."))
            return Reading("blank") if plain in ("", "Ellipsis") else self._read(plain)
        except Unreadable as reason:
            state: Any = "refused" if isinstance(reason, Refused) else "unreadable"
            return Reading(state, note=f"Could not be read: {reason}. Expected {self.expected}.")

    def _sides(self, text: str) -> list[str]:
        """Return what stands between the = signs, without a first side that only names the answer, as dL/dw does."""
        first, *others = text.split("=")
        with suppress(Unreadable):
            if not others or usual_reading(first, self.variables).step != "variable":
                return [first, *others]
        return others or [first]

    def _read(self, text: str) -> Reading:
        """Return the reading of an expression. Where it is restated after "=", all its forms must be equal."""
        # `readings` gives each tree that a text could mean, with the usual one first.
        *earlier, last = (readings(side, self.variables) for side in self._sides(text))
        earlier_trees = [side[0] for side in earlier]  # the usual reading of each
        if any(node.step == "list" for tree in (*last, *earlier_trees) for node in _inner_nodes(tree)):
            raise Unreadable("it does arithmetic with a list: write each entry out")
        value, *others = dict.fromkeys(map(printing.plain, last))
        for restated in map(printing.plain, earlier_trees):
            if not self.accepts(restated, value, 0):
                raise Refused(f"it can mean {restated} or {value}")
        if (size := len(sampling.entries_of(last[0]))) != self.size:
            if self.size == 1 or (size == 1 and re.match(r"\W*\[", text)):
                raise Refused("a comma or a bracket in it leaves the number of its entries in doubt")
            note = f"Wrong shape: it has {counted(size, 'entry', 'entries')}. Expected {self.expected}."
            return Reading("misshapen", None, value, note)
        # A rival is a less usual meaning. It earns no marks, but sends the answer to a person if it is right.
        return Reading("read", value, value, rivals=tuple((other, f"it means {other}") for other in others))

    def _pairs(self, key: str, value: str) -> Iterator[_Pair]:
        """Yield the values of both, at each point where the key has one."""
        right, typed = self._tree(key), self._tree(value)
        domains = tuple(zip(self.variables, self.domains or ("real",) * len(self.variables)))
        for point in sampling.points_for(domains, sampling.is_piecewise(right) or sampling.is_piecewise(typed)):
            if (values := sampling.values_at(right, point)) is not None:
                yield values, sampling.values_at(typed, point)

    def accepts(self, key: str, value: str, decimals: int) -> bool:
        if key == value:
            return True
        count = 0
        for right, typed in self._pairs(key, value):
            if typed is None or len(typed) != len(right) or not sampling.agree(right, typed):
                return False
            count += 1
        return count >= FEWEST_POINTS

    def unsure(self, key: str, value: str) -> str:
        """Return why a person should look at an expression that nearly equals the key, or ""."""
        pairs = list(self._pairs(key, value))
        defined_pairs = [(right, typed) for right, typed in pairs if typed is not None]
        if defined_pairs and all(sampling.agree(*pair) for pair in defined_pairs):
            return "It equals the answer wherever it has a value, but does not have one everywhere."
        first_points = defined_pairs[:FEWEST_POINTS]  # the first sample points give every variable a positive value
        if not first_points:
            return ""
        # As with √(σ²) for σ: the question may mean only positive values. It does not if the author has stated the
        # domains, or if the key has a max or an abs, which shows that negative values matter.
        may_be_meant = not self.domains and not sampling.is_piecewise(self._tree(key))
        if may_be_meant and all(sampling.agree(*pair) for pair in first_points):
            return "It equals the answer for some values of the variables, such as positive ones, but not for all."
        # At most of the points.
        is_near = 2 * sum(sampling.agree(*pair, digits=1) for pair in defined_pairs) > len(defined_pairs)
        has_two_decimal_places = re.search(r"[0-9]*\.[0-9]{2}", value)
        if is_near and has_two_decimal_places:
            return "It is near the answer but not equal to it, and may have a rounded number in it."
        return ""

    def _entry_texts(self, value: str) -> list[str]:
        return [printing.plain(entry) for entry in sampling.entries_of(self._tree(value))]

    def why(self, key: str, value: str, decimals: int) -> str:
        if self.size == 1 and self.accepts(key, f"-({value})", decimals):
            return "It has the wrong sign."
        if self.size == 1:
            return "It is not equal to the right expression."
        entries = zip(self._entry_texts(key), self._entry_texts(value))
        wrong = [
            (place, "") for place, (right, typed) in enumerate(entries, 1) if not self.accepts(right, typed, decimals)
        ]
        return reasons.wrong_entries(wrong, self.size)

    def share(self, key: str, value: str, decimals: int) -> Fraction:
        return Fraction(0)

    def canonical(self, text: str) -> str:
        """Return an author's text, or SymPy's, as a value."""
        return printing.plain(usual_reading(plain_algebra(text), self.variables))

    def dump(self, value: str) -> str:
        """Return the expression as the key stores it. Raise `Undefined` if it could never be compared."""
        text = self.canonical(value)
        if len(list(islice(self._pairs(text, text), FEWEST_POINTS))) < FEWEST_POINTS:
            raise Undefined(f"{text[:60]} has a value at too few points. Say in variables which are positive or whole.")
        return text

    def load(self, stored: str) -> str:
        return stored

    def show(self, value: str) -> str:
        return value

    def tex(self, value: str) -> str:
        return printing.tex(self._tree(value))

    def typed(self, value: str) -> str:
        return f'"{value}"'

    def nudge(self, value: str, random: Random) -> str:
        """Return the expression with one of its signs turned, or one of its whole numbers changed."""
        # A sign between two terms, or a whole number that is no part of a name such as w1 or of a decimal.
        spots = list(re.finditer(r" [-+] |(?<![\w.])[0-9]+(?![.0-9])", value))
        if not spots:
            return self.canonical(random.choice(("-", "2*", "1 + ")) + value)
        spot = random.choice(spots)
        if spot[0].isdigit():
            number = int(spot[0])
            other = str(number + random.choice((1, 2, number)))
        else:
            other = " - " if spot[0] == " + " else " + "
        changed = value[: spot.start()] + other + value[spot.end() :]
        with suppress(Undefined):
            return self.dump(changed)
        return value


def _inner_nodes(tree: ExpressionTree) -> Iterator[ExpressionTree]:
    """Yield every node inside the tree's entries, but not the list that holds them."""
    for entry in sampling.entries_of(tree):
        yield from sampling.nodes_of(entry)
