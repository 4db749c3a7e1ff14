"""Call the services of an LMS course: read its class list, and read and write its gradebook.

LTI calls these Names and Roles, and Assignment and Grade Services (AGS), in which a column is a line item. Each call
needs an access token for its scope, which `Tokens` gets from the LMS in return for a signed request. calls.py does the
HTTP.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import msgspec

from grader.lti.accounts import LmsAccount, filled_in, role_in_course
from grader.lti.calls import CallFailed, LmsReply, call
from grader.lti.keys import ToolKey
from grader.lti.launches import LmsCourse
from grader.lti.platforms import Platform, origin_of

MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
COLUMNS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
RESULTS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
SCOPES = (MEMBERS_SCOPE, COLUMNS_SCOPE, RESULTS_SCOPE, SCORE_SCOPE)
MEMBERS_PER_PAGE = 500  # Moodle pages only if it is asked to
MOST_PAGES, MOST_MEGABYTES = 2000, 128  # the limits on reading one list from the LMS. Canvas's pages have 50 rows


@dataclass(frozen=True)
class LmsScore:
    """A student's final mark for a quiz."""

    given: float
    out_of: float
    submitted_at: str = ""  # in ISO 8601, and empty for missing work


class LineItem(msgspec.Struct, rename="camel"):
    """A column of the LMS's gradebook."""

    id: str  # its address
    resource_id: str | None = None  # our own name for it
    resource_link_id: str | int | None = None  # of the link that it belongs to


class GradebookResult(msgspec.Struct, rename="camel"):
    """The score that the LMS's gradebook holds for one student in one column."""

    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None
    comment: str | None = None


class _Member(msgspec.Struct):
    """One entry of a class list, as the LMS sends it."""

    user_id: str | int
    roles: list[str]
    status: str | None = None
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | int | None = None
    ext_user_username: str | None = None  # Moodle's


class _Members(msgspec.Struct):
    """One page of a class list."""

    members: list[_Member]


class _Token(msgspec.Struct):
    """The platform's reply to a request for an access token."""

    access_token: str
    expires_in: float = 3600


class Tokens:
    """The access tokens of one platform. They are kept in memory only."""

    def __init__(self, platform: Platform, key: ToolKey) -> None:
        self._platform, self._key = platform, key
        self._kept: dict[str, tuple[str, float]] = {}

    def get(self, scope: str, renew: bool = False) -> str:
        """Return an access token for this scope: the kept one while it is good, or else a new one."""
        token, good_until = self._kept.get(scope, ("", 0.0))
        if token and not renew and monotonic() < good_until:
            return token
        platform = self._platform
        audience = platform.token_audience or platform.token_url
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._key.sign({"iss": platform.client_id, "sub": platform.client_id, "aud": audience}),
            "scope": scope,
        }
        try:
            granted = call("POST", platform.token_url, data=form).read(_Token)
        except CallFailed as failure:
            advice = "" if failure.is_passing else ". Check that the tool is active, and that the LMS has kmquiz's key"
            reason = f"the LMS gave no access token: {failure}{advice}"
            # This is never the fault of one score, so all of them wait.
            raise CallFailed(
                reason, 429 if failure.status == 429 else 0, failure.retry_after, is_passing=True
            ) from None
        self._kept[scope] = granted.access_token, monotonic() + 0.9 * granted.expires_in
        return granted.access_token


class Services:
    """The services of one LMS course. Each method raises CallFailed if the LMS does not do what was asked."""

    def __init__(self, lms_course: LmsCourse, tokens: Tokens) -> None:
        self.lms_course, self._tokens = lms_course, tokens

    def members(self) -> list[LmsAccount]:
        """Return everyone who is active in the course, from all the pages of its list."""
        url = self.lms_course.members_url
        url += f"{'&' if '?' in url else '?'}limit={MEMBERS_PER_PAGE}"
        pages = self._pages(url, MEMBERS_SCOPE, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json")
        listed = (member for page in pages for member in page.read(_Members).members)
        return [self._account(member) for member in listed if member.status in (None, "Active")]

    def line_items(self) -> list[LineItem]:
        media_type = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        pages = self._pages(self.lms_course.columns_url, COLUMNS_SCOPE, media_type)
        return [item for page in pages for item in page.read(list[LineItem])]

    def add_line_item(self, label: str, out_of: float, resource_id: str) -> LineItem:
        """Make a column. None is ever changed or deleted: a new maximum turns Moodle's empty grades into zeros."""
        media_type = "application/vnd.ims.lis.v2.lineitem+json"
        item = {"label": label, "scoreMaximum": out_of, "resourceId": resource_id}
        headers = {"content-type": media_type, "accept": media_type}
        return self._call("POST", self.lms_course.columns_url, COLUMNS_SCOPE, headers, json=item).read(LineItem)

    def results(self, column_url: str) -> dict[str, GradebookResult]:
        """Return what a column holds, by user id."""
        media_type = "application/vnd.ims.lis.v2.resultcontainer+json"
        pages = self._pages(_below(column_url, "results"), RESULTS_SCOPE, media_type)
        return {str(result.user_id): result for page in pages for result in page.read(list[GradebookResult])}

    def send_score(self, column_url: str, user_id: str, score: LmsScore, comment: str | None = None) -> None:
        """Send a score. `comment` is the one that the gradebook has now, which Moodle would otherwise erase."""
        message: dict[str, Any] = {
            "userId": user_id,
            "scoreGiven": score.given,
            "scoreMaximum": score.out_of,
            "gradingProgress": "FullyGraded",  # any other erases the grade that is there, even with a score
            "activityProgress": "Completed",
        }
        if score.submitted_at:
            message["submission"] = {"submittedAt": score.submitted_at}
        self._post_score(column_url, message, comment)

    def clear_score(self, column_url: str, user_id: str, comment: str | None = None) -> None:
        """Erase a grade. Only an instructor's explicit request leads here."""
        message = {"userId": user_id, "gradingProgress": "NotReady", "activityProgress": "Initialized"}
        self._post_score(column_url, message, comment)

    def _post_score(self, column_url: str, message: dict[str, Any], comment: str | None) -> None:
        # Stamped when it is sent, since a platform refuses a stamp that is older than its last change.
        message["timestamp"] = datetime.now(UTC).isoformat(timespec="milliseconds")
        if self.lms_course.product == "canvas":
            # A new submission would use up an attempt, and draw Canvas's own late penalty on top of ours.
            message["https://canvas.instructure.com/lti/submission"] = {"new_submission": False}
        elif comment:
            message["comment"] = comment
        headers = {"content-type": "application/vnd.ims.lis.v1.score+json"}
        self._call("POST", _below(column_url, "scores"), SCORE_SCOPE, headers, json=message)

    def _account(self, member: _Member) -> LmsAccount:
        texts = (member.name, member.lis_person_sourcedid, member.ext_user_username, member.email)
        # Moodle escapes HTML in its class list, though not at a launch.
        plain = unescape if self.lms_course.product == "moodle" else str
        return LmsAccount(
            str(member.user_id), role_in_course(member.roles), *(plain(filled_in(text)) for text in texts)
        )

    def _pages(self, url: str, scope: str, media_type: str) -> Iterator[LmsReply]:
        """Yield each page of a list, up to the limits."""
        seen, size = set[str](), 0
        while url:
            if url in seen or len(seen) >= MOST_PAGES or size > MOST_MEGABYTES * 2**20:
                raise CallFailed(f"the LMS's list does not end within {MOST_PAGES:,} pages and {MOST_MEGABYTES} MB")
            seen.add(url)
            page = self._call("GET", url, scope, {"accept": media_type})
            yield page
            url, size = page.next_url, size + len(page.body)

    def _call(self, method: str, url: str, scope: str, headers: Mapping[str, str], **content: Any) -> LmsReply:
        """Call one of the course's services. If the token is refused, try once more with a new one."""
        if origin_of(url) not in self.lms_course.origins:
            raise CallFailed("the LMS named an address on a host that none of its launches has named")

        def with_token(token: str) -> LmsReply:
            return call(method, url, {**headers, "authorization": f"Bearer {token}"}, **content)

        try:
            return with_token(self._tokens.get(scope))
        except CallFailed as failure:
            if failure.status != 401:
                raise
        return with_token(self._tokens.get(scope, renew=True))


def _below(url: str, name: str) -> str:
    """Return the address of a column's service. The name goes on the path, before Moodle's `?type_id=1`."""
    parts = urlsplit(url)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()
