"""From the bytes of a handed-in file to its cells, whichever program saved it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from grader.reading.notebook.answers import STUDENT_ID, UNTOUCHED, find_answers
from grader.reading.notebook.cells import Cell
from grader.store.origins import Origin
from grader.store.results import Submission
from problems.questions.question import Part

MAX_CELLS, MAX_CODE = 5000, 200_000
IDENTITY = re.compile(
    r"Quiz `([^`\n]{1,200})`[^`\n]{1,12}(Student|Version) `([^`\n]{1,200})`[^`\n]{1,12}Variant `([^`\n]{1,20})`"
)
_COLAB_PROSE = re.compile(r'^"""(.*?)"""$', re.DOTALL | re.MULTILINE)
_MEANT_AS_NOTEBOOK = re.compile(r"(?i)\.ipynb(?:\.\w+)?$|(?:^|/)[^./]+$")
_TEXT_ENDINGS = re.compile(r"(?i)\.(?:py|txt|md)$")


class NotANotebook(Exception):
    pass


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "".join([line for line in value if isinstance(line, str)])
    return value if isinstance(value, str) else ""


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _cell(stored: dict[str, Any]) -> Cell:
    source = _text(stored.get("source"))
    if stored.get("cell_type", "code") != "code":
        return Cell(source, False)
    result: tuple[str, ...] = ()
    printed = ""
    for output in _objects(stored.get("outputs")):
        if output.get("name") == "stdout":
            printed += _text(output.get("text"))
        elif isinstance(data := output.get("data"), dict) and "image/png" not in data:
            result = tuple(filter(None, (_text(data.get("text/plain")), _text(data.get("text/latex")))))
        elif output.get("output_type") == "error":
            result = ()
    count = stored.get("execution_count")
    return Cell(source, True, result, printed, count if isinstance(count, int) else None)


def _script_cells(text: str) -> list[Cell]:
    """Colab's .py download keeps Markdown cells as strings between the code."""
    pieces = _COLAB_PROSE.split(text.replace("\r\n", "\n"))
    return [Cell(piece, at % 2 == 0) for at, piece in enumerate(pieces)]


def decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def cells_of(name: str, text: str) -> list[Cell]:
    if not text.strip():
        raise NotANotebook("the file is empty")
    if text.lstrip().startswith("{"):
        try:
            stored = json.loads(text, strict=False)
        except (ValueError, RecursionError) as error:
            place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise NotANotebook(f"the notebook is damaged or cut off{place}") from None
        if not isinstance(stored.get("cells"), list):
            raise NotANotebook("it is JSON, but not a notebook")
        cells = [_cell(cell) for cell in _objects(stored["cells"][: MAX_CELLS + 1])]
    elif text.startswith("%PDF") or "\0" in text or text.lstrip().startswith("<"):
        raise NotANotebook("it is a PDF, a web page or another kind of file, not a notebook")
    elif _TEXT_ENDINGS.search(name) or (IDENTITY.search(text) and '"cell_type"' not in text):
        cells = _script_cells(text)
    else:
        raise NotANotebook("it is not a notebook, or its beginning is damaged")
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise NotANotebook(f"it is past the limit of {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code")
    return cells


def _identity(texts: list[str]) -> dict[str, Any]:
    match = next(filter(None, (IDENTITY.search(text) for text in texts if "Variant `" in text)), None)
    if not match:
        return {}
    quiz, role, who, variant = (piece.encode("utf-8", "replace").decode() for piece in match.groups())
    return {"quiz": quiz, role.lower(): who, "variant": variant}


def submission_of(name: str, cells: list[Cell], origin: Origin, parts: Mapping[str, Part]) -> Submission:
    answers, stated = find_answers(cells, parts), _identity([cell.source for cell in cells])
    own_id = answers.pop(STUDENT_ID, None)
    if own_id and own_id.typed not in UNTOUCHED:
        stated.setdefault("student", own_id.typed.strip("\"'“” ")[:200])
    if not answers:
        fault = "it has none of this quiz's answer cells"
        return Submission(name, origin, fault, not (stated or _MEANT_AS_NOTEBOOK.search(name)), **stated)
    return Submission(name, origin, answers=answers, **stated)


def read_submission(name: str, data: bytes, origin: Origin, parts: Mapping[str, Part]) -> Submission:
    text = decoded(data)
    try:
        return submission_of(name, cells_of(name, text), origin, parts)
    except NotANotebook as fault:
        # Even a damaged file may still say whose it is.
        return Submission(name, origin, str(fault), not _MEANT_AS_NOTEBOOK.search(name), **_identity([text]))
