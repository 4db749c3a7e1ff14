"""Take in what teachers have entered in the quiz's column of the LMS's gradebook: excusals, and grades of their own.

Otherwise a student whom the LMS excuses, or has a grade for, would be missing here, and get 0 in the term.

`take_in_entered` is the way in. The `Ledger` is the quiz's records, and the `Directory` finds which student a row is. A
grade with no work behind it is recorded as a hand-in with no answers, which puts it before a person.
"""

from collections.abc import Iterator

from grader.grading.ledger import Ledger
from grader.lms.gradebook import has_marks, is_excused
from grader.lms.roster import Roster
from grader.matching.directory import Directory
from grader.matching.receiving import received
from grader.store.facts import EXCUSED, Decision
from grader.store.origins import Origin
from grader.store.results import Attempt
from problems.words import first_few


def _cells(gradebook: Roster, column: int, directory: Directory) -> Iterator[tuple[str, str]]:
    """Yield each student whose row is surely theirs, with their cell of the column."""
    for person in gradebook.people:
        if (student := directory.person(person)) and not directory.other_name(person, student):
            yield student, gradebook.table.rows[person.row][column].strip()


def _excuse(ledger: Ledger, students: list[str]) -> list[str]:
    """Excuse these students, and return those for whom that is new.

    Whoever has been excused here before is left as they are, since the LMS may only repeat an earlier upload.
    """
    facts = (fact for change in ledger.changes for fact in change.facts)
    settled = {fact.student for fact in (*facts, *ledger.added) if isinstance(fact, Decision) and fact.part == EXCUSED}
    new = [student for student in dict.fromkeys(students) if student not in settled]
    ledger.add(Decision(student, EXCUSED) for student in new)
    return new


def _is_marked_by_hand(ledger: Ledger, student: str) -> bool:
    """Return whether staff have given a student any marks here. An extension or a comment is no sign of work."""
    return any(decision.share is not None for decision in ledger.state.decisions.get(student, {}).values())


def take_in_entered(ledger: Ledger, gradebook: Roster, column: int, directory: Directory) -> list[str]:
    """Add the gradebook's excusals, and send to review each grade that has no work behind it. Return any notice."""
    cells, cases = list(_cells(gradebook, column, directory)), ledger.cases()
    unseen_work = [
        Attempt(
            f"gradebook/{student}",
            Origin(),
            fault=f"the LMS's gradebook has the grade {cell} for them, and none of their work has come",
            attachment=True,  # so that it gives way to any work that comes later
            student=student,
        )
        for student, cell in cells
        if has_marks(cell) and not (cases.attempts(student) or _is_marked_by_hand(ledger, student))
    ]
    # `received` leaves out those that an earlier run has recorded. Its last two arguments matter only for tables.
    arrivals = received(ledger.state, unseen_work, directory, cases.counting, intent=None, doubts=lambda rows, new: ())
    ledger.add(arrivals.facts)
    excused = _excuse(ledger, [student for student, cell in cells if is_excused(cell)])
    return [f"Excused in the gradebook, and so here too: {first_few(excused, 200)}."] if excused else []
