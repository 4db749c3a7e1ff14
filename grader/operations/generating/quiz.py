"""`generate` for a quiz file: a lone quiz, which was issued without a course file, or one quiz of a course.

Either way, the file is read, `stage_quiz` works out what changes and writes the files aside, and `committing` records
that and moves them into place. A lone quiz also has its own class and settings to bring up to date. `meant` has what
--regrade and --replace say of edits that could mean two things (request.py).
"""

from functools import cache
from pathlib import Path

from msgspec.structs import replace as with_fields

from grader.grading.ledger import Ledger
from grader.issuing.enrolling import Enrolment, enrol
from grader.issuing.quiz_file import Quiz, read_quiz
from grader.operations.generating.issued import Issue, issue_of
from grader.operations.generating.people import people_of_class, save_course, students_with_work, use_seed
from grader.operations.generating.request import GenerateRequest, meanings_of
from grader.operations.issuing import committing, is_edited, stage_quiz
from grader.operations.links import write_links
from grader.operations.opening import issuing_into, ledger_of, working_on
from grader.store.clock import zone_named
from grader.store.course import LONE_QUIZ, Listing
from grader.store.people import SHARED_STAFF, Member
from problems.errors import InputError


def generate_lone_quiz(request: GenerateRequest, folder: Path) -> Issue:
    """Issue a quiz file into a folder of its own, which is a course of one quiz."""
    quiz = read_quiz(request.path)
    with issuing_into(folder, is_lone=True) as (course, staging):
        if not course.settings.is_lone:
            raise InputError(f"{folder} holds a course. Add {quiz.path.name} to its course file, and issue that.")
        ledger, calendar = ledger_of(course, LONE_QUIZ), course.calendar
        if ledger.state.revisions and is_edited(ledger, quiz) and not request.force:
            raise InputError(
                f"{quiz.path} has changed since it was issued into {folder}. Issue it into a new folder, or use "
                "`generate --force` to correct this one: it says whose marks change, and `kmquiz undo` takes it back."
            )
        if quiz.settings.timezone:
            zone = zone_named(quiz.settings.timezone)
            course.use_settings(with_fields(course.settings, zone=zone, zone_is_stated=True))
        # A copied folder with a new seed is another term's, so everyone's private link is to be replaced.
        ends_links = use_seed(course, quiz.settings.seed)
        people = people_of_class(course, request.roster, request.count, request.id_column)
        # Whoever has left the roster is kept, unless --force is given and they have no work.
        with_work = cache(lambda: students_with_work([ledger]))
        enrolment = enrol(
            people, course.people(), stays=lambda student: not request.force or student in with_work(), now=""
        )
        meant = meanings_of(request, {LONE_QUIZ: quiz}, {LONE_QUIZ: ledger})[LONE_QUIZ]
        # A new time zone can change what is late, and a student who has left changes the results.
        regrade = course.calendar != calendar or bool(enrolment.dropped)
        staged = stage_quiz(ledger, staging, quiz, enrolment.active, meant, force=request.force, regrade=regrade)
        if not request.dry_run:
            with committing(course, [staged], request.command, request.author):
                course.save_listings([] if course.listings() else [Listing(LONE_QUIZ)])
                staff = [Member(SHARED_STAFF, role="instructor")]
                save_course(course, enrolment, staff, ends_links, request)
            write_links(course)
    return issue_of(staged, enrolment, ends_links)


def quiz_in_its_course(path: Path, ledger: Ledger) -> Quiz:
    """Read a quiz file with what its course file said of it, if it is a course's."""
    source = ledger.variants.revision.source
    return read_quiz(path, source.defaults, source.stated, source.course_seed) if source else read_quiz(path)


def generate_quiz_of_a_course(request: GenerateRequest, folder: Path) -> Issue:
    """Bring one quiz of a course up to date with its file, and write out its notebooks."""
    if request.roster or request.count:
        raise InputError(f"{folder} is a quiz of a course, whose students are those of the course file's roster.")
    with working_on(folder) as (ledger, staging):
        quiz, students = quiz_in_its_course(request.path, ledger), ledger.variants.students
        if quiz.settings.name != ledger.quiz:
            raise InputError(f'{quiz.path} is the quiz "{quiz.settings.name}", and {folder} holds "{ledger.quiz}".')
        meant = meanings_of(request, {ledger.quiz: quiz}, {ledger.quiz: ledger})[ledger.quiz]
        staged = stage_quiz(ledger, staging, quiz, students, meant, force=request.force, write_files=True)
        if not request.dry_run:
            with committing(ledger.course, [staged], request.command, request.author):
                pass  # only the quiz changes, and not the course's people or settings
    return issue_of(staged, Enrolment(students, added=[], kept=[], dropped=[]))
