"""The session of someone who has come from their LMS: start it, find whose it is, and end it.

A launch, the LMS's signed message, says who they are only once. So they are given a random token in a cookie, whose
digest is kept for a day. The LMS may show kmquiz inside a frame, so this cookie is made to work there, where the cookie
of a personal link does not.
"""

from secrets import token_urlsafe

from starlette.requests import Request
from starlette.responses import Response

from grader.lti import one_time
from grader.lti.tool import Tool
from grader.store.people import Member

COOKIE = "kmquiz-lms"
SESSION_SECONDS = 24 * 3600  # short, since the LMS says only at a launch that someone still belongs


def set_frame_cookie(response: Response, name: str, value: str, seconds: int, path: str = "/") -> None:
    """Set a cookie that comes back inside a frame on another site, even where third-party cookies are blocked.

    Starlette cannot write `Partitioned` before Python 3.14. With 0 seconds, the cookie is removed.
    """
    attributes = f"Max-Age={seconds}; Path={path}; HttpOnly; Secure; SameSite=None; Partitioned"
    response.headers.append("set-cookie", f"{name}={value}; {attributes}")


def start_session(tool: Tool, member: Member, response: Response) -> Response:
    token = token_urlsafe(24)
    one_time.keep(tool.database, "session", token, SESSION_SECONDS, member.id)
    set_frame_cookie(response, COOKIE, token, SESSION_SECONDS)
    return response


def launched_person(request: Request) -> Member | None:
    """Return the person whom a launch signed in to this browser, if they are still in the course."""
    tool: Tool | None = request.app.state.site.lms
    if not (tool and tool.is_set_up and (token := request.cookies.get(COOKIE))):
        return None
    person = one_time.look_up(tool.database, "session", token)
    return tool.course.person(person) if person else None


def end_session(request: Request, response: Response) -> Response:
    tool: Tool | None = request.app.state.site.lms
    if tool and tool.is_set_up and (token := request.cookies.get(COOKIE)):
        one_time.use_up(tool.database, "session", token)
        set_frame_cookie(response, COOKIE, "", 0)
    return response
