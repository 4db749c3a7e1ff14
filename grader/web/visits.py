"""One request as the pages see it: who is asking, what they sent, and the ways to answer.

Every page is declared by `route`, with one function that admits the visitor and returns a `Visit`, and another that
turns that into a response.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from grader.lti.tool import Tool
from grader.store.clock import Calendar
from grader.store.course import LINK
from grader.store.people import Member
from grader.store.results import decimal
from grader.web.courses import ServedCourse
from grader.web.guard import RateLimit, limited
from grader.web.lti_sessions import launched_person
from grader.web.quizzes import ServedQuiz
from grader.web.worker_pools import WorkerPools
from templates.environment import ROOT
from templates.pages import render_web_page

FORM_MEGABYTES, LONGEST_TEXT, MOST_FILES = 1, 20_000, 1000
COOKIE_SECONDS = 180 * 24 * 3600
# Each file that browsers fetch, and the files under `templates` that it is joined from.
_STATIC = {
    "app.css": ("fonts/maths.css", "pages/page.css", "web/app.css", "web/inputs.css", "web/learning.css"),
    "app.js": ("web/inputs.js", "web/app.js"),
    "lti.js": ("web/lti/page.js",),
    "editor.css": ("web/editor.css",),
    "editor.js": ("web/editor.js",),
}


@dataclass
class Site:
    """All that the server serves, and the limits on its use. `address` is its public one."""

    address: str
    courses: list[ServedCourse]  # one course, or any number of lone quizzes
    lms: Tool | None = None  # only a course can be tied to an LMS
    pools: WorkerPools = field(default_factory=WorkerPools)
    requests: RateLimit = field(default_factory=lambda: RateLimit(600, "requests"))
    hand_ins: RateLimit = field(default_factory=lambda: RateLimit(10, "hand-ins"))

    @property
    def quizzes(self) -> dict[str, ServedQuiz]:
        return {slug: quiz for served in self.courses for slug, quiz in served.quizzes.items()}

    def quiz_at(self, slug: str) -> tuple[ServedCourse, ServedQuiz] | tuple[None, None]:
        """Return the quiz that has this name in addresses, with its course."""
        for served in self.courses:
            if (not served.is_lone or served.slug == slug) and (quiz := served.quizzes.get(slug)):
                return served, quiz
        return None, None


def person_in(request: Request, served: ServedCourse, staff: bool = False) -> Member | None:
    """Return the student, or with `staff` the member of staff, who is asking. Every page finds that out here."""
    # Someone who came from their LMS has a session. Anyone else has their private link's token in a cookie.
    if (launched := launched_person(request)) and launched.is_staff == staff:
        return launched
    token = request.cookies.get(served.cookie(staff))
    member = served.course.identified(LINK, token) if token else None
    return member if member and member.is_staff == staff else None


class StandInPage(Exception):
    """The page that was asked for is not ready, and this stands in for it."""

    def __init__(self, response: Response) -> None:
        self.response = response


@cache
def static(name: str) -> tuple[bytes, str]:
    """Return a static file's content, and an address for it that changes when the content does."""
    content = b"\n".join((ROOT / piece).read_bytes() for piece in _STATIC[name])
    return content, f"/{name}?{sha256(content).hexdigest()[:10]}"


@dataclass
class Visit:
    """A request from anyone. Subclasses add who the student or the member of staff is."""

    request: Request
    who: str  # the name under which the visitor's rate limits and worker jobs are counted
    form: FormData = field(default_factory=FormData, kw_only=True)

    @property
    def site(self) -> Site:
        site: Site = self.request.app.state.site
        return site

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    def text(self, name: str, default: str = "") -> str:
        """Return the named text from the form, or else from the address."""
        value = self.form.get(name, self.request.query_params.get(name, default))
        if not isinstance(value, str) or len(value := value.replace("\r\n", "\n")) > LONGEST_TEXT:
            raise HTTPException(413, f"{name} must be text of at most {LONGEST_TEXT:,} characters.")
        return value.strip()

    def number(self, name: str, default: int = 0) -> int:
        """Return the named whole number from the form or the address."""
        text = self.text(name) or str(default)
        if not (text.isascii() and text.isdecimal() and len(text) < 20):
            raise HTTPException(400, f"{name} must be a whole number.")
        return int(text)

    def files(self, name: str) -> list[UploadFile]:
        """Return the files that were uploaded under this name."""
        return [upload for upload in self.form.getlist(name) if isinstance(upload, UploadFile) and upload.filename]

    @property
    def calendar(self) -> Calendar:
        return self.site.courses[0].course.calendar if self.site.courses else Calendar()

    def when(self, time: str | datetime, calendar: Calendar | None = None) -> str:
        """Return a time as pages show it, in the course's zone."""
        calendar = calendar or self.calendar
        moment = calendar.local(calendar.instant(time) if isinstance(time, str) else time)
        return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}"

    def context(self) -> dict[str, Any]:
        """Return the values that every page's template gets for this sort of visitor."""
        return {"role": "anyone", "has_quizzes": bool(self.site.courses)}

    def page(self, name: str, /, status: int = 200, **values: Any) -> Response:
        """Return the page that the named template makes of these values."""
        shared: dict[str, Any] = {
            "static": static,
            "when": self.when,
            "decimal": decimal,
            "fraction": Fraction,
        }
        shared |= {"path": self.request.url.path, "problem": "", "signed_in": ""}
        return HTMLResponse(render_web_page(name, **shared | self.context() | values), status)

    def remember(self, response: Response, name: str, value: str) -> Response:
        """Return the response with a lasting cookie, which scripts cannot read."""
        secure = self.site.address.startswith("https:")
        response.set_cookie(name, value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response


def redirect_to(path: str, query: Mapping[str, object] | None = None) -> Response:
    """Return a redirect, which a browser follows with a GET."""
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def anyone(request: Request) -> Visit:
    """Return a visit that needs no sign-in.

    A whole campus may share one address, so someone who has opened their link is rate-limited by their own id.
    """
    known = (member.id for served in request.app.state.site.courses if (member := person_in(request, served)))
    return Visit(request, next(known, request.client.host if request.client else ""))


V = TypeVar("V", bound=Visit)


def route(
    path: str,
    admit: Callable[[Request], V],
    answer: Callable[[V], Response],
    methods: str = "GET",
    megabytes: int = FORM_MEGABYTES,
    at_once: bool = False,
) -> Route:
    """Return a route on which `admit` identifies or refuses the visitor before the request's body is read.

    `answer` runs in a thread. An answer that never waits can run `at_once`, and is spared the thread.
    """

    def answered(visit: V) -> Response:
        try:
            return answer(visit)
        except StandInPage as early:
            return early.response

    async def endpoint(request: Request) -> Response:
        visit = admit(request)
        visit.site.requests.count(visit.who)
        if not visit.is_post:
            return answered(visit) if at_once else await run_in_threadpool(answered, visit)
        async with limited(request, megabytes).form(max_files=MOST_FILES, max_fields=5000) as visit.form:
            return await run_in_threadpool(answered, visit)

    return Route(path, endpoint, methods=methods.split())
