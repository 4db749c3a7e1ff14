"""Write a student's notebook, in nbformat 4.5."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.reading.notebook.written_answers import sealed
from grader.store.key import Sheet
from grader.store.results import decimal
from grader.student.sheet import packed
from templates.environment import macros
from templates.media.markdown import markdown
from templates.wording import Wording

TEMPLATE = "notebook.md.j2"
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# JupyterLab folds the cell by the first of these, and Colab by the second.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
# An answer need not be Python, as in 2x + 3y = 5. With this tag, Run All goes on past its error.
_RUNS_ON = ["raises-exception"]


@lru_cache(4096)
def _usual(macro: str, *arguments: str) -> str:
    """Return words of the notebook's template that are the same for a whole class, so they are written only once."""
    return str(getattr(macros(TEMPLATE), macro)(*arguments))


def _cell(name: str, source: str, code: bool = False, **metadata: Any) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": "code" if code else "markdown", "id": name, "metadata": metadata}
    if code:
        cell.update(execution_count=None, outputs=[])
    cell["source"] = source.strip().splitlines(keepends=True)
    return cell


def _title(sheet: Sheet, name: str) -> str:
    """Return a question's or part's title. It ends in the answer's name, by which the reader finds its section."""
    heading = sheet.heading(name)
    return heading if heading.lower() == name.lower() else f"{heading} · `{name}`"


def _question_cells(name: str, wording: Wording, sheet: Sheet) -> Iterator[dict[str, Any]]:
    """Yield a question's cells: a prompt and an answer for each part, a check, and in practice a solution."""
    question = wording.question
    lead = _usual("heading", _title(sheet, name), decimal(question.worth)) + "\n\n" + markdown(wording.situation())
    for part_name, part in question.parts.items():
        label = _usual("label", _title(sheet, part_name), decimal(part.worth)) if len(question.parts) > 1 else ""
        prompt = markdown(wording.prompt(part_name) + wording.rounding(part_name))
        asking, lead = f"{lead}\n\n{label}{prompt}", ""
        if part.is_written:
            yield _cell(f"{part_name}-prompt", sealed(asking))
            yield _cell(f"{part_name}-answer", _usual("written", part_name), deletable=False)
            continue
        yield _cell(f"{part_name}-prompt", asking)
        starter = part.code.starter if part.code else _usual("answer", part_name, part.asked.expected)
        yield _cell(f"{part_name}-answer", starter, True, deletable=False, tags=_RUNS_ON)
    if not part.is_written:  # a kernel cannot see a text cell until the notebook is saved
        yield _cell(f"{name}-check", _usual("check", name), True)
    if sheet.mode == "practice":
        answers = {part_name: markdown(wording.answer(part_name)) for part_name in wording.keyed}
        yield _cell(f"{name}-solution", macros(TEMPLATE).solution(markdown(wording.solution()), answers))


def notebook(sheet: Sheet, student: str, version: str, variant: str, wordings: Mapping[str, Wording]) -> bytes:
    """Return the file of a student's notebook, or of a lettered version's. `variant` is its code."""
    words = macros(TEMPLATE)
    identity = words.identity(sheet.quiz, student, version, variant)
    own = {name: replace(wording.question, source="") for name, wording in wordings.items()}
    outline = own if sheet.mode == "practice" else {name: question.without_answers() for name, question in own.items()}
    carried = replace(sheet, outline=outline, intro="")
    total = decimal(sheet.worth)
    cells = [
        _cell("opening", words.opening(sheet, identity, total)),
        *([_cell("intro", sealed(markdown([sheet.intro])))] if sheet.intro else []),
        _cell("set-up", words.set_up(packed(carried), repr(sheet.install)), True, **_FOLDED),
        *([_cell("student-id", words.student_id(), True)] if version else []),
        *(cell for name, wording in wordings.items() for cell in _question_cells(name, wording, sheet)),
        _cell("closing", words.closing(sheet)),
        _cell("check-all", words.check_all(identity), True),
    ]
    whole = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(whole), indent=1) + b"\n"
