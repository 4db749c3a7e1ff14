"""What the commands say on the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from grader.grading.marks import doubts_in
from grader.grading.policy import described
from grader.reports.listings import review_items
from grader.reports.statistics import as_float
from grader.store import clock
from grader.store.changes import Moved
from grader.store.folder import KEY, LINKS, NOTEBOOKS, UPLOAD
from grader.store.results import TO_MARK, decimal
from grader.store.variants import Variants
from problems.words import counted, some

if TYPE_CHECKING:
    from grader.grading.publishing import Grading
    from grader.lms.gradebook import Upload
    from grader.operations.generating import CourseIssue, Issue
    from grader.operations.history import ChangeLog, History
    from grader.operations.making_up import MakeUp
    from grader.operations.undoing import Undoing
    from grader.terms.run import Totals

LINKS_ENDED = f"This is a copy of another folder, with a new seed, so its links are ended. {LINKS} has the new ones."
SHOWN = 8


def _printable(line: str) -> str:
    """Return the line with spaces for unprintable characters, so that a student's text cannot steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(_printable, lines))


def _alike(variants: Variants) -> list[str]:
    """Return the parts whose data differ between students but whose answer does not."""
    sample, outline = list(islice(filter(None, map(variants.drawn, variants.students)), 30)), variants.sheet.outline
    answers = dict(zip(variants.sheet.parts, zip(*(variant.texts.split("\0") for variant in sample))))
    varied = [name for name in outline if len({variant.data[name] for variant in sample}) >= 10]
    return [part for name in varied for part in outline[name].parts if len(set(answers[part])) == 1]


def _edit_lines(issue: "Issue") -> Iterator[str]:
    """Yield what has changed in a quiz that had been issued before."""
    variants = issue.variants
    if issue.restored:
        yield f"Written again, because they were missing: {some(issue.restored)}."
    if issue.edit is not None:
        yield f"Issued as revision {variants.revision.number}" + (f" ({issue.edit})." if issue.edit else ".")
        yield f"`kmquiz undo {issue.folder}` takes that back."
        if issue.new_data:
            yield f"The questions changed for {some(issue.new_data)}. Work on the old ones is marked against those."
        else:
            yield "The data are the same, so questions that are out already still fit."
    if issue.policy:
        yield f"Policy: {described(issue.policy, variants.course.calendar)}."
        if issue.policy.due and variants.course.calendar.instant(issue.policy.due) < clock.now():
            yield "That due date has passed."
    if issue.regraded:
        yield from _regrading_lines(issue.regraded)


def _quiz_issue_lines(issue: "Issue") -> Iterator[str]:
    variants, id_column = issue.variants, issue.variants.course.settings.id_column
    earlier = len(variants.students) - len(issue.added)
    yield f"Issued {variants.sheet.quiz} to {counted(len(issue.added), 'student')}." + (
        f" {earlier} had it already." if earlier else ""
    )
    if id_column.lower() not in ("", "id"):
        yield f'Their ids are from the column "{id_column}".'
    if issue.not_in_roster:
        yield f"Kept, though no longer in the roster: {some(issue.not_in_roster)}."
    yield from _edit_lines(issue)
    yield from [LINKS_ENDED] if issue.links_ended else []
    if alike := _alike(variants):
        yield f"Everyone has the same answer to {some(alike)}, so it can be copied."
    if variants.sheet.versions:
        yield f"Who takes which version: {issue.folder / 'versions.csv'}"
    yield f"Hand out:      {issue.folder / NOTEBOOKS}"
    yield f"Keep private:  {issue.folder / KEY}, and all else in that folder"


def _course_issue_lines(issue: "CourseIssue") -> Iterator[str]:
    enrolment, students = issue.enrolment, len(issue.enrolment.active)
    yield f"{issue.title}: {counted(len(issue.quizzes), 'quiz', 'quizzes')} for {counted(students, 'student')}."
    groups = {
        "Added, and not counted in the quizzes that have closed": enrolment.added
        if len(enrolment.added) < students
        else [],
        "Kept for their work, though no longer in the roster": enrolment.kept,
        "Removed, with their links": enrolment.dropped,
        "No longer in the course, though their work is kept": issue.unlisted,
    }
    yield from (f"{title}: {some(group)}." for title, group in groups.items() if group)
    yield from [LINKS_ENDED] if issue.links_ended else []
    for name, quiz in issue.quizzes.items():
        if name in issue.new:
            yield f"  {name}: {described(quiz.variants.state.policy, issue.calendar)}"
        elif lines := list(_edit_lines(quiz)):
            yield from (f"{name}:", *(f"  {line}" for line in lines))
    yield f"Serve it:  kmquiz serve {issue.folder}"
    example = next((quiz.folder for quiz in issue.quizzes.values()), issue.folder / "QUIZ")
    yield f"To hand out notebooks or paper yourself:  kmquiz export {example} --to notebooks --out FOLDER"


def issue_summary(issue: "Issue | CourseIssue") -> str:
    from grader.operations.generating import Issue

    return _text(_quiz_issue_lines(issue) if isinstance(issue, Issue) else _course_issue_lines(issue))


def make_up_summary(made: "MakeUp") -> str:
    due = f"due {made.due}" if made.due else "with no due date"
    lines = [f"Issued a make-up to {counted(len(made.notebooks), 'student')}, {due}."]
    if made.unchanged:
        lines.append(f"There are no fresh data for {some(made.unchanged)}, so classmates know the answers.")
    if made.excused:
        lines.append(f"It will not count for {some(made.excused, 200)} while they are excused.")
    lines += _regrading_lines(made.regraded) if made.regraded else []
    return _text([*lines, *(f"Hand out:  {path}" for path in made.notebooks.values())])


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


def moved_lines(moved: Moved, first_marked: Iterable[str] = ()) -> Iterator[str]:
    """Yield each total that has moved. First marks are no news beside corrected ones, so only some are listed."""
    totals = {student: (old, new) for student, (old, new) in moved.items() if old != new}
    if totals:
        yield f"Marks changed for {counted(len(totals), 'student')}:"
    unlisted = set([student for student in first_marked if student in totals][50:])
    for student, (old, new) in totals.items():
        if student not in unlisted:
            yield f"  {student}: {decimal(old) or 'none'} → {decimal(new) or 'none'}"
    if unlisted:
        yield f"  and {len(unlisted)} more who lacked marks before"


def _changed_lines(grading: "Grading") -> Iterator[str]:
    return moved_lines(grading.changed, grading.first_marked)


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
    return _text(_grading_lines(grading))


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
    yield from term.notices
    for name in dict.fromkeys(name for row in rows.values() for name in row.lacking):
        lacking = [student for student, row in rows.items() if name in row.lacking]
        yield f"{name}: the total needs a mark, and there is none for {some(lacking, SHOWN)}."
    for quiz, week in term.quizzes.items():
        if not term.weights[quiz]:
            yield f"{quiz}: shown, and not counted."
        for state, meaning in meanings.items() if term.weights[quiz] else ():
            if group := [student for student, row in rows.items() if row.scores[quiz].state == state]:
                yield f"{quiz}: {meaning} {some(group, SHOWN)}."
        yield from week.notices
    yield from _upload_lines(totals.upload, totals.upload_path) if totals.upload else ()
    yield from [f"Removed, as the totals have changed: {totals.upload_path}."] * totals.withdrawn
    yield from (f"Totals: {totals.table}", f"Page:   {totals.page}")


def term_summary(totals: "Totals") -> str:
    return _text(_term_lines(totals))


def undo_preview(undoing: "Undoing") -> str:
    """Return what an undo would take back, and whose marks would move."""
    change = undoing.change
    heading = f"Change {change.number}: “{change.what}”, by {change.author} at {undoing.calendar.spoken(change.time)}."
    lines = [line.replace("changed", "will change") for line in moved_lines(undoing.moved)]
    return _text([heading, *(lines or ["Nobody's marks will change."])])


def undo_summary(undoing: "Undoing") -> str:
    change, grading = undoing.change, undoing.regraded
    lines = [f"Took back “{change.what}”."]
    if undoing.key_restored:
        advice = "" if change.what.startswith("makeup") else " Change the quiz file back too."
        lines.append(f"The questions and their key are as they were.{advice}")
    if grading:
        lines += (_standing(grading), *_review_lines(grading), *grading.notices, *_withdrawn_lines(grading))
    if undoing.rows:
        lines.append(
            f"The next `grade` applies these rows of overrides.csv, unless you delete them: {some(undoing.rows)}."
        )
    return _text(lines)


def _change_log_lines(log: "ChangeLog") -> Iterator[str]:
    for entry in log.entries:
        change, quiz = entry.change, f" ({entry.quiz})" if entry.quiz else ""
        heading = f"{change.number:>4}  {log.calendar.spoken(change.time)}  {change.author}: {change.what}{quiz}"
        yield heading + ("  (taken back)" if entry.undone else "")
        yield from (f"        {line}" for line in (*entry.lines, *moved_lines(entry.moved, entry.first_marked)))


def _history_lines(history: "History") -> Iterator[str]:
    result = history.result
    for _, events in groupby(history.events, key=lambda event: event.change):
        first, *rest = events
        heading = f"{history.calendar.spoken(first.time)}  {first.author}: {first.command}"
        yield heading + ("  (taken back)" if first.undone else "")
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


def history_summary(history: "History | ChangeLog") -> str:
    from grader.operations.history import History

    return _text(_history_lines(history) if isinstance(history, History) else _change_log_lines(history))
