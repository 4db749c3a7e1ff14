"""Find each part's answer among a notebook's cells. The same code serves a saved file and a live kernel.

An answer is what the student assigns to the part's name, as in `q1 = 3`. If it is typed out, its text is the answer. If
code computes it, the `Answer` carries the saved output and the code behind it, for marking to judge. Where several
cells answer one part the last counts, and the earlier ones are kept as its rivals.

The work is done on a `Flow` (flow.py), which lists the notebook's statements in order, as steps. `flow.writers[name]`
are the steps that give a name a value or change it, and `flow.shows[name]` are those that print or display it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from grader.reading.notebook import evidence
from grader.reading.notebook.cells import Cell
from grader.reading.notebook.flow import Flow, FlowStep, TooTangled
from grader.reading.notebook.layout import added_near, written_in
from grader.reading.notebook.outputs import display_places
from grader.reading.notebook.statements import UNTOUCHED, statements
from grader.reading.notebook.typed_answers import Computed, Typed, is_plain
from grader.reading.notebook.written_answers import written_answers
from grader.store.answers import Answer
from grader.store.answers import CellCode as CellCode
from problems.answers import Number
from problems.parsing.plain.tidy import MAX_LENGTH
from problems.questions.code import Code, Function, Tested
from problems.questions.question import Part
from problems.words import utf8_safe

__all__ = ["STUDENT_ID", "UNTOUCHED", "code_in_box", "find_answers"]

STUDENT_ID = "student_id"
MAX_RIVALS = 5
SOLVED = "It is computed by kmquiz's own solver. Give your own answer in its place."
_PLACEHOLDERS = ("[]", "None")  # a value that only starts a computation, and is no attempt at the answer
# A line that looks like an answer with no name before it, such as "[1, 2]" or "2x + y". It starts as a value does, and
# has no letters but x, y and z.
_LOOSE_VALUE = re.compile(r"""(?:[-0-9(\[{]|["'][-0-9xy])[^A-Za-w]*""")


def _clipped(text: str) -> str:
    """Return the text cut just past the limit, so that it is still refused."""
    return utf8_safe(text[: MAX_LENGTH + 1])


def _with_evidence(answer: Answer, flow: Flow, name: str, last: FlowStep, until: int) -> Answer:
    """Return the answer with its saved outputs, the code that it needs, and any reason to distrust them."""
    outputs = evidence.outputs_of(flow, name, last, until)
    needed = evidence.needed_for(flow, name, last, until)
    shown_places = [
        places for places in (display_places(flow.cells), *(output.places for output in outputs)) if places is not None
    ]
    # Why the saved outputs may be out of date, or "".
    stale = evidence.doubt_about(flow, needed)
    if not outputs and name in last.changes and any(step.index < last.index for step in flow.shows.get(name, ())):
        stale = stale or f"It is changed after it is shown. End the cell that changes it with {name}, run it and save."
    solves = any(step.solves or step.statement.effects.solves for step in needed)  # it uses kmquiz's own solver
    return replace(
        answer,
        outputs=tuple(dict.fromkeys(_clipped(text) for output in reversed(outputs) for text in output.texts)),
        doubt=SOLVED if solves else answer.doubt,
        stale=_clipped(stale),
        places=min(shown_places, default=None),
        printed=bool(outputs) and all(output.printed for output in outputs),
        left_out=_clipped(evidence.left_out(flow, needed)),
        code=() if solves else evidence.code_of(needed),
    )


def _loose_line(flow: Flow, last: FlowStep) -> str:
    """Return a doubt if the line under an answer is a bare value, which may be the rest of it, or else ""."""
    below = flow.steps[last.index + 1] if last.index + 1 < len(flow.steps) else None
    if below and below.cell == last.cell and _LOOSE_VALUE.fullmatch(text := below.statement.text):
        return f"The line under it may belong to the answer, but is not marked: {_clipped(text)[:200]}"
    return ""


def _defines(name: str, step: FlowStep) -> bool:
    """Return whether a step defines a function, with `def` or by giving this name a lambda."""
    return step.statement.defines or name in step.statement.effects.functions


def _without_results(name: str, writers: list[FlowStep]) -> list[FlowStep]:
    """Return the steps that write a function's name, but for those that take it over out of habit.

    These store a result, as q1 = q1(points) does, or bind the name without "=", as a loop or an import does.
    """

    def is_result(step: FlowStep) -> bool:
        spelt, calls = step.statement.values.get(name), step.statement.effects.calls
        if name in step.statement.effects.binds and not step.statement.value:
            return True
        return any(called == name for called, *_ in calls) or bool(spelt and not spelt.text.isidentifier())

    first = next((position for position, step in enumerate(writers) if _defines(name, step)), len(writers))
    return writers[:first] + [step for step in writers[first:] if _defines(name, step) or not is_result(step)]


def _answer(flow: Flow, name: str, last: FlowStep, until: int, own_words: str) -> Answer:
    """Return the answer as the step `last` leaves it. Steps from `until` on belong to a later attempt.

    `own_words` is the answer type's pattern for names that are not the student's variables, such as x and y.
    """
    statement = last.statement
    if _defines(name, last):
        code = evidence.code_of(evidence.needed_by_function(flow, name, last))
        return Answer(_clipped(statement.text), computed=True, defines=True, code=code)
    if is_plain(flow, name, last):
        return Answer(_clipped(statement.value), doubt=_loose_line(flow, last))
    # Code may change the value up to the end of the last cell that shows it.
    shown = max([last.index, *(step.index for step in flow.shows.get(name, ()) if step.index < until)])
    while shown + 1 < until and not flow.ends_cell(flow.steps[shown]):
        shown += 1
    # The reader replaces the student's names by their text, or raises Computed if only running the code can tell.
    reader = Typed(flow, own_words, shown)
    try:
        text = _clipped(reader.text(name, last))
    except Computed:
        own_text = statement.value if statement.effects.binds == {name} else ""
        return _with_evidence(Answer(_clipped(own_text or statement.text), computed=True), flow, name, last, until)
    # A literal needs no evidence. Names, functions and arithmetic on lists may mean something else to Python.
    spelt = statement.values[name]  # the expression, with the names, functions and arithmetic that it uses
    if not (spelt.names or spelt.functions or (spelt.operates and "," in text)):
        return Answer(text, doubt=_loose_line(flow, last))
    own_text = _clipped(statement.value if len(statement.values) == 1 else spelt.text)
    expanded = text if reader.uses_names or text != own_text else ""
    answer = _with_evidence(Answer(own_text, expanded, doubt=_loose_line(flow, last)), flow, name, last, until)
    # A name that the file does not bind, in a cell that ran, came from a cell that has since been deleted.
    return replace(answer, expanded="", computed=True) if reader.has_unknowns and answer.outputs else answer


class _Try(NamedTuple):
    """One go at an answer in a notebook's code."""

    name: str  # as the student spelt it
    last: FlowStep  # the step that gives it its final value
    until: int  # the index of the step at which the next go starts


def _tries(flow: Flow, name: str) -> Iterator[_Try]:
    """Yield each go at an answer. A new one starts where another cell sets the name without using its old value."""
    writers = flow.writers[name]
    for step, after in pairwise(writers):
        starts_afresh = after.cell != step.cell and name not in after.changes and name not in after.reads
        if starts_afresh and step.statement.value not in _PLACEHOLDERS:
            yield _Try(name, step, after.index)
    yield _Try(name, writers[-1], len(flow.steps))


def _in_code(flow: Flow, spellings: list[str], own_words: str) -> list[Answer]:
    """Return the last few attempts at a part in code cells, in order. `spellings` are its name in any capitals."""
    tries = [one_try for name in spellings for one_try in _tries(flow, name)]
    if len(spellings) > 1:
        tries.sort(key=lambda one_try: one_try.last.index)
    return [_answer(flow, name, last, until, own_words) for name, last, until in tries[-(MAX_RIVALS + 1) :]]


def _blank(flow: Flow, name: str, part: Part, cell_index: int, others: set[int]) -> Answer:
    """Return the answer to a part whose line in the cell `cell_index` is untouched.

    It is blank, unless the student has written something near it that may be their answer. That goes to a person.
    `others` are the cells that hold other parts' answers.
    """
    step = flow.untouched.get(name)
    cells = list(flow.cells)
    placeholder = step.statement.text if step and step.statement.defines else ""
    if placeholder or part.code:
        issued = part.code.starter.splitlines() if part.code else []
        lines = cells[cell_index].source.replace(placeholder, "").splitlines()
        cells[cell_index] = Cell("\n".join(line for line in lines if line not in issued))
    under_similar_names = (
        steps[-1].statement.text
        for spelling, steps in flow.writers.items()
        if spelling != name and spelling.replace("_", "").lower() == name
    )
    if added := next(under_similar_names, "") or added_near(name, cells, cell_index, others - {cell_index}):
        if part.code:
            doubt = f"No function that was asked for is written, but there is other text: {_clipped(added)[:200]}"
            return Answer("", doubt=f"{doubt}. If that is your answer, give it the names that the starter had.")
        advice = f"If that is your answer, put it after “{name} =”."
        return Answer(
            "", doubt=f"Nothing follows “{name} =”, but there is other text: {_clipped(added)[:200]}. {advice}"
        )
    return Answer("...")


def _lines_of(code: tuple[CellCode, ...]) -> list[str]:
    return [line for piece in code for line in piece.source.splitlines() if line.strip()]


def _is_as_issued(code: tuple[CellCode, ...], asked: Code) -> bool:
    """Return whether there is code, and all its lines are the starter's."""
    issued = {line.partition("#")[0].strip() for line in asked.starter.splitlines()}
    return bool(code) and issued.issuperset(line.partition("#")[0].strip() for line in _lines_of(code))


def _with_whole_code(answer: Answer, flow: Flow, spellings: list[str], asked: Code) -> Answer:
    """Return a code part's last attempt with the rest of the notebook. `spellings` are its name in any capitals.

    A student may leave the starter as it is, and write its functions in a cell below. Those are then the attempt.
    """
    name = max(spellings, key=lambda spelling: flow.writers[spelling][-1].index)
    last = flow.writers[name][-1]
    if _defines(name, last):
        return replace(answer, whole=evidence.whole_code(flow, name, evidence.needed_by_function(flow, name, last)))
    needed = evidence.needed_for(flow, name, last, len(flow.steps))
    if _is_as_issued(answer.code, asked):
        needed = flow.needed([*needed, *evidence.needed_by_last_definitions(flow, last.statement.effects.reads)])
        answer = replace(answer, code=evidence.code_of(needed))
    return replace(answer, whole=evidence.whole_code(flow, name, needed))


def _as_code(answer: Answer, asked: Code) -> Answer:
    """Return a code part's answer. The last definition counts, but if it is wrong an earlier one may be meant."""
    is_answered_twice = any(rival.in_cell and rival.typed != answer.typed for rival in answer.rivals)
    suspect = ""
    if is_answered_twice:
        suspect = "Two cells answer it, and the last was marked. Delete the one that you do not mean."
    if isinstance(asked, Function) and not answer.defines:
        suspect = f"{asked.name} is set with “=”, and may hold a result. Expected {asked.expected}."
    typed = _clipped("\n".join(_lines_of(answer.code))) or answer.typed
    return Answer(
        typed, doubt=answer.doubt, in_cell=answer.in_cell, suspect=suspect, code=answer.code, whole=answer.whole
    )


def code_in_box(text: str, asked: Function | Tested) -> Answer:
    """Return what was typed into a box as a code part's answer, with its `code` and `whole` in a cell numbered 0."""
    # The starter's last line may be such as q1 = [norm, unit], which code in a box need not have.
    handed_in = asked.starter.rpartition("\n")[2]
    if handed_in.startswith(f"{asked.name} = [") and handed_in.partition("[")[0] not in text:
        text = f"{text}\n{handed_in}"
    try:
        # The box is read as a notebook of one cell. Of this stand-in part, only `code` matters.
        answer = find_answers([Cell(text)], {asked.name: Part("", "1", Number(), code=asked)}).get(asked.name)
    except TooTangled:
        answer = None
    if not answer:
        return Answer(text)
    needed, whole = (tuple(CellCode(0, code.source) for code in cells) for cells in (answer.code, answer.whole))
    return Answer(text, code=needed, whole=whole)


def _in_text_cells(
    cells: Sequence[Cell], names: tuple[str, ...], untouched_cells: dict[str, int]
) -> dict[str | None, list[Answer]]:
    """Return each part's answers in text cells, the likeliest last. Add those left blank to `untouched_cells`."""
    known = {name.lower(): name for name in names}
    found = defaultdict(list)
    for index, cell in enumerate(cells):
        if cell.is_code:
            continue
        for name, value in written_in(cell.source, names):
            if value in UNTOUCHED:
                untouched_cells.setdefault(known.get(name.lower(), name), index)
            else:  # an answer cell that was turned to text has the name as it was issued; a note often has not
                found[known.get(name.lower())].append((name in names, Answer(_clipped(value), in_cell=False)))
    return {name: [answer for _, answer in sorted(notes, key=itemgetter(0))] for name, notes in found.items()}


def find_answers(cells: Sequence[Cell], parts: Mapping[str, Part]) -> dict[str, Answer]:
    """Return each part's answer, and the student's id, by name. A part whose line has been deleted is left out."""
    written, cells = written_answers(cells, parts)
    names = (*(name for name, part in parts.items() if not part.is_written), STUDENT_ID)
    known = {name.lower(): name for name in names}
    code = [
        (index, statement) for index, cell in enumerate(cells) if cell.is_code for statement in statements(cell.source)
    ]
    flow = Flow(cells, code, known)
    spellings = defaultdict(list)  # for each part, the names that stand for it, such as q1 and Q1
    for name in flow.writers:
        part = known.get(name.lower())
        spellings[part].append(name)
        if part and part in parts and parts[part].code:
            # A line such as q1 = [norm, unit] hands in other functions than the part's own.
            handed_in = (
                flow.writers[name][-1].statement.effects.reads if isinstance(parts[part].code, Tested) else set()
            )
            for function in (name, *(handed_in & flow.writers.keys())):
                flow.writers[function] = _without_results(function, flow.writers[function])
    untouched_cells = {name: step.cell for name, step in flow.untouched.items()}
    in_text = _in_text_cells(cells, names, untouched_cells)

    def blank(name: str, cell_index: int) -> Answer:
        answered_cells = (flow.writers[spelling][-1].cell for part in parts for spelling in spellings[part])
        return _blank(flow, name, parts[name], cell_index, {*untouched_cells.values(), *answered_cells})

    answers = {}
    for name in names:
        # No word in a student's id is a variable.
        own_words = parts[name].asked.own_words if name in parts else ".*"
        attempts = [*in_text.get(name, ()), *_in_code(flow, spellings[name], own_words)]
        if attempts:
            *earlier, last = attempts
            answers[name] = replace(last, rivals=tuple(earlier[-MAX_RIVALS:])) if earlier else last
            if name in parts and (code_part := parts[name].code):
                if last.code:
                    answers[name] = _with_whole_code(answers[name], flow, spellings[name], code_part)
                if _is_as_issued(answers[name].code, code_part):
                    last_cell = max(flow.writers[spelling][-1].cell for spelling in spellings[name])
                    answers[name] = blank(name, last_cell)
                else:
                    answers[name] = _as_code(answers[name], code_part)
        elif name in untouched_cells and name in parts:
            answers[name] = blank(name, untouched_cells[name])
        elif name in untouched_cells:
            answers[name] = Answer("...")
    return answers | written
