"""Apply what staff and Moodle's worksheet say about when files were handed in, where the files do not say it.

A file that came by e-mail, or a sheet of paper, carries no time, so a TA may give one with `grade --handed-in`
(`with_time`). Moodle's downloads carry none either, but its worksheet can show that a student has handed in again since
their file was graded (`overtaken_in_moodle`).
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.lms.times import iso_time
from grader.matching.choosing import answered_parts
from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.store import clock
from grader.store.clock import Calendar
from grader.store.facts import Received
from grader.store.results import Attempt
from grader.store.state import State
from problems.errors import InputError

NEWER_IN_MOODLE = (
    "Moodle's worksheet says that their work changed on {time}, after this file was graded. Grade a fresh download."
)


def _content(attempt: Attempt) -> tuple[object, ...]:
    """Return a value that is equal for a file or a table's row, and for the copy of it that is in the records."""
    return attempt.origin.ids, attempt.student, frozenset(answered_parts(attempt).items())


def _check_came_together(attempts: Sequence[Attempt], time: str, state: State, directory: Directory) -> None:
    """Refuse one time for several students' work, if what is known of it shows that it did not come together.

    That is so if it came by different routes, if an LMS calls only some of it late, or if only some of it is new.
    Work that is nobody's, or that has this time already, cannot be made late by it.
    """
    recorded_times = {_content(attempt): attempt.origin.time for attempt in state.attempts.values()}
    students, example_by_evidence = set[str](), dict[tuple[object, ...], str]()
    for attempt in attempts:
        student, origin = owner_of(attempt, directory).student, attempt.origin
        recorded_time = recorded_times.get(_content(attempt))
        if not student or recorded_time == time:
            continue
        # What Moodle's worksheet says of them.
        report = state.standings.get(student) if origin.lms == "moodle" else None
        evidence = origin.lms, origin.late, report and report.status, recorded_time
        example_by_evidence.setdefault(evidence, attempt.file)
        students.add(student)
    if len(students) > 1 and len(example_by_evidence) > 1:
        one, other, *_ = example_by_evidence.values()
        raise InputError(
            f"--handed-in gives its time to all the work in the command, but {one} and {other} did not come together. "
            "Grade the work that came at that time by itself, and the rest without --handed-in."
        )


def with_time(attempts: Sequence[Attempt], time: str, state: State, directory: Directory) -> list[Attempt]:
    """Return the attempts with the time that a TA gives for them. A time that an LMS recorded stands."""
    if not attempts:
        raise InputError("--handed-in gives the time of the files in the same command. Name them too.")
    untimed = [attempt for attempt in attempts if not (attempt.origin.time or attempt.cleared)]
    _check_came_together(untimed, time, state, directory)
    return [
        attempt if attempt.origin.time else replace(attempt, origin=replace(attempt.origin, time=time, unclear_time=""))
        for attempt in attempts
    ]


def overtaken_in_moodle(
    students: Iterable[str], state: State, directory: Directory, calendar: Calendar
) -> Iterator[Received]:
    """Yield, with a doubt, the Moodle files of any of these students who have handed in again since those were graded.

    Staff often fetch a fresh worksheet for the upload, and no fresh download. Its lateness is then that of work which
    nobody has seen. A file that comes in this run is never doubted, whatever time zone the worksheet is in.
    """
    files: dict[str, list[Attempt]] = {student: [] for student in students}
    for attempt in state.attempts.values() if files else ():
        if attempt.origin.lms == "moodle" and (student := owner_of(attempt, directory).student) in files:
            files[student].append(attempt)
    for student, own_files in files.items():
        report = state.standings[student]
        changed = iso_time(report.submitted)
        # `came` is when kmquiz recorded a file, and is empty for one that has a time of its own.
        if not (changed and own_files and all(file.came for file in own_files)):
            continue
        last_graded = max(calendar.instant(file.came) for file in own_files)
        if last_graded < calendar.instant(changed) <= clock.now():
            doubt = NEWER_IN_MOODLE.format(time=report.submitted)
            yield from (Received(replace(file, doubt=doubt)) for file in own_files if not file.doubt)
