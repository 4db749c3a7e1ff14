"""The answer type for a point, a list of numbers or a list of points.

Other types share its way of reading lists. A student's text is first rewritten into each spelling that it could mean,
and the grammar parses those. A spelling that is `Doubtful` never earns marks by itself, but sends an answer that it
would make right to a person. `fit` then takes the numbers from what was parsed. It raises `WrongShape` for an answer
that is wrong by its size, and `Unreadable`, or its stricter kind `Refused`, for one that a person must read.
"""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod
from random import Random
from typing import Any

import msgspec

from problems.answers import exact, reasons, rounding
from problems.answers.base import (
    AnswerType,
    WrongShape,
    agreement,
    entry_fault,
    list_as_number_rule,
    paired,
    weighted_sum_tex,
)
from problems.answers.nudging import nudged_entry
from problems.answers.number import NAMED, one_number
from problems.answers.reading import Doubtful
from problems.answers.shapes import EntryLayout
from problems.parsing import dialects
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Num, Refused, Relation, Seq, Unreadable, Value, unwrap
from problems.words import counted

NEARBY = 150  # characters in which a second name is looked for, so that a long text is not searched again and again
# "y =" or "y:".
_NAMES_Y = re.compile(r"(?i)\by *[=:]")
# "b =" or "beta =".
_NAMES_B = re.compile(r"(?i)\bb(?:eta)? *[=:]")
# The name of a Beta distribution, whose parameters are the list: the words before the bracket in "p ~ Beta(3, 5)".
_BETA = re.compile(r"(?i)^(?:\w{1,5} ?~ ?)?beta ?(?=\()")
# Numbers with colons between them, as in 1:2 or (1 : -2 : 0.5).
RATIO = re.compile(r"[(\[]?[-+0-9./ ]+(?::[-+0-9./ ]+)+[)\]]?")
# Anything but numbers, brackets and commas that could part two entries or stand for one: a space, "][" or "()".
_OTHER_THAN_COMMAS = re.compile(r"[^-0-9./,()\[\] ]|(?<!,) |[)\]][(\[]|[(\[][)\]]")


def _coordinate(match: re.Match[str]) -> str:
    """Return a coordinate's name as its entry's number. With no "y =" beside it, "z =" names the whole list."""
    beside = _NAMES_Y.search(match.string, max(match.start() - NEARBY, 0), match.end() + NEARBY)
    return f"{'xyz'.index(match[1].lower()) + 1}:" if beside else match[0]


def _lettered(match: re.Match[str]) -> str:
    """Return "a =" as the first entry's number, if there is a "b =" beside it. Alone, it names the whole list."""
    beside = _NAMES_B.search(match.string, max(match.start() - NEARBY, 0), match.end() + NEARBY)
    return f"{'abcd'.index(match[1][0].lower()) + 1}:" if beside else match[0]


# Rewrites of entries that are given by name. Each name becomes a number and a colon, such as "2:", and the parser then
# puts the entry in that place. A name must not be the end of a longer word.
NUMBERED = rules(
    # "mu2 = (1, 5)" → "2: (1, 5)".
    (r"(?i)(?<![a-z0-9])(?:mu|u|m|c|x|z|p|w|alpha|lambda|xi|cluster|centroid|mean|point) ?([0-9]+) *[=:]", r"\1:"),
    # "x = 1, y = 3" → "1: 1, 2: 3". Not before a list, since "x = [...], y = [...]" may give the columns of a table.
    (r"(?i)(?<![a-z0-9])([xyz]) *[=:](?! *(?:[\[({]|[\w.]*(?:array|matrix)))", _coordinate),
    # "a = 2, b = 5" or "alpha = 2, beta = 5" → "1: 2, 2: 5". Again, not before a list.
    (r"(?i)(?<![a-z0-9])([a-d]|alpha|beta) *[=:](?! *[\[({])", _lettered),
    # "(x, y) = (1, 3)" → "(1, 3)".
    (r"^\([a-z][a-z0-9]{0,2}(?:, ?[a-z][a-z0-9]{0,2})+\) *=", ""),
)  # fmt: skip
_OTHER_BRACKETS = rules(
    (r"<([^<>=]+)>", r"(\1)"),  # <1, 2>
    # A row of a Markdown table.
    (r"(?m)^\|([^\n]+)\|$", lambda row: row[1].replace("|", ",") if "|" in row[1] else row[0]),
    (r"\([^()|]+(?:\|[^()|]+)+\)", lambda point: point[0].replace("|", ";")),  # German schools write (4|-2)
)


def list_text(text: str) -> str:
    """Return the text without any names that the student gave to the list or its entries."""
    text = dialects.and_as_comma(rewrite(text, _OTHER_BRACKETS) if "|" in text or "<" in text else text)
    if "=" not in text and ":" not in text:
        return text
    # A lone name, as in "mu1 = (1, 5)", is the whole answer's, so it is dropped. Several names number the entries.
    only_one = text.count("=") + text.count(":") == 1
    return rewrite(rewrite(text, NAMED), NUMBERED) if only_one else rewrite(rewrite(text, NUMBERED), NAMED)


def list_spellings(text: str, numbers: int = 0) -> Iterator[str]:
    """Yield each way in which the text of a list could be meant. It should hold so many `numbers`, if that is known."""
    if text.count(",") == numbers - 1 and not _OTHER_THAN_COMMAS.search(text):
        yield from dialects.listed(text)  # every comma is needed between two numbers, so none is a decimal comma
        return
    if ":" in text and RATIO.fullmatch(text):
        yield text
        yield Doubtful(text.replace(":", ","))
        return
    text = list_text(text)
    for index, spelling in enumerate(dialects.decimal_commas(text)):
        # In (1,-2,0) one bare comma parts two entries, so the other most likely does too.
        # So every spelling but the first, which is the text as typed, is doubtful there.
        yield from map(Doubtful, dialects.listed(spelling)) if index and ",-" in text else dialects.listed(spelling)
    # The same text with each 1,640 as one number, or "" if no comma could mark thousands.
    if joined := dialects.ungrouped(text):
        yield from dialects.listed(joined)


def entries(parsed: Value, count: int | None, noun: str = "number", plural: str = "") -> tuple[Value, ...]:
    """Return the items of a list that should have `count` of them, however many brackets are round it.

    With a `count` of None, any number of items will do. `noun` and `plural` are what an error calls them.
    """
    parsed = unwrap(parsed)
    if parsed is None:
        raise Unreadable("it has no numbers")
    if count == 1 or not isinstance(parsed, Seq):
        parsed = Seq((parsed,))
    if count is not None and len(parsed.items) != count:
        if isinstance(unwrap(parsed), Num | Seq):
            raise WrongShape(
                f"it has {counted(len(parsed.items), 'entry', 'entries')} where {counted(count, noun, plural)} belong"
            )
        raise Unreadable("it is not a list of numbers")
    return parsed.items


def restated(asked: AnswerType, parsed: Relation) -> Any:
    """Return the first side of (-5/3, 4) ≈ (-1.67, 4), provided that the rest agree with it."""
    if set(parsed.signs) != {"="}:
        raise Unreadable("it has a comparison where numbers belong")
    first, *others = map(asked.fit, parsed.sides)
    for other in others:
        if not asked.accepts(first, other, decimals=0):  # however roughly they are rounded
            raise Refused(f"it can mean {asked.show(first)} or {asked.show(other)}")
    return first


def _is_nothing(parsed: Value) -> bool:
    """Return whether a student has written that a point does not exist, as None or (nan, nan)."""
    parsed = unwrap(parsed)
    return parsed is None or (isinstance(parsed, Seq) and not any(parsed.items))


def _written(value: Any, write_number: Callable[[Any], str], brackets: tuple[str, str], nothing: str) -> str:
    """Return nested numbers as text, with the word `nothing` for a point that does not exist."""
    if not isinstance(value, tuple):
        return nothing if value is None else write_number(value)
    inner = ", ".join([_written(item, write_number, brackets, nothing) for item in value])
    return inner if len(value) == 1 else brackets[0] + inner + brackets[1]


class Vector(AnswerType, frozen=True):
    """An answer that is a list of numbers or of points.

    `shape` is (numbers,) or (points, dimensions). One of several points may be None, which means that it does not
    exist.
    """

    shape: tuple[int, ...]
    listed: bool = False  # a list of separate numbers, rather than the coordinates of one thing
    # What has the coordinates, such as "weight vector". msgspec would leave a plain default out of the stored JSON,
    # but not out of a copy that was sent to another process. With a factory it is always stored, so both are alike.
    noun: str = msgspec.field(default_factory=lambda: "point")

    @property
    def is_point(self) -> bool:
        return len(self.shape) == 1 and not self.listed

    @property
    def expected(self) -> str:
        if self.shape == (1,):
            return "one number"
        if self.listed or self.shape[1:] == (1,) or (self.is_point and self.shape[0] > 3):
            return f"a list of {counted(self.shape[0], 'number')}, as [a, b, ...]"
        size = self.shape[-1]
        letters = "xyz" if self.noun in ("point", "centroid") else "abc"
        point = f"({', '.join(letters[:size])})" if size <= 3 else f"({size} coordinates)"
        if self.is_point:
            return f"one {self.noun}, as {point}"
        return f"a list of {counted(self.shape[0], self.noun)} in order, as [{point}, ...]"

    def spellings(self, text: str) -> Iterator[str]:
        return list_spellings(_BETA.sub("", text) if self.shape == (2,) else text, prod(self.shape))

    def fit(self, parsed: Value) -> Any:
        if isinstance(parsed, Relation):
            return restated(self, parsed)
        if len(self.shape) == 1:
            return tuple(map(one_number, entries(parsed, self.shape[0])))
        count, size = self.shape
        rows = entries(parsed, count, "number" if size == 1 else self.noun)
        return tuple(None if _is_nothing(row) else tuple(map(one_number, entries(row, size))) for row in rows)

    def confuses(self, key: Any, other: Any, decimals: int) -> bool:
        """Return whether another exact value could pass for the key once a student has rounded it."""
        return all(agreement(key, other, decimals, rounding.confusable))

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        """Return the share of the entries that are right. One value repeated throughout is a guess, and earns none."""
        # A point that does not exist weighs as much as one that does.
        items = [list(agreement(key_item, value_item, decimals)) for key_item, value_item in zip(key, value)]
        right = sum((Fraction(sum(item), len(item)) for item in items), Fraction(0))
        return right / len(items) if len(set(value)) > 1 or self.is_point else Fraction(0)

    def why(self, key: Any, value: Any, decimals: int) -> str:
        if len(self.shape) == 1:
            return super().why(key, value, decimals)
        wrong = []
        for place, (key_item, value_item) in enumerate(zip(key, value), 1):
            pairs = zip(paired(key_item, value_item), agreement(key_item, value_item, decimals))
            if faults := {entry_fault(*pair, decimals) for pair, right in pairs if not right}:
                fault = faults.pop() if len(faults) == 1 else ""
                wrong.append((place, f"has a coordinate that {fault}" if fault and self.shape[1] > 1 else fault))
        return reasons.wrong_entries(wrong, len(key), self.noun, self.noun + "s")

    @property
    def number_form_rule(self) -> str:
        """Return how to give this answer as one number, for a paper or an LMS that takes nothing else."""
        if self.is_point:
            return "Give the sum of its coordinates."
        if len(self.shape) == 1:
            return list_as_number_rule(self.shape[0])
        meaning = f"$s_k$ is the sum of the coordinates of {self.noun} $k$ (0 if it has none)"
        return f"Give ${weighted_sum_tex(self.shape[0])}$, where {meaning}."

    def number_form_terms(self, value: Any) -> list[tuple[int, Any]]:
        # A list is weighted by its places, because probabilities would always add up to 1.
        return [
            (1 if self.is_point else place, number)
            for place, item in enumerate(value, 1)
            for number in exact.numbers_in(item)
        ]

    @property
    def entry_layout(self) -> EntryLayout:
        if len(self.shape) == 1:
            return EntryLayout(((1, self.shape[0]),), depth=1, is_point=self.is_point)
        count, size = self.shape
        return EntryLayout(((count, size),), depth=2, row_noun=self.noun)

    def show(self, value: Any) -> str:
        if self.is_point:
            return _written(value, rounding.show, ("(", ")"), "None")
        return "[" + ", ".join([_written(item, rounding.show, ("(", ")"), "None") for item in value]) + "]"

    def tex(self, value: Any) -> str:
        items = (value,) if self.is_point else value
        return r",\ ".join([point_tex(item) for item in items])

    def nudge(self, value: Any, random: Random) -> Any:
        """Return a value near this one, for a wrong option. The caller drops any that could pass for the key.

        It keeps what a student can see of the key without working: its zeros, its order, and a sum of 1.
        """
        if not self.listed:
            return nudged_entry(value, random)
        without_zeros = tuple(number or None for number in value) if any(value) else value  # None is never nudged
        items = tuple(number or Fraction(0) for number in nudged_entry(without_zeros, random))
        are_probabilities = sum(value) == 1 and min(value) >= 0 and max(value) < 1
        if are_probabilities and len(set(value)) > 2:
            return tuple(random.sample(value, len(value)))
        if are_probabilities:
            return tuple(number / sum(items) for number in items)
        return tuple(sorted(items, reverse=True)) if list(value) == sorted(value, reverse=True) else items


def point_tex(point: Any, number: Callable[[Any], str] = rounding.tex) -> str:
    """Return a point in TeX, with tall brackets if it has a fraction."""
    text = _written(point, number, ("(", ")"), r"\text{none}")
    return rf"\left{text[:-1]}\right)" if text[0] == "(" and "frac" in text else text
