"""The answer types that are made of whole numbers: `Labels`, with a cluster for each point, and `Set`.

base.py says what each method of an answer type is for.

A `Doubtful` spelling, or a rival of a reading, is a less plain meaning of the student's text. It never earns marks, but
sends the answer to a person if it would be right.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from random import Random
from typing import Any, ClassVar, Self

import msgspec
from msgspec.structs import replace

from problems.answers import exact, reasons, rounding
from problems.answers.base import AnswerType, Reading, WrongShape
from problems.answers.number import one_number, refuse_coordinates
from problems.answers.prompt_notation import numbers_for_names
from problems.answers.reading import Doubtful, ListArithmetic, NotedValue, read_spellings
from problems.answers.shapes import EntryLayout, Picks, numbers_up_to
from problems.answers.vector import entries, list_text
from problems.errors import Undefined
from problems.parsing import dialects
from problems.parsing.values import Refused, Unreadable, Value, unwrap
from problems.words import counted

# The word before a label, as in "cluster 2" or "C2".
_CLUSTER = re.compile(r"(?i)\b(?:cluster ?|c)(?=[0-9])")
# A range such as "1-3", "1 - 3", "1..3" or "-2 to 2". The groups are its start, its joining sign and its end. It must
# be a whole entry, so only a space, a separator, a bracket or nothing at all may stand on either side.
_RANGE = re.compile(r"(?<![^\s,;({\[])(-?[0-9]{1,2}) ?(-|to|\.\.\.?) ?(-?[0-9]{1,2})(?![^\s,;)}\]])")
# The space before a negative member, as in NumPy's [-2 -1].
_BEFORE_SIGN = re.compile(r"(?<=[0-9])\s+(?=-[0-9])")
# A sign between two whole numbers that may be meant only to part them, as in "1-2-2", "1+3" or the mistyped "{1.3}".
_PARTING_SIGN = re.compile(r"(?<=[0-9]) ?[-+./] ?(?=[0-9])")
# The empty set in words.
_NO_MEMBERS = re.compile(r"(?i)nothing|(?:the )?empty set|no (?:points?|ties?|ones?)|none of them|nil")

_SHIFTED = "Your labels start from 0, so 1 was added to each."


def _parted_by_signs(text: str) -> Iterator[Doubtful]:
    """Yield the list with a comma for each sign between two of its numbers, if it has such a sign."""
    if _PARTING_SIGN.search(text):
        yield Doubtful(_PARTING_SIGN.sub(",", text))


class Labels(AnswerType, frozen=True):
    """An answer that gives each of `n` points a cluster's number, from 1 to `k`.

    Labels that start from 0 are shifted up by 1.
    """

    n: int
    k: int | None = None
    given: tuple[int, ...] = ()  # the labels that the question itself prints

    @property
    def expected(self) -> str:
        return f"a list of {counted(self.n, 'label')}" + (", such as [1, 2, 1, ...]" if self.n > 3 else ", in order")

    @property
    def rounds(self) -> bool:
        return False

    def spellings(self, text: str) -> Iterator[str]:
        text = _CLUSTER.sub("", list_text(text))
        yield from dialects.spaced(text)
        digits = text.strip("[]()")
        if digits.isdigit() and len(digits) == self.n:
            yield ",".join(digits)
        yield from _parted_by_signs(text)

    def _read(self, text: str) -> Reading:
        reading = read_spellings(self, text, self.spellings(text), ListArithmetic.PYTHON)
        if reading.state != "read" or _SHIFTED in reading.note:
            return reading
        # Labels that start from 0 have no 0 in them if the first cluster is empty.
        shifted = tuple(label + 1 for label in reading.value)
        return replace(reading, rivals=(*reading.rivals, (shifted, "its labels start from 0")))

    def fit(self, parsed: Value) -> NotedValue:
        numbers = [one_number(item) for item in entries(parsed, self.n, "label")]
        if any(number.denominator != 1 for number in numbers):
            raise WrongShape("a label is not a whole number")
        labels = [number.numerator for number in numbers]
        shift = int(0 in labels)
        if min(labels) < 0 or (self.k and max(labels) + shift > self.k):
            raise WrongShape(f"labels run from 1 to {self.k or 'K'}")
        note = _SHIFTED if shift else ""
        return NotedValue(tuple(label + shift for label in labels), note)

    def accepts(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> bool:
        return key == value

    def why(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> str:
        return reasons.wrong_labels(key, value)

    def share(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> Fraction:
        are_right = [right == typed for right, typed in zip(key, value)]
        # The given labels are mostly right already, so a share is only for those who found a point that moves.
        moves_found = [is_right for is_right, old, new in zip(are_right, self.given, key) if old != new]
        if len(set(value)) == 1 or (moves_found and not any(moves_found)):
            return Fraction(0)
        return Fraction(sum(are_right), self.n)

    def near(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> bool:
        # One slip, or one in every four: four of six labels are right too often by chance.
        return self.share(key, value, decimals) >= max(1 - Fraction(max(self.n // 4, 1), self.n), Fraction(2, 3))

    @property
    def number_form_rule(self) -> str:
        return "Write the labels in order as the digits of one number."

    def number_form_terms(self, value: tuple[int, ...]) -> list[tuple[int, Any]]:
        return [(1, int("".join(map(str, value))))]

    def number_form_fault(self, key: tuple[int, ...], mistaken: Sequence[Any]) -> str:
        return "labels make one number only up to n = 15 and k = 9" if self.n > 15 or max(key) > 9 else ""

    def without_answers(self) -> Self:
        return replace(self, given=())

    @property
    def picks(self) -> Picks:
        return Picks(numbers_up_to(self.k or 0), points=self.n)

    @property
    def entry_layout(self) -> EntryLayout:
        return EntryLayout(((1, self.n),), depth=1, are_labels=True)

    def dump(self, value: Any) -> list[int]:
        return [int(label) for label in value]

    def load(self, stored: list[int]) -> tuple[int, ...]:
        return tuple(stored)

    def show(self, value: tuple[int, ...]) -> str:
        return str(list(value))

    def tex(self, value: tuple[int, ...]) -> str:
        return self.show(value)

    def nudge(self, value: tuple[int, ...], random: Random) -> tuple[int, ...]:
        index = random.randrange(self.n)
        return (*value[:index], random.randint(1, self.k or max(value)), *value[index + 1 :])


def _without_ranges(text: str, dash_may_part: bool = False) -> str:
    """Return the text with each range written out, so that "1-3" is "1,2,3".

    Two numbers that do not rise are no range. With `dash_may_part`, "5-2" is taken for those two members.
    """

    def members(span: re.Match[str]) -> str:
        first, last = int(span[1]), int(span[3])
        if first < last:
            return ",".join(map(str, range(first, last + 1)))
        return f"{first},{last}" if dash_may_part and span[2] == "-" else span[0]

    return _RANGE.sub(members, text)


class Set(AnswerType, frozen=True):
    """An answer that is a set of numbered things, such as points or options. It is held as a sorted tuple."""

    among: int | None = None  # members run from 1 to this
    noun: str = msgspec.field(default_factory=lambda: "point")
    barred: tuple[int, ...] = ()  # what the question itself rules out, like a point as its own neighbour
    values: tuple[str, ...] = ()  # where the members are options that are themselves numbers, each one's number
    own_words: ClassVar[str] = "(?i:x|p|c|mu)_?[0-9]+"  # x2 names the member 2

    @property
    def expected(self) -> str:
        return f"a set of {'whole' if self.noun == 'member' else self.noun} numbers, as {{i, j, ...}}, or {{}} for none"

    @property
    def rounds(self) -> bool:
        return False

    def spellings(self, text: str) -> Iterator[str]:
        """Yield the text as a plain list, with unions and ranges written out, and then its doubtful meanings."""
        if re.search(r"\} *(?:and|&|-)\s*\{", text):  # an intersection or a difference
            raise Unreadable("it combines sets; list the members themselves")
        text = re.sub(r"\} *(?:or|\|)\s*\{", ",", text)  # a union
        text = numbers_for_names(list_text(text)).replace("#", "")
        if (digits := text.strip("{}[]()")).isdigit() and (self.among or 10) < 10:
            text = ",".join(digits)  # among fewer than ten, 25 can only be 2 and 5
        if _NO_MEMBERS.fullmatch(text):
            text = "{}"
        signed = _BEFORE_SIGN.sub(",", text)
        yield from dialects.spaced(_without_ranges(signed, dash_may_part=self.among is not None))
        # Less plainly, a sign parts the members of a list, or a minus after a space makes a range or subtracts.
        yield from _parted_by_signs(signed)
        if signed != text:
            yield Doubtful(_without_ranges(text))
        if joined := dialects.ungrouped(signed):  # 1,200 is plainly two members, but may be one
            yield from map(Doubtful, dialects.spaced(joined))

    def _read(self, text: str) -> Reading:
        reading = super()._read(text)
        if self.values and (places := self._places_of(text)):
            return replace(reading, rivals=(*reading.rivals, (places, "it gives the options' values")))
        return reading

    def _places_of(self, text: str) -> tuple[int, ...]:
        """Return the places of the options whose values the text lists, or () if it lists anything else."""
        numbers = Set().read(text).value or ()
        places = [place for place, value in enumerate(self.values, 1) if value and exact.load(value) in numbers]
        return tuple(places) if len(places) == len(numbers) else ()

    def fit(self, parsed: Value) -> tuple[Fraction, ...]:
        items = () if unwrap(parsed) is None else entries(parsed, None)
        for item in items if self.among else ():
            refuse_coordinates(item)
        members = set(map(one_number, items))
        if self.noun == "option" and not members <= set(range(1, (self.among or 0) + 1)):
            # They may be the options' own values, which a person can tell.
            raise Refused(
                f"the options are numbered from 1 to {self.among}: give those numbers, not the options' values"
            )
        if self.among and not members <= set(range(1, self.among + 1)):
            raise WrongShape(f"the {self.noun}s are numbered from 1 to {self.among}")
        return tuple(sorted(members))

    def accepts(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> bool:
        return len(key) == len(value) and all(
            right == typed if right.denominator == 1 else rounding.close(right, typed, decimals)
            for right, typed in zip(key, value)
        )

    def share(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> Fraction:
        """Return the share of the members that were found, less one for each extra. Naming them all earns nothing."""
        if not key or len({*value, *self.barred}) == self.among:
            return Fraction(0)
        found = len(set(key) & set(value))
        return Fraction(max(found - (len(value) - found), 0), len(key))

    def near(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> bool:
        in_both, in_either = len(set(key) & set(value)), len(set(key) | set(value))
        return in_both >= Fraction(2, 3) * in_either and self.share(key, value, decimals) > 0

    def why(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> str:
        missing = [rounding.show(member) for member in key if member not in value]
        extra = [rounding.show(member) for member in value if member not in key]
        faults = [
            f"{verb} {self.noun}{'s' * (len(members) > 1)} {reasons.listed(members)}"
            for verb, members in (("leaves out", missing), ("should not have", extra))
            if members
        ]
        return f"It {', and '.join(faults)}."

    @property
    def least_chance(self) -> float:
        return 1 / 8

    @property
    def number_form_rule(self) -> str:
        return f"Give the sum of $2^i$ over the {self.noun} numbers $i$ in your answer (0 if there are none)."

    def number_form_terms(self, value: tuple[Fraction, ...]) -> list[tuple[int, Any]]:
        return [(1, 2 ** int(member)) for member in value]  # so that no other set gives the same number

    def number_form_fault(self, key: tuple[Fraction, ...], mistaken: Sequence[Any]) -> str:
        fits = all(0 <= member <= 1000 for member in chain(key, *mistaken))
        return "" if fits else "a set makes one number only with members from 0 to 1,000"

    def without_answers(self) -> Self:
        return replace(self, barred=(), values=())

    @property
    def picks(self) -> Picks:
        return Picks(numbers_up_to(self.among or 0), self.noun, several=True, barred=self.barred)

    def dump(self, value: Any) -> list[int]:
        if any(member != int(member) for member in value):
            raise Undefined("a set holds only whole numbers. Ask for a list in order, as in sorted([a, b]).")
        return sorted(int(member) for member in value)

    def load(self, stored: list[int]) -> tuple[int, ...]:
        return tuple(stored)

    def show(self, value: tuple[Fraction, ...]) -> str:
        return "{" + ", ".join(map(rounding.show, value)) + "}"

    def tex(self, value: tuple[Fraction, ...]) -> str:
        return r"\lbrace " + ", ".join(map(rounding.tex, value)) + r" \rbrace" if value else r"\emptyset"

    def nudge(self, value: tuple[int, ...], random: Random) -> tuple[int, ...]:
        free = [member for member in range(1, (self.among or 9) + 1) if member not in self.barred]
        flipped = random.sample(free, min(len(free), random.choice((1, 2))))
        return tuple(sorted(set(value) ^ set(flipped)))
