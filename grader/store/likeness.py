"""A rough form of an answer, for telling when one may be a copy of another. No mark depends on it.

Two students who copy may write the same answer in different ways. `likeness` rounds every decimal and fraction in a
text, so that "[1/3, 2.50]" and "[0.333, 2.5]" both become "[0.33, 2.5]", and can be compared as text.
"""

import re
from functools import lru_cache

_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+|/[0-9]+)")  # a decimal or a fraction


@lru_cache(1 << 16)
def _short(number: str) -> str:
    """Return a decimal or a fraction to two places, or to two digits if it is small."""
    top, _, bottom = number.partition("/")
    value = float(top) / (float(bottom or 1) or 1) + 1e-9  # so that an exact half rounds up
    return f"{value:.2g}" if value < 0.1 else f"{value:.2f}".rstrip("0").rstrip(".")


@lru_cache(1 << 16)
def likeness(text: str) -> str:
    """Return a form of an answer in which equal numbers look alike, as 4/23 and 0.174 do."""
    text = text[:200]
    return (_NUMBER.sub(lambda match: _short(match[0]), text) if "/" in text or "." in text else text).strip('"')
