"""A registered LMS, which LTI calls a platform, and the test of which web addresses may be trusted.

A registration holds the LMS's name for itself (its issuer), its name for kmquiz (the client id), and the addresses for
logging in, for access tokens and for its public keys. Tokens and marks are sent to those, so each must be https, or on
this same machine.
"""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from problems.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
_HOST_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]")


@dataclass(frozen=True)
class Platform:
    """One registration. All hosted Canvases share an issuer, so it takes the client id as well to name one."""

    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    # The audience to name when asking for an access token, if the LMS wants another than `token_url`.
    token_audience: str = ""
    # The LMS's names for its installations of kmquiz. With none, any is accepted once an instructor ties its course.
    deployments: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (self.issuer and self.client_id):
            raise InputError("an LMS needs both its issuer (platform ID) and the client ID that it gave kmquiz.")
        for url in (self.login_url, self.token_url, self.keys_url):
            require_safe(url)


def origin_of(url: str) -> str:
    """Return the scheme, host and port of an https or loopback address. Any other text gives ""."""
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.netloc.lower()
        is_private = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
        # Origins go into a Content-Security-Policy header, where a space or a semicolon would start something else.
        if is_private and parts.hostname and parts.port != 0 and set(host) <= _HOST_CHARACTERS and url.isprintable():
            return f"{parts.scheme}://{host.removesuffix(':443') if parts.scheme == 'https' else host}"
    return ""


def require_safe(url: str) -> str:
    """Return the address if tokens and marks may be sent to it."""
    if not origin_of(url):
        raise InputError(f'"{url[:200]}" is not an address that starts with https://, which LTI needs.')
    return url
