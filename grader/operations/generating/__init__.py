"""`generate`: issue a quiz or a whole course, or bring it up to date after an edit.

To issue a quiz is to give each student their own questions, and to record them. `generate` only sorts out what it was
given. course.py then issues a course file, and quiz.py a quiz file: either a lone quiz, which has a folder of its own,
or one quiz of a course that is already issued.
"""

from collections.abc import Iterable
from pathlib import Path

from grader.issuing.course_file import is_course_file
from grader.operations.generating.course import generate_course
from grader.operations.generating.issued import CourseIssue, Issue
from grader.operations.generating.quiz import generate_lone_quiz, generate_quiz_of_a_course
from grader.operations.generating.request import GenerateRequest
from grader.operations.opening import course_folder_of
from grader.store.folder import Location
from problems.errors import InputError


def _listed(names: str | Iterable[str]) -> list[str]:
    """Return the names in one text or in several, each of which may have commas."""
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
    regraded, replaced = _listed(regrade), _listed(replace)
    request = GenerateRequest(
        path=Path(quiz),
        roster=Path(roster) if roster else None,
        count=count,
        id_column=id_column,
        force=force or bool(regraded or replaced),
        regrade=regraded,
        replace=replaced,
        dry_run=dry_run,
        author=author,
    )
    folder = Path(out)
    is_in_a_course = course_folder_of(folder) not in (None, folder)
    if is_course_file(request.path):
        if is_in_a_course:
            raise InputError(f"{folder} is inside another course's folder. Choose another --out.")
        return generate_course(request, folder)
    return generate_quiz_of_a_course(request, folder) if is_in_a_course else generate_lone_quiz(request, folder)
