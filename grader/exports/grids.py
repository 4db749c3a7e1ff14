"""Lay out the bubbles on a printed sheet, for each type of answer and for a student's id.

Lengths are in points, from the top left of the answer's box. The `Bubbles` that are made here are kept with the sheet,
and tell the scanner what each filled bubble means. In their pattern, each % stands for what one grid says.

A part's `asked` is the type of its answer, which describes its own shape (problems/answers/shapes.py): `picks` if it is
chosen from a few values, and `entry_layout` if it has a fixed number of entries. `PITCH` is the distance between
neighbouring bubbles, and `CAPTION` is the height of the instruction at the top of a box.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from grader.exports.bank import MOST_BOXES, boxes
from grader.scans import ids
from grader.scans.layout import CAPTION, PITCH, BubbleGroup, Bubbles
from problems.answers import exact, rounding
from problems.answers.shapes import Picks
from problems.questions.question import Part

WIDTH = 518  # in points, inside a box as wide as the page's text
MARGIN = 6  # between the frame and what is printed in it
CLEAR = 12  # from the centre of a bubble to its label, which must not look like a mark
LETTER_WIDTH = 4.5
LEAST_COLUMNS, MOST_COLUMNS = 7, 14  # of a number's grid. Most have the least, so a grid does not tell its key's size
MOST_ROWS_OF_GRIDS = 2  # more would not fit on a page with their prompt
MOST_LABELS = 10


class GridLabel(NamedTuple):
    """A text whose middle is at the height `y`. `anchor` says which part of it is at `x`."""

    x: float
    y: float
    text: str
    anchor: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True)
class BubbleGrid:
    """A box of bubbles as it is printed."""

    instruction: str
    bubbles: Bubbles
    labels: list[GridLabel]
    height: float


def _row(left: float, top: float, texts: Sequence[str], values: Sequence[str]) -> tuple[BubbleGroup, list[GridLabel]]:
    """Return a row of bubbles with a label over each. `left` and `top` are the centre of the first."""
    centres = tuple((left + PITCH * place, top) for place in range(len(values)))
    return BubbleGroup(tuple(values), centres), [
        GridLabel(x, y - CLEAR - 1, text) for (x, y), text in zip(centres, texts)
    ]


def _bottom(columns: Sequence[BubbleGroup]) -> float:
    """Return the height at which some columns of bubbles end, with clear space under the lowest."""
    _, lowest_y = columns[0].centres[-1]
    return lowest_y + CLEAR


def _one_of(options: Sequence[str]) -> BubbleGrid:
    """Return one row of bubbles, of which the student fills one."""
    top = CAPTION + CLEAR + MARGIN
    group, labels = _row(MARGIN + PITCH / 2, top, options, options)
    bubbles = Bubbles(((group,),), "%", MARGIN + PITCH * len(options))
    return BubbleGrid("Fill one bubble.", bubbles, labels, top + CLEAR)


def _table(
    columns: Mapping[int, Sequence[str]], rows: Sequence[str]
) -> tuple[tuple[BubbleGroup, ...], list[GridLabel], float]:
    """Return a column of bubbles for each numbered thing, with their labels, and the width that they take."""
    left, top = MARGIN + LETTER_WIDTH * max(map(len, rows)) + CLEAR, CAPTION + CLEAR + MARGIN
    labels = [GridLabel(left - CLEAR + 1, top + PITCH * row, text, "right") for row, text in enumerate(rows)]
    groups = []
    for column, (number, values) in enumerate(columns.items()):
        centres = tuple((left + PITCH * column, top + PITCH * row) for row in range(len(rows)))
        groups.append(BubbleGroup(tuple(values), centres))
        labels.append(GridLabel(centres[0][0], top - CLEAR - 1, str(number)))
    return tuple(groups), labels, left + PITCH * (len(columns) - 0.5)


def _members(noun: str, members: Collection[int]) -> BubbleGrid:
    """Return the bubbles for a set. Each member has a yes and a no, so a cross never has to be told from a tick."""
    rows = ("true", "false") if noun == "statement" else ("yes", "no")
    groups, labels, width = _table({member: (str(member), "") for member in members}, rows)
    bubbles = Bubbles((groups,), "{%}", width, is_set=True)
    return BubbleGrid(f"For each {noun}, fill {' or '.join(rows)}.", bubbles, labels, _bottom(groups))


def _labelling(count: int, choices: Sequence[str]) -> BubbleGrid:
    """Return a column of bubbles for each of `count` points, with a row for each label."""
    # The scanner joins the columns' values, so all but the last end in a comma.
    values = {point: [f"{choice}, " for choice in choices] for point in range(1, count)}
    values[count] = list(choices)
    groups, labels, width = _table(values, [f"label {choice}" for choice in choices])
    bubbles = Bubbles((groups,), "[%]", width)
    return BubbleGrid("For each point, fill its label.", bubbles, labels, _bottom(groups))


def _number_grid(
    left: float, top: float, name: str, columns: int, signs: str
) -> tuple[tuple[BubbleGroup, ...], list[GridLabel]]:
    """Return a column of bubbles for each character of a number, under a square to write it in."""
    symbols = signs + "0123456789"
    labels = [GridLabel(left, top + 4, name, "left")] if name else []
    cell_top = top + (18 if name else 9)
    # Gaps after the signs and after the 4 help the eye along a row.
    tops = [
        cell_top + 18 + PITCH * row + 4 * (row >= len(signs)) + 4 * (row >= len(signs) + 5)
        for row in range(len(symbols))
    ]
    lefts = [left + CLEAR + 2 + PITCH * column for column in range(columns)]
    for y, symbol in zip(tops, symbols):
        shown = {"-": "−", ".": "•"}.get(symbol, symbol)
        labels += [GridLabel(lefts[0] - CLEAR, y, shown), GridLabel(lefts[-1] + CLEAR, y, shown)]
    return tuple(BubbleGroup(tuple(symbols), tuple((x, y) for y in tops), (x, cell_top)) for x in lefts), labels


def _entries(part: Part) -> tuple[str, list[str]] | None:
    """Return the pattern of an answer that is made of numbers, such as "[%, %]", and a name for each number."""
    layout = part.asked.entry_layout
    # The depth is 0 for one number, 1 for a list, 2 for a matrix and 3 for a list of matrices.
    if layout is None or layout.are_labels or layout.depth > 2:
        return None
    if layout.depth == 0:
        return "%", [""]
    rows, columns = range(1, layout.rows + 1), range(1, layout.columns + 1)
    row_pattern = "[" + ", ".join("%" for _ in columns) + "]"
    if layout.depth == 1:
        return row_pattern, [f"entry {column}" for column in columns]
    row_noun, column_noun = (layout.row_noun, "entry") if layout.row_noun else ("row", "column")
    names = [f"{row_noun} {row}, {column_noun} {column}" for row in rows for column in columns]
    return "[" + ", ".join(row_pattern for _ in rows) + "]", names


def _characters_needed(number: Fraction, precision: int) -> int:
    """Return the length of the number as a signed decimal with all the places that are asked for."""
    places = 0 if number.denominator == 1 else rounding.places(number, precision)
    whole_digits = len(str(int(abs(number)) + 1))  # it may round up to the next whole number
    return len("-") + whole_digits + (len(".") + places if places else 0)


def _numbers(part: Part, precision: int) -> BubbleGrid | None:
    """Return a grid for each number of the answer, or None if it is not made of numbers or they would not fit."""
    if not (entries := _entries(part)):
        return None
    pattern, names = entries
    keys = [key for key in exact.numbers_in(part.asked.load(part.answer)) if key is not None]
    columns = max(LEAST_COLUMNS, *(_characters_needed(Fraction(key), precision) for key in keys))
    grid_width = PITCH * (columns - 1) + 2 * CLEAR + 13
    across = int((WIDTH - MARGIN) // grid_width)
    if columns > MOST_COLUMNS or len(names) > MOST_ROWS_OF_GRIDS * across:
        return None
    grids: list[tuple[BubbleGroup, ...]] = []
    labels, top = [], float(CAPTION)
    for place, name in enumerate(names):
        if place and place % across == 0:
            top = _bottom(grids[-1])
        left = MARGIN + grid_width * (place % across)
        # An answer that may be rounded need not be whole, so its grid has a point and a fraction bar too.
        grid, its_labels = _number_grid(left, top, name, columns, "-./" if part.asked.rounds else "-")
        grids.append(grid)
        labels += its_labels
    bubbles = Bubbles(tuple(grids), pattern, MARGIN + grid_width * min(across, len(names)))
    instruction = "Write a character in each square, and fill its bubble."
    return BubbleGrid(instruction, bubbles, labels, _bottom(grids[-1]))


def _picked(part: Part, picks: Picks) -> BubbleGrid | None:
    """Return the bubbles for an answer that is picked from some values, or None if they would not fit."""
    if picks.several:  # the answer is a set
        members = boxes(part)
        return _members(picks.noun, members) if 0 < len(members) <= MOST_BOXES else None
    if not picks.are_letters and not 0 < len(picks.values) <= MOST_LABELS:
        return None
    if picks.points:  # one value is picked for each of so many points
        return _labelling(picks.points, picks.values) if picks.points <= MOST_BOXES else None
    return _one_of(picks.values)


def drawing_for(part: Part, precision: int, with_numbers: bool) -> BubbleGrid | None:
    """Return the bubbles for a part, or None if its answer is to be handwritten."""
    picks = part.asked.picks
    if picks and (grid := _picked(part, picks)):
        return grid
    return _numbers(part, precision) if with_numbers else None


def _ordinal(number: int) -> str:
    return str(number) + ("th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))


def id_drawing(students: Collection[str], places: Sequence[int]) -> BubbleGrid | None:
    """Return a row of bubbles for each of these places in an id, or None if some row would not fit on the page."""
    grids = []
    labels = [GridLabel(MARGIN, CAPTION + 5, "Id:", "left"), GridLabel(WIDTH / 3, CAPTION + 5, "Name:", "left")]
    left, top = float(MARGIN), CAPTION + 14 + CLEAR + MARGIN
    for place in places:
        values = ids.alphabet(students, place)
        width = 20 + PITCH * len(values)
        if left + width > WIDTH:
            left, top = MARGIN, top + 2 * CLEAR + 4
        if left + width > WIDTH:
            return None
        texts = ["–" if value == ids.NO_CHARACTER else value for value in values]
        group, its_labels = _row(left + 27, top, texts, values)
        grids.append((group,))
        labels += [*its_labels, GridLabel(left + 17, top, _ordinal(place + 1), "right")]
        left += width
    instruction = "Write your id and name. Then fill a bubble for each character of the id that is named below"
    # Some ids are too short to have a character in every place.
    is_ragged = any(ids.NO_CHARACTER in group.values for (group,) in grids)
    instruction += ", or – if your id is shorter." if is_ragged else "."
    return (
        BubbleGrid(instruction, Bubbles(tuple(grids), "%" * len(grids), WIDTH), labels, top + CLEAR) if grids else None
    )
