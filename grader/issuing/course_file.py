"""Read and check course.toml, with every quiz file that it lists.

The `...Entry` structs are the tables as the instructor writes them. `read_course` checks them all, and returns a
`CourseFile`. An error names the table at fault and its line.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from grader.grading.policy import SETTINGS, as_stated, as_text, changed_fields
from grader.issuing.grading_scheme import check_groups_count, check_letters_can_differ, outside_of, scheme_of
from grader.issuing.quiz_file import Quiz, QuizEntry, read_quiz, toml_data, toml_text
from grader.store.clock import Calendar, zone_named
from grader.store.course import Listing, Scheme
from grader.store.ids import caseless, file_stem
from grader.store.people import Member, staff_id
from grader.store.results import Policy
from problems.errors import InputError, unknown
from problems.questions.stated import converted

COURSE_FILE, MAX_QUIZZES = "course.toml", 200
# The settings of a quiz file that a course may also state, for all its quizzes or for one.
_QUIZ_SETTINGS = {*QuizEntry.__struct_fields__} - {"question", "seed", "timezone"}


class StaffEntry(msgspec.Struct, frozen=True):
    """One [[staff]] table. A TA with no sections looks after them all."""

    name: str
    role: Literal["ta", "instructor"] = "ta"
    sections: list[str | int] | str | int = []
    email: str = ""


class CourseEntry(msgspec.Struct, frozen=True):
    """The top level of the file. Its tables are checked one at a time, so that an error can name its place."""

    name: str
    seed: str | int
    timezone: str
    title: str = ""
    roster: str = ""
    id_column: str = ""
    staff: list[dict[str, Any]] = []
    quiz: list[dict[str, Any]] = []
    outside: list[dict[str, Any]] = []
    grading: dict[str, Any] = {}


@dataclass(frozen=True)
class CourseFile:
    """A course file that has been read and checked."""

    path: Path
    settings: CourseEntry
    calendar: Calendar
    staff: list[Member]
    listings: list[Listing]  # each quiz's name, place, group and file
    quizzes: dict[str, Quiz]  # by name
    scheme: Scheme  # without the outside marks themselves


def is_course_file(path: Path) -> bool:
    """Return whether a path is a course file, or a folder with one, and not a lone quiz's."""
    if path.is_dir():
        return (path / COURSE_FILE).is_file()
    return path.name == COURSE_FILE or "quiz" in toml_data(path, toml_text(path))


@dataclass(frozen=True)
class _Places:
    """A helper that names the place of a mistake in the course file."""

    path: Path
    text: str

    @contextmanager
    def within(self, table: str = "", position: int = 0) -> Iterator[None]:
        """Put the file's name, and the place of this table in it, before any error that is raised inside."""
        try:
            yield
        except InputError as error:
            place = f", {self._place_of(table, position)}" if table else ""
            raise InputError(f"{self.path}{place}: {error}") from None

    def _place_of(self, table: str, position: int) -> str:
        """Return the place of a table in words, such as "[[quiz]] number 2 at line 14"."""
        heading = re.compile(rf"\s*\[+\s*{table}\s*\]")
        lines = [number for number, line in enumerate(self.text.splitlines(), 1) if heading.match(line)]
        name = "[grading]" if table == "grading" else f"[[{table}]] number {position + 1}"
        return f"{name} at line {lines[position]}" if position < len(lines) else name


def _staff(places: _Places, entries: list[dict[str, Any]]) -> list[Member]:
    """Return the members of staff. A course that lists no instructor is given one."""
    members: dict[str, Member] = {}
    for position, stated in enumerate(entries):
        with places.within("staff", position):
            entry = converted(stated, StaffEntry, "setting")
            name = " ".join(entry.name.split())
            if not name or staff_id(name) in members:
                raise InputError("each member of staff needs a name of their own, which goes into the history.")
            sections = entry.sections if isinstance(entry.sections, list) else [entry.sections]
            other_ids = (entry.email,) if entry.email else ()
            members[staff_id(name)] = Member(staff_id(name), name, entry.role, tuple(map(str, sections)), other_ids)
    if not any(member.role == "instructor" for member in members.values()):
        members.setdefault(staff_id("Instructor"), Member(staff_id("Instructor"), "Instructor", "instructor"))
    return list(members.values())


def _check_policy(settings: Mapping[str, Any], calendar: Calendar) -> None:
    """Refuse any date, late penalty or the like among these settings that cannot be read."""
    stated = {name: as_text(value) for name, value in settings.items() if name in SETTINGS}
    # These are called only for the errors that they raise.
    changed_fields(Policy(), as_stated(stated, {}, calendar), calendar)


def _quiz(course: Path, seed: str, defaults: dict[str, Any], entry: dict[str, Any], calendar: Calendar) -> Quiz:
    """Read the quiz that one [[quiz]] table lists, with the course's defaults and the table's own settings."""
    stated = {name: value for name, value in entry.items() if name not in ("file", "group")}
    for name in stated.keys() - _QUIZ_SETTINGS:
        raise unknown("setting", name, ["file", "group", *sorted(_QUIZ_SETTINGS)])
    if not isinstance(entry.get("file"), str) or not isinstance(entry.get("group", ""), str):
        raise InputError('give the name of its file, and of any group, as text: file = "week1.toml".')
    path = course.parent / entry["file"]
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    quiz = read_quiz(path, {"name": path.stem} | defaults, stated, seed)
    if quiz.settings.timezone and zone_named(quiz.settings.timezone) != calendar.zone_name:
        raise InputError(f"{path} states another timezone than the course's. Remove it there.")
    _check_policy(quiz.policy, calendar)
    return quiz


def read_course(path: Path) -> CourseFile:
    """Read a course file, or the one in a folder, and all its quizzes."""
    path = path / COURSE_FILE if path.is_dir() else path
    places = _Places(path, toml_text(path))
    data = toml_data(path, places.text)
    course_settings = CourseEntry.__struct_fields__
    # Anything else at the top of the file, such as a late penalty, is a default for every quiz.
    defaults = {name: value for name, value in data.items() if name not in course_settings}
    with places.within():
        for table in ("staff", "quiz", "outside"):
            if not isinstance(data.get(table, []), list):
                raise InputError(f"write [[{table}]], with two brackets, above each one.")
        for name in defaults.keys() - _QUIZ_SETTINGS:
            raise unknown("setting", name, [*course_settings, *sorted(_QUIZ_SETTINGS)])
        entry = converted({name: data[name] for name in course_settings if name in data}, CourseEntry, "setting")
        if not (entry.name.strip() and str(entry.seed).strip()) or len(entry.quiz) > MAX_QUIZZES:
            raise InputError(f"a course needs a name and a seed, and may have up to {MAX_QUIZZES} quizzes.")
        # `is_stated` says that the zone is the instructor's choice, and was not just taken from this computer.
        calendar = Calendar(zone_named(entry.timezone), is_stated=True)
        _check_policy(defaults, calendar)
    staff = _staff(places, entry.staff)
    listings: list[Listing] = []
    quizzes, outside = {}, []
    for position, stated in enumerate(entry.quiz):
        with places.within("quiz", position):
            quiz = _quiz(path, f"{entry.name} {entry.seed}", defaults, stated, calendar)
            name = quiz.settings.name
            if any(caseless(file_stem(name)) == caseless(file_stem(other.name)) for other in listings):
                raise InputError(f'an earlier quiz is also called "{name}". Give each a name of its own.')
            quizzes[name] = quiz
            listings.append(Listing(name, position, stated.get("group", ""), stated["file"]))
    for position, stated in enumerate(entry.outside):
        with places.within("outside", position):
            outside.append(mark := outside_of(stated, path.parent))
            if not Path(mark.path).is_file():
                raise InputError(
                    f'{mark.path} does not exist. Until there are marks, it needs only the line "id,marks".'
                )
    with places.within("grading"):
        scheme = scheme_of(entry.grading, listings, outside)
        graded = [listing for listing in listings if quizzes[listing.name].settings.mode == "graded"]
        check_groups_count(scheme, graded, entry.grading.get("groups", ()))
        check_letters_can_differ(scheme, listings)
    return CourseFile(path, entry, calendar, staff, listings, quizzes, scheme)
