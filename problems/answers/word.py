"""The answer type for a word or short phrase, such as "lasso"."""

import re
import unicodedata
from fractions import Fraction
from random import Random
from typing import Self

from msgspec.structs import replace

from problems.answers.base import AnswerType, Reading

MAX_LENGTH = 200
# A command that only sets a font, or one of TeX's own signs.
_TEX = re.compile(r"\\(?:text|mathrm|mathbf|operatorname)\b|[\\${}]")
# Spaces and underscores, and a hyphen or dash that joins a word to what follows. A minus sign stays.
_SPACING = re.compile(r"[\s_]+|(?<=[^\W\d_])\s*[-‐‑–](?=\s*\w)|(?<=\d)[-‐‑–](?=[^\W\d_])")
_AROUND = " \t\r\n\"'`‘’“”*"


def _bare(text: str) -> str:
    """Return the text without the quotes, brackets and full stop round it."""
    text = text.strip(_AROUND).removesuffix(".").strip(_AROUND)
    inside = text[1:-1]
    return _bare(inside) if text[:1] + text[-1:] == "()" and "(" not in inside else text


def folded(word: str) -> str:
    """Return the form in which two words are compared: case and spacing are ignored."""
    plain = unicodedata.normalize("NFKC", _TEX.sub("", word.replace(r"\ell", "l"))).replace("−", "-")
    return _SPACING.sub("", _bare(plain)).casefold()


class Word(AnswerType, frozen=True):
    """An answer that is a word.

    Only a word that the author has listed gets a mark. Any other may be a synonym, so it goes to a person.
    """

    wrong: tuple[str, ...] = ()  # the words that the author has listed as wrong
    is_text = True

    @property
    def expected(self) -> str:
        return "a word or short phrase, in quotes"

    @property
    def rounds(self) -> bool:
        return False

    def read(self, text: str) -> Reading:
        if len(text) > MAX_LENGTH:
            return Reading("refused", note=f"It is longer than {MAX_LENGTH} characters. Expected {self.expected}.")
        word = " ".join(_bare(text.strip().removeprefix("...").removeprefix("…")).split())
        return Reading("blank") if word in ("", "Ellipsis") else Reading("read", word, word)

    def accepts(self, key: str, value: str, decimals: int) -> bool:
        return folded(key) == folded(value)

    def unsure(self, key: str, value: str) -> str:
        is_listed = folded(value) in map(folded, self.wrong)
        return "" if is_listed else f"“{value}” is not among the words that are known to be right or wrong."

    def share(self, key: str, value: str, decimals: int) -> Fraction:
        return Fraction(0)

    def why(self, key: str, value: str, decimals: int) -> str:
        return "It is not the right word."

    def without_answers(self) -> Self:
        return replace(self, wrong=())

    def dump(self, value: str) -> str:
        return value

    def load(self, stored: str) -> str:
        return stored

    show = dump

    def tex(self, value: str) -> str:
        return r"\text{" + re.sub(r"[\\{}$&#%^_~\"]", "", _TEX.sub("", value)) + "}"

    def typed(self, value: str) -> str:
        return f'"{value}"'

    def nudge(self, value: str, random: Random) -> str:
        return random.choice(self.wrong or (value,))
