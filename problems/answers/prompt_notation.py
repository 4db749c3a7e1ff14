"""Rewrite answers that use the prompt's own notation, so that the parser sees only numbers.

A student may name a numbered thing, as in "P4" for point 4, or use a word to which the prompt has given a number.
"""

import re
from collections.abc import Sequence

_NOUNS = (
    "point|cluster|cell|statement|labelling|candidate|option|arrow|curve|component|function|kernel|classifier|feature"
    "|split|step|model|figure"
)
# The name of a numbered thing, as in "P4", "w_{2}", "lambda3", "arrow 3" or "points x2".
_NAME = re.compile(
    rf"""(?ix) (?<![\w.])
    (?: (?:{_NOUNS})s?\ ? | (?:(?:{_NOUNS})s?\ )? (?:[^\W\d_]|mu|lambda|alpha|xi|sigma) _? )
    (?: \{{([0-9]+)\}} | ([0-9]+) ) (?![\w(]|\ *[=:])"""
)


def numbers_for_names(text: str) -> str:
    """Return the text with each name of a numbered thing replaced by its number."""
    return _NAME.sub(lambda name: name[1] or name[2], text)


def with_values(text: str, names: Sequence[tuple[str, str]]) -> str:
    """Return the text with each of the names replaced by its value, in brackets. Longer names go first."""
    for name, value in sorted(names, key=lambda pair: -len(pair[0])):
        # A name before "=" only labels what follows it.
        text = re.sub(rf"(?i)(?<![a-z_]){re.escape(name)}(?!\w| *=)", f"({value})", text)
    return text
