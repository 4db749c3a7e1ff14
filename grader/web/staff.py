"""A request by a member of staff: who they are, what they may do, and the jobs that they start.

`staff` and `instructor` admit the request, and give the `StaffVisit` that every staff page works from.
"""

import asyncio
import shutil
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any, TypeVar, TypeVarTuple
from urllib.parse import quote, unquote

from anyio import from_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request

from grader.grading.overrides import student_named
from grader.scans.archive import was_printed
from grader.store.asking import Ambiguous
from grader.store.clock import Calendar
from grader.store.facts import Appealed
from grader.store.people import SHARED_STAFF, Member
from grader.store.results import Results, read_results
from grader.web import jobs
from grader.web.courses import ServedCourse
from grader.web.jobs import BackgroundJob
from grader.web.queue import Item, Reviewer
from grader.web.quizzes import ServedQuiz
from grader.web.visits import StandInPage, Visit, person_in
from problems.errors import InputError, unknown

NAME_COOKIE = "kmquiz-name"
PATIENCE = 4  # seconds, before a page shows a job's progress in place of its outcome
ResultT = TypeVar("ResultT")
Arguments = TypeVarTuple("Arguments")


@dataclass
class QuizJobs:
    """The jobs that have been started on one quiz, which all its staff share."""

    started: list[BackgroundJob] = field(default_factory=list)
    refresh: BackgroundJob | None = None  # the one that is bringing the results up to date, if any is
    lock: Lock = field(default_factory=Lock)


@dataclass
class StaffVisit(Visit):
    """A request by a member of staff. Their decisions are recorded under `marker.name`."""

    served: ServedCourse
    member: Member
    marker: Reviewer

    @property
    def quiz(self) -> ServedQuiz:
        return self.served.quizzes[self.request.path_params["quiz"]]

    @property
    def jobs(self) -> QuizJobs:
        by_quiz: dict[str, QuizJobs] = self.request.app.state.jobs
        return by_quiz.setdefault(self.quiz.slug, QuizJobs())

    @property
    def home(self) -> str:
        """Return the address of the quiz's staff pages, or "" on a page that is about no one quiz."""
        return f"/staff/quiz/{self.quiz.slug}" if "quiz" in self.request.path_params else ""

    @property
    def calendar(self) -> Calendar:
        return self.served.course.calendar

    @property
    def is_instructor(self) -> bool:
        return self.member.role == "instructor"

    @property
    def has_whole_class(self) -> bool:
        return self.is_instructor or not self.member.sections

    def require_instructor(self) -> None:
        if not self.is_instructor:
            raise HTTPException(403, "Dates, releases, edits and links are the instructor's.")

    def require_whole_class(self) -> None:
        if not self.has_whole_class:
            raise HTTPException(403, "This is about the whole class, and you have only some of its sections.")

    def context(self) -> dict[str, Any]:
        """Return the values that every staff page's template has."""
        return {
            "role": "staff",
            "home": self.home,
            "signed_in": self.marker.name,
            "sheet": self.quiz.live.sheet if self.home else None,
            "is_instructor": self.is_instructor,
            # A TA is shown the LMS pages only once some LMS course is tied.
            "lms": lms if (lms := self.site.lms) and (self.is_instructor or lms.lms_origins) else None,
            "has_editor": self.is_instructor and not self.served.is_lone,
            "has_whole_class": self.has_whole_class,
            "was_printed": bool(self.home) and was_printed(self.quiz.course.database, self.quiz.name),
        }

    def students(self) -> set[str]:
        """Return the students whom this person looks after."""
        with self.quiz.live.reading() as cases:
            return {student_id for student_id, student in cases.students.items() if self.member.looks_after(student)}

    def check_looks_after(self, student: str) -> None:
        """Refuse the request if the student is outside this TA's sections."""
        with self.quiz.live.reading() as cases:
            if student in cases.students and not self.member.looks_after(cases.students[student]):
                raise HTTPException(403, f"{student} is not in your sections.")

    def student(self) -> str:
        """Return the id of the student whom the request names, if this person looks after them."""
        with self.quiz.live.reading() as cases:
            student = student_named(self.text("student"), cases.directory)
        self.check_looks_after(student)
        return student

    def part(self) -> str:
        """Return the part that the request names."""
        if (part := self.text("part")) not in (parts := self.quiz.live.sheet.parts):
            raise unknown("part", part, parts)
        return part

    def appeals(self) -> list[Appealed]:
        """Return the requests for a second look that are open, but for those on a part that an edit has removed."""
        with self.quiz.live.reading() as cases:
            waiting = (appeal for asked in cases.state.waiting.values() for appeal in asked)
            return [appeal for appeal in waiting if appeal.part in cases.sheet.parts]

    def items(self) -> list[Item]:
        """Return the items in the queue that are this person's to decide."""
        items = self.quiz.queue.items(list(self.quiz.live.sheet.parts), self.appeals())
        if self.has_whole_class:
            return items
        students = self.students()
        return [item for item in items if item.student in students]

    def ask(self, job: Callable[[Path, *Arguments], ResultT], *arguments: *Arguments) -> ResultT:
        """Run a function of the quiz's folder in a worker process, and wait for its result."""
        return self.site.pools.review.run(self.who, job, self.quiz.folder, *arguments)

    def start(
        self, title: str, work: Callable[..., str], *arguments: Any, scratch: Path | None = None
    ) -> BackgroundJob:
        """Start a job, which goes on whether or not anybody watches. Jobs on one quiz take turns."""
        folder = scratch or new_scratch()

        def tidy_up(done: Future[str]) -> None:
            if done.cancelled() or not isinstance(done.exception(), Ambiguous):  # if it asks, it will run again
                shutil.rmtree(folder, ignore_errors=True)

        running = self.site.pools.grading.do(self.quiz.slug, work, folder, self.quiz.folder, *arguments)
        # This is a request's thread, so the job is handed to the server's event loop, where it outlives the request.
        future = asyncio.run_coroutine_threadsafe(running, from_thread.run_sync(asyncio.get_running_loop))
        future.add_done_callback(tidy_up)
        return BackgroundJob(title, self.marker.name, folder, future, arguments)

    def grading(self, **options: Any) -> dict[str, Any]:
        """Return the options of `grade`. Feedback pages are kept up to date if the folder has ever had them."""
        with self.quiz.live.reading() as cases:
            has_pages = bool(cases.state.shown and cases.state.shown.pages)
        return {"feedback": has_pages, "author": self.marker.name} | options

    def ended(self, job: BackgroundJob) -> tuple[str, InputError | None]:
        """Return what a job said, or else why it failed. If it is still running, show its progress instead."""
        if not wait([job.future], PATIENCE).done:
            raise StandInPage(self.page("job", job=job, said=None))
        try:
            return job.future.result(), None
        except InputError as error:
            return "", error

    def results(self) -> tuple[Results, str]:
        """Return the results, after grading if the records have moved on. If that fails, also return the reason."""
        quiz, shared, problem = self.quiz, self.jobs, None
        quiz.live.hand_in_saved_work()
        results = read_results(quiz.folder, quiz.slug)
        with quiz.live.reading() as cases:
            # `has_unshown` says that the records have changed since the results were written.
            is_behind = quiz.live.has_unshown or results.students.keys() != cases.students.keys()
        with shared.lock:
            if is_behind and not shared.refresh:
                options = self.grading(author="kmquiz")  # so that nobody's undo takes it for a change of their own
                shared.refresh = self.start("Bringing the results up to date", jobs.grading, [], options)
            job = shared.refresh
        if job:
            try:
                _, problem = self.ended(job)
            finally:
                if job.future.done() and shared.refresh is job:
                    shared.refresh = None
            results = read_results(quiz.folder, quiz.slug)
        quiz.queue.fill(results)
        reason = jobs.for_a_page(str(problem), quiz.folder, job.scratch) if job and problem else ""
        return results, f"The results could not be brought up to date: {reason}" if reason else ""


def new_scratch() -> Path:
    """Return a new temporary folder for a job's uploads and progress."""
    return Path(mkdtemp(prefix="kmquiz-"))


def name_cookie(marker: Reviewer) -> str:
    """Return the cookie that holds the name of someone who shares a lone quiz's staff link."""
    return f"{marker.browser}:{quote(marker.name, safe='')}"


def any_staff(request: Request) -> StaffVisit:
    """Admit a member of staff, whether or not they have given their name."""
    site, slug = request.app.state.site, request.path_params.get("quiz")
    served, _ = site.quiz_at(slug) if slug else (None, None)
    among = (served,) if served else site.courses
    found = next(((course, member) for course in among if (member := person_in(request, course, staff=True))), None)
    if not found:
        raise HTTPException(403, "This page is for staff. Open your own link.")
    if slug and not served:
        raise HTTPException(404, "No quiz of that name is being served.")
    browser, _, name = request.cookies.get(NAME_COOKIE, "").partition(":")
    course, member = found
    if member.id == SHARED_STAFF:  # all the staff of a lone quiz have one link, so a cookie has each one's name
        marker = Reviewer(unquote(name), browser)
    else:
        marker = Reviewer(member.name or member.id, member.id)
    return StaffVisit(request, f"staff {marker.browser}", course, member, marker)


def staff(request: Request) -> StaffVisit:
    """Admit a member of staff. Those who share a lone quiz's link give their name first, for the history."""
    visit = any_staff(request)
    if not visit.marker.name:
        raise HTTPException(303, "Give your name first.", {"location": "/staff/name"})
    return visit


def instructor(request: Request) -> StaffVisit:
    """Admit only an instructor."""
    visit = staff(request)
    visit.require_instructor()
    return visit
