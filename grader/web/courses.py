"""The courses that are being served. Each follows its database, so a new or changed quiz needs no restart.

A lone quiz is one that was issued with no course file, and is served as a course of one quiz. A slug is the name of a
course or a quiz in addresses. The course's edition is a number that grows whenever its settings, people or quizzes
change, so comparing it tells whether they must be read again.
"""

from collections.abc import Sequence
from pathlib import Path

from grader.operations.links import serve_at
from grader.operations.opening import open_course
from grader.store import clock
from grader.store.course import LONE_QUIZ, Course
from grader.store.ids import file_stem
from grader.student.records import PracticeRecords
from grader.web.quizzes import OpenQuizContent, ServedQuiz
from problems.errors import InputError


def _slug(name: str) -> str:
    """Return a name as it stands in addresses and in the names of cookies."""
    return file_stem(name).replace("@", "_")


class ServedCourse:
    """A course, or a lone quiz, with its quizzes under the names that they have in addresses."""

    def __init__(self, course: Course) -> None:
        self.course, self.slug, self.is_lone = course, _slug(course.folder.name), course.settings.is_lone
        self.practice = PracticeRecords(course.database)
        self._open: tuple[object, list[OpenQuizContent]] = (None, [])  # the last result of `open_quizzes`, and when
        self._edition, self._quizzes = -1, dict[str, ServedQuiz]()

    def cookie(self, for_staff: bool = False) -> str:
        """Return the name of the cookie that holds a link's token. Lone quizzes share their staff's."""
        if for_staff:
            return "kmquiz-staff" if self.is_lone else f"kmquiz-staff.{self.slug}"
        return f"kmquiz.{self.slug}"

    @property
    def quizzes(self) -> dict[str, ServedQuiz]:
        """Return the quizzes by their names in addresses. They are read again if the course has changed."""
        if (edition := self.course.edition()) != self._edition:
            self.course.reload()
            slugs = {self.slug if name == LONE_QUIZ else _slug(name): name for name in self.course.quizzes()}
            known = self._quizzes
            self._quizzes = {
                slug: known.get(slug) or ServedQuiz(self.course, name, slug) for slug, name in slugs.items()
            }
            self._edition = edition
        return self._quizzes

    def open_quizzes(self) -> list[OpenQuizContent]:
        """Return what each open quiz holds. That changes only with the time, the records or the variants."""
        query = "SELECT edition, (SELECT max(number) FROM changes), (SELECT max(rowid) FROM variants) FROM course"
        moment = clock.now(), self.course.database.rows(query)
        known_at, found = self._open
        if moment != known_at:
            # `graded` gives None for a quiz of which practice can give nothing away.
            found = [graded for quiz in self.quizzes.values() if (graded := quiz.graded())]
            self._open = moment, found
        return found


def open_courses(folders: Sequence[Path], address: str) -> list[ServedCourse]:
    """Open these folders, and write their links. A quiz of a course stands for its whole course."""
    courses = {course.folder: course for course in (open_course(folder.resolve()) for folder in folders)}
    served = [ServedCourse(course) for course in courses.values()]
    if len(served) > 1 and not all(served_course.is_lone for served_course in served):
        raise InputError("a course is served by itself. Start another server, on another --port, for the other folder.")
    owners: dict[str, Path] = {}
    for served_course in served:
        if (other := owners.setdefault(served_course.slug, served_course.course.folder)) != served_course.course.folder:
            raise InputError(
                f"{other} and {served_course.course.folder} have the same name. Rename one of the folders."
            )
    for served_course in served:
        serve_at(served_course.course, address)
    return served
