"""The notices that `grade` prints: what the staff should know after a run, though it needs no decision.

`notices` is the way in. It takes the `Derivation`, which is the outcome of marking the class (deriving.py), and each
helper yields the sentences on one subject. `first_few` lists the first few of many names.
"""

from collections.abc import Iterator
from fractions import Fraction

from grader.grading.access import has_more_time
from grader.grading.deriving import Derivation
from grader.store.facts import EVERYONE, ON_TIME
from grader.store.origins import SCAN
from grader.store.results import Results
from grader.store.scans import REPAIR
from grader.store.state import State
from problems.words import counted, first_few


def _withheld(derivation: Derivation) -> Iterator[str]:
    """Yield whose feedback leaves out marks or solutions, and why."""
    withholding, cases = derivation.withholding, derivation.cases
    if withholding.open_until:
        until = cases.calendar.spoken(withholding.open_until)
        yield f"Marks and solutions are withheld from the feedback until the quiz closes, at {until}, or is released."
        return
    if cases.state.policy.withhold:
        yield "Answers and solutions are withheld from the feedback, as you asked for that. --release shows them."
    if repeated := withholding.open_elsewhere:
        others = first_few(list(dict.fromkeys(repeated.values())))
        yield f"The solutions of {first_few(list(repeated))} are withheld while they can be answered in {others}."
    if cases.state.policy.released and withholding.with_more_time:
        yield (
            f"The release does not end the extension or make-up of {first_few(withholding.with_more_time)}. "
            "Classmates now "
            "see the solutions to any questions that they share, and new answers to those go to review."
        )
    still_working = [student for student in withholding.with_more_time if student in derivation.withheld]
    waiting = {student: held.verdicts for student, held in derivation.withheld.items() if held.verdicts}
    if waiting := {student: names for student, names in waiting.items() if student not in still_working}:
        shared = {name for names in waiting.values() for name in names}
        questions = [name for name in cases.sheet.outline if name in shared]
        awaited = withholding.awaited_by(waiting)
        why = (
            f"the same data are held by {first_few(awaited)}, who may still hand in" if awaited else "others share them"
        )
        yield (
            f"The marks and solutions of {first_few(questions)}, and the total, are withheld from the feedback for "
            f"{counted(len(waiting), 'student')}, as {why}. --release shows them. The grades and the upload have them."
        )
    if still_working:
        yield (
            f"Marks and solutions are withheld from {first_few(still_working)}, whose extension or make-up is "
            "still open."
        )


def _allowed(derivation: Derivation) -> Iterator[str]:
    """Yield who was excused though they handed in, who still owes a make-up, and who cannot use their extension."""
    cases, students = derivation.cases, derivation.results.students
    if unmarked := [
        student for student, result in students.items() if result.status == "excused" and cases.attempts(student)
    ]:
        yield f"Excused, so what they handed in is not marked: {first_few(unmarked, 200)}."
    if owing := [student for student in cases.state.make_ups if student in students and cases.owes_make_up(student)]:
        yield f"Their make-up has not come in: {first_few(owing, 200)}."
    had_feedback = (student for student in cases.state.revealed_to if student in students)
    if barred := [
        student for student in had_feedback if student not in cases.state.make_ups and has_more_time(cases, student)
    ]:
        yield (
            f"They have seen their marks, so more time lets them answer nothing: {first_few(barred, 200)}. Give a "
            "make-up."
        )


def _below_everyone(state: State, results: Results) -> Iterator[str]:
    """Yield who is kept, by a decision of their own, below the marks that were given to everyone for a part."""
    for name, shared in state.decisions.get(EVERYONE, {}).items():
        lower = [
            student
            for student, own in state.decisions.items()
            if shared.share and name in own and Fraction(own[name].share or shared.share) < Fraction(shared.share)
            if student in results.students and (part := results.students[student].parts.get(name)) and not part.review
        ]
        if lower:
            yield f"Their own decision keeps these below what everyone gets for {name}: {first_few(lower, 200)}."


def _untimed(state: State, results: Results) -> Iterator[str]:
    """Yield whose work has no known time, where lateness matters, and whose status in the LMS cannot be read."""
    if results.policy.due or results.policy.late_penalty != "0":
        untimed = [
            student
            for student, result in results.students.items()
            # Canvas flags late work itself, paper is never late, and Moodle's worksheet (`standings`) tells of its own.
            if result.file and result.origin.lms not in ("canvas", SCAN)
            if not (result.origin.time or result.origin.unclear_time)
            if result.origin.lms != "table" or results.policy.taken != ("paper",)
            if student not in state.standings or state.standings[student].status == "absent"
            if ON_TIME not in state.decisions.get(student, ())
        ]
        if untimed:
            yield (
                f"No time is known for the work of {first_few(untimed)}, so it is not late and has no penalty. "
                "To give one, grade the file again with --handed-in TIME, or add Moodle's worksheet with --roster."
            )
    unread = {student: standing.text for student, standing in state.standings.items() if standing.status == "unread"}
    if unread:
        example = next(iter(unread.values()))
        yield (
            f"The LMS's status, such as “{example}”, could not be read for {first_few(list(unread))}, so look for "
            "drafts."
        )


def _incomplete_sheets(state: State) -> Iterator[str]:
    """Yield the pages of paper sheets that are missing from the scans, or are there twice."""
    scripts = state.scans.scripts.values()
    if missing := [f"{script.student} page {number}" for script in scripts for number in script.missing]:
        yield f"Not scanned yet: {first_few(missing, 20)}."
    if doubled := [f"{script.student} page {number}" for script in scripts for number in script.doubled]:
        yield f"Scanned more than once: {first_few(doubled, 20)}. {REPAIR}"


def notices(derivation: Derivation) -> Iterator[str]:
    """Yield each notice for a run, as a sentence."""
    state, results = derivation.cases.state, derivation.results
    yield from _withheld(derivation)
    yield from _allowed(derivation)
    yield from _below_everyone(state, results)
    yield from _untimed(state, results)
    yield from _incomplete_sheets(state)
    # `result.variant` is set for work that is not on the student's present questions. That is no news if it was done on
    # a spare sheet, which has another holder, or if the student has had a make-up.
    on_other_data = (student for student, result in results.students.items() if result.variant)
    holders = {student: state.attempts[results.students[student].attempt].holder for student in on_other_data}
    others = (student for student, holder in holders.items() if holder in ("", student))
    if replaced := [student for student in others if student not in state.make_ups]:
        yield f"Marked against the data that they were issued, which have since been replaced: {first_few(replaced)}."
