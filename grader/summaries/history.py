"""Write what `kmquiz history` prints.

With no student named, that is the `ChangeLog`: each change that staff have made, and whose marks it moved. For one
student it is their `History`: what each change did to them, and then their marks as they are now.
"""

from collections.abc import Iterator
from itertools import groupby

from grader.grading.marks import doubts_in
from grader.operations.history import ChangeLog, History
from grader.store.results import TO_MARK, decimal
from grader.summaries.lines import as_text, moved_lines


def _change_log_lines(log: ChangeLog) -> Iterator[str]:
    for entry in log.entries:
        change, quiz = entry.change, f" ({entry.quiz})" if entry.quiz else ""
        heading = f"{change.number:>4}  {log.calendar.spoken(change.time)}  {change.author}: {change.what}{quiz}"
        yield heading + ("  (taken back)" if entry.undone else "")
        yield from (f"        {line}" for line in (*entry.lines, *moved_lines(entry.moved, entry.first_marked)))


def _history_lines(history: History) -> Iterator[str]:
    """Yield a student's events, change by change, and then their result as it is now."""
    result = history.result
    for _, events in groupby(history.events, key=lambda event: event.change):
        first, *rest = events
        heading = f"{history.calendar.spoken(first.time)}  {first.author}: {first.command}"
        yield heading + ("  (taken back)" if first.undone else "")
        yield from (f"    {event.text}" for event in (first, *rest))
    total = "" if result.total is None else f", {decimal(result.total)} of {decimal(history.out_of)}"
    yield f"Now: {history.student} is {'under review' if result.status == 'review' else result.status}{total}."
    if result.file:
        yield f"    Marked: {result.file}"
    for name, part in result.parts.items():
        by = ", by a decision" if part.override and part.override.marks is not None else ""
        # An answer in words has no verdict until a person has marked it.
        verdict = "written" if part.review and part.review.reason.startswith(TO_MARK) else part.verdict
        yield f"    {name}: {decimal(part.marks) or 'no marks'} ({verdict}{by})  {part.typed[:80]}".rstrip()
    if result.late:
        yield f"    Late: {decimal(result.penalty) or 'nothing'} is taken off."
    yield from (f"    To review: {doubt}" for doubt in doubts_in(result))


def history_summary(history: History | ChangeLog) -> str:
    return as_text(_history_lines(history) if isinstance(history, History) else _change_log_lines(history))
