"""Write a student's notebook, in nbformat 4.5.

Its cells are, in order: an opening that says whose it is; a folded set-up cell, which carries the questions for the
checks; for each question its prompts, answer cells such as `q1 = ...`, and a check; and a closing. The fixed words are
macros in templates/notebook.md.j2. The `Sheet` is what the whole class shares, such as the title and the marks, and a
`Wording` is one student's question with its words. `sealed` adds hidden checksums to a cell, so that its lines can
later be told from any that the student adds.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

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
Cell: TypeAlias = dict[str, Any]


class NotebookContent(NamedTuple):
    """What the notebook of one student, or of one lettered version, shows."""

    student: str
    version: str
    code: str  # the code that names the student's variant, such as K3PD-7QAX
    wordings: Mapping[str, Wording]


@lru_cache(4096)
def _usual(macro: str, *arguments: str) -> str:
    """Return words of the notebook's template that are the same for a whole class, so they are written only once."""
    return str(getattr(macros(TEMPLATE), macro)(*arguments))


def _cell(name: str, source: str, code: bool = False, **metadata: Any) -> Cell:
    cell: Cell = {"cell_type": "code" if code else "markdown", "id": name, "metadata": metadata}
    if code:
        cell.update(execution_count=None, outputs=[])
    cell["source"] = source.strip().splitlines(keepends=True)
    return cell


@lru_cache(4096)
def _usual_code_cell(name: str, macro: str, *arguments: str) -> Cell:
    return _cell(name, _usual(macro, *arguments), code=True)


@lru_cache(1024)
def _answer_cell(part_name: str, starter: str) -> Cell:
    return _cell(f"{part_name}-answer", starter, code=True, deletable=False, tags=_RUNS_ON)


@lru_cache(8)
def _set_up_cell(packed_sheet: str, install: str) -> Cell:
    """Return the cell that switches the checks on. In a graded quiz it is mostly the same for the whole class."""
    return _cell("set-up", macros(TEMPLATE).set_up(packed_sheet, repr(install)), code=True, **_FOLDED)


def _title(sheet: Sheet, name: str) -> str:
    """Return a question's or part's title. It ends in the answer's name, by which the reader finds its section."""
    heading = sheet.heading(name)
    return heading if heading.lower() == name.lower() else f"{heading} · `{name}`"


def _question_cells(sheet: Sheet, name: str, title: str, situation: str, wording: Wording) -> Iterator[Cell]:
    """Yield a question's cells: a prompt and an answer for each part, a check, and in practice a solution."""
    question = wording.question
    lead = _usual("heading", title, decimal(question.worth)) + "\n\n" + situation
    for part_name, part in question.parts.items():
        label = _usual("label", _title(sheet, part_name), decimal(part.worth)) if len(question.parts) > 1 else ""
        prompt = markdown(wording.prompt(part_name) + wording.rounding(part_name))
        asking = f"{lead}\n\n{label}{prompt}"
        lead = ""  # the heading and the situation go only above the first part
        if part.is_written:
            yield _cell(f"{part_name}-prompt", sealed(asking))
            yield _cell(f"{part_name}-answer", _usual("written", part_name), deletable=False)
            continue
        yield _cell(f"{part_name}-prompt", asking)
        starter = part.code.starter if part.code else _usual("answer", part_name, part.asked.expected)
        yield _answer_cell(part_name, starter)
    # A written question has only the one part. It gets no check, since a kernel cannot see an unsaved text cell.
    if not part.is_written:
        yield _usual_code_cell(f"{name}-check", "check", name)
    if sheet.mode == "practice":
        answers = {part_name: markdown(wording.answer(part_name)) for part_name in wording.keyed}
        yield _cell(f"{name}-solution", macros(TEMPLATE).solution(markdown(wording.solution()), answers))


def _carried(sheet: Sheet, wordings: Mapping[str, Wording]) -> Sheet:
    """Return the sheet that a notebook carries for its checks. Only in practice does it have the answers."""
    questions = {name: wording.question for name, wording in wordings.items()}
    if sheet.mode == "practice":
        outline = {name: replace(question, source="") for name, question in questions.items()}
    else:
        outline = {name: question.without_answers() for name, question in questions.items()}
    return replace(sheet, outline=outline, intro="")


def _file(sheet: Sheet, content: NotebookContent, question_cells: list[Cell]) -> bytes:
    """Return a notebook's file, which has the questions' cells between those that open and close it."""
    words = macros(TEMPLATE)
    identity = words.identity(sheet.quiz, content.student, content.version, content.code)
    cells = [
        _cell("opening", words.opening(sheet, identity, decimal(sheet.worth))),
        *([_cell("intro", sealed(markdown([sheet.intro])))] if sheet.intro else []),
        _set_up_cell(packed(_carried(sheet, content.wordings)), sheet.install),
        *([_usual_code_cell("student-id", "student_id")] if content.version else []),
        *question_cells,
        _cell("closing", words.closing(sheet)),
        _cell("check-all", words.check_all(identity), code=True),
    ]
    whole = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(whole), indent=1) + b"\n"


def notebooks(sheet: Sheet, contents: Sequence[NotebookContent]) -> Iterator[bytes]:
    """Yield the file of each notebook.

    One question is written for everyone before the next, and first its figures, which would otherwise push all else
    out of the processor's cache.
    """
    everyones_cells: list[list[Cell]] = [[] for _ in contents]
    for name in contents[0].wordings if contents else ():
        title, wordings = _title(sheet, name), [content.wordings[name] for content in contents]
        situations = [markdown(wording.situation()) for wording in wordings]
        for cells, situation, wording in zip(everyones_cells, situations, wordings):
            cells += _question_cells(sheet, name, title, situation, wording)
    for content, cells in zip(contents, everyones_cells):
        yield _file(sheet, content, cells)
