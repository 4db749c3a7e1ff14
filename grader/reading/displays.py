"""Rewrite what pandas and SymPy lay out over several lines as one line that the grammar reads."""

import re

from problems.parsing.values import Refused

_WORD = re.compile(r"\S+")  # in a row
_SERIES_FOOT = re.compile(r"(?:Name: .*, )?dtype: \w+")  # pandas' last line
_BAR = re.compile(r"─+|-{2,}")  # of a fraction
_NUMBERED = re.compile(r"\D*([0-9]{1,9})")  # a row's or a column's name, such as 2 or x2
_NOISY = re.compile(r"(?<![\w.])[0-9]{1,9}\.[0-9]*?(?:0{9}|9{9})[0-9]{1,7}(?![\w.])")  # 2.9999999999999996
_MATRIX_SIDES = "⎡⎢⎣⎤⎥⎦[] "
_AXES = ("x", "y", "z")
_FIRST_AXIS = ("x", "x1", "0")  # what a first coordinate is called


def _in_order(names: list[str]) -> None:
    numbers = [int(match[1]) for name in names if (match := _NUMBERED.fullmatch(name))]
    axes = [name.lower() for name in names if name.lower() in _AXES]
    if numbers != sorted(numbers) or axes != sorted(axes):
        raise Refused("its rows or columns are not in order")


def _series(lines: list[str]) -> str:
    rows = [words for line in lines if len(words := line.split(None, 1)) == 2]
    _in_order([name for name, _ in rows])
    return f"[{', '.join(value.rpartition('  ')[2] for _, value in rows)}]"


def _frame(head: str, lines: list[str]) -> str:
    """pandas ends each entry under the end of its column's name."""
    columns = {word.end(): word[0] for word in _WORD.finditer(head) if word.start()}
    rows = [{word.end(): word[0] for word in _WORD.finditer(line) if word.start()} for line in lines]
    if rows and not rows[0].keys() & columns:  # the name of the index
        rows, lines = rows[1:], lines[1:]
    ends = [end for end in columns if all(end in row for row in rows)]
    if not rows or not ends or any(line[:1].isspace() for line in lines):
        raise Refused("its columns cannot be told apart")
    names = [line.split()[0] for line in lines]
    _in_order(names)
    _in_order([columns[end] for end in ends])
    first = columns[ends[0]].lower()
    if len(ends) > 1 and names[0].lower() in _FIRST_AXIS and first not in _FIRST_AXIS:
        raise Refused("its points may be its rows or its columns")
    return "[" + ", ".join(f"[{', '.join(row[end] for end in ends)}]" for row in rows) + "]"


def _fractions(top: str, middle: str, bottom: str) -> str:
    def fraction(bar: re.Match[str]) -> str:
        return f"(({top[bar.start() : bar.end()].strip()})/({bottom[bar.start() : bar.end()].strip()}))"

    under_bars = sum(
        len("".join(line[slice(*bar.span())].split())) for bar in _BAR.finditer(middle) for line in (top, bottom)
    )
    if under_bars != len("".join((top + bottom).split())):
        raise Refused("it is drawn over several lines")
    return _BAR.sub(fraction, middle)


def one_line(text: str) -> str:
    text = _NOISY.sub(lambda number: repr(round(float(number[0]), 10)), text)
    lines = text.strip("\n").split("\n")
    if len(lines) == 1 or lines[0].startswith("$"):
        return text
    if _SERIES_FOOT.fullmatch(lines[-1]):
        return _series(lines[:-1])
    if any(map(_BAR.search, lines)):
        if len(lines) != 3:
            raise Refused("it is drawn over several lines")
        return _fractions(*lines)
    if all(line[:1] in "⎡⎢⎣[" and line.rstrip()[-1:] in "⎤⎥⎦]" and line.count("[") < 2 for line in lines):
        rows = [row for line in lines if (row := line.strip(_MATRIX_SIDES))]
        return "[" + ", ".join(f"[{re.sub('  +', ', ', row)}]" for row in rows) + "]"  # two spaces part entries
    is_frame = "  " in lines[0] and not any(bracket in lines[0] for bracket in "([{")
    return _frame(lines[0], lines[1:]) if is_frame else text
