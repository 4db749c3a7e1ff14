"""The answer type for a word or short phrase, such as "lasso".

"K-Means", "k means" and "kmeans" count as one word. base.py says what each method of an answer type is for.
"""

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
# Spaces and underscores, which make no difference to a word.
_SPACING = re.compile(r"[\s_]+")
# The dashes and the minus sign of Unicode, which all count as a hyphen.
_DASH = re.compile("[‐‑–−]")
# A hyphen beside a word, as in k-means or 1-norm. Between single letters or numbers, as in n-1, it is a minus sign.
_HYPHEN = re.compile(r"(?<=[^\W\d]{2})-(?=\w)|(?<=\w)-(?=[^\W\d]{2})")
_BEFORE_A_NUMBER = re.compile(r"(?<=[^\W\d])-(?=\d)")  # a hyphen after a letter, as in L-1
# A run of raised characters, so that x² can be rewritten as x^2.
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿⁱᵀᵈᵏ⁺⁻]+")
# A ^ that follows something, and its exponent: the "2" of x^2, the "-1" of A^-1, or the "(n+1)" of x^(n+1).
_POWER = re.compile(r"(?<=.)\^(-?[\w^]+|\([^()]*\))")
# The signs that TeX cannot print inside \text, each as it is written outside.
_SIGNS = {"&": r"\&", "#": r"\#", "%": r"\%", "_": r"\_", "~": r"{\sim}", "^": r"{\wedge}"}
_QUOTES = "\"'`‘’“”*"


def _bare(text: str) -> str:
    """Return the text without the quotes, brackets and full stop round it. The signs of w* and f' stay."""
    text = text.strip().removesuffix(".").strip()
    if text.startswith(tuple(_QUOTES)):
        return _bare(text[1:-1] if text.endswith(tuple(_QUOTES)) else text[1:])
    inside = text[1:-1]
    return _bare(inside) if text[:1] + text[-1:] == "()" and "(" not in inside else text


def folded(word: str) -> str:
    """Return the form in which two words are compared: case and spacing are ignored."""
    plain = _TEX.sub("", word.replace(r"\ell", "l"))
    plain = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(r"^\g<0>", plain))
    return _HYPHEN.sub("", _SPACING.sub("", _DASH.sub("-", _bare(plain)))).casefold()


def _stands_for(typed: str, listed: str) -> bool:
    """Return whether a student's word is the listed one. They may write L-1 for L1, but not n1 for n-1."""
    word = folded(typed)
    return folded(listed) in (word, _BEFORE_A_NUMBER.sub("", word))


def _text_tex(text: str) -> str:
    """Return TeX that prints this text with all its signs."""
    pieces = re.split(f"([{re.escape(''.join(_SIGNS))}])", text)
    return "".join(_SIGNS.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece)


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
        return Reading("blank") if word in ("", "Ellipsis") else Reading("read", word, word)  # how Python prints `...`

    def accepts(self, key: str, value: str, decimals: int) -> bool:
        return _stands_for(value, key)

    def unsure(self, key: str, value: str) -> str:
        is_listed = any(_stands_for(value, word) for word in self.wrong)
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
        pieces = _POWER.split(_TEX.sub("", value))  # every second piece is an exponent
        return "".join(
            f"^{{{_text_tex(piece)}}}" if place % 2 else _text_tex(piece) for place, piece in enumerate(pieces)
        )

    def typed(self, value: str) -> str:
        return f'"{value}"'

    def nudge(self, value: str, random: Random) -> str:
        return random.choice(self.wrong or (value,))
