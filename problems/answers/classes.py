"""The answer type for a classifier's predictions, in the question's own two labels, such as -1 and +1.

base.py says what each method of an answer type is for.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import exact, reasons
from problems.answers.base import AnswerType, Reading, WrongShape
from problems.answers.number import one_number
from problems.answers.reading import Doubtful, ListArithmetic, read_spellings
from problems.answers.shapes import Picks
from problems.answers.vector import entries, list_text
from problems.parsing import dialects
from problems.parsing.values import Value
from problems.words import counted

# The word before a label, as in "class 1" or "label -1".
_NAME = re.compile(r"(?i)\b(?:class|label) ?(?=[-+0-9])")
# A sign or a word that stands for +1 or -1, as in "[+, -, +]". The group is there if it is -1. A sign that has a number
# or a bracket after it is only that number's sign.
_SIGN = re.compile(r"(?i)\+(?:ve)?(?! ?[0-9(\[])|\bpositive\b|(-(?:ve)?(?! ?[0-9(\[.])|\bnegative\b)")
# A word that stands for 1 or 0: "yes", "False" or NumPy's "np.True_". The group is there if it is 1.
_TRUTH = re.compile(r"(?i)\b(?:np\.)?(?:(true|yes)|false|no)_?\b")
# The place between two signed labels that are written with nothing to part them, as in "-1-1+1".
_BEFORE_SIGN = re.compile(r"(?<=[0-9])(?=[-+][0-9])")


class Classes(AnswerType, frozen=True):
    """An answer that is a label for each of `n` points.

    Without `n` it is a single label, which is stored as an integer.
    """

    n: int | None = None
    labels: tuple[int, int] = (-1, 1)

    @property
    def either(self) -> str:
        """Return the two labels in words, such as "-1 or +1"."""
        return " or ".join(self.picks.values)

    @property
    def picks(self) -> Picks:
        has_signs = min(self.labels) < 0
        names = tuple(f"{label:+}" if has_signs else str(label) for label in self.labels)
        return Picks(names, points=self.n or 0, positive_label=max(self.labels))

    @property
    def expected(self) -> str:
        if self.n is None:
            return f"one label, {self.either}"
        return f"a list of {counted(self.n, 'label')} in order, each {self.either}"

    @property
    def rounds(self) -> bool:
        return False

    def spellings(self, text: str) -> Iterator[str]:
        text = list_text(_NAME.sub("", text).strip())
        if set(self.labels) == {-1, 1}:
            text = _SIGN.sub(lambda sign: " -1 " if sign[1] else " 1 ", text).strip()
        elif set(self.labels) == {0, 1}:
            text = _TRUTH.sub(lambda truth: "1" if truth[1] else "0", text)
        if (digits := text.strip("[]()")).isdigit() and len(digits) == self.n:  # as in 0110
            text = ",".join(digits)
        yield from dialects.spaced(text)
        if _BEFORE_SIGN.search(text):
            yield Doubtful(_BEFORE_SIGN.sub(",", text))

    def _read(self, text: str) -> Reading:
        return read_spellings(self, text, self.spellings(text), ListArithmetic.PYTHON)

    def fit(self, parsed: Value) -> Any:
        numbers = [one_number(item) for item in entries(parsed, self.n or 1, "label")]
        if any(number not in self.labels for number in numbers):
            raise WrongShape(f"a label in this question is {self.either}")
        return tuple(map(int, numbers)) if self.n else int(numbers[0])

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return bool(key == value)

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        # A coin gets half of them right, so each wrong label cancels a right one.
        return max(2 * super().share(key, value, decimals) - 1, Fraction(0))

    def near(self, key: Any, value: Any, decimals: int) -> bool:
        return self.share(key, value, decimals) >= Fraction(3, 5)  # that is, four labels in five are right

    def why(self, key: Any, value: Any, decimals: int) -> str:
        return reasons.wrong_labels(key, value) if self.n else "It is the other label."

    @property
    def number_form_rule(self) -> str:
        if self.n is None:
            return f"Give the label, {self.either}."
        return f"Give the sum of $2^i$ over the places $i$, from 1, whose label is {max(self.labels)} (0 if none is)."

    def number_form_terms(self, value: Any) -> list[tuple[int, Any]]:
        if not self.n:
            return super().number_form_terms(value)
        return [(1, 2**place) for place, label in enumerate(value, 1) if label == max(self.labels)]

    def dump(self, value: Any) -> Any:
        return exact.map_numbers(int, value, list)

    def load(self, stored: Any) -> Any:
        return exact.map_numbers(int, stored)

    def nudge(self, value: Any, random: Random) -> Any:
        """Return the answer with one label changed to the other."""
        if self.n is None:
            return sum(self.labels) - value
        index = random.randrange(self.n)
        return (*value[:index], sum(self.labels) - value[index], *value[index + 1 :])
