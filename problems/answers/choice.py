"""The answer type of a multiple-choice part: the letter of one option.

"b", "(B)" and "option B." are all read as B. base.py says what each method of an answer type is for.
"""

import re
from random import Random
from string import ascii_uppercase
from typing import ClassVar

from problems.answers.base import AnswerType, Reading
from problems.answers.shapes import Picks
from problems.parsing.values import Refused, Unreadable

# One letter, perhaps in brackets or after "option".
_LETTER = re.compile(r"(?i)(?:(?:option|choice|answer):? *)?[(\[{ ]*([a-z])[)\]},. ]*")


class Choice(AnswerType, frozen=True):
    """An answer that is one of `count` options, lettered from A. Its value is the capital letter."""

    count: int
    own_words: ClassVar[str] = "[A-Da-d]"
    is_text = True

    @property
    def letters(self) -> str:
        return ascii_uppercase[: self.count]

    @property
    def expected(self) -> str:
        return f"one letter from A to {self.letters[-1]}, in quotes"

    @property
    def rounds(self) -> bool:
        return False

    def _read(self, text: str) -> Reading:
        if match := _LETTER.fullmatch(text):
            letter = match[1].upper()
            if letter not in self.letters:
                raise Unreadable(f"there is no option {letter}")
            return Reading("read", letter, letter)
        # Several letters, as in "A or C".
        if re.fullmatch(r"(?i)\W*[a-h](?:\W+(?:or\W+|and\W+)?[a-h])+\W*", text[:200]):
            raise Refused("it names more than one option")
        raise Unreadable(f"“{text[:40]}” is not the letter of an option")

    def accepts(self, key: str, value: str, decimals: int) -> bool:
        return key == value

    def near(self, key: str, value: str, decimals: int) -> bool:
        return False

    def why(self, key: str, value: str, decimals: int) -> str:
        return f"Option {value} is not the right one."

    @property
    def least_chance(self) -> float:
        return 1 / len(self.letters)

    @property
    def picks(self) -> Picks:
        return Picks(tuple(self.letters), "option", are_letters=True)

    def dump(self, value: str) -> str:
        return value

    def load(self, stored: str) -> str:
        return stored

    show = dump

    def tex(self, value: str) -> str:
        return rf"\text{{{value}}}"

    def typed(self, value: str) -> str:
        return f'"{value}"'

    def nudge(self, value: str, random: Random) -> str:
        return random.choice(self.letters)
