"""The links that an instructor puts into an LMS course, and the signed reply that carries them there.

LTI calls this Deep Linking. The LMS sends the instructor to kmquiz to pick some links, such as one for each quiz.
`signed_reply` describes those to the LMS, which adds them to its course, with a gradebook column for each quiz. Each
link carries parameters, from which `Target.of_link` later tells which page a student wants.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from secrets import token_urlsafe
from typing import Any, Literal

from grader.lti.keys import ToolKey
from grader.lti.launches import CLAIM, Launch

_PICKED = "https://purl.imsglobal.org/spec/lti-dl/claim/"
MOODLE_MOST_POINTS = 100


@dataclass(frozen=True)
class Target:
    """The page that a link leads to. It names the kmquiz course too, since a copy of the LMS course keeps its links."""

    course: str
    page: Literal["quiz", "term", "practice", "home"]  # "home" is a link for which nothing was picked
    quiz: str = ""

    @classmethod
    def of_link(cls, custom: Mapping[str, str]) -> "Target":
        """Return the target of a link that has been opened, from the parameters that `custom` gave it."""
        course, page = custom.get("kmquiz_course", ""), custom.get("kmquiz_page", "")
        if page == "quiz":
            return cls(course, "quiz", custom.get("kmquiz_quiz", ""))
        if page == "term":
            return cls(course, "term")
        return cls(course, "practice" if page == "practice" else "home")

    @classmethod
    def of_column(cls, resource_id: str) -> "Target | None":
        """Return the quiz that a column was made for, or None if kmquiz did not name the column."""
        prefix, _, rest = resource_id.partition(":")
        course, _, quiz = rest.rpartition("/")
        return cls(course, "quiz", quiz) if prefix == "kmquiz" and quiz else None

    @property
    def custom(self) -> dict[str, str]:
        """Return the link's parameters. Their names are in lower case, since Moodle changes any others."""
        named = {"kmquiz_course": self.course, "kmquiz_page": self.page, "kmquiz_quiz": self.quiz}
        return {name: value for name, value in named.items() if value}

    @property
    def resource_id(self) -> str:
        return f"kmquiz:{self.course}/{self.quiz}"


@dataclass(frozen=True)
class Link:
    """A link that an instructor can pick."""

    target: Target
    title: str
    out_of: float = 0  # with 0, the link gets no column in the gradebook


def signed_reply(launch: Launch, links: Sequence[Link], launch_url: str, key: ToolKey) -> str:
    """Return the message that the instructor's browser posts back to the platform."""
    assert launch.picking
    is_moodle = launch.lms_course.product == "moodle"
    claims = {
        "iss": launch.platform.client_id,
        "aud": launch.platform.issuer,
        "nonce": token_urlsafe(16),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": launch.lms_course.deployment,
        _PICKED + "content_items": [_item(link, launch_url, is_moodle) for link in links],
    }
    if launch.picking.data is not None:
        claims[_PICKED + "data"] = launch.picking.data
    return key.sign(claims)


def _item(link: Link, launch_url: str, is_moodle: bool) -> dict[str, Any]:
    """Return a link as a content item of Deep Linking."""
    item: dict[str, Any] = {"type": "ltiResourceLink", "title": link.title, "custom": link.target.custom}
    if not is_moodle:  # given an address, Moodle would look for a tool by it, and might find another
        item["url"] = launch_url
    if link.out_of:
        # Moodle's form takes only a whole number up to 100, and it scales each score to the column. Rounding up
        # keeps close to the quiz's weight in Moodle's total.
        maximum = min(ceil(link.out_of), MOODLE_MOST_POINTS) if is_moodle else link.out_of
        item["lineItem"] = {"label": link.title, "scoreMaximum": maximum, "resourceId": link.target.resource_id}
    return item
