"""The answer type for a vector that counts only up to a multiple or up to its sign, such as an eigenvector.

Where the key is (1, 2), a student may give (-2, -4) or (0.45, 0.89). multiples.py looks for the scale that they chose.
base.py says what each method of an answer type is for.
"""

from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import rounding
from problems.answers.base import AnswerType, WrongShape, agreement, list_as_number_rule
from problems.answers.multiples import (
    Coefficients,
    facing_right,
    far_apart,
    leading,
    negated,
    roughly,
    scales,
    simplest,
)
from problems.answers.nudging import nudged_entry
from problems.answers.shapes import EntryLayout
from problems.answers.vector import RATIO, Vector, list_spellings, point_tex
from problems.parsing import closed
from problems.parsing.values import Value
from problems.words import counted


def _length(row: Coefficients) -> Fraction:
    """Return a vector's Euclidean length, exactly."""
    return closed.power(sum((entry * entry for entry in row), Fraction(0)), Fraction(1, 2))


def _parallel(key: Coefficients, value: Coefficients, decimals: int) -> bool:
    """Return whether the value is a multiple of the key, as far as its rounding shows."""
    # At a scale of the student's own choosing, whole numbers are meant exactly.
    if all(entry.denominator == 1 for entry in value):
        value = tuple(map(Fraction, value))
    return any(scales(key, value, rounding.close, rounding.at_scale_of(value, decimals)))


class Direction(AnswerType, frozen=True):
    """An answer that is a direction.

    Any multiple but zero is right. With `unit` or `sign_only`, only the key and its negative are.
    """

    size: int
    unit: bool = False  # the prompt asks for unit length, and the key has it
    sign_only: bool = False  # its length is fixed but need not be 1, as with the scores along a component

    @property
    def scaled(self) -> bool:
        """Return whether the length is fixed, so that only the sign is free."""
        return self.unit or self.sign_only

    @property
    def is_scale_free(self) -> bool:
        return not self.scaled

    @property
    def expected(self) -> str:
        if self.sign_only:
            return f"a list of {counted(self.size, 'number')}, as [a, b, ...], or its negative"
        written = f"({', '.join('abc'[: self.size])})" if self.size <= 3 else f"[a, b, ...] with {self.size} entries"
        return f"a unit vector of either sign, as {written}" if self.unit else f"a vector of any length, as {written}"

    def spellings(self, text: str) -> Iterator[str]:
        text = text.removeprefix("±").removeprefix("+-").removeprefix("+/-").lstrip()
        # Where any multiple is right, the ratio 1:2 is the direction (1, 2).
        return list_spellings(text.replace(":", ",") if self.is_scale_free and RATIO.fullmatch(text) else text)

    def fit(self, parsed: Value) -> Coefficients:
        row: Coefficients = Vector((self.size,)).fit(parsed)
        if not any(row) and not self.sign_only:
            raise WrongShape("the zero vector has no direction")
        return row

    def accepts(self, key: Coefficients, value: Coefficients, decimals: int) -> bool:
        if self.scaled:
            return any(all(agreement(row, value, decimals)) for row in (key, negated(key)))
        return _parallel(key, value, decimals)

    def confuses(self, key: Coefficients, other: Coefficients, decimals: int) -> bool:
        if far_apart(key, other):  # by a wider angle than rounding could bridge
            return False
        multiples = [other]
        if any(other) and not self.scaled:  # as students write it: with unit length, or with an entry of 1
            exact_row = tuple(map(Fraction, other))
            multiples += [
                tuple(entry / size for entry in exact_row)
                for size in (Fraction(_length(exact_row)), *exact_row)
                if size
            ]
        return any(AnswerType.confuses(self, key, row, decimals) for row in multiples)

    def _aligned(self, key: Coefficients, value: Coefficients, decimals: int) -> Coefficients:
        """Return the key with the sign that agrees better."""
        return max(key, negated(key), key=lambda row: sum(agreement(row, value, decimals)))

    def share(self, key: Coefficients, value: Coefficients, decimals: int) -> Fraction:
        # One entry of a direction can always be matched by a choice of sign or scale.
        return super().share(self._aligned(key, value, decimals), value, decimals) if self.sign_only else Fraction(0)

    def near(self, key: Coefficients, value: Coefficients, decimals: int) -> bool:
        # It has the right direction at the wrong length, or it is in decimals within an eighth of a multiple of the
        # key.
        if (self.scaled and _parallel(key, value, decimals)) or roughly(key, value):
            return True
        return any(AnswerType.near(self, row, value, decimals) for row in (key, negated(key)))

    def why(self, key: Coefficients, value: Coefficients, decimals: int) -> str:
        if self.scaled and _parallel(key, value, decimals):
            return "It has the right direction, but " + ("not unit length." if self.unit else "the wrong length.")
        if self.scaled:
            return super().why(self._aligned(key, value, decimals), value, decimals)
        if roughly(key, value):
            return "It is near the right direction, but not near enough: give more digits, and round only at the end."
        return "It is not a multiple of the right vector."

    @property
    def number_form_rule(self) -> str:
        if self.scaled:
            first_step = "Choose the sign so that its first entry that is not 0 is positive."
        else:
            first_step = "Scale it so that its first entry that is not 0 is 1."
        return f"{first_step} {list_as_number_rule(self.size)}"

    def number_form_terms(self, value: Coefficients) -> list[tuple[int, Any]]:
        standard = facing_right(value) if self.scaled else tuple(entry / leading(value) for entry in value)
        return super().number_form_terms(standard)

    @property
    def entry_layout(self) -> EntryLayout:
        return EntryLayout(((1, self.size),), depth=1, free="sign" if self.scaled else "scale")

    def as_option(self, value: Coefficients) -> Coefficients:
        """Return the vector with a positive first entry, and in lowest terms if its length is free."""
        return facing_right(value if self.scaled else simplest(value))

    def show(self, value: Coefficients) -> str:
        return Vector((self.size,), listed=self.sign_only).show(value)

    def tex(self, value: Coefficients) -> str:
        return point_tex(value)

    def nudge(self, value: Coefficients, random: Random) -> Coefficients:
        if not self.scaled:
            moved = nudged_entry(simplest(value), random)
            return simplest(moved) if any(moved) else value
        # Mostly the entries are shuffled, which keeps the length. Otherwise the key could be the only unit vector.
        if random.random() < 0.8:
            signs = [random.choice((1, -1)) if self.unit else 1 for _ in value]
            return tuple(sign * entry for sign, entry in zip(signs, random.sample(value, len(value))))
        moved = nudged_entry(value, random)
        return tuple(entry / _length(moved) for entry in moved) if self.unit and any(moved) else tuple(moved)
