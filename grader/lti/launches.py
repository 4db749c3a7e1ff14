"""Check a launch: the signed message with which an LMS sends someone to kmquiz, saying who they are.

1. Someone opens a link in the LMS (the platform), which sends their browser to kmquiz's login address.
2. `platform_logging_in` finds the LMS's registration, and `authorisation_url` sends the browser back to it.
3. The LMS signs a token, whose fields are called claims, and the browser posts that to kmquiz.
4. `checked_launch` checks the token's signature, times and nonce, and returns what it says as a `Launch`.

The login stores nothing on the server. It gives the browser a cookie that is named after the state and holds a secret,
and asks the platform to sign the secret's digest as the nonce. So a launch works only in the browser that began it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from hmac import compare_digest
from time import time
from typing import Any
from urllib.parse import urlencode

import msgspec

from grader.lti.accounts import LmsAccount, filled_in, role_in_course
from grader.lti.calls import CallFailed
from grader.lti.keys import ALGORITHM, PlatformKeys
from grader.lti.platforms import Platform, origin_of
from problems.errors import InputError

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CLOCK_SKEW = 60  # seconds
LOGIN_SECONDS = 600  # for which a login, and the launch that the platform signs for it, are good
_NAMES = {
    **{name: CLAIM + name for name in ("message_type", "version", "deployment_id", "roles", "context", "custom")},
    **{name: CLAIM + name for name in ("lis", "tool_platform", "launch_presentation")},
    "grades": "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint",
    "members": "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice",
    "picking": "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings",
}


class LaunchRefused(InputError):
    """A login or a launch that cannot be trusted."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"kmquiz refused this launch, because {reason}.")


@dataclass(frozen=True)
class LmsCourse:
    """A course in the LMS, which LTI calls a context, with the addresses of its services."""

    deployment: str  # the LMS's name for one installation of kmquiz in it
    id: str
    title: str = ""
    product: str = ""  # such as "moodle" or "canvas"
    members_url: str = ""
    columns_url: str = ""
    scopes: tuple[str, ...] = ()  # what kmquiz may do with its gradebook
    origins: tuple[str, ...] = ()  # of the LMS's pages and services, as its signed launches gave them


@dataclass(frozen=True)
class Picking:
    """The platform's request that an instructor pick links, which LTI calls Deep Linking."""

    return_url: str
    takes_several: bool
    data: Any  # the LMS's own value, which must be sent back to it unchanged


@dataclass(frozen=True)
class Launch:
    """What a checked launch says: who has come, from which LMS course, and by which link."""

    platform: Platform
    lms_course: LmsCourse
    account: LmsAccount
    nonce: str
    custom: Mapping[str, str]  # the parameters of the link, which say where it leads
    column_url: str  # of the link's own column in the gradebook, if it has one
    picking: Picking | None  # None when a link is opened in the usual way


class _Grades(msgspec.Struct):
    """The launch's claim about the gradebook (AGS)."""

    scope: list[str] | None = None
    lineitems: str | None = None  # the address of the list of columns
    lineitem: str | None = None  # the address of this link's own column


class _Claims(msgspec.Struct, rename=_NAMES):
    """A launch's claims as they are signed. `_NAMES` gives their names in the token."""

    sub: str  # the person's user id
    nonce: str
    message_type: str
    version: str
    deployment_id: str
    roles: list[str]
    context: dict[str, Any]
    name: str | None = None
    email: str | None = None
    # PHP writes an empty object as an empty list.
    custom: dict[str, Any] | tuple[()] | None = None
    lis: dict[str, Any] | tuple[()] | None = None
    tool_platform: dict[str, Any] | None = None
    launch_presentation: dict[str, Any] | None = None
    grades: _Grades | None = None
    members: dict[str, Any] | None = None
    picking: dict[str, Any] | None = None


def nonce_for(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def platform_logging_in(platforms: Sequence[Platform], login: Mapping[str, str]) -> Platform:
    """Return the registration that a login names. It may leave out the client id if its issuer has only one."""
    issuer, client_id = login.get("iss", ""), login.get("client_id", "")
    named = [known for known in platforms if known.issuer == issuer and client_id in ("", known.client_id)]
    if not named:
        raise LaunchRefused("the LMS that it came from is not registered with this course")
    if len(named) > 1:
        raise LaunchRefused("the LMS is registered more than once, and did not send a client ID")
    if not login.get("login_hint"):
        raise LaunchRefused("the LMS did not say who is logging in")
    return named[0]


def authorisation_url(platform: Platform, login: Mapping[str, str], launch_url: str, state: str, secret: str) -> str:
    """Return the address at which the platform signs the launch. Its hints go back untouched."""
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": nonce_for(secret),
        **{hint: login[hint] for hint in ("login_hint", "lti_message_hint") if hint in login},
    }
    return f"{platform.login_url}{'&' if '?' in platform.login_url else '?'}{urlencode(query)}"


def checked_launch(
    id_token: str, secret: str, platforms: Sequence[Platform], keys_of: Callable[[Platform], PlatformKeys]
) -> Launch:
    """Return what a signed launch says, or raise LaunchRefused. The caller must let its nonce be used only once."""
    platform, signed = _verified(id_token, platforms, keys_of)
    try:
        claims = msgspec.convert(signed, _Claims)
    except msgspec.ValidationError as error:
        raise LaunchRefused(f"it does not describe a person in a course ({error})") from None
    if not compare_digest(claims.nonce.encode(), nonce_for(secret).encode()):
        raise LaunchRefused("its nonce is not that of the login that this browser began")
    if claims.version != "1.3.0" or claims.message_type not in ("LtiResourceLinkRequest", "LtiDeepLinkingRequest"):
        raise LaunchRefused("it is a kind of message that kmquiz does not take")
    if not claims.deployment_id or (platform.deployments and claims.deployment_id not in platform.deployments):
        raise LaunchRefused(f'its deployment, "{claims.deployment_id}", is not one that was registered')
    if not (claims.sub and filled_in(claims.context.get("id"))):
        raise LaunchRefused("it does not describe a person in a course")
    return _launch(platform, claims)


def _verified(
    id_token: str, platforms: Sequence[Platform], keys_of: Callable[[Platform], PlatformKeys]
) -> tuple[Platform, dict[str, Any]]:
    """Return the platform that signed a token, and its claims, if the signature and the times are right."""
    import jwt

    try:
        key_id = jwt.get_unverified_header(id_token).get("kid", "")
        platform = _addressee(platforms, jwt.decode(id_token, options={"verify_signature": False}))
        key = keys_of(platform).get(key_id)
        if key is None:
            raise LaunchRefused("its signature was made with a key that the LMS does not publish")
        claims = jwt.decode(
            id_token,
            key,
            [ALGORITHM],
            options={"require": ["exp", "iat"]},
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=CLOCK_SKEW,
        )
        # "iat" is when the token was issued. An old one is refused, however late its own expiry is.
        if int(claims["iat"]) < time() - LOGIN_SECONDS:
            raise jwt.ExpiredSignatureError
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise LaunchRefused("its time has passed, or the clocks of the LMS and this server disagree") from None
    except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
        raise LaunchRefused("its signature is not the LMS's") from None
    except (jwt.PyJWTError, RecursionError):
        raise LaunchRefused("it is not a whole, signed LTI message") from None
    except CallFailed as failure:
        raise LaunchRefused(f"the LMS's keys could not be fetched to check it: {failure}") from None
    return platform, claims


def _addressee(platforms: Sequence[Platform], claims: Mapping[str, Any]) -> Platform:
    """Return the registration that a token is for. With several audiences, `azp` must say which."""
    audience = claims.get("aud")
    audiences = audience if isinstance(audience, list) else [audience]
    client_id = claims.get("azp") or (audiences[0] if len(audiences) == 1 else None)
    for platform in platforms:
        if (platform.issuer, platform.client_id) == (claims.get("iss"), client_id) and client_id in audiences:
            return platform
    raise LaunchRefused("its issuer and audience are not those of an LMS that is registered with this course")


def _text(claim: Mapping[str, Any] | tuple[()] | None, name: str) -> str:
    return filled_in(claim.get(name)) if claim else ""


def _launch(platform: Platform, claims: _Claims) -> Launch:
    """Return the launch that checked claims describe."""
    grades = claims.grades or _Grades()
    members_url = _text(claims.members, "context_memberships_url")
    picking = _picking(claims.picking or {}) if claims.message_type == "LtiDeepLinkingRequest" else None
    urls = [members_url, grades.lineitems, grades.lineitem, _text(claims.launch_presentation, "return_url")]
    lms_course = LmsCourse(
        deployment=claims.deployment_id,
        id=_text(claims.context, "id"),
        title=_text(claims.context, "title") or _text(claims.context, "label") or _text(claims.context, "id"),
        product=_text(claims.tool_platform, "product_family_code").lower(),
        members_url=members_url,
        columns_url=grades.lineitems or "",
        scopes=tuple(sorted(grades.scope or ())),
        origins=tuple(sorted({origin_of(url or "") for url in (*urls, picking and picking.return_url)} - {""})),
    )
    account = LmsAccount(
        user_id=claims.sub,
        role=role_in_course(claims.roles),
        name=filled_in(claims.name),
        student_number=_text(claims.lis, "person_sourcedid"),
        username=_text(claims.custom, "username"),
        email=filled_in(claims.email),
    )
    custom = {name: _text(claims.custom, name) for name in claims.custom or ()}
    return Launch(platform, lms_course, account, claims.nonce, custom, grades.lineitem or "", picking)


def _picking(settings: Mapping[str, Any]) -> Picking:
    return_url = _text(settings, "deep_link_return_url")
    if not origin_of(return_url):
        raise LaunchRefused("it gives no https address to which the picked links could be sent")
    return Picking(return_url, settings.get("accept_multiple") in (True, "true"), settings.get("data"))
