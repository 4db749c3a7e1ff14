"""Find, in a cell's saved output, the text that shows one name's value.

showing.py says what each statement prints: fixed words, with slots for values between them. For `print("J =", q1,
"after", n)` the words are "J = ", " after " and "". They are sought in the output, and what lies between them is the
values. Where that could be done in two ways nothing is returned, and the answer's code is run instead.

A step is one statement of the notebook (flow.py), and a record is one printed line, or the several lines of one array.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.reading.notebook.cells import Cell
from grader.reading.notebook.flow import FlowStep
from grader.reading.notebook.showing import Slot, format_places

MAX_PRINTED = 100_000
_TIMING = re.compile(r"(?m)^(?:CPU times|Wall time): .*\n?")  # what %%time adds
# A line of something that is printed over several lines.
_TABLE_ROW = re.compile(
    r"[^][(){}=<>]*\S  +\S[^][(){}]*"  # columns that two spaces part, as in "0  1.5  2.0"
    r"|\s.*"  # an indented line
    r"|[-─ ]+"  # a fraction's bar
)
# A setting of NumPy, IPython or pandas that shortens every number that is shown.
_SHORTENED = re.compile(
    # With its places: np.set_printoptions(precision=2), %precision 2, or pd.set_option("display.precision", 2).
    r"""(?:printoptions\((?:[^()]{0,200}precision *= *)?|%precision +|precision["']? *[,=] *)(?P<places>[0-9]{1,2})\b"""
    # With its format: pd.options.display.float_format = "{:.2f}".format.
    r"|(?:formatter|float_format|%precision)[^\n]{0,80}?(?P<format>\.[0-9]{1,2}[a-z%])"
    # With neither to be seen: np.set_printoptions(precision=n).
    r"|printoptions\([^()]{0,200}precision|formatter *= *\{|(?<=\.)float_format"
)


class Output(NamedTuple):
    """The text that shows one value."""

    texts: tuple[str, ...]  # the same value in each form that was saved, such as plain text and LaTeX
    places: int | None  # the decimal places to which the code rounded it for showing, if it did
    printed: bool = False  # whether it was picked out of printed text or an expression, and not shown by itself


def display_places(cells: Sequence[Cell]) -> int | None:
    """Return the fewest decimal places that a setting anywhere in the notebook leaves."""
    sources = (cell.source for cell in cells if cell.is_code)
    worded = (text for text in sources if "precision" in text or "format" in text or "printoptions" in text)
    settings = [match for text in worded for match in _SHORTENED.finditer(text)]
    return min((int(match["places"] or format_places(match["format"] or "") or 0) for match in settings), default=None)


def _opened(text: str) -> int:
    """Return how many more brackets the text opens than it closes."""
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _records(printed: str) -> list[str]:
    """Return the lines, with those of one array kept together."""
    records: list[list[str]] = []
    depth = 0
    for line in printed.split("\n"):
        if depth <= 0:
            records.append([])
            depth = 0
        records[-1].append(line)
        depth += _opened(line)
    return ["\n".join(lines) for lines in records]


def _cut(text: str, words: list[str]) -> list[str] | None:
    """Return what stands between the words, taking each word at its first chance outside brackets."""
    if not text.startswith(words[0]) or not text[len(words[0]) :].endswith(words[-1]):
        return None
    rest, values = text[len(words[0]) : len(text) - len(words[-1])], []
    for word in words[1:-1]:
        end = rest.find(word) if word else -1
        depth = _opened(rest[:end])
        while depth and end >= 0:
            start, end = end, rest.find(word, end + 1)
            depth += _opened(rest[start:end])
        if end < 0:
            return None
        values.append(rest[:end])
        rest = rest[end + len(word) :]
    return [*values, rest]


def _values(text: str, words: list[str]) -> list[str] | None:
    """Return the values in a printed text, if there is only one way to tell them from the words around them."""
    # If the first chance for each word from the left is also the first from the right, there is no other.
    forwards, backwards = _cut(text, words), _cut(text[::-1], [word[::-1] for word in reversed(words)])
    return forwards if backwards and forwards == [value[::-1] for value in reversed(backwards)] else None


def _words(pieces: Iterable[str | Slot]) -> list[str]:
    """Return the words before, between and after the values."""
    words = [""]
    for piece in pieces:
        if isinstance(piece, str):
            words[-1] += piece
        else:
            words.append("")
    return words


def _in_whole(printed: str, step: FlowStep, printers: list[FlowStep]) -> list[str] | None:
    """Return the values from `step` on, where the cell's own calls of print account for all its text.

    `printers` are the cell's steps that print, in order. The result is None if one of them prints in a way that cannot
    be foreseen, as from inside a loop or a function.
    """
    shows = [show for printer in printers if (show := printer.statement.show) and show.way == "print"]
    if len(shows) < len(printers):
        return None
    values = _values("\n" + printed, _words(piece for show in shows for piece in ("\n", *show.pieces)))
    before = sum(isinstance(piece, Slot) for show in shows[: printers.index(step)] for piece in show.pieces)
    return values and values[before:]


def _printed(cell: Cell, step: FlowStep, steps: Sequence[FlowStep], words: list[str]) -> list[str] | None:
    """Return the values that a step printed, from among all the cell's printed text, or None if unsure."""
    printed = _TIMING.sub("", cell.printed[-MAX_PRINTED:]).removesuffix("\n")
    printers = [other for other in steps if other.prints or other is step]
    if values := _in_whole(printed, step, printers):
        return values
    position = printers.index(step)
    if not words[0].strip() and position and "end=" in printers[position - 1].statement.text:
        return None  # its line starts with what was printed before
    # `height` is how many records the step prints, and `starts` are the records at which they may begin.
    records, height = _records(printed), sum(word.count("\n") for word in words) + 1
    # The step's text can be found if it comes last or first, starts with a word, or each print gave one record.
    if step is printers[-1]:
        starts = [len(records) - height]
    elif words[0].strip():
        starts = list(range(len(records)))
    elif step is printers[0] or (len(printers) == len(records) and all(printer.statement.show for printer in printers)):
        starts = [position]
    else:
        return None
    found = [values for start in starts if (values := _values("\n".join(records[start : start + height]), words))]
    if len(found) != 1 or len(cell.printed) > MAX_PRINTED:
        return None
    # One row of a table, or the foot of a fraction, is not the value.
    beside = records[max(starts[0] - 1, 0) : starts[0] + height + 1] if len(starts) == 1 else []
    is_piece = any(_TABLE_ROW.fullmatch(value[:200]) and value.strip()[:1] not in "[(" for value in found[0])
    return None if is_piece or any("──" in line for line in beside) else found[0]


def _displayed(cell: Cell, step: FlowStep, steps: Sequence[FlowStep], place: int) -> tuple[str, ...]:
    """Return the texts of one argument of a step's display(), if the cell's displays match its calls one for one."""
    owners = []  # for each thing that is displayed, the step that displays it
    for other in steps:
        if (show := other.statement.show) and show.way == "display":
            owners += [other] * len(show.pieces)
    displays = [texts for texts in cell.displays if texts and not texts[0].startswith("<Figure")]
    return displays[owners.index(step) + place] if len(owners) == len(displays) else ()


def output_of(name: str, step: FlowStep, cell: Cell, steps: Sequence[FlowStep]) -> Output | None:
    """Return what `step` showed of `name`. `steps` are all those of its cell."""
    show = step.statement.show
    assert show
    slots = [piece for piece in show.pieces if isinstance(piece, Slot)]
    place, slot = next((index, slot) for index, slot in enumerate(slots) if slot.name == name)
    texts: tuple[str, ...] = ()
    if show.way == "result" and step is steps[-1]:  # Jupyter shows only a cell's last expression
        texts = cell.result
        if len(show.pieces) > 1:  # a tuple
            values = _values(texts[0][:MAX_PRINTED], _words(show.pieces)) if texts else None
            texts = (values[place].strip(),) if values else ()
    elif show.way == "display":
        texts = _displayed(cell, step, steps, place)
    elif show.way == "print" and cell.printed and (values := _printed(cell, step, steps, _words(show.pieces))):
        texts = (values[place],)
    is_picked = show.way != "display" and step.statement.text != name
    # An untouched cell shows "Ellipsis".
    return Output(texts, slot.places, is_picked) if texts and texts[0] != "Ellipsis" else None
