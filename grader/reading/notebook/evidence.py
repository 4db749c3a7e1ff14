"""The saved output of a computed answer, and all that could cast doubt on it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from grader.reading.notebook.flow import Flow, Step
from grader.reading.notebook.outputs import Output, output_of
from grader.store.answers import Code

MAX_SHOWS = 5
FROM_THE_TOP = "Run the notebook again from the top, and save it."


def _quoted(step: Step) -> str:
    line = step.statement.text.partition("\n")[0]
    return f"“{line[:60]}{'…' * (len(line) > 60)}”"


def outputs_of(flow: Flow, name: str, last: Step, until: int) -> list[Output]:
    """What was shown of a name since `last` gave it its value. A value shown in full outranks a rounded one."""
    found, since = [], flow.cells[last.cell].count
    for step in [each for each in flow.shows.get(name, ()) if last.at <= each.at < until][-MAX_SHOWS:]:
        cell = flow.cells[step.cell]
        is_later = step.cell == last.cell or (cell.count or 0) > (since or 0) or cell.count is since is None
        if is_later and (cell.result or cell.printed or cell.displays):
            found.append(output_of(name, step, cell, [each for each in flow.steps if each.cell == step.cell]))
    outputs = [output for output in found if output]
    return [output for output in outputs if output.places is None] or outputs[-1:]


def _repeats(flow: Flow, name: str, cell: int) -> bool:
    """Does a second run of the cell start from what the first left in this name? Setting a named column does not."""
    own = (each.statement.text for each in flow.writers[name] if each.cell == cell)
    return any(not text.startswith((f'{name}["', f"{name}['")) or "+=" in text for text in own)


def _doubts(flow: Flow, needed: Sequence[Step]) -> Iterator[str]:
    """Execution counts must bear out that each value came from where the notebook's order says."""
    counts: dict[int | None, int] = {}
    # A count that a cell above holds too comes from a later start of the kernel.
    restarted = [counts.setdefault(cell.count, at) != at for at, cell in enumerate(flow.cells)]
    for step in needed:
        cell = flow.cells[step.cell]
        if cell.failed and not step.statement.effects.imports:
            yield f"The cell with {_quoted(step)} ended in an error. Mend it. {FROM_THE_TOP}"
        if cell.count is None or step.statement.effects.imports:
            continue
        for name, source in flow.sources(step):
            if source.cell == step.cell or source.statement.effects.imports:
                continue
            since = flow.cells[source.cell].count
            if since is None or since >= cell.count:
                fault = "has not been run" if since is None else f"was run after the cell with {_quoted(step)}"
                yield f"The cell with {_quoted(source)} {fault}, so the output may be out of date. {FROM_THE_TOP}"
                continue
            if restarted[source.cell] and not restarted[step.cell]:
                yield f"The cell with {_quoted(source)} seems to have been run again after a restart. {FROM_THE_TOP}"
            for other in flow.writers.get(name, ()):
                is_between = since < (flow.cells[other.cell].count or 0) < cell.count
                is_repeated = other.statement.text == source.statement.text and name not in other.changes
                if is_between and not is_repeated:
                    yield f"The cell with {_quoted(other)} was run out of order, and changes {name}. {FROM_THE_TOP}"
            # A count that no cell holds any longer may be an earlier run of this very cell.
            has_gap = sum(since < (count or 0) < cell.count for count in counts) < cell.count - since - 1
            if has_gap and name in flow.writers and _repeats(flow, name, step.cell):
                yield f"The cell with {_quoted(step)} changes {name}, and may have been run twice. {FROM_THE_TOP}"


def doubt_about(flow: Flow, needed: Sequence[Step]) -> str:
    return next(_doubts(flow, needed), "")


def needed_for(flow: Flow, name: str, last: Step, until: int) -> list[Step]:
    """All that the value depends on. After q1 = [a, b], a change to `a` before q1 is shown is a change to q1."""
    shown = max((step.at for step in flow.shows.get(name, ()) if step.at < until), default=last.at)
    later = [
        step
        for used in last.statement.effects.reads
        for step in flow.writers.get(used, ())
        if last.at < step.at < shown and used in step.changes
    ]
    return flow.needed([last, *later])


def needed_by_function(flow: Flow, name: str, last: Step) -> list[Step]:
    """A function is called once its cell has run, so it sees the helpers below it in that cell too."""
    end = max(step.at for step in flow.steps if step.cell == last.cell) + 1
    used = flow.used_by([name]) - {name}
    helpers = (flow.writer_before(each, end) or next(iter(flow.writers.get(each, ())), None) for each in used)
    return flow.needed([last, *filter(None, helpers), *flow.writers.get("*", ())])


def code_of(needed: Sequence[Step]) -> tuple[Code, ...]:
    code = []
    for cell, steps in groupby(needed, lambda step: step.cell):
        pieces: list[str] = []
        line = 1
        for statement in (step.statement for step in steps):
            pieces += ["\n" * (statement.line - line) or "; " * bool(pieces), statement.text]
            line = statement.line + statement.text.count("\n")
        code.append(Code(cell + 1, "".join(pieces).encode("utf-8", "replace").decode()))
    return tuple(code)
