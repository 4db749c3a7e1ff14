"""Find the saved output of a computed answer, and anything that casts doubt on it.

A saved output can be out of date, because cells can be run in any order and edited afterwards. The execution counts,
the numbers that Jupyter prints beside each cell, give most of that away. This module also picks out the statements that
the answer needs, so that the sandbox can run just those.

A `Flow` (flow.py) lists the notebook's statements in order, as steps. A name's writers are the steps that set or change
it, and its shows are those that print or display it. Throughout, `last` is the step that gives the answer its value,
and steps from `until` on belong to a later attempt at it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from grader.reading.notebook.flow import Flow, FlowStep
from grader.reading.notebook.outputs import Output, output_of
from grader.store.answers import CellCode
from problems.words import utf8_safe

MAX_SHOWS = 5
FROM_THE_TOP = "Run the notebook again from the top, and save it."


def _quoted(step: FlowStep) -> str:
    """Return the start of a step's text, in quotes, for a message."""
    line = step.statement.text.partition("\n")[0]
    return f"“{line[:60]}{'…' if len(line) > 60 else ''}”"


def _shows(flow: Flow, name: str, last: FlowStep, until: int) -> tuple[str, list[FlowStep]]:
    """Return the name under which the value is shown, and where. After q1 = total, that may be `total`."""
    own_shows = [step for step in flow.shows.get(name, ()) if last.index <= step.index < until]
    source_name = last.statement.value
    if own_shows or not source_name.isidentifier() or last.statement.effects.binds != {name}:
        return name, own_shows
    # Only a show in the same cell counts, and only while that name still has the value that the answer took.
    source = flow.writer_before(source_name, last.index)
    beside = (step for step in flow.shows.get(source_name, ()) if step.cell == last.cell)
    return source_name, [
        step for step in beside if source and flow.writer_before(source_name, step.index + 1) is source
    ]


def outputs_of(flow: Flow, name: str, last: FlowStep, until: int) -> list[Output]:
    """Return what was shown of a name since `last` gave it its value. A value shown in full outranks a rounded one."""
    found, assigned_count = [], flow.cells[last.cell].count
    name, shows = _shows(flow, name, last, until)
    for step in shows[-MAX_SHOWS:]:
        cell = flow.cells[step.cell]
        has_no_counts = cell.count is None and assigned_count is None  # some programs save none
        # The output counts only if it was made after the value was assigned.
        is_later = step.cell == last.cell or (cell.count or 0) > (assigned_count or 0) or has_no_counts
        if is_later and (cell.result or cell.printed or cell.displays):
            found.append(output_of(name, step, cell, [other for other in flow.steps if other.cell == step.cell]))
    outputs = [output for output in found if output]
    return [output for output in outputs if output.places is None] or outputs[-1:]


def _repeats(flow: Flow, name: str, cell: int) -> bool:
    """Return whether a second run of the cell starts from what the first left in this name.

    Setting a named column does not, nor does fitting a model.
    """
    own = (step.statement.text for step in flow.writers[name] if step.cell == cell)
    return any(not text.startswith((f'{name}["', f"{name}['", f"{name}.fit(")) or "+=" in text for text in own)


class _Runs:
    """The order in which the cells were run, as far as their execution counts show it."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        # For each execution count, the first cell that has it.
        self.first = {cell.count: index for index, cell in reversed(list(enumerate(flow.cells)))}
        self.counts = sorted(filter(None, self.first))
        # For each name, the steps that write it, in the order in which they were run.
        self.writers = cache(lambda name: sorted(flow.writers.get(name, ()), key=self.count))

    def count(self, step: FlowStep) -> int:
        """Return the execution count of a step's cell, or 0 if it has not been run."""
        return self.flow.cells[step.cell].count or 0

    def is_restarted(self, step: FlowStep) -> bool:
        """Return whether the step's count is from a later start of the kernel, as it is if a cell above has it too."""
        return self.first[self.flow.cells[step.cell].count] != step.cell

    def doubt(self, name: str, source: FlowStep, step: FlowStep) -> str:
        """Return why `step` may not have got the name's value from `source`, as the notebook's order says."""
        source_count, step_count, writers = self.count(source), self.count(step), self.writers(name)
        if not source_count or source_count >= step_count:
            fault = f"was run after the cell with {_quoted(step)}" if source_count else "has not been run"
            return f"The cell with {_quoted(source)} {fault}, so the output may be out of date."
        if self.is_restarted(source) and not self.is_restarted(step):
            return f"The cell with {_quoted(source)} seems to have been run again after a restart."
        first_between = bisect_right(writers, source_count, key=self.count)
        # These are the steps that wrote the name after `source` was run and before `step` was.
        for other in writers[first_between : bisect_left(writers, step_count, key=self.count)]:
            if other.statement.text != source.statement.text or name in other.changes:
                return f"The cell with {_quoted(other)} was run out of order, and changes {name}."
        # A count that no cell holds any longer may be an earlier run of this very cell.
        counts_held = bisect_left(self.counts, step_count) - bisect_left(self.counts, source_count)
        has_gap = counts_held < step_count - source_count
        if has_gap and name in self.flow.writers and _repeats(self.flow, name, step.cell):
            return f"The cell with {_quoted(step)} changes {name}, and may have been run twice."
        return ""


def doubt_about(flow: Flow, needed: Sequence[FlowStep]) -> str:
    """Return why the output of these steps may be out of date. An import casts no doubt, whenever it was run."""
    runs = _Runs(flow)
    for step in (other for other in needed if not other.statement.effects.imports):
        if flow.cells[step.cell].failed:
            return f"The cell with {_quoted(step)} ended in an error. Mend it. {FROM_THE_TOP}"
        for name, source in flow.sources(step) if runs.count(step) else ():
            is_elsewhere = source.cell != step.cell and not source.statement.effects.imports
            if is_elsewhere and (doubt := runs.doubt(name, source, step)):
                return f"{doubt} {FROM_THE_TOP}"
    return ""


def needed_for(flow: Flow, name: str, last: FlowStep, until: int) -> list[FlowStep]:
    """Return all that the value depends on. After q1 = [a, b], a change to `a` before q1 is shown is a change to q1."""
    shown = max((step.index for step in flow.shows.get(name, ()) if step.index < until), default=last.index)
    later = [
        step
        for used in last.statement.effects.reads
        for step in flow.writers.get(used, ())
        if last.index < step.index < shown and used in step.changes
    ]
    return flow.needed([last, *later])


def left_out(flow: Flow, needed: Sequence[FlowStep]) -> str:
    """Return why running only the needed steps may give another value than the whole notebook, or nothing.

    Any other step that reads one of their values may put it under a name or into an object, which then holds it.
    A later step may change it through that holder. One value may also hold another, so a change to any counts too.
    """
    data_steps = (step for step in needed if not (step.statement.effects.imports or step.statement.defines))
    values = {name for step in data_steps for name in step.statement.effects.binds}
    holders: set[str] = set()
    are_run = set(needed)
    for step in flow.steps[needed[0].index :]:
        if step in are_run or step.statement.show:
            continue
        binds = step.statement.effects.binds
        changes_a_value = step.index < needed[-1].index and not values.isdisjoint(step.changes)
        # A step that binds nothing is there for its side effects, so it may change any holder that it reads.
        if changes_a_value or not holders.isdisjoint(step.changes if binds else step.reads):
            return f"Its code was run without {_quoted(step)}, which may change its value."
        if not (values.isdisjoint(step.reads) and holders.isdisjoint(step.reads)):
            holders.update(binds, step.changes)
    return ""


def needed_by_function(flow: Flow, name: str, last: FlowStep) -> list[FlowStep]:
    """Return what a function needs. It is called once its cell has run, so it sees the helpers below it too."""
    end = max(step.index for step in flow.steps if step.cell == last.cell) + 1
    helpers = (flow.writer_before(used, end) or flow.writer_below(used) for used in flow.used_by([name], end) - {name})
    return flow.needed([last, *filter(None, helpers), *flow.writers.get("*", ())])  # "*" is any `import *`


def needed_by_last_definitions(flow: Flow, names: Iterable[str]) -> list[FlowStep]:
    """Return the last step that writes each of these names, with all that it needs if it defines a function."""
    written = (name for name in names if flow.writers.get(name))
    return [step for name in written for step in needed_by_function(flow, name, flow.writers[name][-1])]


def _displaces(step: FlowStep, functions: set[str]) -> bool:
    """Return whether a step gives the name of one of a student's functions to something that they did not write.

    That may be a result, or a library's function which they imported to compare with their own.
    """
    statement = step.statement
    rebound = statement.effects.binds & functions - statement.effects.functions.keys()
    return bool(rebound) and not statement.defines and not statement.value.isidentifier()


def _given_other_values(flow: Flow, needed: Sequence[FlowStep]) -> set[str]:
    """Return the names that these steps bind, and whose last writer in the notebook has a different text.

    Students repeat their imports and helpers in every cell, which gives nothing a new value.
    """
    texts = {name: step.statement.text for step in needed for name in step.statement.effects.binds}
    return {
        name for name, text in texts.items() if flow.writers.get(name) and flow.writers[name][-1].statement.text != text
    }


def whole_code(flow: Flow, name: str, needed: Sequence[FlowStep]) -> tuple[CellCode, ...]:
    """Return the needed code with every other statement that does anything, or nothing if there is no such statement.

    Syntax cannot tell all the ways in which a statement changes a value, but to change one it must use some name, or
    give a needed name another value, as a function that is mended in a later cell does.
    A statement that gives the answer's own name another value stays out, since it is not the attempt that is marked.
    """
    are_needed = set(needed)
    mending = set(needed_by_last_definitions(flow, _given_other_values(flow, needed) - {name}))
    others = [
        step
        for step in flow.steps
        if step not in are_needed and (step.reads or step in mending)
        if not (step.statement.text.isidentifier() or name in step.statement.effects.binds)
    ]
    if not others:
        return ()
    functions = {function for step in needed for function in step.statement.effects.functions}
    kept = (step for step in flow.needed([*needed, *others]) if step in are_needed or not _displaces(step, functions))
    return code_of(list(kept))


def code_of(needed: Sequence[FlowStep]) -> tuple[CellCode, ...]:
    """Return the needed statements, cell by cell. Each stays on its own line, so errors name the right one."""
    code = []
    for cell, steps in groupby(needed, lambda step: step.cell):
        pieces: list[str] = []
        line = 1
        for statement in (step.statement for step in steps):
            same_line_gap = "; " if pieces else ""
            pieces += ["\n" * (statement.line - line) or same_line_gap, statement.text]
            line = statement.line + statement.text.count("\n")
        code.append(CellCode(cell + 1, utf8_safe("".join(pieces))))
    return tuple(code)
