"""`generate`: issue a quiz or a whole course, or bring it up to date after an edit."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace as with_fields

from grader.grading.ledger import Ledger
from grader.grading.publishing import Grading
from grader.issuing.course_file import CourseFile, is_course_file, read_course
from grader.issuing.enrolling import Enrolment, as_records, enrol
from grader.issuing.outside import with_marks
from grader.issuing.quiz_file import Quiz, read_quiz
from grader.issuing.revising import Meant
from grader.lms.roster import MAX_STUDENTS, Person, check_class, read_roster
from grader.matching.directory import Directory
from grader.operations.issuing import Staged, committing, is_edited, stage_quiz
from grader.operations.links import write_links
from grader.operations.opening import course_folder_of, issuing_into, ledger_of, working_on
from grader.store import clock
from grader.store.changes import WHOLE_COURSE, new_change, save_change
from grader.store.clock import Calendar, zone_named
from grader.store.course import LONE_QUIZ, Course, Listing
from grader.store.drafts import pending_drafts
from grader.store.folder import Location, changing
from grader.store.ids import digest_of, folded
from grader.store.key import Key
from grader.store.people import SHARED_STAFF, Member
from grader.store.results import Policy
from grader.store.variants import Variants
from problems.errors import InputError, unknown
from problems.words import some


@dataclass(frozen=True)
class Issue:
    """A report of what `generate` did to one quiz."""

    folder: Path
    variants: Variants
    added: list[str]
    restored: Sequence[str]  # notebooks that were missing, and were written again
    not_in_roster: list[str]  # issued earlier, and kept
    edit: str | None  # what a new revision changed, in words
    new_data: Sequence[str]  # whose notebooks have other data than before
    regraded: Grading | None  # the results after the change, if there were any before it
    policy: Policy | None = None  # if the quiz file has set or changed it
    links_ended: bool = False

    @cached_property
    def key(self) -> Key:
        return self.variants.whole_key()


@dataclass(frozen=True)
class CourseIssue:
    """A report of what `generate` did to a course."""

    folder: Path
    title: str
    calendar: Calendar
    enrolment: Enrolment
    quizzes: dict[str, Issue]
    new: list[str]
    unlisted: list[str] = field(default_factory=list)  # quizzes that the course file has dropped
    links_ended: bool = False

    @property
    def added(self) -> list[str]:
        return self.enrolment.added


def _issue(staged: Staged, enrolment: Enrolment, links_ended: bool = False) -> Issue:
    ledger = staged.ledger
    return Issue(
        ledger.folder,
        ledger.variants,
        enrolment.added,
        staged.restored,
        enrolment.kept,
        staged.edit,
        staged.new_data,
        staged.regraded,
        staged.policy,
        links_ended,
    )


def _meanings(
    regrade: Iterable[str], replace: Iterable[str], quizzes: Mapping[str, Quiz], ledgers: Mapping[str, Ledger]
) -> dict[str, Meant]:
    """Return what was said of each quiz's edit. "q1" needs its quiz, as in "week3/q1", if several have changed."""
    edited = [
        name for name, quiz in quizzes.items() if ledgers[name].state.revisions and is_edited(ledgers[name], quiz)
    ]
    said: dict[tuple[str, str], list[str]] = {}
    for option, names in (("--regrade", regrade), ("--replace", replace)):
        for name in names:
            quiz, _, question = name.rpartition("/")
            titles = {source.settings.name: key for key, source in quizzes.items()}
            if quiz and quiz not in titles:
                raise unknown(f"quiz under {option}", quiz, titles)
            among = [titles[quiz]] if quiz else edited or list(quizzes)
            ids = {key: {folded(id): id for id in quizzes[key].digests} for key in among}
            found = [key for key in among if folded(question) in ids[key]]
            if not found:
                raise unknown(f"question under {option}", question, {id: 0 for own in ids.values() for id in own})
            if found[1:] and edited:
                raise InputError(f"several quizzes have changed. Say which, as in {option} {found[0]}/{question}.")
            said.setdefault((found[0], option), []).append(ids[found[0]][folded(question)])
    return {
        name: Meant(said.get((name, "--regrade"), ()), said.get((name, "--replace"), ()), name and f"{name}/")
        for name in quizzes
    }


def _has_work(ledgers: Iterable[Ledger]) -> set[str]:
    """Return the students who have handed in or saved anything, or about whom something was decided."""
    found: set[str] = set()
    for ledger in (ledger for ledger in ledgers if ledger.state.revisions):
        state = ledger.state
        ledger.note_rows()
        found.update(ledger.cases().sorted.claims, state.make_ups, pending_drafts(ledger.database, ledger.quiz))
        found.update(student for student, own in state.decisions.items() if own)
        found.update(student for student, _ in state.noted)
    return found


def _use_seed(course: Course, seed: object) -> bool:
    """Note the seed and the folder. Return whether both are new: that is a copy for another term, not a correction."""
    old, digest, folder = course.settings, digest_of(course.settings.id, seed), str(course.folder.resolve())
    course.use_settings(with_fields(old, seed_digest=digest, issued_into=folder))
    return bool(old.issued_into) and old.seed_digest != digest and old.issued_into != folder


def _save_course(
    course: Course, enrolment: Enrolment, staff: Iterable[Member], ends_links: bool, what: str, author: str | None
) -> None:
    """Keep the course's settings and people, and add to its history who came and went."""
    is_first = not course.people()
    course.save_settings()
    course.save_people([*enrolment.students.values(), *staff])
    if ends_links:
        course.end_all_links()
    news = {"added": [] if is_first else enrolment.added, "left": enrolment.dropped}
    said = [f"{words}: {some(students, 50)}" for words, students in news.items() if students]
    said += ["every link was ended"] if ends_links else []
    if said:
        save_change(course.database, WHOLE_COURSE, new_change(f"{what}: {'; '.join(said)}", author, lasting=True))


def _class(course: Course, roster: Path | None, count: int | None, id_column: str | None) -> list[Person]:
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


@dataclass(frozen=True)
class _Request:
    """The options of one `generate`."""

    path: Path
    roster: Path | None
    count: int | None
    id_column: str | None
    force: bool
    regrade: list[str]
    replace: list[str]
    dry_run: bool
    author: str | None

    @property
    def command(self) -> str:
        said = [*(f"--regrade {name}" for name in self.regrade), *(f"--replace {name}" for name in self.replace)]
        return " ".join(["generate", *(said or ["--force"] if self.force else ()), self.path.name])


def _lone_quiz(request: _Request, folder: Path) -> Issue:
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
        ends_links, people = (
            _use_seed(course, quiz.settings.seed),
            _class(course, request.roster, request.count, request.id_column),
        )
        with_work = cache(lambda: _has_work([ledger]))
        enrolment = enrol(people, course.people(), lambda student: not request.force or student in with_work(), "")
        meant = _meanings(request.regrade, request.replace, {LONE_QUIZ: quiz}, {LONE_QUIZ: ledger})[LONE_QUIZ]
        regrade = course.calendar != calendar or bool(enrolment.dropped)
        staged = stage_quiz(ledger, staging, quiz, enrolment.active, meant, force=request.force, regrade=regrade)
        if not request.dry_run:
            with committing(course, [staged], request.command, request.author):
                course.save_listings([] if course.listings() else [Listing(LONE_QUIZ)])
                staff = [Member(SHARED_STAFF, role="instructor")]
                _save_course(course, enrolment, staff, ends_links, request.command, request.author)
            write_links(course)
    return _issue(staged, enrolment, ends_links)


def quiz_in_its_course(path: Path, ledger: Ledger) -> Quiz:
    """Read a quiz file with what its course file said of it, if it is a course's."""
    source = ledger.variants.revision.source
    return read_quiz(path, source.defaults, source.stated, source.course_seed) if source else read_quiz(path)


def _one_quiz_of_a_course(request: _Request, folder: Path) -> Issue:
    if request.roster or request.count:
        raise InputError(f"{folder} is a quiz of a course, whose students are those of the course file's roster.")
    with working_on(folder) as (ledger, staging):
        quiz, students = quiz_in_its_course(request.path, ledger), ledger.variants.students
        if quiz.settings.name != ledger.quiz:
            raise InputError(f'{quiz.path} is the quiz "{quiz.settings.name}", and {folder} holds "{ledger.quiz}".')
        meant = _meanings(request.regrade, request.replace, {ledger.quiz: quiz}, {ledger.quiz: ledger})[ledger.quiz]
        staged = stage_quiz(ledger, staging, quiz, students, meant, force=request.force, write_files=True)
        if not request.dry_run:
            with committing(ledger.course, [staged], request.command, request.author):
                pass
    return _issue(staged, Enrolment(students, [], [], []))


def _check_same_course(course: Course, file: CourseFile) -> None:
    settings, names = course.settings, {listing.file: listing.name for listing in file.listings}
    if settings.is_lone:
        raise InputError(f"{course.folder} holds a lone quiz. Issue the course into a new folder.")
    if settings.name not in ("", file.settings.name):
        raise InputError(
            f'{file.path} is the course "{file.settings.name}", and {course.folder} holds "{settings.name}". '
            "Issue another course or term into a new folder."
        )
    for old in course.quizzes().values():
        if old.name not in file.quizzes and old.file in names and ledger_of(course, old.name).state.attempts:
            raise InputError(
                f'{old.file} was issued as "{old.name}", and is now "{names[old.file]}". Its work is known by that '
                "name, so change it back. You can change its title."
            )


def _staff_after(course: Course, file: CourseFile, students: Mapping[str, Member]) -> list[Member]:
    """Return the course file's staff, and those whom it has dropped, whose links then end."""
    sections = {folded(section): section for student in students.values() for section in student.sections}
    for member in file.staff if file.settings.roster else ():
        for section in (section for section in member.sections if folded(section) not in sections):
            raise InputError(f"{file.path}, {member.name}: {unknown('section', section, sections.values())}")
    listed = {member.id for member in file.staff}
    gone = (one for one in course.people().values() if one.is_staff and not one.from_lms and one.id not in listed)
    return [*file.staff, *(with_fields(member, active=False) for member in gone)]


def _whole_course(request: _Request, folder: Path) -> CourseIssue:
    file = read_course(request.path)
    if request.roster or request.count:
        raise InputError(f'{file.path} says who takes the course: set roster = "FILE" there.')
    with issuing_into(folder, is_lone=False) as (course, _), ExitStack() as stack:
        _check_same_course(course, file)
        entry, calendar, known, listed = file.settings, course.calendar, course.people(), course.listings()
        stagings = {name: stack.enter_context(changing(course.folder_of(name))) for name in file.quizzes}
        ledgers = {name: ledger_of(course, name) for name in {**listed, **file.quizzes}}
        ends_links, id_column = _use_seed(course, entry.seed), request.id_column or entry.id_column or None
        people = _class(course, file.path.parent / entry.roster, None, id_column) if entry.roster else []
        with_work = cache(lambda: _has_work(ledgers.values()))
        enrolment = enrol(people, known, lambda student: student in with_work(), clock.timestamp() if known else "")
        staff, directory = _staff_after(course, file, enrolment.active), Directory(as_records(enrolment.students), {})
        scheme = with_fields(file.scheme, outside=tuple(with_marks(mark, directory) for mark in file.scheme.outside))
        names = {"name": entry.name, "title": entry.title or entry.name, "file": str(file.path.resolve())}
        zone = {"zone": file.calendar.zone_name, "zone_is_stated": True}
        course.use_settings(with_fields(course.settings, scheme=scheme, **names, **zone))
        meanings = _meanings(request.regrade, request.replace, file.quizzes, ledgers)
        regrade = course.calendar != calendar or bool(enrolment.dropped)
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
        unlisted = [name for name, listing in listed.items() if listing.is_listed and name not in file.quizzes]
        if not request.dry_run:
            with committing(course, list(staged.values()), request.command, request.author):
                _save_course(course, enrolment, staff, ends_links, request.command, request.author)
                course.save_listings(with_fields(listed[name], is_listed=False) for name in unlisted)
                course.save_listings(file.listings)
            write_links(course)
    quizzes = {name: _issue(one, enrolment) for name, one in staged.items()}
    new = [name for name in quizzes if name not in listed]
    return CourseIssue(folder, course.settings.title, course.calendar, enrolment, quizzes, new, unlisted, ends_links)


def _listed(names: str | Iterable[str]) -> list[str]:
    texts = [names] if isinstance(names, str) else names
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def generate(
    quiz: Location,
    out: Location,
    roster: Location | None = None,
    count: int | None = None,
    *,
    id_column: str | None = None,
    force: bool = False,
    regrade: str | Iterable[str] = (),
    replace: str | Iterable[str] = (),
    dry_run: bool = False,
    author: str | None = None,
) -> Issue | CourseIssue:
    """Issue a quiz file or a course file into the folder `out`, or bring that folder up to date with it.

    `regrade` and `replace` name the questions whose edit could mean two things. With `dry_run`, nothing is changed.
    """
    path, folder, same, others = Path(quiz), Path(out), _listed(regrade), _listed(replace)
    force = force or bool(same or others)
    request = _Request(path, Path(roster) if roster else None, count, id_column, force, same, others, dry_run, author)
    is_in_a_course = course_folder_of(folder) not in (None, folder)
    if is_course_file(path):
        if is_in_a_course:
            raise InputError(f"{folder} is inside another course's folder. Choose another --out.")
        return _whole_course(request, folder)
    return _one_quiz_of_a_course(request, folder) if is_in_a_course else _lone_quiz(request, folder)
