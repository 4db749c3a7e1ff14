"""Every call that kmquiz makes to an LMS goes through here, with a limit on its time and on the size of the reply.

An LMS is a school's course site, such as Canvas or Moodle. kmquiz calls it for its public keys, for access tokens, for
the class list, and to send marks. Whatever goes wrong becomes a `CallFailed`, which says whether to try again.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from grader.lti.platforms import origin_of

if TYPE_CHECKING:
    import httpx

SECONDS = 20.0
MEGABYTES = 16
# Canvas refuses a call with no User-Agent. A reply that is not compressed cannot grow past the limit once it is here.
_HEADERS = {"user-agent": "kmquiz (LTI 1.3 tool)", "accept-encoding": "identity"}
# A long run of characters that may be a secret token. An LMS's error may quote one, and it must not reach a page or a
# log.
_TOKEN_LIKE = re.compile(r"[\w.~+/=-]{32,}")

T = TypeVar("T")


class CallFailed(Exception):
    """A call to the LMS did not succeed. The message is fit to show to staff, and holds no token."""

    def __init__(self, reason: str, status: int = 0, retry_after: float = 0, is_passing: bool = False) -> None:
        super().__init__(reason)
        self.status = status  # 0 if there was no usable reply
        self.retry_after = retry_after  # the seconds that the LMS asked for
        self.is_passing = is_passing  # whether the same call may well work soon


@dataclass(frozen=True)
class LmsReply:
    """A successful reply from the LMS."""

    host: str
    body: bytes
    next_url: str  # of the next page, exactly as it was given

    def read(self, shape: type[T]) -> T:
        """Return the reply's JSON as this type, or raise CallFailed if it does not fit."""
        try:
            return msgspec.json.decode(self.body, type=shape, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CallFailed(f"{self.host} sent a reply that is not what LTI describes ({error})") from None


@cache
def _client() -> "httpx.Client":
    import httpx  # late, so that a server with no LMS starts no slower

    return httpx.Client(headers=_HEADERS, follow_redirects=False)


def call(method: str, url: str, headers: Mapping[str, str] | None = None, **content: Any) -> LmsReply:
    """Return the LMS's reply, or raise CallFailed. `content` is httpx's `json` or `data`. No redirect is followed."""
    import httpx

    if not origin_of(url):
        raise CallFailed("the LMS named an address that does not start with https://")
    host, deadline, body = urlsplit(url).netloc, monotonic() + SECONDS, bytearray()
    too_slow = CallFailed(f"{host} did not answer within {SECONDS:g} seconds", is_passing=True)
    try:
        with _client().stream(method, url, headers=headers, timeout=SECONDS, **content) as response:
            for piece in response.iter_raw():
                body += piece
                if len(body) > MEGABYTES * 2**20:
                    raise CallFailed(f"{host} sent more than the limit of {MEGABYTES} MB")
                if monotonic() > deadline:
                    raise too_slow
    except httpx.TimeoutException:
        raise too_slow from None
    except httpx.ConnectError as error:
        raise CallFailed(f"{host} could not be reached ({error})", is_passing=True) from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:  # their messages may quote a header
        raise CallFailed(f"the call to {host} broke off ({type(error).__name__})", is_passing=True) from None
    if not response.is_success:
        raise _refusal(host, response, body.decode(errors="replace"))
    return LmsReply(host, bytes(body), response.links.get("next", {}).get("url", ""))


def _refusal(host: str, response: "httpx.Response", text: str) -> CallFailed:
    """Return the failure for a reply with an error status, with anything like a token left out of its words."""
    status = response.status_code
    if status == 403 and "Rate Limit Exceeded" in text:  # how older Canvases say 429
        status = 429
    is_page = text.lstrip().startswith("<")
    words = " ".join(f"{response.reason_phrase} {'' if is_page else text[:2000]}".split())
    wait = response.headers.get("retry-after", "")
    return CallFailed(
        f"{host} answered {response.status_code} {_TOKEN_LIKE.sub('…', words)[:300]}",
        status,
        int(wait) if wait.isascii() and wait.isdecimal() and len(wait) < 10 else 0,
        # 409 is Moodle's answer to two scores in one second.
        is_passing=status in (408, 409, 429) or status >= 500,
    )
