"""Replace the names of classes and categories, such as "spam" or "H", by the numbers that a kind takes.

People give their own data to `solve` with names in it, and kinds compute only with numbers. Each function that replaces
names also returns their codes, such as {"ham": 0, "spam": 1}, to be shown beside the answer. The givens are a
question's data, by name, and `stated` holds them as the person wrote them.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from problems.answers import Number
from problems.kind import Given
from problems.questions.given import leaves, nested, plain

CLASSES = ("y", "predicted", "votes")  # the givens that may hold classes
_PAIRS = (("t", "h"), ("tails", "heads"), ("no", "yes"), ("false", "true"), ("failure", "success"))  # for 0 and 1
_NAME = re.compile(r"[-+](?:ve)?|[^\W\d][\w -]*")  # a sign, or words that start with a letter


def names_in(value: Any) -> list[str]:
    """Return the entries of a list of classes if all are names, such as "spam" or "+", or else an empty list."""
    entries = leaves(plain(value))
    are_words = all(isinstance(entry, str) and _NAME.fullmatch(entry) for entry in entries)
    # Words such as "pi" and "e" are numbers, so at least one entry must be a word that cannot be read as a number.
    return entries if are_words and any(Number().read(entry).state != "read" for entry in set(entries)) else []


def codes_of(names: Iterable[str]) -> dict[str, int]:
    """Return the number that stands for each class's name.

    Names count from 0 in alphabetical order, as in scikit-learn. The exceptions are signs, which stand for -1 and +1,
    and the usual pairs such as tails and heads.
    """
    order = sorted(set(names))
    if all(name[0] in "+-" for name in order):
        return {name: int(f"{name[0]}1") for name in order}
    for pair in _PAIRS:
        if all(name.lower() in pair for name in order):
            return {name: pair.index(name.lower()) for name in order}
    return {name: index for index, name in enumerate(order)}


def categories_of(given_type: type[Given], stated: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the givens that deal with named categories: a table, one more row, and perhaps its columns.

    These are the `table`, `row` and `columns` of `numbered_categories`. A kind whose data may hold names says so in its
    own `givens_with_names`. For any other kind the result is empty.
    """
    return given_type.givens_with_names(stated) if hasattr(given_type, "givens_with_names") else ()


def numbered_categories(
    stated: Mapping[str, Any], table: str, row: str, columns: str = ""
) -> tuple[dict[str, Any], list[dict[str, int]]]:
    """Return the givens with numbers for their categories' names, and each column's codes.

    `table` and `row` name the givens that hold the training rows and the one row to classify. `columns` names the
    given, if the kind has one, that lists the columns which hold categories.
    """
    # `plain` turns arrays and frames into lists, and `nested` adds or removes brackets to give so many levels of them.
    rows = nested(plain(stated.get(table)), 2) or []
    extra_rows = [] if stated.get(row) is None else [nested(plain(stated[row]), 1)]
    if not rows or None in rows or len(set(map(len, rows + extra_rows))) > 1:
        return dict(stated), []  # the table is missing or ragged, which `read_given` will report
    all_rows = rows + extra_rows
    # A column of numbers, or one that has lists in it, has no codes.
    codes = [codes_of(names_in(column)) if list(column) == leaves(column) else {} for column in zip(*all_rows)]
    if not any(codes):
        return dict(stated), []
    coded = [[code[cell] if code else cell for code, cell in zip(codes, cells)] for cells in all_rows]
    numbered = {**stated, table: coded[: len(rows)]}
    if extra_rows:
        numbered[row] = coded[-1]
    if columns:
        named = [number for number, code in enumerate(codes, 1) if code]
        numbered[columns] = [*(nested(plain(stated.get(columns)), 1) or ()), *named]
    return numbered, codes


def numbered_classes(stated: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, int]]:
    """Return the givens with numbers in place of their classes' names, and the number for each name."""
    lists = {name: names for name in CLASSES if (names := names_in(stated.get(name)))}
    codes = codes_of(category for names in lists.values() for category in names)
    return {**stated, **{name: [codes[category] for category in names] for name, names in lists.items()}}, codes
