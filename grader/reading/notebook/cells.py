"""Decode a notebook's JSON into cells, each with its source and the text of its saved outputs.

Whatever can be read of a damaged or hand-edited file is kept.
"""

import json
from typing import Any

import msgspec


class Cell(msgspec.Struct, frozen=True, gc=False):
    """One cell of a notebook. All the fields after `is_code` come from its last run."""

    source: str
    is_code: bool = True
    result: tuple[str, ...] = ()  # the value of the last line, as plain text and then as LaTeX
    printed: str = ""
    count: int | None = None  # its execution count, which tells the order of running
    displays: tuple[tuple[str, ...], ...] = ()  # like `result`, for each thing given to display()
    failed: bool = False  # whether it ended in an error
    id: str = ""


# These name only what is read, so that the decoder skips pictures and metadata.
class _OutputData(msgspec.Struct, gc=False):
    """The forms of an output that are read: its plain text and its LaTeX."""

    plain: Any = msgspec.field(default="", name="text/plain")
    latex: Any = msgspec.field(default="", name="text/latex")


class _Output(msgspec.Struct, gc=False):
    """One of a cell's outputs, as the notebook file has it."""

    output_type: str = ""
    name: str = ""
    text: Any = ""
    data: _OutputData | None = None


class _StoredCell(msgspec.Struct, gc=False):
    """A cell as the notebook file has it. Its fields are loosely typed, since any program may have written it."""

    cell_type: Any = "code"
    source: Any = ""
    execution_count: Any = None
    outputs: list[_Output] | None = None
    id: Any = ""


class _Notebook(msgspec.Struct, gc=False):
    """The part of a notebook file that is read."""

    cells: list[_StoredCell]


_decoder = msgspec.json.Decoder(_Notebook)
_PICTURE = b"data:image/png;base64,"


def _text(value: Any) -> str:
    """Return a text of the notebook's JSON, which may be one string or a list of lines."""
    try:
        return value if isinstance(value, str) else "".join(value)
    except TypeError:
        return "".join(line for line in value if isinstance(line, str)) if isinstance(value, list) else ""


def _cell(stored: _StoredCell) -> Cell:
    """Return a stored cell with its outputs sorted into its result, what it printed and what it displayed."""
    source, count = _text(stored.source), stored.execution_count
    if stored.cell_type != "code":
        return Cell(source, is_code=False)
    count = count if isinstance(count, int) else None
    if not stored.outputs:
        return Cell(source, count=count, id=_text(stored.id))
    result: tuple[str, ...] = ()
    printed, displays, failed = [], [], False
    for output in stored.outputs:
        if output.name == "stdout":
            printed.append(_text(output.text))
        elif output.data:
            texts = tuple(filter(None, (_text(output.data.plain), _text(output.data.latex))))
            if output.output_type == "display_data":
                displays.append(texts)
            else:
                result = texts
        failed |= output.output_type == "error"
    return Cell(source, True, result, "".join(printed), count, tuple(displays), failed, _text(stored.id))


def _salvaged(stored: dict[str, Any]) -> _StoredCell:
    """Return a cell from JSON of any shape. If its outputs are malformed, only its source is kept."""
    try:
        return msgspec.convert(stored, _StoredCell)
    except ValueError:
        return _StoredCell(stored.get("cell_type", "code"), stored.get("source"))


def _without_pictures(data: bytes) -> bytes:
    """Return the file without the prompts' figures. They are most of it, and are quicker to skip than to decode."""
    pieces, kept_from, start = [], 0, data.find(_PICTURE)
    while start >= 0 and (quote := data.find(b'"', start)) >= 0:
        # A figure is ![...](data:image/png;base64,...), so it ends at a bracket inside the same JSON string.
        end = data.find(b")", start, quote)
        if end > 0 and data.find(b"\\", start, end) < 0:
            pieces.append(data[kept_from:start])
            kept_from = end
        start = data.find(_PICTURE, quote)
    return b"".join([*pieces, data[kept_from:]])


def saved_cells(data: bytes) -> list[Cell] | None:
    """Return the cells, or None for JSON that is no notebook. Other text raises ValueError or RecursionError."""
    try:
        stored = _decoder.decode(_without_pictures(data)).cells
    except (ValueError, msgspec.DecodeError):  # edited by hand, or saved in another encoding
        whole = json.loads(decoded(data), strict=False)
        if not isinstance(whole, dict) or not isinstance(whole.get("cells"), list):
            return None
        stored = [_salvaged(cell) for cell in whole["cells"] if isinstance(cell, dict)]
    return [_cell(cell) for cell in stored]


def decoded(data: bytes) -> str:
    """Return a JSON file's text, in whichever Unicode encoding it was saved."""
    return data.decode(json.detect_encoding(data), "replace")
