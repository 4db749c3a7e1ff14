"""The instructor's standing choices for a quiz: withheld solutions, the deadline and its penalty."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from grader.store.origins import Origin
from grader.store.results import Policy
from problems.answers import Number
from problems.errors import InputError

WIDEST_ZONE = timedelta(hours=14)


def stated_time(text: str, option: str) -> str:
    """In ISO form. A day alone lasts until its end."""
    try:
        return datetime.fromisoformat(f"{text} 23:59:59" if len(text) == 10 else text).isoformat()
    except ValueError:
        raise InputError(f'{option} "{text}" is not a time. Write it as "2031-03-04 17:00".') from None


def lies_ahead(time: str) -> bool:
    """A time with no zone is this computer's."""
    moment = datetime.fromisoformat(time) if time else None
    return moment is not None and moment > datetime.now(moment.tzinfo)


def _share(text: str) -> str:
    share = Number().read(text).value
    if share is None or not 0 <= share <= 1:
        raise InputError(f"--late-penalty {text} is not a share of the marks. Write it as 0.1 or 10%.")
    return str(share)


def updated(policy: Policy, withhold: bool | None, due: str | None, late_penalty: str | float | None) -> Policy:
    """What is not stated stays as it was."""
    if due is not None and (due := due and stated_time(due, "--due")) != policy.due:
        # A release was for the quiz as it stood, and not for one that has been opened again.
        policy = replace(policy, due=due, released=policy.released and not lies_ahead(due))
    if withhold is not None:
        policy = replace(policy, withhold=withhold, released=not withhold)
    return policy if late_penalty is None else replace(policy, late_penalty=_share(str(late_penalty)))


def is_late(origin: Origin, due: str) -> bool | None:
    """None where it hangs on a zone that the due date does not state."""
    if not (origin.time and due):
        return origin.late
    sent, limit = datetime.fromisoformat(origin.time), datetime.fromisoformat(due)
    if not sent.tzinfo or limit.tzinfo:
        return sent.replace(tzinfo=sent.tzinfo or limit.tzinfo) > limit
    if origin.lms in ("table", "", "web"):  # these are in the course's own zone
        return sent.replace(tzinfo=None) > limit
    over = sent - limit.replace(tzinfo=UTC)
    return None if abs(over) <= WIDEST_ZONE else over > timedelta(0)
