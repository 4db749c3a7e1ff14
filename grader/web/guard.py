"""The checks that every request must pass, and the security headers that every response carries.

A request is refused if it names a host that is not ours, changes something from another site, is too large, or comes
too often.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from ipaddress import ip_address
from threading import Lock
from time import monotonic
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

ANY_ADDRESS = "*"  # among the hosts, it lets in any bare IP address
POLICY_HEADER, NO_FRAMES = "content-security-policy", "frame-ancestors 'none'"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; " + NO_FRAMES
)
_HEADERS = {
    POLICY_HEADER: POLICY,
    # With "no-referrer", browsers would also leave the origin out of our own forms. No page has a token in its address.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
    "x-robots-tag": "noindex",
}
_RAW_HEADERS = Headers(_HEADERS).raw
_FROM_THE_LMS = ("/lti/login", "/lti/launch")  # posts from its site, which have checks of their own


class Guard:
    """The middleware that checks which host a request is for and which site it came from.

    `hosts` are the names that the app answers to. Others may be a stranger's, made to point here. `framers` gives the
    sites that may show the app in a frame, which are those of the tied LMS courses.
    """

    def __init__(
        self, app: ASGIApp, hosts: Collection[str], address: str, framers: Callable[[], Collection[str]]
    ) -> None:
        self._app, self._hosts, self._address, self._framers = app, hosts, address, framers

    def _is_ours(self, host: str) -> bool:
        """Return whether a Host header names this server. On all interfaces, any bare IP address does."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or (ANY_ADDRESS in self._hosts and bool(ip_address(name)))
        return False

    def _is_cross_site(self, headers: Headers) -> bool:
        """Return whether a browser sent the request from another site.

        A request with neither header is not a browser's, so it cannot carry a victim's cookie.
        """
        host = headers["host"]
        ours = (None, self._address, f"http://{host}", f"https://{host}")
        # "none" is what a browser sends for an address that was typed or bookmarked.
        return headers.get("sec-fetch-site") not in (None, "same-origin", "none") or headers.get("origin") not in ours

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [
                    *message["headers"],
                    *((name, value) for name, value in _RAW_HEADERS if name not in own),
                ]
                if framers := self._framers():
                    headers = MutableHeaders(scope=message)
                    allowed = f"frame-ancestors {' '.join(framers)}"
                    headers[POLICY_HEADER] = headers[POLICY_HEADER].replace(NO_FRAMES, allowed)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if not self._is_ours(headers.get("host", "")):
                app = PlainTextResponse("This server does not answer to that name. Start it with --url.", 400)
            elif (
                scope["method"] not in ("GET", "HEAD")
                and scope["path"] not in _FROM_THE_LMS
                and self._is_cross_site(headers)
            ):
                app = PlainTextResponse("This came from another site, so nothing was changed.", 403)
        await app(scope, receive, with_headers)


def limited(request: Request, megabytes: int) -> Request:
    """Return the same request, made to refuse a larger body whether or not it states its length."""
    left = megabytes * 2**20
    refusal = HTTPException(413, f"That is larger than the limit of {megabytes:,} MB, so it was not taken.")
    if int(request.headers.get("content-length", 0)) > left:
        raise refusal

    async def receive() -> Message:
        nonlocal left
        message = await request.receive()
        left -= len(message.get("body", b""))
        if left < 0:
            raise refusal
        return message

    return Request(request.scope, receive)


class RateLimit:
    """A limit on how often each visitor may do something in a minute."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what, self._lock = most, what, Lock()
        self._since = monotonic()
        self._counts: dict[str, int] = {}

    def count(self, who: str) -> None:
        """Count one more time for this visitor, and refuse the request if that is too many."""
        with self._lock:
            if monotonic() - self._since > 60:
                self._since, self._counts = monotonic(), {}
            count = self._counts[who] = self._counts.get(who, 0) + 1
        if count > self._most:
            message = f"That is more than {self._most} {self._what} in a minute. Wait a minute and try again."
            raise HTTPException(429, message, {"retry-after": "60"})
