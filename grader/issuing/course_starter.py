"""Write the files of a course to start from, for `kmquiz init --course`.

That is either a whole new term, or a copy of an earlier term with its dates moved and its secrets renewed.
"""

from collections.abc import Iterator, MutableMapping
from datetime import date, datetime, timedelta
from pathlib import Path
from secrets import token_hex
from typing import Any

import tomlkit

from grader.grading.policy import DATES, stated_time
from grader.issuing.course_file import COURSE_FILE, CourseFile, read_course
from grader.issuing.quiz_file import toml_text
from grader.issuing.starter import starter_quiz
from grader.store import clock
from grader.store.clock import Calendar, zone_named, zone_of_this_computer
from grader.store.folder import KEY, RECORDS, write_whole
from grader.store.tables import csv_bytes
from problems.errors import InputError
from problems.topics import TOPICS
from templates.environment import render

ROSTER = "id,name,section\ns001,Sample Student One,A\ns002,Sample Student Two,A\ns003,Sample Student Three,B\n"
EXAMS = {"midterm": "1-6", "final": "1-12"}  # the weeks that each exam covers
Files = dict[Path, str | bytes]  # each file's contents, by its path in the new folder


def first_day(text: str | None, calendar: Calendar) -> date:
    """Return the day that was typed or, with none, next Monday."""
    if text:
        return datetime.fromisoformat(stated_time(text, "--start", calendar)).date()
    today = calendar.local(clock.now()).date()
    return today + timedelta(days=7 - today.weekday())


def new_course(start: date, zone: str, seed: str) -> Files:
    """Return the files of a new course: the course file, a sample roster, and a quiz for each week and exam."""

    def day(week: int, weekday: int) -> date:
        return start + timedelta(weeks=week - 1, days=weekday)

    course = render("course.toml.j2", start=start, zone=zone, seed=seed, weeks=TOPICS, day=day, password=token_hex(3))
    quizzes = {f"week{week}": str(week) for week in TOPICS} | EXAMS
    files: Files = {
        Path(f"{name}.toml"): starter_quiz("week", seed="", week=weeks, name=name) for name, weeks in quizzes.items()
    }
    return {Path(COURSE_FILE): course, Path("roster.csv"): ROSTER} | files


def _move_dates(table: MutableMapping[str, Any], shift: timedelta, calendar: Calendar) -> None:
    """Move a table's dates by whole days. Each keeps its time of day in the course's zone."""
    for name in DATES:
        if value := table.get(name):
            # A day with no time of day means its start for `opens`, and otherwise its end.
            time = stated_time(str(value), name, calendar, "00:00:00" if name == "opens" else "23:59:59")
            table[name] = calendar.local(calendar.instant(time)).replace(tzinfo=None) + shift


def _renew_password(table: MutableMapping[str, Any]) -> None:
    """Replace a table's password, which last term's class knows. An empty one asks for none, so it stays."""
    if table.get("password", "") != "":
        table["password"] = token_hex(3)


def _first_date(course: CourseFile) -> date | None:
    """Return the day of the earliest date in any of the course's quizzes, or None if they have none."""
    stated = ((name, quiz.policy.get(name)) for quiz in course.quizzes.values() for name in DATES)
    moments = [course.calendar.instant(stated_time(text, name, course.calendar)) for name, text in stated if text]
    return course.calendar.local(min(moments)).date() if moments else None


def _files_beside(folder: Path) -> Iterator[Path]:
    """Yield the files in a folder, but not those of a course or a quiz that has been issued into it."""
    for path in sorted(folder.iterdir()):
        if path.is_file():
            yield path
        elif not (path.name.startswith(".") or (path / RECORDS).exists() or (path / KEY).exists()):
            yield from _files_beside(path)


def _needed_by(texts: list[str], folder: Path) -> Iterator[Path]:
    """Yield the files that these quiz files name, such as images, tests and own kinds, and those that these name."""
    unnamed = list(_files_beside(folder))
    for text in texts:  # the list grows as banks of questions are found, so those are searched too
        for path in list(unnamed):
            # An own kind is named without its files' endings: kind = "ridge" needs ridge.py and ridge.md.j2.
            kind = path.name.removesuffix(".py").removesuffix(".md.j2")
            if path.name in text or (kind != path.name and (f'"{kind}"' in text or f"'{kind}'" in text)):
                unnamed.remove(path)
                if path.suffix == ".toml":
                    texts.append(toml_text(path))
                yield path


def next_term(old: Path, start: str | None, zone: str | None) -> Files:
    """Return a course's files with its dates moved, a new name and seed, and no students or marks."""
    course = read_course(old)
    folder, day = course.path.parent, first_day(start, course.calendar)
    shift = day - (_first_date(course) or day)
    document: Any = tomlkit.parse(toml_text(course.path))
    document["name"], document["seed"] = f"course-{day}", token_hex(16)
    document["timezone"] = zone_named(zone) if zone else course.calendar.zone_name
    files: Files = {}
    for table in (document, *document.get("quiz", ())):
        _move_dates(table, shift, course.calendar)
        _renew_password(table)
    sources = [quiz.source.text for quiz in course.quizzes.values()]
    needed = {path.relative_to(folder): path.read_bytes() for path in _needed_by(sources, folder)}
    for listing, table in zip(course.listings, document.get("quiz", ())):
        quiz = tomlkit.parse(course.quizzes[listing.name].source.text)
        _move_dates(quiz, shift, course.calendar)
        _renew_password(quiz)
        is_inside = (folder / listing.file).resolve().is_relative_to(folder.resolve())
        table["file"] = listing.file if is_inside else Path(listing.file).name
        files[Path(str(table["file"]))] = tomlkit.dumps(quiz)
    columns: dict[Path, list[str]] = {}  # the outside marks that each table holds
    for table in document.get("outside", ()):
        table["file"] = f"{Path(table['file']).stem}.csv"
        columns.setdefault(Path(str(table["file"])), []).append(str(table["name"]))
    files |= {path: csv_bytes([["id", *names]]) for path, names in columns.items()}
    if course.settings.roster:
        document["roster"], files[Path("roster.csv")] = "roster.csv", ROSTER
        document.pop("id_column", None)
    needed = {path: content for path, content in needed.items() if path.name != Path(course.settings.roster).name}
    needed.pop(course.path.relative_to(folder), None)
    return {Path(COURSE_FILE): tomlkit.dumps(document), **needed, **files}


def init_course(folder: Path, start: str | None = None, zone: str | None = None, old: Path | None = None) -> list[Path]:
    """Write a course's files into a folder, and return their paths. A roster that is there already is kept."""
    if old:
        files = next_term(old, start, zone)
    else:
        calendar = Calendar(zone_named(zone) if zone else zone_of_this_computer())
        files = new_course(first_day(start, calendar), calendar.zone_name, token_hex(16))
    paths = {folder / name: content for name, content in files.items()}
    if (folder / "roster.csv").exists():
        paths.pop(folder / "roster.csv", None)
    for path in filter(Path.exists, paths):
        raise InputError(f"{path} is there already. Give another folder, or move it away.")
    for path, content in paths.items():
        write_whole(path, content)
    return list(paths)
