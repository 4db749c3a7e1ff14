"""A point, a list of numbers, or a list of points."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import rounding
from problems.answers.base import AnswerType, WrongShape, counted
from problems.answers.number import NAMED, nudged, one_number
from problems.parsing import dialects
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Num, Refused, Relation, Seq, Unreadable, Value, unwrap

_NAMES_Y = re.compile(r"(?i)\by *[=:]")


def _coordinate(match: re.Match[str]) -> str:
    """With no "y =" beside it, "z =" names the whole list."""
    beside = _NAMES_Y.search(match.string, max(match.start() - 150, 0), match.end() + 150)
    return f"{'xyz'.index(match[1].lower()) + 1}:" if beside else match[0]


# "mu2 = (1, 5)" and "y = 3" become the grammar's numbered entries.
NUMBERED = rules(
    (r"(?i)(?<![a-z0-9])(?:mu|u|m|c|x|z|p|cluster|centroid|mean|point) ?([0-9]+) *[=:]", r"\1:"),
    (r"(?i)(?<![a-z0-9])([xyz]) *[=:](?! *(?:[\[({]|[\w.]*(?:array|matrix)))", _coordinate),  # lists may be columns
    (r"^\([a-z][a-z0-9]{0,2}(?:, ?[a-z][a-z0-9]{0,2})+\) *=", ""),
)  # fmt: skip
_OTHER_BRACKETS = rules(
    (r"<([^<>=]+)>", r"(\1)"),
    (r"^\|([^\n]+)\|$", lambda row: row[1].replace("|", ",") if "|" in row[1] else row[0]),
    (r"\([^()|]+(?:\|[^()|]+)+\)", lambda point: point[0].replace("|", ";")),  # German schools write (4|-2)
)


def list_text(text: str) -> str:
    """Strip what only names a list or its entries."""
    text = dialects.and_as_comma(rewrite(text, _OTHER_BRACKETS) if "|" in text or "<" in text else text)
    if "=" not in text and ":" not in text:
        return text
    only_one = text.count("=") + text.count(":") == 1
    return rewrite(rewrite(text, NAMED), NUMBERED) if only_one else rewrite(rewrite(text, NUMBERED), NAMED)


def entries(parsed: Value, count: int | None, noun: str = "number") -> tuple[Value, ...]:
    """The items of a list that should have `count` of them, however many brackets are round it."""
    parsed = unwrap(parsed)
    if parsed is None:
        raise Unreadable("it has no numbers")
    if count == 1 or not isinstance(parsed, Seq):
        parsed = Seq((parsed,))
    if count is not None and len(parsed.items) != count:
        if isinstance(unwrap(parsed), Num | Seq):
            raise WrongShape(
                f"it has {counted(len(parsed.items), 'entry', 'entries')} where {counted(count, noun)} belong"
            )
        raise Unreadable("it is not a list of numbers")
    return parsed.items


def _is_nothing(parsed: Value) -> bool:
    parsed = unwrap(parsed)
    return parsed is None or (isinstance(parsed, Seq) and all(item is None for item in parsed.items))


def _each(function: Callable[[Any], Any], value: Any, build: Callable[[Any], Any] = tuple) -> Any:
    if isinstance(value, tuple | list):
        return build([_each(function, item, build) for item in value])
    return None if value is None else function(value)


def _written(value: Any, number: Callable[[Any], str], brackets: tuple[str, str], nothing: str) -> str:
    if not isinstance(value, tuple):
        return nothing if value is None else number(value)
    inner = ", ".join([_written(item, number, brackets, nothing) for item in value])
    return inner if len(value) == 1 else brackets[0] + inner + brackets[1]


class Vector(AnswerType, frozen=True):
    """`shape` is (numbers,) or (points, dimensions). A point may be None: a dropped cluster."""

    shape: tuple[int, ...]
    listed: bool = False  # one number for each point, rather than the coordinates of one

    @property
    def is_point(self) -> bool:
        return len(self.shape) == 1 and not self.listed

    @property
    def expected(self) -> str:
        if self.listed or self.shape[1:] == (1,) or (self.is_point and self.shape[0] > 3):
            return f"a list of {counted(self.shape[0], 'number')}, as [a, b, ...]"
        size = self.shape[-1]
        point = f"({', '.join('xyz'[:size])})" if size <= 3 else f"({size} coordinates)"
        if self.is_point:
            return "one number" if size == 1 else f"one point, as {point}"
        return f"a list of {counted(self.shape[0], 'point')} in order, as [{point}, ...]"

    def spellings(self, text: str) -> Iterator[str]:
        for spelling in dialects.decimal_commas(list_text(text)):
            yield from dialects.spaced(spelling)

    def fit(self, parsed: Value) -> tuple[Any, str]:
        if isinstance(parsed, Relation) and parsed.signs == ("=",):  # (-5/3, 4) ≈ (-1.67, 4)
            first, second = (self.fit(side)[0] for side in parsed.sides)
            if not self.accepts(first, second, 0):
                raise Refused(f"it can mean {self.show(first)} or {self.show(second)}")
            return first, ""
        if len(self.shape) == 1:
            return tuple(map(one_number, entries(parsed, self.shape[0]))), ""
        count, size = self.shape
        rows = entries(parsed, count, "number" if size == 1 else "point")
        return tuple(None if _is_nothing(r) else tuple(map(one_number, entries(r, size))) for r in rows), ""

    def _agreement(self, rule: Callable[..., bool], key: Any, value: Any, decimals: int) -> Iterator[bool]:
        for a, b in zip(key, value) if len(self.shape) == 2 else ((key, value),):
            if a is None or b is None:
                yield from [a is b] * self.shape[-1]
            else:
                yield from (rule(x, y, decimals) for x, y in zip(a, b))

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return all(self._agreement(rounding.close, key, value, decimals))

    def confuses(self, key: Any, other: Any, decimals: int) -> bool:
        return all(self._agreement(rounding.confusable, key, other, decimals))

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        right = list(self._agreement(rounding.close, key, value, decimals))
        return Fraction(sum(right), len(right)) if len(set(value)) > 1 or self.is_point else Fraction(0)

    def dump(self, value: Any) -> Any:
        return _each(rounding.show_exactly, value, list)

    def load(self, stored: Any) -> Any:
        return _each(rounding.parse_rational, stored)

    def show(self, value: Any) -> str:
        if self.is_point:
            return _written(value, rounding.show, ("(", ")"), "None")
        return "[" + ", ".join([_written(item, rounding.show, ("(", ")"), "None") for item in value]) + "]"

    def tex(self, value: Any) -> str:
        items = (value,) if self.is_point else value
        return r",\ ".join([point_tex(item) for item in items])

    def nudge(self, value: Any, random: Random) -> Any:
        items = list(value)
        at, other = random.randrange(len(items)), random.randrange(len(items))
        if self.listed:  # swapping keeps probabilities adding up to 1
            items[at], items[other] = items[other], items[at]
        elif len(self.shape) == 1:
            items[at] = nudged(items[at], random)
        elif items[at] is not None:
            items[at] = Vector(self.shape[1:]).nudge(items[at], random)
        return tuple(items)

    def reduce(self, value: Any) -> Fraction:
        if self.is_point:
            return sum(value, Fraction(0))
        # Weighted, because probabilities always add up to 1 and equal clusters' means to a constant.
        sums = (item if len(self.shape) == 1 else sum(item or ()) for item in value)
        return Fraction(sum(place * total for place, total in enumerate(sums, 1)))

    @property
    def reduction(self) -> str:
        if self.is_point:
            return "Give the sum of its coordinates."
        terms = [f"{place if place > 1 else ''}s_{{{place}}}" for place in range(1, self.shape[0] + 1)]
        written = " + ".join(terms if len(terms) < 5 else [*terms[:3], r"\dots", terms[-1]])
        if len(self.shape) == 1:
            return f"Give ${written}$, where $s_i$ is the value for point $i$."
        return f"Give ${written}$, where $s_k$ is the sum of the coordinates of $\\mu_k$ (0 if it has none)."


def point_tex(point: Any, number: Callable[[Any], str] = rounding.tex) -> str:
    text = _written(point, number, ("(", ")"), r"\text{none}")
    return rf"\left{text[:-1]}\right)" if text[0] == "(" and "frac" in text else text
