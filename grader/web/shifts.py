"""A TA's request: who they are, the quiz that they are on, and its results brought up to date."""

import asyncio
import shutil
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field
from hmac import compare_digest
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any, TypeVar, TypeVarTuple
from urllib.parse import quote, unquote

from anyio import from_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request

from grader.grading.overrides import student_named
from grader.store.facts import Appealed
from grader.store.results import Results, read_results
from grader.web import jobs
from grader.web.jobs import Job
from grader.web.queue import Marker, Queue
from grader.web.quizzes import Quiz
from grader.web.visits import Instead, Visit
from problems.errors import InputError, unknown

STAFF_COOKIE, NAME_COOKIE = "kmquiz-staff", "kmquiz-name"
PATIENCE = 4  # seconds, before a page shows a job's progress in place of its outcome
Outcome = TypeVar("Outcome")
Arguments = TypeVarTuple("Arguments")


@dataclass
class Office:
    """What the TAs on one quiz share."""

    quiz: Quiz
    queue: Queue = field(default_factory=Queue)
    jobs: list[Job] = field(default_factory=list)
    refresh: Job | None = None
    lock: Lock = field(default_factory=Lock)


@dataclass
class Shift(Visit):
    marker: Marker

    @property
    def offices(self) -> dict[str, Office]:
        offices: dict[str, Office] = self.request.app.state.offices
        return offices

    @property
    def office(self) -> Office:
        return self.offices[self.request.path_params["quiz"]]

    @property
    def quiz(self) -> Quiz:
        return self.office.quiz

    @property
    def home(self) -> str:
        return f"/staff/quiz/{self.quiz.slug}" if "quiz" in self.request.path_params else ""

    def context(self) -> dict[str, Any]:
        sheet = self.quiz.desk.key.sheet if self.home else None
        return {"role": "staff", "home": self.home, "author": self.marker.name, "sheet": sheet}

    def student(self) -> str:
        with self.quiz.desk.reading() as cases:
            return student_named(self.text("student"), cases.directory)

    def part(self) -> str:
        if (part := self.text("part")) not in (parts := self.quiz.desk.key.parts):
            raise unknown("part", part, parts)
        return part

    def appeals(self) -> list[Appealed]:
        """Those that are open."""
        with self.quiz.desk.reading() as cases:
            return list(cases.state.waiting.values())

    def ask(self, job: Callable[[Path, *Arguments], Outcome], *arguments: *Arguments) -> Outcome:
        return self.site.lanes.review.run(self.who, job, self.quiz.folder, *arguments)

    def start(self, title: str, work: Callable[..., str], *arguments: Any, scratch: Path | None = None) -> Job:
        """It goes on whether or not anybody watches. Jobs on one quiz take turns."""
        folder = scratch or new_scratch()
        running = self.site.lanes.grading.do(self.quiz.slug, work, folder, self.quiz.folder, *arguments)
        future = asyncio.run_coroutine_threadsafe(running, from_thread.run_sync(asyncio.get_running_loop))
        future.add_done_callback(lambda _: shutil.rmtree(folder, ignore_errors=True))
        return Job(title, folder, future)

    def grading(self, **options: Any) -> dict[str, Any]:
        """The options of `grade`. Feedback pages are kept up to date if the folder has ever had them."""
        with self.quiz.desk.reading() as cases:
            has_pages = bool(cases.state.shown and cases.state.shown.pages)
        return {"feedback": has_pages, "author": self.marker.name} | options

    def ended(self, job: Job) -> tuple[str, str]:
        """What it said, or else why it failed."""
        if not wait([job.future], PATIENCE).done:
            raise Instead(self.page("job", job=job, said=None))
        try:
            return job.future.result().replace(f"{job.scratch}/", ""), ""
        except InputError as error:
            return "", str(error).replace(f"{job.scratch}/", "")

    def results(self) -> tuple[Results, str]:
        """After running `grade`, if the records have moved on. If that fails, the last results and the reason."""
        office, problem = self.office, ""
        with office.lock:
            if not office.refresh and self.quiz.desk.has_unshown:
                office.refresh = self.start("Bringing the results up to date", jobs.grading, [], self.grading())
            job = office.refresh
        if job:
            try:
                _, problem = self.ended(job)
            finally:
                office.refresh = None if job.future.done() and office.refresh is job else office.refresh
        results = read_results(self.quiz.folder, self.quiz.slug)
        office.queue.fill(results)
        return results, problem and f"The results could not be brought up to date: {problem}"


def new_scratch() -> Path:
    return Path(mkdtemp(prefix="kmquiz-"))


def name_cookie(marker: Marker) -> str:
    return f"{marker.browser}:{quote(marker.name, safe='')}"


def is_staff(request: Request) -> bool:
    site = request.app.state.site
    return bool(site.quizzes) and compare_digest(
        request.cookies.get(STAFF_COOKIE, "").encode(), site.staff_token.encode()
    )


def any_staff(request: Request) -> Shift:
    if not is_staff(request):
        raise HTTPException(403, "This page is for staff. Open the staff's link, which `kmquiz serve` prints.")
    if "quiz" in request.path_params and request.path_params["quiz"] not in request.app.state.offices:
        raise HTTPException(404, "No quiz of that name is being served.")
    browser, _, name = request.cookies.get(NAME_COOKIE, "").partition(":")
    return Shift(request, f"staff {browser}", Marker(unquote(name), browser))


def staff(request: Request) -> Shift:
    """Every decision has an author, so the name comes first."""
    shift = any_staff(request)
    if not shift.marker.name:
        raise HTTPException(303, "Give your name first.", {"location": "/staff/name"})
    return shift
