"""The instructor's standing choices for a quiz: withheld solutions, the deadline, its penalty, which attempt counts."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from fractions import Fraction
from typing import cast, get_args

from msgspec.structs import replace

from grader.lms.times import in_words, length_of, moments, readings_of
from grader.store.results import Attempt, Policy, decimal
from problems.answers import Number
from problems.errors import InputError, unknown

SETTINGS = ("due", "late_penalty", "grace", "attempt")  # those that a quiz file may state
_DAILY = re.compile(r"(?i) *(?:(?:a|per|each|/) *day|daily)$")  # the end of "10% a day"


def with_clock(text: str) -> str:
    """A day alone lasts until its end."""
    # A clock has a colon, or follows the T of the ISO form, or a whole ISO day.
    return text if re.search(r":|[0-9]T[0-9]|-[0-9]{2} [0-9]", text) else f"{text} 23:59:59"


def stated_time(text: str, option: str) -> str:
    """In ISO form."""
    if time := moments([with_clock(text.strip())])[0]:
        return time
    fault = "could have its day or its month first" if readings_of(with_clock(text.strip())) else "is not a time"
    raise InputError(f'{option} "{text}" {fault}. Write it as "2031-03-04 17:00".')


def extension_of(text: str, known: str = "") -> str:
    """Its end in ISO form, or its length in seconds. A spreadsheet may have respelt one that is `known`."""
    if (length := length_of(text)) is not None:
        return str(int(length.total_seconds()))
    if known[:16] in {each[:16] for each in readings_of(with_clock(text))}:
        return known
    if text.strip().isdecimal() or not text.strip():
        raise InputError('an extension needs its end or its length, such as "2031-03-06 17:00" or "2 days".')
    return stated_time(text, "the extension")


def instant(time: str) -> datetime:
    """A time with no zone is this computer's."""
    moment = datetime.fromisoformat(time)
    return moment if moment.tzinfo else moment.replace(tzinfo=_zone_on(moment))


def _zone_on(moment: datetime) -> tzinfo | None:
    # The system knows no zone for a year such as 1 or 9999.
    return (moment if 1970 < moment.year < 3000 else datetime.now()).astimezone().tzinfo


def lies_ahead(time: str, grace: int = 0) -> bool:
    return bool(time) and instant(time) > datetime.now().astimezone() - timedelta(seconds=grace)


def spoken(time: str) -> str:
    return re.sub(r"(?<=T[0-9:]{5}):(?:00|59)", "", time).replace("T", " ")  # without its seconds


def _penalty(policy: Policy, text: str, option: str) -> Policy:
    share = Number().read(_DAILY.sub("", text) or "0").value
    if share is None or not 0 <= share <= 1:
        raise InputError(f'{option} {text} is not a share of the marks. Write it as 0.1, "10%" or "10% a day".')
    return replace(policy, late_penalty=str(share), per_day=bool(share and _DAILY.search(text)))


def _with(policy: Policy, setting: str, text: str, option: str) -> Policy:
    """Empty text puts a setting back to its default."""
    if setting == "late_penalty":
        return _penalty(policy, text, option)
    if setting == "grace":
        if (grace := timedelta(0) if text in ("", "0") else length_of(text)) is None:
            raise InputError(f'{option} "{text}" is not a length of time. Write it as "15 minutes" or "2 hours".')
        return replace(policy, grace=int(grace.total_seconds()))
    if setting == "attempt":
        if (attempt := text.lower() or "latest") not in get_args(Attempt):
            raise unknown("attempt", text, get_args(Attempt))
        return replace(policy, attempt=cast(Attempt, attempt))
    due = text and stated_time(text, option)
    # A release was for the quiz as it stood, and not for one that has been opened again.
    return replace(policy, due=due, released=policy.released and (due == policy.due or not lies_ahead(due)))


def as_stated(policy: Policy, stated: Mapping[str, str], before: Mapping[str, str]) -> Policy:
    """With what the quiz file states, where that differs from what it stated `before`."""
    for setting in SETTINGS:
        if stated.get(setting) != before.get(setting):
            policy = _with(policy, setting, stated.get(setting, "").strip(), setting)
    return policy


def updated(
    policy: Policy,
    withhold: bool | None,
    due: str | None,
    late_penalty: str | float | None,
    grace: str | None = None,
    attempt: str | None = None,
) -> Policy:
    """What is not stated stays as it was."""
    for setting, value in zip(SETTINGS, (due, late_penalty, grace, attempt)):
        if value is not None:
            policy = _with(policy, setting, str(value).strip(), "--" + setting.replace("_", "-"))
    return policy if withhold is None else replace(policy, withhold=withhold, released=not withhold)


def described(policy: Policy) -> str:
    said = [f"due {spoken(policy.due)}" if policy.due else "no due date"]
    if policy.late_penalty != "0":
        said.append(f"a late penalty of {decimal(100 * Fraction(policy.late_penalty))}%" + " a day" * policy.per_day)
    said += [f"{in_words(timedelta(seconds=policy.grace))} of grace"] * bool(policy.grace)
    return ", ".join([*said, f"the {policy.attempt} attempt counts"])
