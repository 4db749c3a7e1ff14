"""Turn the bytes of one handed-in file into an `Attempt`: its answers, and whose it says it is.

The file may be a notebook or a script that was exported from one, whichever program saved it.

`read_attempt` is the way in. It splits the file into cells, and notebook/answers.py finds each part's answer among
them. A file that cannot be marked is still an attempt, with a fault that says why. An attachment is a file that only
came along with the work, such as a PDF, so its fault needs nobody's attention.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from grader.reading.notebook.answers import STUDENT_ID, UNTOUCHED, find_answers
from grader.reading.notebook.cells import Cell, decoded, saved_cells
from grader.reading.notebook.flow import MAX_LINKS, TooTangled
from grader.store.origins import Origin
from grader.store.results import Attempt
from problems.questions.question import Part
from problems.words import utf8_safe

MAX_CELLS, MAX_CODE = 5000, 200_000
# The line that says whose notebook it is: Quiz `week3` · Student `s001` · Variant `K3PD-7QAX`. The dots may be any few
# characters, since a change of encoding can spoil them.
IDENTITY = re.compile(
    r"Quiz `([^`\n]{1,200})`[^`\n]{1,12}(Student|Version) `([^`\n]{1,200})`[^`\n]{1,12}Variant `([^`\n]{1,20})`"
)
_COLAB_PROSE = re.compile(r'^"""(.*?)"""$', re.DOTALL | re.MULTILINE)  # a string that has its lines to itself
# A name that ends in .ipynb or .ipynb.txt, or has no ending.
_MEANT_AS_NOTEBOOK = re.compile(r"(?i)\.ipynb(?:\.\w+)?$|(?:^|/)[^./]+$")
_TEXT_ENDINGS = re.compile(r"(?i)\.(?:py|txt|md)$")  # what a notebook is exported as


class NotANotebook(Exception):
    """A file has no cells that can be read. The message says why."""

    pass


def _script_cells(text: str) -> list[Cell]:
    """Return the cells of a script. Colab's .py download keeps Markdown cells as strings between the code."""
    pieces = _COLAB_PROSE.split(text.replace("\r\n", "\n"))
    # Splitting leaves the code at the even places, and the strings at the odd ones.
    return [Cell(piece, is_code=index % 2 == 0) for index, piece in enumerate(pieces)]


def _json_cells(data: bytes) -> list[Cell]:
    """Return the cells of a notebook's JSON."""
    try:
        cells = saved_cells(data)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise NotANotebook(f"the notebook is damaged or cut off{place}") from None
    if cells is None:
        raise NotANotebook("it is JSON, but not a notebook")
    return cells


def cells_of(name: str, data: bytes) -> list[Cell]:
    """Return a file's cells, or raise `NotANotebook`. Its content decides what it is, more than its name."""
    text = "{" if data.startswith(b"{") else decoded(data).lstrip()  # plain JSON need not be decoded here
    if not text:
        raise NotANotebook("the file is empty")
    if text.startswith("{"):
        cells = _json_cells(data)
    elif text.startswith(("%PDF", "<")) or "\0" in text:
        raise NotANotebook("it is a PDF, a web page or another kind of file, not a notebook")
    elif _TEXT_ENDINGS.search(name) or (IDENTITY.search(text) and '"cell_type"' not in text):
        cells = _script_cells(text)
    else:
        raise NotANotebook("it is not a notebook, or its beginning is damaged")
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise NotANotebook(f"it is past the limit of {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code")
    return cells


def _identity(texts: Iterable[str]) -> dict[str, Any]:
    """Return the quiz, the student or version, and the variant that a notebook's own line states, if it has one."""
    match = next(filter(None, (IDENTITY.search(text) for text in texts if "Variant `" in text)), None)
    if not match:
        return {}
    quiz, role, who, variant = map(utf8_safe, match.groups())
    return {"quiz": quiz, role.lower(): who, "variant": variant}


def attempt_of(name: str, cells: Sequence[Cell], origin: Origin, parts: Mapping[str, Part]) -> Attempt:
    """Return the attempt in these cells. One that has none of the quiz's answers has a fault."""
    stated = _identity(cell.source for cell in cells)
    try:
        answers = find_answers(cells, parts)
    except TooTangled:
        return Attempt(name, origin, f"its code is past the limit of {MAX_LINKS:,} uses of names", **stated)
    own_id = answers.pop(STUDENT_ID, None)
    # A student may type their id on the line `student_id = ...`. It counts if the notebook's own line names nobody.
    if own_id and own_id.typed not in UNTOUCHED:
        stated.setdefault("student", own_id.typed.strip("\"'“” ")[:200])
    if not answers:
        fault = "it has none of this quiz's answer cells"
        is_attachment = not (stated or _MEANT_AS_NOTEBOOK.search(name))
        return Attempt(name, origin, fault, is_attachment, **stated)
    return Attempt(name, origin, answers=answers, **stated)


def cells_or_fault(name: str, data: bytes, origin: Origin) -> list[Cell] | Attempt:
    """Return a file's cells. If it is no notebook, return an attempt that has a fault, and may be an attachment."""
    try:
        return cells_of(name, data)
    except NotANotebook as fault:
        # Even a damaged file may still say whose it is.
        is_attachment = not _MEANT_AS_NOTEBOOK.search(name)
        return Attempt(name, origin, str(fault), is_attachment, **_identity([decoded(data)]))


def read_attempt(name: str, data: bytes, origin: Origin, parts: Mapping[str, Part]) -> Attempt:
    """Return the attempt in a file."""
    found = cells_or_fault(name, data, origin)
    return found if isinstance(found, Attempt) else attempt_of(name, found, origin, parts)
