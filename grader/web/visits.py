"""One request, as the pages see it: who is asking, what they sent, and the ways to answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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

from grader.grading.policy import instant
from grader.store.results import decimal
from grader.web.guard import Rate, limited
from grader.web.lanes import Lanes
from grader.web.quizzes import Quiz
from templates.environment import ROOT
from templates.pages import render_web_page

FORM_MEGABYTES, LONGEST_TEXT, MOST_FILES = 1, 20_000, 1000
COOKIE_SECONDS = 180 * 24 * 3600
_STATIC = {"app.css": ("fonts/maths.css", "pages/page.css", "web/app.css"), "app.js": ("web/app.js",)}


@dataclass
class Site:
    address: str
    quizzes: dict[str, Quiz]
    staff_token: str
    lanes: Lanes = field(default_factory=Lanes)
    requests: Rate = field(default_factory=lambda: Rate(600, "requests"))
    hand_ins: Rate = field(default_factory=lambda: Rate(10, "hand-ins"))


class Instead(Exception):
    """The page that was asked for is not ready, and this stands in for it."""

    def __init__(self, response: Response) -> None:
        self.response = response


@cache
def static(name: str) -> tuple[bytes, str]:
    """The file, and an address for it that changes when it does."""
    content = b"\n".join((ROOT / piece).read_bytes() for piece in _STATIC[name])
    return content, f"/{name}?{sha256(content).hexdigest()[:10]}"


def when(time: str) -> str:
    """In the server's zone, which is the course's."""
    moment = instant(time).astimezone()
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}"


@dataclass
class Visit:
    request: Request
    who: str  # for the limits
    form: FormData = field(default_factory=FormData, kw_only=True)

    @property
    def site(self) -> Site:
        site: Site = self.request.app.state.site
        return site

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    def text(self, name: str, default: str = "") -> str:
        """From the form, or else from the address."""
        value = self.form.get(name, self.request.query_params.get(name, default))
        if not isinstance(value, str) or len(value := value.replace("\r\n", "\n")) > LONGEST_TEXT:
            raise HTTPException(413, f"{name} must be text of at most {LONGEST_TEXT:,} characters.")
        return value.strip()

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name) or str(default)
        if not (text.isascii() and text.isdecimal() and len(text) < 20):
            raise HTTPException(400, f"{name} must be a whole number.")
        return int(text)

    def files(self, name: str) -> list[UploadFile]:
        return [each for each in self.form.getlist(name) if isinstance(each, UploadFile) and each.filename]

    def context(self) -> dict[str, Any]:
        return {"role": "anyone", "has_quizzes": bool(self.site.quizzes)}

    def page(self, name: str, /, status: int = 200, **values: Any) -> Response:
        shared: dict[str, Any] = {
            "static": static,
            "when": when,
            "decimal": decimal,
            "fraction": Fraction,
        }
        shared |= {"path": self.request.url.path, "problem": ""}
        return HTMLResponse(render_web_page(name, **shared | self.context() | values), status)

    def remember(self, response: Response, name: str, value: str) -> Response:
        secure = self.site.address.startswith("https:")
        response.set_cookie(name, value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response


def go(path: str, query: Mapping[str, object] | None = None) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def anyone(request: Request) -> Visit:
    """A whole campus may share one address, so someone who has opened their link is counted by themselves."""
    known = (quiz.student_of(request.cookies) for quiz in request.app.state.site.quizzes.values())
    return Visit(request, next(filter(None, known), request.client.host if request.client else ""))


V = TypeVar("V", bound=Visit)


def route(
    path: str,
    admit: Callable[[Request], V],
    answer: Callable[[V], Response],
    methods: str = "GET",
    megabytes: int = FORM_MEGABYTES,
    at_once: bool = False,
) -> Route:
    """`admit` says who it is, or refuses them before their body is read. `answer` runs in a thread.

    One that never waits can run `at_once`, and is spared the thread.
    """

    def answered(visit: V) -> Response:
        try:
            return answer(visit)
        except Instead as early:
            return early.response

    async def endpoint(request: Request) -> Response:
        visit = admit(request)
        visit.site.requests.count(visit.who)
        if not visit.is_post:
            return answered(visit) if at_once else await run_in_threadpool(answered, visit)
        async with limited(request, megabytes).form(max_files=MOST_FILES, max_fields=5000) as visit.form:
            return await run_in_threadpool(answered, visit)

    return Route(path, endpoint, methods=methods.split())
