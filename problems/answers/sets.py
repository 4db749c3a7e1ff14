"""Answers made of whole numbers: a label for each point, or a set of points, clusters or statements."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, ClassVar

import msgspec

from problems.answers import exact, reasons, rounding
from problems.answers.base import AnswerType, Reading, WrongShape
from problems.answers.naming import numbers_for_names
from problems.answers.number import one_number
from problems.answers.reading import Doubtful, NotedValue, read_spellings
from problems.answers.vector import entries, list_text
from problems.errors import Undefined
from problems.parsing import dialects
from problems.parsing.values import Refused, Unreadable, Value, unwrap
from problems.words import counted

# The word before a label, as in "cluster 2" or "C2".
_CLUSTER = re.compile(r"(?i)\b(?:cluster ?|c)(?=[0-9])")
# A range of members, as in "1-3" or "1 to 3".
_RANGE = re.compile(r"(?<![0-9.])([0-9]{1,2}) ?(?:-|to|\.\.) ?([0-9]{1,2})(?![0-9.])")
# The empty set in words.
_NO_MEMBERS = re.compile(r"(?i)nothing|(?:the )?empty set|no (?:points?|ties?|ones?)|none of them|nil")


class Labels(AnswerType, frozen=True):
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

    def _read(self, text: str) -> Reading:
        return read_spellings(self, text, self.spellings(text), (True,))

    def fit(self, parsed: Value) -> NotedValue:
        numbers = [one_number(item) for item in entries(parsed, self.n, "label")]
        if any(number.denominator != 1 for number in numbers):
            raise WrongShape("a label is not a whole number")
        labels = [number.numerator for number in numbers]
        shift = int(0 in labels)
        if min(labels) < 0 or (self.k and max(labels) + shift > self.k):
            raise WrongShape(f"labels run from 1 to {self.k or 'K'}")
        note = "Your labels start from 0, so 1 was added to each." if shift else ""
        return NotedValue(tuple(label + shift for label in labels), note)

    def accepts(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> bool:
        return key == value

    def why(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> str:
        return reasons.wrong_labels(key, value)

    def share(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> Fraction:
        right = [a == b for a, b in zip(key, value)]
        # The given labels are mostly right already: a share is for those who found a move.
        moves = [found for found, old, new in zip(right, self.given, key) if old != new]
        return Fraction(0) if len(set(value)) == 1 or (moves and not any(moves)) else Fraction(sum(right), self.n)

    def near(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> bool:
        # One slip, or one in every four: four of six labels are right too often by chance.
        return self.share(key, value, decimals) >= max(1 - Fraction(max(self.n // 4, 1), self.n), Fraction(2, 3))

    def dump(self, value: Any) -> list[int]:
        return [int(label) for label in value]

    def load(self, stored: list[int]) -> tuple[int, ...]:
        return tuple(stored)

    def show(self, value: tuple[int, ...]) -> str:
        return str(list(value))

    def tex(self, value: tuple[int, ...]) -> str:
        return self.show(value)

    def nudge(self, value: tuple[int, ...], random: Random) -> tuple[int, ...]:
        at = random.randrange(self.n)
        return (*value[:at], random.randint(1, self.k or max(value)), *value[at + 1 :])


def _members(span: re.Match[str]) -> str:
    first, last = int(span[1]), int(span[2])
    return ",".join(map(str, range(first, last + 1) if first < last else (first, last)))


class Set(AnswerType, frozen=True):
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
        if re.search(r"\} *(?:and|&|-)\s*\{", text):  # an intersection or a difference
            raise Unreadable("it combines sets; list the members themselves")
        text = re.sub(r"\} *(?:or|\|)\s*\{", ",", text)  # a union
        text = numbers_for_names(list_text(text)).replace("#", "")
        if (ranged := _RANGE.sub(_members, text)) != text:
            # "1-3" may also be a list with dashes between its members.
            return iter([*dialects.spaced(ranged), Doubtful(text.replace("-", ","))])
        if (digits := text.strip("{}[]()")).isdigit() and (self.among or 10) < 10:
            text = ",".join(digits)  # among fewer than ten, 25 can only be 2 and 5
        return dialects.spaced("{}" if _NO_MEMBERS.fullmatch(text) else text)

    def _read(self, text: str) -> Reading:
        reading = super()._read(text)
        if self.values and (places := self._places_of(text)):
            return replace(reading, rivals=(*reading.rivals, (places, "it gives the options' values")))
        return reading

    def _places_of(self, text: str) -> tuple[int, ...]:
        """Return the places of the options whose values the text lists, or () if it lists anything else."""
        numbers = Set().read(text).value or ()
        places = [at for at, value in enumerate(self.values, 1) if value and exact.load(value) in numbers]
        return tuple(places) if len(places) == len(numbers) else ()

    def fit(self, parsed: Value) -> tuple[Fraction, ...]:
        members = set() if unwrap(parsed) is None else set(map(one_number, entries(parsed, None)))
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
            a == b if a.denominator == 1 else rounding.close(a, b, decimals) for a, b in zip(key, value)
        )

    def share(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> Fraction:
        if not key or len({*value, *self.barred}) == self.among:
            return Fraction(0)
        found = len(set(key) & set(value))
        return Fraction(max(found - (len(value) - found), 0), len(key))

    def near(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> bool:
        return 3 * len(set(key) & set(value)) >= 2 * len({*key, *value}) and self.share(key, value, decimals) > 0

    def why(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> str:
        missing, extra = ([rounding.show(x) for x in a if x not in b] for a, b in ((key, value), (value, key)))
        faults = [
            f"{verb} {self.noun}{'s' * (len(members) > 1)} {reasons.listed(members)}"
            for verb, members in (("leaves out", missing), ("should not have", extra))
            if members
        ]
        return f"It {', and '.join(faults)}."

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
