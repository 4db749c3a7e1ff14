"""What the pages between the LMS and the course share. Each such page is called a step.

Someone who opens a link in the LMS passes through a few steps before they are signed in (lti_launch.py). They bring a
launch, the LMS's signed message, which can be used only once. So where a step has a form, the launch is kept in memory
under a ticket. Nobody is signed in yet, so any site may show these pages in a frame.
"""

from collections.abc import Callable
from dataclasses import dataclass
from secrets import token_urlsafe
from threading import Lock
from time import monotonic
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from grader.lti.calls import CallFailed
from grader.lti.launches import Launch
from grader.lti.platforms import origin_of
from grader.lti.tool import Tool
from grader.web.guard import NO_FRAMES, POLICY, POLICY_HEADER
from grader.web.visits import Visit, route
from problems.errors import InputError

START_AGAIN = "Go back to your course in the LMS, and open the link again."
TICKET_SECONDS, MOST_TICKETS = 3600, 1000
_POLICY = POLICY.removesuffix(f"; {NO_FRAMES}")


class Tickets:
    """The launches of teachers who have a form to fill in. The form names its launch by a random ticket."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._launches: dict[str, tuple[Launch, float]] = {}

    def issue(self, launch: Launch) -> str:
        ticket = token_urlsafe(24)
        with self._lock:
            self._launches[ticket] = launch, monotonic() + TICKET_SECONDS
            if len(self._launches) > MOST_TICKETS:
                del self._launches[next(iter(self._launches))]
        return ticket

    def launch(self, ticket: str) -> Launch:
        launch, good_until = self._launches.get(ticket, (None, 0.0))
        if launch is None or monotonic() > good_until:
            raise InputError("This form has been open too long.")
        return launch


@dataclass
class LaunchVisit(Visit):
    """A request for one of the steps between the LMS and the course."""

    @property
    def tool(self) -> Tool:
        if self.site.lms is None:
            raise InputError("This server has no course. Only a course, and not a lone quiz, can be tied to an LMS.")
        return self.site.lms

    @property
    def tickets(self) -> Tickets:
        tickets: Tickets = self.request.app.state.lti_tickets
        return tickets

    def step(self, name: str, status: int = 200, posts_to: str = "", **values: Any) -> Response:
        """Return one of the pages in templates/web/lti. `posts_to` is the LMS's address, if its form leads there."""
        response = self.page(f"lti/{name}", status, **values)
        # A form's redirects count too, and an LMS may redirect to its own sign-in on any host.
        targets = f"form-action 'self' https: {origin_of(posts_to)}" if posts_to else "form-action 'self'"
        response.headers[POLICY_HEADER] = _POLICY.replace("form-action 'self'", targets)
        return response

    def notice(self, heading: str, message: str, advice: str = "", status: int = 403) -> Response:
        return self.step("notice", status, heading=heading, message=message, advice=advice)


def _admit(request: Request) -> LaunchVisit:
    """Return a visit under a new random name, so that no rate limit applies to it.

    Nobody is signed in yet. A limit by address would not do: a campus may share one, and its class arrives at once.
    """
    return LaunchVisit(request, token_urlsafe(8))


def step_route(path: str, answer: Callable[[LaunchVisit], Response], methods: str, advice: str = START_AGAIN) -> Route:
    """Return a route whose refusals are plain pages that can be read inside the LMS's frame."""

    def answered(step: LaunchVisit) -> Response:
        try:
            return answer(step)
        except (InputError, CallFailed) as error:
            message = str(error) if isinstance(error, InputError) else f"The call to the LMS failed: {error}."
            return step.notice("That did not work", message, advice, 400)
        except HTTPException as error:
            return step.notice("That did not work", error.detail, advice, error.status_code)

    return route(path, _admit, answered, methods)
