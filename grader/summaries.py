"""What the commands say on the terminal."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from grader.grading.marks import doubts_in
from grader.grading.policy import described, spoken
from grader.reports.listings import review_items
from grader.reports.statistics import as_float
from grader.store.folder import KEY, NOTEBOOKS, UPLOAD
from grader.store.key import Key, questions_of
from grader.store.results import TO_MARK, decimal
from problems.words import counted, some

if TYPE_CHECKING:
    from grader.grading.history import History
    from grader.grading.publishing import Grading
    from grader.issuing.making_up import MakeUp
    from grader.issuing.run import Issue
    from grader.lms.gradebook import Upload
    from grader.terms.run import Totals
    from grader.undoing import Undoing

SHOWN = 8


def _printable(line: str) -> str:
    """A student's text must not steer the TA's terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def _alike(key: Key) -> list[str]:
    """Parts whose data differ between students but whose answer does not."""
    sample = [questions_of(record.questions) for record in islice(key.students.values(), 30)]
    varied = [name for name in key.outline if len({str(each[name].given) for each in sample}) >= 10]
    return [
        part
        for name in varied
        for part in key.outline[name].parts
        if len({each[name].parts[part].text for each in sample}) == 1
    ]


def issue_summary(issue: "Issue") -> str:
    key, earlier = issue.key, len(issue.key.students) - len(issue.added)
    lines = [
        f"Issued {key.quiz} to {counted(len(issue.added), 'student')}." + f" {earlier} had it already." * bool(earlier)
    ]
    if key.id_column.lower() not in ("", "id"):
        lines.append(f'Their ids are from the column "{key.id_column}".')
    if issue.restored:
        lines.append(f"Written again, because they were missing: {some(issue.restored)}.")
    if issue.not_in_roster:
        lines.append(f"Kept, though no longer in the roster: {some(issue.not_in_roster)}.")
    if issue.replaced_key:
        lines.append(f"The replaced key is kept as {issue.replaced_key}. `kmquiz undo` puts it back.")
        lines.append(
            f"The questions changed for {some(issue.new_data)}. Work on the old ones is marked against those."
            if issue.new_data
            else "The data are the same, so notebooks that are out already still fit."
        )
    if issue.policy:
        lines.append(f"Policy: {described(issue.policy)}.")
    if issue.regraded:
        lines += _regrading_lines(issue.regraded)
    if alike := _alike(key):
        lines.append(f"Everyone has the same answer to {some(alike)}, so it can be copied.")
    if key.versions:
        lines.append(f"Who takes which version: {issue.folder / 'versions.csv'}")
    lines += [f"Hand out:      {issue.folder / NOTEBOOKS}", f"Keep private:  {issue.folder / KEY}"]
    return "\n".join(map(_printable, lines))


def make_up_summary(made: "MakeUp") -> str:
    due = f"due {spoken(made.due)}" if made.due else "with no due date"
    lines = [f"Issued a make-up to {counted(len(made.notebooks), 'student')}, {due}."]
    if made.unchanged:
        lines.append(f"There are no fresh data for {some(made.unchanged)}, so classmates know the answers.")
    if made.excused:
        lines.append(f"It will not count for {some(made.excused, 200)} while they are excused in overrides.csv.")
    lines += _regrading_lines(made.regraded) if made.regraded else []
    return "\n".join(map(_printable, [*lines, *(f"Hand out:  {path}" for path in made.notebooks.values())]))


def _review_lines(grading: "Grading") -> Iterator[str]:
    every = review_items(grading.results)
    if every:
        yield f"Needs a person ({len(every)}), with remedies in {grading.folder / 'results' / 'review.csv'}:"
    for part, count in Counter(item.part for item in every if item.is_written).items():
        yield f"  {part}: {counted(count, 'written answer')} to mark"
    items = [item for item in every if not item.is_written]
    for item in items[:SHOWN]:
        line = f"  {' '.join(filter(None, (item.student or item.file, item.part)))}: {item.reason}"
        yield line if len(line) <= 150 else line[:149] + "…"
    if items[SHOWN:]:
        yield f"  and {len(items) - SHOWN} more"


def _standing(grading: "Grading") -> str:
    results = grading.results
    statuses = Counter(result.status for result in results.students.values())
    totals = [as_float(result.total) for result in results.students.values() if result.total is not None]
    return (
        f"{results.quiz}: {statuses['graded']} graded, {statuses['review']} to review, {statuses['missing']} missing"
        + (f", {statuses['excused']} excused." if statuses["excused"] else ".")
        + (f" Mean {fmean(totals):.1f} of {decimal(results.out_of)}." if totals else "")
    )


def _changed_lines(grading: "Grading") -> Iterator[str]:
    if grading.changed:
        yield f"Marks changed for {counted(len(grading.changed), 'student')}:"
    # First marks are no news beside marks that were corrected, and every one of those is listed.
    unlisted = set(grading.first_marked[50:])
    for student, (old, new) in grading.changed.items():
        if student not in unlisted:
            yield f"  {student}: {decimal(old) or 'none'} → {decimal(new) or 'none'}"
    if unlisted:
        yield f"  and {len(unlisted)} more who lacked marks before"


def _withdrawn_lines(grading: "Grading") -> Iterator[str]:
    if grading.withdrawn:
        yield f"Removed, as the results have changed: {some(grading.withdrawn)}. Grade with --gradebook again."


def _regrading_lines(grading: "Grading") -> Iterator[str]:
    yield _standing(grading)
    yield from list(_changed_lines(grading)) or ["Nobody's marks changed."]
    yield from (*_review_lines(grading), *grading.notices, *_withdrawn_lines(grading))


def _upload_lines(upload: "Upload", path: Path) -> Iterator[str]:
    scaled = f", scaled to {upload.scaled_to}" if upload.scaled_to else ""
    yield f'Filled in {upload.filled} grades under "{upload.column}"{scaled}: {path}'
    if upload.replaced:
        yield f"It changes {counted(upload.replaced, 'existing grade')}: make sure that the column is the right one."
    if upload.left_out:
        yield f"Left out of it: {some(upload.left_out, 200)}."


def _grading_lines(grading: "Grading") -> Iterator[str]:
    students = grading.students
    yield _standing(grading)
    yield from _review_lines(grading)
    groups = {
        "Missing": [student for student, result in students.items() if result.status == "missing"],
        "Late": [student for student, result in students.items() if result.late],
        "Sent several files (the report says which counts)": [s for s, result in students.items() if result.notes],
    }
    yield from (f"{title}: {some(group)}." for title, group in groups.items() if group)
    yield from _changed_lines(grading)
    yield from grading.notices
    yield from _upload_lines(grading.upload, grading.folder / UPLOAD) if grading.upload else ()
    yield from (f"Feedback to upload: {grading.folder / name}" for name in grading.zips)
    yield from _withdrawn_lines(grading)
    yield f"Grades: {grading.folder / 'results' / 'grades.csv'}"
    yield f"Report: {grading.folder / 'results' / 'report.html'}"


def grading_summary(grading: "Grading") -> str:
    return "\n".join(map(_printable, _grading_lines(grading)))


def _term_lines(totals: "Totals") -> Iterator[str]:
    term, rows = totals.term, totals.students
    final = [100 * float(row.total) for row in rows.values() if row.total is not None]
    mean = f" Their mean is {fmean(final):.1f}%." if final else ""
    yield (
        f"{len(final)} of {counted(len(rows), 'total')} are final"
        + f", from the best {term.best} of {len(term.quizzes)}" * bool(term.best)
        + f".{mean}"
    )
    meanings = {
        "review": "to review, so there is no total for",
        "open": "still open or not graded yet, so there is no total for",
        "missing": "missing, so 0 for",
        "excused": "excused, so left out for",
        "absent": "not issued, so left out for",
    }
    for quiz, week in term.quizzes.items():
        for state, meaning in meanings.items() if term.weights[quiz] else ():
            if group := [student for student, row in rows.items() if row.scores[quiz].state == state]:
                yield f"{quiz}: {meaning} {some(group, SHOWN)}."
        yield from week.notices
    yield from _upload_lines(totals.upload, totals.upload_path) if totals.upload else ()
    yield from [f"Removed, as the totals have changed: {totals.upload_path}."] * totals.withdrawn
    yield from (f"Totals: {totals.table}", f"Page:   {totals.page}")


def term_summary(totals: "Totals") -> str:
    return "\n".join(map(_printable, _term_lines(totals)))


def _when(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"


def undo_summary(undoing: "Undoing") -> str:
    change = undoing.change
    lines = [f"Took back “{change.what}”, by {change.author} at {_when(change.time)}."]
    if undoing.key_restored:
        advice = "" if change.what.startswith("makeup") else " Change the quiz file back too."
        lines.append(f"The key and the notebooks are as they were.{advice}")
    if undoing.dropped:
        lines.append(f"Not in that key, so add them again with `generate`: {some(undoing.dropped)}.")
    lines += _regrading_lines(undoing.regraded) if undoing.regraded else []
    if undoing.rows:
        lines.append(
            f"The next `grade` applies these rows of overrides.csv, unless you delete them: {some(undoing.rows)}."
        )
    return "\n".join(map(_printable, lines))


def _history_lines(history: "History") -> Iterator[str]:
    result = history.result
    for _, events in groupby(history.events, key=lambda event: event.change):
        first, *rest = events
        yield f"{_when(first.time)}  {first.author}: {first.command}" + "  (taken back)" * first.undone
        yield from (f"    {event.text}" for event in (first, *rest))
    total = "" if result.total is None else f", {decimal(result.total)} of {decimal(history.out_of)}"
    yield f"Now: {history.student} is {'under review' if result.status == 'review' else result.status}{total}."
    yield from [f"    Marked: {result.file}"] * bool(result.file)
    for name, part in result.parts.items():
        by = ", by a decision" if part.override and part.override.marks is not None else ""
        verdict = "written" if part.review and part.review.reason.startswith(TO_MARK) else part.verdict
        yield f"    {name}: {decimal(part.marks) or 'no marks'} ({verdict}{by})  {part.typed[:80]}".rstrip()
    yield from [f"    Late: {decimal(result.penalty) or 'nothing'} is taken off."] * result.late
    yield from (f"    To review: {doubt}" for doubt in doubts_in(result))


def history_summary(history: "History") -> str:
    return "\n".join(map(_printable, _history_lines(history)))
