"""The answer type for a reply in the student's own words, which only a person can mark.

The methods for a key do nothing here, since there is none. base.py says what each method of an answer type is for.
"""

from typing import Any

from problems.answers.base import AnswerType, Reading
from problems.words import utf8_safe

MAX_TEXT = 30_000  # characters: a spreadsheet's cell holds little more


def clipped(text: str) -> str:
    """Return the text cut to the limit, with a note of any cut for whoever marks it."""
    if len(text) <= MAX_TEXT:
        return utf8_safe(text)
    return utf8_safe(text[:MAX_TEXT]) + f"\n[It goes on past {MAX_TEXT:,} characters: read the rest in the file.]"


class Written(AnswerType, frozen=True):
    """An answer in words. It has no key, and is never accepted: marking sends it to a person."""

    @property
    def expected(self) -> str:
        return "your own words"

    @property
    def rounds(self) -> bool:
        return False

    def read(self, text: str) -> Reading:
        return Reading("blank") if text.strip() in ("", "...", "…") else Reading("read", text)

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return False

    def dump(self, value: Any) -> str:
        return ""

    def load(self, stored: Any) -> str:
        return ""

    show = tex = dump
