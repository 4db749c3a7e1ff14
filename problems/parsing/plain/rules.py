"""Ordered lists of regular-expression replacements, by which typed text is rewritten."""

import re
from collections.abc import Callable

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


def rules(*pairs: tuple[str, str | Callable[[re.Match[str]], str]]) -> tuple[Rule, ...]:
    """Return pairs of a pattern and its replacement, with each pattern compiled."""
    return tuple((re.compile(pattern), replacement) for pattern, replacement in pairs)


def rewrite(text: str, steps: tuple[Rule, ...]) -> str:
    """Return the text after each of the replacements in turn."""
    for pattern, replacement in steps:
        text = pattern.sub(replacement, text)
    return text
