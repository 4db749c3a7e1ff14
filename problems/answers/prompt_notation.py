"""Rewrite answers that use the prompt's own notation, so that the parser sees only numbers.

There are two cases, and the answer types call these before they parse a student's text:

- The answer picks numbered things, and the student names them: `numbers_for_names` turns "{P1, P4}" into "{1, 4}".
- The prompt gives a word a number, as in "1 for lasso": `with_values` then turns "lasso" into "(1)".
"""

import re
from collections.abc import Sequence

# The things that the built-in questions number. A question that numbers some other thing should add its noun here.
_NOUNS = (
    "point|cluster|cell|statement|labelling|candidate|option|arrow|curve|component|function|kernel|classifier|feature"
    "|split|step|model|figure"
)
# The name of a numbered thing, as in "P4", "w_{2}", "lambda3", "arrow 3" or "points x2".
_NAME = re.compile(
    rf"""(?ix)
    (?<![\w.])                                   # at the start of a word, so that 1e5 and log2 are left alone
    (?: (?:{_NOUNS})s?\ ?                        # a noun alone: "arrow 3"
      | (?:(?:{_NOUNS})s?\ )?                    # or perhaps a noun, and then
        (?:[^\W\d_]|mu|lambda|alpha|xi|sigma) _? # one letter, which may be a Greek one spelt out: "point x_2"
    )
    (?: \{{(?P<braced>[0-9]+)\}} | (?P<bare>[0-9]+) )
    (?![\w(]|\ *[=:])                            # but not f1(x), or the x1 of "x1 = 3", which only labels a value
    """
)


def numbers_for_names(text: str) -> str:
    """Return the text with each name of a numbered thing replaced by its number."""
    return _NAME.sub(lambda name: name["braced"] or name["bare"], text)


def with_values(text: str, names: Sequence[tuple[str, str]]) -> str:
    """Return the text with each of the names replaced by its value, in brackets. Longer names go first."""
    for name, value in sorted(names, key=lambda pair: -len(pair[0])):
        # The name must not be part of a longer word, though a digit may come before it, as in 2n. Nor is it replaced
        # before "=", where it only labels what follows it.
        text = re.sub(rf"(?i)(?<![a-z_]){re.escape(name)}(?!\w| *=)", f"({value})", text)
    return text
