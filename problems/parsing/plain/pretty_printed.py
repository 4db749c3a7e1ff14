"""Rewrite on one line what SymPy's pretty printer draws on several: fractions, powers, roots and matrices.

The text is treated as a picture, and read from left to right, one piece at a time. A fraction bar, a root or a tall
bracket cuts out smaller pictures, which are read in the same way. For example, this becomes "((1)/(e^(2)))":

    1
    ──
     2
    e
"""

import re
from itertools import groupby
from typing import NamedTuple

from problems.parsing.values import Refused, Unreadable

MAX_CELLS = 20_000
MAX_DEPTH = 12
Picture = list[str]  # lines of one length


class Piece(NamedTuple):
    """Some of a picture, written on one line. `row` is the line of the picture on which it stands."""

    row: int
    text: str


# A sign that the text is a drawing.
_DRAWN = re.compile(
    r"[─╲⎛⎡]"  # Unicode's bars, roots and tall brackets
    r"|\\/"  # a root in ASCII: \/ 2
    r"|(?<![-|:])--+(?![-|:>])"  # a fraction bar in ASCII, but not a Markdown table's |---| or an arrow -->
    r"|^\[ +\]$",  # the empty line between a matrix's rows
    re.MULTILINE,
)
# Euler's number on its own: not the e of 1e5 or of a word, and not one that has its exponent already.
_E = re.compile(r"(?<![\w.])[eℯ](?![\w^])")
# A line that may be nothing but exponents.
_EXPONENTS = re.compile("[-0-9/ ]+")
# A run of the characters of a fraction bar, or of the bar over a root.
_BAR, _ROOF = re.compile("─+|-+"), re.compile("_+")
_UNCLEAR = "it is drawn on several lines that do not line up"


def _is_drawn(text: str, picture: Picture) -> bool:
    """Return whether lines are one drawing, and not simply several lines of an answer."""
    if _DRAWN.search(text) or ("ℯ" in text and "^" not in text):
        return True
    if len(picture) > 2 or not _EXPONENTS.fullmatch(picture[0]):
        return False
    # Exponents stand over a lone e, or else over the spaces with which the line below is padded.
    apart = all(" " in column for column in zip(*picture))
    padded = picture[0][0] == " " and text.strip("\r\n") == "\n".join(picture)
    return bool(_E.search(picture[1])) or (apart and padded)


def flattened(text: str) -> str:
    """Return maths that is drawn over several lines as one line of text. Any other text comes back as it is."""
    lines = text.strip("\r\n").splitlines() or [""]
    width = max(map(len, lines))
    if len(lines) * width > MAX_CELLS:
        return text
    picture = [line.ljust(width) for line in lines]
    if len(lines) < 2 or not _is_drawn(text, picture):
        return text
    if all(line[0] in "⎡⎢⎣[" for line in picture):
        return _matrix([line[1 : width - 1] for line in picture])
    return _line(picture, 0).text


def _matrix(picture: Picture) -> str:
    """Return a matrix, without its side brackets, as a list of rows."""
    if any("," in line for line in picture):  # commas show that it is a list in tall brackets, and not a matrix
        return f"[{_line(picture, 0).text}]"
    # One line that has a # for each column in which anything is drawn.
    used = "".join("#" if "".join(column).strip() else " " for column in zip(*picture))
    columns = [entry.span() for entry in re.finditer("#+(?: #+)*", used)]  # two empty columns part the entries
    rows = [list(lines) for filled, lines in groupby(picture, lambda line: bool(line.strip())) if filled]
    written = (",".join(_line(_cut(row, *span), 0).text for span in columns) for row in rows)
    return "[" + ",".join(f"[{row}]" for row in written) + "]"


def _cut(picture: Picture, start: int, end: int) -> Picture:
    """Return the picture's columns from `start` up to `end`."""
    return [line[start:end] for line in picture]


def _line(picture: Picture, depth: int) -> Piece:
    """Return a whole picture as one piece."""
    if depth > MAX_DEPTH:
        raise Refused(f"it is nested more than {MAX_DEPTH} levels deep")
    pieces, column = [], 0
    while picture and column < len(picture[0]):
        piece, column = _piece(picture, column, depth + 1)
        if piece:
            pieces.append(piece)
    if not pieces:
        raise Unreadable(_UNCLEAR)
    return _joined(pieces)


def _joined(pieces: list[Piece]) -> Piece:
    """Return the pieces joined into one. Whatever stands above the lowest line is an exponent."""
    base = max(piece.row for piece in pieces)
    if pieces[0].row != base:
        raise Unreadable(_UNCLEAR)
    text = ""
    for is_on_base, group in groupby(pieces, lambda piece: piece.row == base):
        run = list(group)
        text += "".join(piece.text for piece in run) if is_on_base else f"^({_joined(run).text})"
    return Piece(base, text)


def _piece(picture: Picture, column: int, depth: int) -> tuple[Piece | None, int]:
    """Return the piece that starts in this column, if any, and the column after it."""
    characters = [Piece(row, line[column]) for row, line in enumerate(picture) if line[column] != " "]
    if not characters:
        return None, column + 1
    # The longest bar that starts here is the main fraction's. With nothing above or below it, it is only a minus sign.
    bars = [(bar.end(), row) for row, line in enumerate(picture) if (bar := _BAR.match(line, column))]
    if bars:
        end, row = max(bars)
        above, below = _cut(picture[:row], column, end), _cut(picture[row + 1 :], column, end)
        if "".join(above + below).strip():
            return Piece(row, f"(({_line(above, depth).text})/({_line(below, depth).text}))"), end
    highest, lowest = characters[0], characters[-1]
    if highest.text == "⎛":
        return _bracketed(picture, highest.row, column, depth)
    if lowest.text in "╲\\" and picture[lowest.row][column + 1 : column + 2] in ("╱", "/"):  # the foot of a root
        return _root(picture, lowest.row, column, depth)
    if len(characters) > 1:
        raise Unreadable(_UNCLEAR)
    return characters[0], column + 1


def _bracketed(picture: Picture, top: int, column: int, depth: int) -> tuple[Piece, int]:
    """Return the piece in the tall brackets that open at this row and column, and the column after it."""
    level = 0
    for end, mark in enumerate(picture[top][column:], column):
        level += (mark == "⎛") - (mark == "⎞")
        if not level:
            row, text = _line(_cut(picture, column + 1, end), depth)
            return Piece(row, f"({text})"), end + 1
    raise Unreadable(_UNCLEAR)


def _root(picture: Picture, foot: int, start: int, depth: int) -> tuple[Piece, int]:
    """Return the root whose sign has its foot at this row and column, and the column after it."""
    row, column = foot, start + 1
    while row >= 0 and picture[row][column : column + 1] in ("╱", "/"):
        row, column = row - 1, column + 1
    roof = _ROOF.match(picture[row], column) if row >= 0 else None
    if not roof or picture[row][column - 1] == "_":
        raise Unreadable(_UNCLEAR)
    degree = picture[foot - 1][start].strip() or "2"  # a cube root has its 3 just above the foot
    line, text = _line(_cut(picture[row + 1 :], column, roof.end()), depth)
    return Piece(row + 1 + line, f"(({text})^(1/{degree}))"), roof.end()
