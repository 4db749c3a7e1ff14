"""Issue a course from the editor: first as a trial that says what would happen, and then for real.

Both call `generate`, as the command does. This module saves the dates that were typed, and sums up the outcome for the
page.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from grader.editing.course import CourseFiles
from grader.editing.files import TomlFile
from grader.editing.toml_text import Sections
from grader.grading.policy import described
from grader.operations.generating import generate
from grader.operations.generating.issued import CourseIssue, Issue
from grader.store import clock
from grader.store.changes import Moved
from grader.store.ids import digest_of
from problems.errors import InputError


@dataclass(frozen=True)
class IssueRequest:
    """An instructor's request to issue. `regrade` and `replace` are their answers so far, as `generate` takes them.

    Those name the edited questions that are still the same ones, and those that have become others.
    """

    folder: Path
    course_file: TomlFile
    dated: Sections  # the course file, with the dates that were typed
    regrade: Sequence[str]
    replace: Sequence[str]
    author: str

    def digest(self, files: CourseFiles) -> str:
        """Return a digest of all that would be issued, by which a review is known to be of what is then issued."""
        paths = sorted({*files.root.glob("[!.]*.toml"), *(files.root / name for name in files.listed_names)})
        saved = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()]
        return digest_of(self.dated.text, self.regrade, self.replace, saved)


@dataclass(frozen=True)
class QuizOutcome:
    """The effect of issuing on one quiz."""

    name: str
    title: str
    is_new: bool
    marks: str
    questions: int
    edit: str | None  # what a new revision changes, in words, or None if there is no new revision
    policy: str  # its dates and rules in words, if it is new or has changed
    is_open_at_once: bool  # students could start it as soon as it is issued, and none has started it yet
    is_practice: bool
    is_past_due: bool
    new_data: Sequence[str]  # the students whose data are drawn again
    moved: Moved  # whose marks change


@dataclass(frozen=True)
class IssueOutcome:
    """The effect of issuing on the course. The course file is issued whole, so its other edits come too."""

    quizzes: list[QuizOutcome]  # the quizzes that issuing would change
    students: int
    added: Sequence[str]  # the students who join
    dropped: Sequence[str]  # the students who leave
    unlisted: Sequence[str]  # the quizzes that the course file no longer lists
    links_ended: bool  # everyone's private link to the web app is replaced


def _quiz_outcome(name: str, issue: Issue, course: CourseIssue) -> QuizOutcome:
    """Return what the editor shows about the issuing of one quiz."""
    sheet, calendar, is_new = issue.variants.sheet, course.calendar, name in course.new
    policy = issue.policy or (issue.variants.state.policy if is_new else None)
    opens, due = (time and calendar.instant(time) for time in ((policy.opens, policy.due) if policy else ("", "")))
    return QuizOutcome(
        name=name,
        title=sheet.title,
        is_new=is_new,
        marks=str(sum(question.worth for question in sheet.outline.values())),
        questions=len(sheet.outline),
        edit=issue.edit,
        policy=described(policy, calendar) if policy else "",
        is_open_at_once=bool(policy) and not issue.variants.state.starts and (not opens or opens <= clock.now()),
        is_practice=sheet.mode == "practice",
        is_past_due=bool(due and due < clock.now()),
        new_data=issue.new_data,
        moved=issue.regraded.changed if issue.regraded else {},
    )


def _generate(request: IssueRequest, course_file: Path, dry_run: bool) -> IssueOutcome:
    """Issue the course file, or only try to, and return what that changes."""
    issue = generate(
        course_file,
        request.folder,
        regrade=request.regrade,
        replace=request.replace,
        dry_run=dry_run,
        author=request.author,
    )
    assert isinstance(issue, CourseIssue)
    quizzes = (_quiz_outcome(name, quiz, issue) for name, quiz in issue.quizzes.items())
    changed = [quiz for quiz in quizzes if quiz.is_new or quiz.edit is not None or quiz.policy or quiz.moved]
    enrolment = issue.enrolment
    return IssueOutcome(
        changed, len(enrolment.active), enrolment.added, enrolment.dropped, issue.unlisted, issue.links_ended
    )


@contextmanager
def _trial_copy(course_file: TomlFile, text: str) -> Iterator[Path]:
    """Yield a course file with this text. It lies beside the real one, so that it names the same files."""
    path = course_file.path.with_name(f".trial-{token_hex(4)}.toml")
    try:
        path.touch(0o600, exist_ok=False)
        path.write_text(text, "utf-8")
        yield path
    except InputError as error:
        # The instructor knows nothing of the copy, so the error names the real file.
        error.args = tuple(
            argument.replace(path.name, course_file.path.name) if isinstance(argument, str) else argument
            for argument in error.args
        )
        raise
    finally:
        path.unlink(missing_ok=True)


def try_issuing(request: IssueRequest) -> IssueOutcome:
    """Return what `issue` would do. No quiz, date or mark changes."""
    with _trial_copy(request.course_file, request.dated.text) as path:
        return _generate(request, path, dry_run=True)


def issue(request: IssueRequest) -> IssueOutcome:
    """Save the dates, and issue the course. If that is refused, the course file is put back as it was."""
    saved = request.course_file.saved(request.dated)
    try:
        return _generate(request, saved.path, dry_run=False)
    except InputError:
        saved.saved(request.course_file.sections)
        raise
