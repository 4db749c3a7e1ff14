"""Rewrite what pandas, NumPy and SymPy show as one line that the grammar of answers reads.

Where a student's code computes an answer, its value is taken from the output that the notebook saved. That output may
be a table or a drawing on several lines. `one_line` turns this DataFrame into "[[1, 2], [3, 4]]":

       x  y
    0  1  2
    1  3  4
"""

import re

from problems.parsing.plain.pretty_printed import flattened
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Refused

_WORD = re.compile(r"\S+")  # one entry of a printed row
_SERIES_FOOT = re.compile(r"(?:Name: .*, )?dtype: \w+")  # pandas' last line
_NUMBERED = re.compile(r"\D*([0-9]{1,9})")  # a row's or a column's name, such as 2 or x2
_AXES = ("x", "y", "z")


def _without_noise(number: re.Match[str]) -> str:
    return repr(round(float(number[0]), 10))


# Rewrites that remove what Python prints beside a value.
_BESIDE_THE_VALUE = rules(
    # "2.9999999999999996" → 3: a decimal that stands alone, with nine 0s or 9s in a row and then a few stray digits.
    (r"(?<![\w.])[0-9]{1,9}\.[0-9]*?(?:0{9}|9{9})[0-9]{1,7}(?![\w.])", _without_noise),
    (r"(?<=[0-9. ])[-+]0\.?0*(?:e\+00)? *j|\bnp\.complex[0-9]+", ""),  # "2.+0.j" → "2.", as for real eigenvalues
    (r"^(?:Index|dict_keys|dict_values)\((\[[^][]*\])[^][]*\)$", r"\1"),  # "dict_keys([1, 2])" → "[1, 2]"
    (r"\b\w+\(x=([^(),]+), y=([^(),]+)\)", r"(\1, \2)"),  # "Point(x=1, y=2)" → "(1, 2)"
    (r"\nCategories \(.*$", ""),  # the last line of a pandas Series of categories
)


def _in_order(names: list[str]) -> None:
    """Refuse rows or columns whose names show that they have been reordered, as by a sort."""
    numbers = [int(match[1]) for name in names if (match := _NUMBERED.fullmatch(name))]
    axes = [name.lower() for name in names if name.lower() in _AXES]
    if numbers != sorted(numbers) or axes != sorted(axes):
        raise Refused("its rows or columns are not in order")


def _series(lines: list[str]) -> str:
    """Return the values of a pandas Series, as a list."""
    rows = [words for line in lines if len(words := line.split(None, 1)) == 2]
    _in_order([name for name, _ in rows])
    # A value is what follows the last double space, since an index may have several columns.
    return f"[{', '.join(value.rpartition('  ')[2] for _, value in rows)}]"


def _words_by_end(line: str) -> dict[int, str]:
    """Return a line's words, by the position at which each ends. A word at the margin is only the row's name."""
    return {word.end(): word[0] for word in _WORD.finditer(line) if word.start() > 0}


def _frame(head: str, lines: list[str]) -> str:
    """Return a DataFrame's entries as a list of rows. pandas ends each under the end of its column's name."""
    columns, rows = _words_by_end(head), [_words_by_end(line) for line in lines]
    if rows and not rows[0].keys() & columns:  # a line with nothing under any column only names the index
        rows, lines = rows[1:], lines[1:]
    ends = [end for end in columns if all(end in row for row in rows)]
    if not rows or not ends or any(line[:1].isspace() for line in lines):
        raise Refused("its columns cannot be told apart")
    _in_order([line.split()[0] for line in lines])
    _in_order([columns[end] for end in ends])
    written_rows = ["[" + ", ".join(row[end] for end in ends) + "]" for row in rows]
    return "[" + ", ".join(written_rows) + "]"


def one_line(text: str) -> str:
    """Return a saved output as one line of text, without what only surrounds its value."""
    text = rewrite(text, _BESIDE_THE_VALUE)
    lines = text.strip("\n").split("\n")
    if len(lines) == 1 or lines[0].startswith("$"):  # LaTeX is read as it is
        return text
    if _SERIES_FOOT.fullmatch(lines[-1]):
        return _series(lines[:-1])
    if (line := flattened(text)) != text:  # mathematics that is drawn over several lines, as SymPy's pprint does
        return line
    is_frame = "  " in lines[0] and not any(bracket in lines[0] for bracket in "([{")
    return _frame(lines[0], lines[1:]) if is_frame else text
