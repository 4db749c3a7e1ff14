"""Answers made of whole numbers: a label for each point, or a set of points, clusters or statements."""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any, ClassVar, Self

import msgspec
from msgspec.structs import replace

from problems.answers import rounding
from problems.answers.base import AnswerType, WrongShape, counted
from problems.answers.number import one_number
from problems.answers.vector import entries, list_text
from problems.parsing import dialects
from problems.parsing.values import Unreadable, Value, unwrap

_CLUSTER = re.compile(r"(?i)\b(?:cluster ?|c)(?=[0-9])")
_MEMBER = re.compile(r"(?i)\b(?:(?:point|cluster|cell|statement|labelling|candidate)s? ?x?|x|c|mu|p|s)(?=[0-9])")
_NO_MEMBERS = re.compile(r"(?i)nothing|(?:the )?empty set|no (?:points?|ties?|ones?)|none of them|nil")


class Labels(AnswerType, frozen=True):
    n: int
    k: int | None = None
    given: tuple[int, ...] = ()  # the labels that the question itself prints
    python_lists: ClassVar[tuple[bool, ...]] = (True,)

    @property
    def expected(self) -> str:
        return f"a list of {counted(self.n, 'label')}" + (", such as [1, 2, 1, ...]" if self.n > 3 else ", in order")

    @property
    def rounds(self) -> bool:
        return False

    def bare(self) -> Self:
        return replace(self, given=())

    def spellings(self, text: str) -> Iterator[str]:
        text = _CLUSTER.sub("", list_text(text))
        yield from dialects.spaced(text)
        digits = text.strip("[]()")
        if digits.isdigit() and len(digits) == self.n:
            yield ",".join(digits)

    def fit(self, parsed: Value) -> tuple[tuple[int, ...], str]:
        numbers = [one_number(item) for item in entries(parsed, self.n, "label")]
        if any(number.denominator != 1 for number in numbers):
            raise WrongShape("a label is not a whole number")
        labels = [number.numerator for number in numbers]
        shift = int(0 in labels)
        if min(labels) < 0 or (self.k and max(labels) + shift > self.k):
            raise WrongShape(f"labels run from 1 to {self.k or 'K'}")
        note = "Your labels start from 0, so 1 was added to each." if shift else ""
        return tuple(label + shift for label in labels), note

    def share(self, key: tuple[int, ...], value: tuple[int, ...], decimals: int) -> Fraction:
        right = [a == b for a, b in zip(key, value)]
        # The given labels are mostly right already: a share is for those who found a move.
        moves = [found for found, old, new in zip(right, self.given, key) if old != new]
        return Fraction(0) if len(set(value)) == 1 or (moves and not any(moves)) else Fraction(sum(right), self.n)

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

    def crossed(self, key: Any, first: Any, second: Any) -> tuple[int, ...]:
        return tuple(b if a == right else right if a == b else a for right, a, b in zip(key, first, second))

    def reduce(self, value: tuple[int, ...]) -> Fraction:
        return Fraction("".join(map(str, value)))

    @property
    def reduction(self) -> str:
        return "Write the labels in order as the digits of one number."


class Set(AnswerType, frozen=True):
    among: int | None = None  # members run from 1 to this
    noun: str = msgspec.field(default_factory=lambda: "point")
    barred: tuple[int, ...] = ()  # what the question itself rules out, like a cell as its own neighbour
    own_words: ClassVar[str] = "(?i:x|p|c|mu)_?[0-9]+"

    @property
    def expected(self) -> str:
        return f"a set of {self.noun} numbers, as {{i, j, ...}}, or {{}} for none"

    @property
    def rounds(self) -> bool:
        return False

    def bare(self) -> Self:
        return replace(self, barred=())

    def spellings(self, text: str) -> Iterator[str]:
        if re.search(r"\} *(?:and|&|-)\s*\{", text):
            raise Unreadable("it combines sets; list the members themselves")
        text = _MEMBER.sub("", list_text(re.sub(r"\} *(?:or|\|)\s*\{", ",", text))).replace("#", "")
        if (digits := text.strip("{}[]()")).isdigit() and (self.among or 10) < 10:
            text = ",".join(digits)  # among fewer than ten, 25 can only be 2 and 5
        return dialects.spaced("{}" if _NO_MEMBERS.fullmatch(text) else text)

    def fit(self, parsed: Value) -> tuple[tuple[Fraction, ...], str]:
        members = set() if unwrap(parsed) is None else set(map(one_number, entries(parsed, None)))
        if self.among and not members <= set(range(1, self.among + 1)):
            raise WrongShape(f"the {self.noun}s are numbered from 1 to {self.among}")
        return tuple(sorted(members)), ""

    def accepts(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> bool:
        return len(key) == len(value) and all(
            a == b if a.denominator == 1 else rounding.close(a, b, decimals) for a, b in zip(key, value)
        )

    def share(self, key: tuple[Fraction, ...], value: tuple[Fraction, ...], decimals: int) -> Fraction:
        if not key or len({*value, *self.barred}) == self.among:
            return Fraction(0)
        found = len(set(key) & set(value))
        return Fraction(max(found - (len(value) - found), 0), len(key))

    def dump(self, value: Any) -> list[int]:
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

    def crossed(self, key: Any, first: Any, second: Any) -> tuple[int, ...]:
        return tuple(sorted(set(key) ^ set(first) ^ set(second)))

    def reduce(self, value: tuple[int, ...]) -> Fraction:
        # Powers of two, so that no other set gives the same number.
        return Fraction(sum(2 ** int(member) for member in value))

    @property
    def reduction(self) -> str:
        return f"Give the sum of $2^i$ over the {self.noun} numbers $i$ in your answer (0 if there are none)."
