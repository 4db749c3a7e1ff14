"""What every answer type does, and the one way in which they all read text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, ClassVar, Literal, Self

import msgspec

from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Refused, Unreadable, Value

_LIST_ARITHMETIC = re.compile(r"\]\)? *[*+]|\* *\(?\[")


class WrongShape(Exception):
    """Readable, but not the kind of thing that the prompt asks for."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What a text says. It knows nothing of the key, so a graded notebook may show all of it."""

    state: Literal["read", "blank", "misshapen", "unreadable", "refused"]
    value: Any = None
    read_as: str = ""
    note: str = ""


class AnswerType(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True):
    """A value is built from Fractions, integers and tuples. Its JSON form has rationals as strings."""

    # Names that mean something in an answer of this type, whatever the student's own code has bound them to.
    own_words: ClassVar[str] = ""
    # Does [1] * 3 repeat the list, as in Python? Where both are tried, the shape picks.
    python_lists: ClassVar[tuple[bool, ...]] = (False, True)
    plainest_wins: ClassVar[bool] = False

    @property
    def expected(self) -> str:
        """The form of an answer, in words that are never themselves an answer."""
        raise NotImplementedError

    @property
    def rounds(self) -> bool:
        """Does the rounding rule apply?"""
        return True

    def bare(self) -> Self:
        """Only what reading needs: nothing of one student's data."""
        return self

    def spellings(self, text: str) -> Iterable[str]:
        """Each way in which tidy text could be meant, the plainest first."""
        raise NotImplementedError

    def fit(self, parsed: Value) -> tuple[Any, str]:
        """The value, with a note for the student, or WrongShape."""
        raise NotImplementedError

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return bool(key == value)

    def confuses(self, key: Any, other: Any, decimals: int) -> bool:
        """Could `other` pass for the key once a student has rounded it?"""
        return self.accepts(key, other, decimals)

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        """The share of a wrong answer's entries that earn marks."""
        return Fraction(0)

    def dump(self, value: Any) -> Any:
        raise NotImplementedError

    def load(self, stored: Any) -> Any:
        raise NotImplementedError

    def show(self, value: Any) -> str:
        raise NotImplementedError

    def tex(self, value: Any) -> str:
        raise NotImplementedError

    def typed(self, value: Any) -> str:
        """As a student would write it after the `=`, so that the cell runs."""
        return self.show(value)

    def nudge(self, value: Any, random: Random) -> Any:
        """A well-formed value close to this one, for a choice that lacks options."""
        raise NotImplementedError

    def crossed(self, key: Any, first: Any, second: Any) -> Any:
        """What two departures from the key would give together, or None."""
        return None

    def reduce(self, value: Any) -> Fraction:
        """The one number that stands for the value in the `number` form."""
        raise NotImplementedError

    @property
    def reduction(self) -> str:
        """How a student makes that number, in Markdown."""
        return ""

    def read(self, text: str) -> Reading:
        try:
            plain = tidy(text)
            if plain in ("", "...", "Ellipsis"):
                return Reading("blank")
            return self.read_tidy(plain.removeprefix("...").lstrip())
        except Unreadable as reason:
            state: Any = "refused" if isinstance(reason, Refused) else "unreadable"
            return Reading(state, note=f"Could not be read: {reason}. Expected {self.expected}.")

    def read_tidy(self, text: str) -> Reading:
        readings: list[Reading] = []
        faults: list[Exception] = []
        for spelling in dict.fromkeys(self.spellings(text)):
            for python_lists in self.python_lists if _LIST_ARITHMETIC.search(spelling) else (False,):
                try:
                    value, note = self.fit(evaluate(spelling, python_lists=python_lists))
                except (Unreadable, WrongShape) as fault:
                    faults.append(fault)
                    continue
                if all(value != reading.value for reading in readings):
                    readings.append(Reading("read", value, self.show(value), note))
        if len(readings) > 1 and not self.plainest_wins:
            raise Refused(f"it can mean {readings[0].read_as} or {readings[1].read_as}")
        if readings:
            return readings[0]
        # A doubt outranks a wrong shape, because a doubt goes to a person and a wrong shape scores 0.
        worst = min(faults, key=lambda fault: (not isinstance(fault, Refused), isinstance(fault, Unreadable)))
        if isinstance(worst, Unreadable):
            raise worst
        note = f"Wrong shape: {worst}. Expected {self.expected}."
        return Reading("misshapen", read_as=" ".join(text.split()), note=note)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
