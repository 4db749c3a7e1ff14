"""Lists of text replacements, applied in order."""

import re
from collections.abc import Callable

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


def rules(*pairs: tuple[str, str | Callable[[re.Match[str]], str]]) -> tuple[Rule, ...]:
    return tuple((re.compile(pattern), replacement) for pattern, replacement in pairs)


def rewrite(text: str, steps: tuple[Rule, ...]) -> str:
    for pattern, replacement in steps:
        text = pattern.sub(replacement, text)
    return text
