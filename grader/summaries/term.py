"""Write what `kmquiz term` prints: how many totals are final, what the others wait for, and where the files are."""

from collections.abc import Iterator, Mapping
from statistics import fmean

from grader.summaries.lines import SHOWN, as_text, upload_lines
from grader.terms.run import Totals
from grader.terms.totals import TermRow
from problems.words import counted, first_few

# What each state of a score means for the total. It is printed between the quiz's name and the students' ids.
MEANINGS = {
    "review": "to review, so there is no total for",
    "open": "still open or not graded yet, so there is no total for",
    "missing": "missing, so 0 for",
    "excused": "excused, so left out for",
    "absent": "not issued, so left out for",
}


def _states_lines(quiz: str, rows: Mapping[str, TermRow]) -> Iterator[str]:
    """Yield the names of the students who are not simply graded in this quiz, with what that means for their total."""
    for state, meaning in MEANINGS.items():
        if students := [student for student, row in rows.items() if row.scores[quiz].state == state]:
            yield f"{quiz}: {meaning} {first_few(students, SHOWN)}."


def _term_lines(totals: Totals) -> Iterator[str]:
    """Yield the lines of what `term` says: how many totals are final, and what the others wait for."""
    term, rows = totals.term, totals.students
    final = [100 * float(row.total) for row in rows.values() if row.total is not None]
    mean = f" Their mean is {fmean(final):.1f}%." if final else ""
    best = f", from the best {term.best} of {len(term.quizzes)}" if term.best else ""
    yield f"{len(final)} of {counted(len(rows), 'total')} are final{best}.{mean}"
    yield from term.notices
    for name in dict.fromkeys(name for row in rows.values() for name in row.lacking):
        lacking = [student for student, row in rows.items() if name in row.lacking]
        yield f"{name}: the total needs a mark, and there is none for {first_few(lacking, SHOWN)}."
    for quiz, week in term.quizzes.items():
        if term.weights[quiz]:
            yield from _states_lines(quiz, rows)
        else:
            yield f"{quiz}: shown, and not counted."
        yield from week.notices
    if totals.upload:
        yield from upload_lines(totals.upload, totals.upload_path)
    if totals.kept:
        yield f"Someone had changed {totals.table}, which is kept as {totals.kept}. Those changes do not count here."
    if totals.withdrawn:
        yield f"Removed, as the totals have changed: {totals.upload_path}."
    yield from (f"Totals: {totals.table}", f"Page:   {totals.page}")


def term_summary(totals: Totals) -> str:
    return as_text(_term_lines(totals))
