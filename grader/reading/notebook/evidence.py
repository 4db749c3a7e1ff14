"""The saved output of a computed answer, and all that could cast doubt on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from grader.reading.notebook.flow import Flow, FlowStep
from grader.reading.notebook.outputs import Output, output_of
from grader.store.answers import CellCode
from problems.words import encodable

MAX_SHOWS = 5
FROM_THE_TOP = "Run the notebook again from the top, and save it."


def _quoted(step: FlowStep) -> str:
    line = step.statement.text.partition("\n")[0]
    return f"“{line[:60]}{'…' * (len(line) > 60)}”"


def _shows(flow: Flow, name: str, last: FlowStep, until: int) -> tuple[str, list[FlowStep]]:
    """Return the name under which the value is shown, and where. After q1 = total, that may be `total`."""
    own, other = [step for step in flow.shows.get(name, ()) if last.at <= step.at < until], last.statement.value
    if own or not other.isidentifier() or last.statement.effects.binds != {name}:
        return name, own
    source = flow.writer_before(other, last.at)
    beside = (step for step in flow.shows.get(other, ()) if step.cell == last.cell)
    return other, [step for step in beside if source and flow.writer_before(other, step.at + 1) is source]


def outputs_of(flow: Flow, name: str, last: FlowStep, until: int) -> list[Output]:
    """Return what was shown of a name since `last` gave it its value. A value shown in full outranks a rounded one."""
    found, since = [], flow.cells[last.cell].count
    name, shows = _shows(flow, name, last, until)
    for step in shows[-MAX_SHOWS:]:
        cell = flow.cells[step.cell]
        is_later = step.cell == last.cell or (cell.count or 0) > (since or 0) or cell.count is since is None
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
        self.flow, self.first = flow, {cell.count: at for at, cell in reversed(list(enumerate(flow.cells)))}
        self.counts = sorted(filter(None, self.first))
        self.writers = cache(lambda name: sorted(flow.writers.get(name, ()), key=self.count))

    def count(self, step: FlowStep) -> int:
        return self.flow.cells[step.cell].count or 0

    def is_restarted(self, step: FlowStep) -> bool:
        """Return whether the step's count is from a later start of the kernel, as it is if a cell above has it too."""
        return self.first[self.flow.cells[step.cell].count] != step.cell

    def doubt(self, name: str, source: FlowStep, step: FlowStep) -> str:
        """Return why `step` may not have got the name's value from `source`, as the notebook's order says."""
        since, then, writers = self.count(source), self.count(step), self.writers(name)
        if not since or since >= then:
            fault = f"was run after the cell with {_quoted(step)}" if since else "has not been run"
            return f"The cell with {_quoted(source)} {fault}, so the output may be out of date."
        if self.is_restarted(source) and not self.is_restarted(step):
            return f"The cell with {_quoted(source)} seems to have been run again after a restart."
        for other in writers[bisect_right(writers, since, key=self.count) : bisect_left(writers, then, key=self.count)]:
            if other.statement.text != source.statement.text or name in other.changes:
                return f"The cell with {_quoted(other)} was run out of order, and changes {name}."
        # A count that no cell holds any longer may be an earlier run of this very cell.
        has_gap = bisect_left(self.counts, then) - bisect_left(self.counts, since) < then - since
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
    shown = max((step.at for step in flow.shows.get(name, ()) if step.at < until), default=last.at)
    later = [
        step
        for used in last.statement.effects.reads
        for step in flow.writers.get(used, ())
        if last.at < step.at < shown and used in step.changes
    ]
    return flow.needed([last, *later])


def left_out(flow: Flow, needed: Sequence[FlowStep]) -> str:
    """Return why running only the needed steps may give another value than the whole notebook, or nothing.

    Any other step that reads one of their values may keep hold of it, and change it later through the holder.
    """
    data_steps = (step for step in needed if not (step.statement.effects.imports or step.statement.defines))
    values = {name for step in data_steps for name in step.statement.effects.binds}
    holders: set[str] = set()
    are_run = set(needed)
    for step in flow.steps[needed[0].at :]:
        if step in are_run or step.statement.show:
            continue
        binds = step.statement.effects.binds
        if not holders.isdisjoint(step.changes if binds else step.reads):
            return f"Its code was run without {_quoted(step)}, which may change its value."
        if not (values.isdisjoint(step.reads) and holders.isdisjoint(step.reads)):
            holders |= binds
    return ""


def needed_by_function(flow: Flow, name: str, last: FlowStep) -> list[FlowStep]:
    """Return what a function needs. It is called once its cell has run, so it sees the helpers below it too."""
    end = max(step.at for step in flow.steps if step.cell == last.cell) + 1
    helpers = (flow.writer_before(used, end) or flow.writer_below(used) for used in flow.used_by([name]) - {name})
    return flow.needed([last, *filter(None, helpers), *flow.writers.get("*", ())])


def code_of(needed: Sequence[FlowStep]) -> tuple[CellCode, ...]:
    code = []
    for cell, steps in groupby(needed, lambda step: step.cell):
        pieces: list[str] = []
        line = 1
        for statement in (step.statement for step in steps):
            pieces += ["\n" * (statement.line - line) or "; " * bool(pieces), statement.text]
            line = statement.line + statement.text.count("\n")
        code.append(CellCode(cell + 1, encodable("".join(pieces))))
    return tuple(code)
