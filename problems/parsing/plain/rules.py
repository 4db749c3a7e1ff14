"""Ordered lists of regular-expression replacements, by which typed text is rewritten."""

import re
from collections.abc import Callable
from functools import cache

Rule = tuple[str, str | Callable[[re.Match[str]], str]]
_compiled = cache(re.compile)  # on first use, since most commands need few of the rules


def rules(*pairs: Rule) -> tuple[Rule, ...]:
    """Return pairs of a pattern and its replacement, as `rewrite` takes them."""
    return pairs


def rewrite(text: str, steps: tuple[Rule, ...]) -> str:
    """Return the text after each of the replacements in turn."""
    for pattern, replacement in steps:
        text = _compiled(pattern).sub(replacement, text)
    return text
