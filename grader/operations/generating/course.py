"""`generate` for a course file: its people, its settings and all its quizzes, recorded together.

`generate_course` reads the file, brings the class up to date with the roster, and stages each quiz: it works out the
changes and writes the files aside. Only then is everything recorded, in one transaction. A `Ledger` is one quiz's
records, and a listing is its entry in the course's list of quizzes.
"""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from msgspec.structs import replace as with_fields

from grader.grading.ledger import Ledger
from grader.issuing.course_file import CourseFile, read_course
from grader.issuing.enrolling import Enrolment, as_records, enrol
from grader.issuing.outside import with_marks
from grader.matching.directory import Directory
from grader.operations.generating.issued import CourseIssue, issue_of
from grader.operations.generating.people import people_of_class, save_course, students_with_work, use_seed
from grader.operations.generating.request import GenerateRequest, meanings_of
from grader.operations.issuing import committing, stage_quiz
from grader.operations.links import write_links
from grader.operations.opening import issuing_into, ledger_of
from grader.store import clock
from grader.store.course import Course
from grader.store.folder import locked_for_change
from grader.store.ids import caseless
from grader.store.people import Member
from problems.errors import InputError, unknown


def _check_same_course(course: Course, file: CourseFile) -> None:
    """Refuse a file that is not this folder's course, or that may have renamed a quiz which has work."""
    settings = course.settings
    if settings.is_lone:
        raise InputError(f"{course.folder} holds a lone quiz. Issue the course into a new folder.")
    if settings.name not in ("", file.settings.name):
        raise InputError(
            f'{file.path} is the course "{file.settings.name}", and {course.folder} holds "{settings.name}". '
            "Issue another course or term into a new folder."
        )
    new = [name for name in file.quizzes if name not in course.listings()]
    for old in course.quizzes():
        if new and old not in file.quizzes and ledger_of(course, old).state.attempts:
            raise InputError(
                f'{file.path} no longer has "{old}", which has work, and now has "{new[0]}". If that is the same quiz, '
                f'its work is known by its old name, so set name = "{old}" for it. You can change its title. If it is '
                f'another, issue the course once without "{old}", and then add the new quiz.'
            )


def _staff_after(course: Course, file: CourseFile, students: Mapping[str, Member]) -> list[Member]:
    """Return the course file's staff, and those whom it has dropped, whose links then end."""
    if file.settings.roster:
        sections = {caseless(section): section for student in students.values() for section in student.sections}
        for member in file.staff:
            for section in member.sections:
                if caseless(section) not in sections:
                    raise InputError(f"{file.path}, {member.name}: {unknown('section', section, sections.values())}")
    listed = {member.id for member in file.staff}
    earlier_staff = (member for member in course.people().values() if member.is_staff and not member.from_lms)
    return [*file.staff, *(with_fields(member, active=False) for member in earlier_staff if member.id not in listed)]


def _enrolment(course: Course, file: CourseFile, id_column: str | None, ledgers: Iterable[Ledger]) -> Enrolment:
    """Return the class as the roster now has it. Whoever has left the roster is kept if they have work."""
    known, people = course.people(), []
    if roster := file.settings.roster:
        people = people_of_class(course, file.path.parent / roster, None, id_column or file.settings.id_column or None)
    with_work = cache(lambda: students_with_work(ledgers))
    now = clock.timestamp() if known else ""  # the first class was there from the start
    return enrol(people, known, stays=lambda student: student in with_work(), now=now)


def _use_settings(course: Course, file: CourseFile, enrolment: Enrolment) -> None:
    """Work under the file's names, time zone and grading scheme from now on."""
    directory = Directory(as_records(enrolment.students), {})
    outside_marks = tuple(with_marks(mark, file.scheme, directory) for mark in file.scheme.outside)
    settings = with_fields(
        course.settings,
        name=file.settings.name,
        title=file.settings.title or file.settings.name,
        file=str(file.path.resolve()),
        zone=file.calendar.zone_name,
        zone_is_stated=True,
        scheme=with_fields(file.scheme, outside=outside_marks),
    )
    course.use_settings(settings)


def generate_course(request: GenerateRequest, folder: Path) -> CourseIssue:
    """Issue a course file. Every quiz is staged before any is recorded, so a mistake in one changes nothing."""
    file = read_course(request.path)
    if request.roster or request.count:
        raise InputError(f'{file.path} says who takes the course: set roster = "FILE" there.')
    with issuing_into(folder, is_lone=False) as (course, _), ExitStack() as stack:
        _check_same_course(course, file)
        old_calendar, old_listings = course.calendar, course.listings()
        stagings = {name: stack.enter_context(locked_for_change(course.folder_of(name))) for name in file.quizzes}
        ledgers = {name: ledger_of(course, name) for name in {**old_listings, **file.quizzes}}
        # A copied folder with a new seed is another term's, so everyone's private link is to be replaced.
        ends_links = use_seed(course, file.settings.seed)
        enrolment = _enrolment(course, file, request.id_column, ledgers.values())
        staff = _staff_after(course, file, enrolment.active)
        _use_settings(course, file, enrolment)

        meanings = meanings_of(request, file.quizzes, ledgers)  # by quiz, what --regrade and --replace say of its edits
        # A new time zone can change what is late, and a student who has left changes the results.
        regrade = course.calendar != old_calendar or bool(enrolment.dropped)
        staged = {
            name: stage_quiz(
                ledgers[name],
                stagings[name],
                quiz,
                enrolment.active,
                meanings[name],
                force=request.force,
                regrade=regrade,
            )
            for name, quiz in file.quizzes.items()
        }
        unlisted = [name for name, listing in old_listings.items() if listing.is_listed and name not in file.quizzes]
        if not request.dry_run:
            with committing(course, list(staged.values()), request.command, request.author):
                save_course(course, enrolment, staff, ends_links, request)
                course.save_listings(with_fields(old_listings[name], is_listed=False) for name in unlisted)
                course.save_listings(file.listings)
            write_links(course)
    return CourseIssue(
        folder=folder,
        title=course.settings.title,
        calendar=course.calendar,
        enrolment=enrolment,
        quizzes={name: issue_of(staged_quiz, enrolment) for name, staged_quiz in staged.items()},
        new=[name for name in staged if name not in old_listings],
        unlisted=unlisted,
        links_ended=ends_links,
    )
