"""The steps of `generate` that concern the people and the settings, for a course and a lone quiz alike.

course.py and quiz.py call these. A lone quiz is one that was issued without a course file. The seed is the secret from
which every student's data are drawn, and a link is a person's private address in the web app.
"""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace as with_fields

from grader.grading.ledger import Ledger
from grader.issuing.enrolling import Enrolment
from grader.lms.roster import MAX_STUDENTS, Person, check_class, read_roster
from grader.operations.generating.request import GenerateRequest
from grader.store.changes import WHOLE_COURSE, new_change, save_change
from grader.store.course import Course
from grader.store.drafts import pending_drafts
from grader.store.ids import digest_of
from grader.store.people import Member
from problems.errors import InputError
from problems.words import first_few


def students_with_work(ledgers: Iterable[Ledger]) -> set[str]:
    """Return the students who have handed in or saved anything, or about whom something was decided."""
    found: set[str] = set()
    for ledger in (ledger for ledger in ledgers if ledger.state.revisions):
        state = ledger.state
        ledger.note_rows()  # this puts unapplied rows of overrides.csv in `state.noted`
        found.update(ledger.cases().sorted.claims, state.make_ups, pending_drafts(ledger.database, ledger.quiz))
        found.update(student for student, own in state.decisions.items() if own)
        found.update(student for student, _ in state.noted)
    return found


def use_seed(course: Course, seed: object) -> bool:
    """Note the seed and the folder, and return whether the links must end.

    They must if both are new, since that is a copy for another term, and not a correction.
    """
    old, digest, folder = course.settings, digest_of(course.settings.id, seed), str(course.folder.resolve())
    course.use_settings(with_fields(old, seed_digest=digest, issued_into=folder))
    return bool(old.issued_into) and old.seed_digest != digest and old.issued_into != folder


def save_course(
    course: Course, enrolment: Enrolment, staff: Iterable[Member], ends_links: bool, request: GenerateRequest
) -> None:
    """Keep the course's settings and people, and add to its history who came and went."""
    is_first_issue = not course.people()
    course.save_settings()
    course.save_people([*enrolment.students.values(), *staff])
    news = []
    if enrolment.added and not is_first_issue:
        news.append(f"added: {first_few(enrolment.added, 50)}")
    if enrolment.dropped:
        news.append(f"left: {first_few(enrolment.dropped, 50)}")
    if ends_links:
        course.end_all_links()
        news.append("every link was ended")
    if news:
        change = new_change(f"{request.command}: {'; '.join(news)}", request.author, lasting=True)
        save_change(course.database, WHOLE_COURSE, change)


def people_of_class(course: Course, roster: Path | None, count: int | None, id_column: str | None) -> list[Person]:
    """Return the roster's people, or `count` numbered students, or with neither the class as it was issued."""
    if roster is None and count is None and course.students():
        return [Person(student) for student in course.students()]
    if (roster is None) == (count is None):
        raise InputError("say who takes the quiz: either --roster FILE or --count N.")
    if roster is None:
        if not 1 <= (count or 0) <= MAX_STUDENTS:
            raise InputError(f"--count must be from 1 to {MAX_STUDENTS:,}.")
        return [Person(f"s{number:03}") for number in range(1, (count or 0) + 1)]
    listed = read_roster(roster, id_column, course.settings.id_column)
    check_class(listed)
    course.use_settings(with_fields(course.settings, id_column=listed.id_column))
    return listed.people
