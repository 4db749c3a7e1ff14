"""Convert a quiz's policy between text and fields. The policy is its dates, late penalty and other rules.

The same settings are typed in quiz files, in options and in forms. `fields_of` reads one into fields of `Policy`,
`as_typed` writes them back, and `described` puts them in words for a summary or the history.

For example, the setting `late_penalty = "10% a day"` gives the fields {"late_penalty": "1/10", "per_day": True}.
"""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any, get_args

from msgspec.structs import asdict

from grader.lms.times import in_words, iso_times, length_of, readings_of
from grader.store import clock
from grader.store.clock import Calendar
from grader.store.results import WAYS, Counting, Policy, decimal
from problems.answers import Number
from problems.errors import InputError, unknown

# Those that a quiz file or a course file may state. They are no part of what is issued.
SETTINGS = ("opens", "due", "closes", "late_penalty", "grace", "attempt", "taken", "time_limit", "password")
DATES = ("opens", "due", "closes")
Fields = dict[str, Any]  # some of a policy's fields
_DAILY = re.compile(r"(?i) *(?:(?:a|per|each|/) *day|daily)$")  # the end of "10% a day"
_HAS_CLOCK = re.compile(r":|[0-9]T[0-9]|-[0-9]{2} [0-9]")  # a colon, the T of the ISO form, or digits after a whole day


def as_text(value: object) -> str:
    """Return a setting of a TOML file as it would be typed on the command line."""
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def with_clock(text: str, clock_time: str = "23:59:59") -> str:
    """Return a time with a time of day. A day alone lasts until its end."""
    return text if _HAS_CLOCK.search(text) else f"{text} {clock_time}"


def _in_own_zone(text: str, calendar: Calendar) -> str:
    """Return a time that ends in a name of the course's own zone, such as IST, in ISO form. Otherwise return ""."""
    rest, _, name = text.rpartition(" ")
    # Some zones have no letters, and are named such as "+04".
    if not (name.isalpha() or name[:1] in "+-") or not (time := iso_times([rest])[0]):
        return ""
    for fold in (0, 1):  # when the clocks go back, an hour comes twice, and the zone's name says which is meant
        local = datetime.fromisoformat(time).replace(tzinfo=calendar.zone, fold=fold)
        if local.tzname() == name:
            return local.isoformat()
    return ""


def stated_time(text: str, option: str, calendar: Calendar, clock_time: str = "23:59:59") -> str:
    """Return a typed time in ISO form, or refuse it in the name of `option`. A day alone gets `clock_time`."""
    whole = with_clock(text.strip(), clock_time)
    if time := _in_own_zone(whole, calendar) or iso_times([whole])[0]:
        return time
    if readings_of(whole):  # it is a date such as 03/04/2031
        fault = "could have its day or its month first"
    elif iso_times([whole.rpartition(" ")[0]])[0]:
        fault = f"names a zone that is not known in {calendar.zone_name}, which is the timezone in use"
    else:
        fault = "is not a time"
    raise InputError(f'{option} "{text}" {fault}. Write it as "2031-03-04 17:00".')


def extension_of(text: str, calendar: Calendar, known: str = "") -> str:
    """Return an extension's end in ISO form, or its length in seconds. A spreadsheet may respell a `known` end."""
    if (length := length_of(text)) is not None:
        return str(int(length.total_seconds()))
    to_the_minute = slice(len("2031-03-06T17:00"))
    if known[to_the_minute] in {reading[to_the_minute] for reading in readings_of(with_clock(text))}:
        return known
    if text.strip().isdecimal() or not text.strip():
        raise InputError('an extension needs its end or its length, such as "2031-03-06 17:00" or "2 days".')
    return stated_time(text, "the extension", calendar)


def extra_time_of(text: str) -> str:
    """Return extra time as a number of seconds, or as a percentage of the time limit."""
    if (length := length_of(text)) is not None:
        return str(int(length.total_seconds()))
    if percentage := re.fullmatch(r"\+? ?([0-9]{1,3}(?:\.[0-9]{1,2})?) ?%", text.strip()):
        return f"{percentage[1]}%"
    raise InputError('extra time needs a length or a share of the time limit, such as "30 minutes" or "25%".')


def _seconds(text: str, option: str) -> int:
    """Return a typed length of time in seconds. Empty text is 0."""
    if (length := timedelta(0) if text in ("", "0") else length_of(text)) is None:
        raise InputError(f'{option} "{text}" is not a length of time. Write it as "15 minutes" or "2 hours".')
    return int(length.total_seconds())


def _penalty(text: str, option: str) -> Fields:
    """Return the fields for a late penalty such as "10%" or "10% a day"."""
    share = Number().read(_DAILY.sub("", text) or "0").value
    if share is None or not 0 <= share <= 1:
        raise InputError(f'{option} {text} is not a share of the marks. Write it as 0.1, "10%" or "10% a day".')
    return {"late_penalty": str(share), "per_day": bool(share and _DAILY.search(text))}


def _ways(text: str) -> tuple[str, ...]:
    """Return the ways in which a quiz may be taken, in their standard order. Empty text allows them all."""
    named = text.lower().replace(",", " ").split() or WAYS
    for word in named:
        if word not in WAYS:
            raise unknown("way under taken", word, WAYS)
    return tuple(way for way in WAYS if way in named)


def fields_of(setting: str, text: str, calendar: Calendar, option: str = "") -> Fields:
    """Return the fields of the policy that a typed setting gives. Empty text gives their defaults."""
    option = option or setting
    if setting in DATES:
        return {setting: text and stated_time(text, option, calendar, "00:00:00" if setting == "opens" else "23:59:59")}
    if setting in ("grace", "time_limit"):
        return {setting: _seconds(text, option)}
    if setting == "late_penalty":
        return _penalty(text, option)
    if setting == "taken":
        return {setting: _ways(text)}
    if setting == "attempt":
        if (counting := text.lower() or "latest") not in get_args(Counting):
            raise unknown("attempt", text, get_args(Counting))
        return {setting: counting}
    return {setting: text}


def changed_fields(policy: Policy, fields: Fields, calendar: Calendar) -> Fields:
    """Return those of the fields that differ from the policy's, after checking that the dates are in order."""
    before = asdict(policy)
    changed = {name: value for name, value in fields.items() if value != before[name]}
    if changed.keys() & {"late_penalty", "per_day"}:  # they are one setting, and are undone and told together
        changed |= {name: (before | fields)[name] for name in ("late_penalty", "per_day")}
    dates = {name: calendar.instant(time) for name in DATES if (time := (before | changed)[name])}
    for earlier, later in (("opens", "due"), ("opens", "closes"), ("due", "closes")):
        if changed.keys() & {earlier, later} and dates.keys() >= {earlier, later} and dates[earlier] > dates[later]:
            times = (calendar.spoken(dates[name]) for name in (earlier, later))
            raise InputError(f'"{earlier}" ({next(times)}) is later than "{later}" ({next(times)}).')
    # A release was for the quiz as it stood, and not for one that has been opened again.
    is_reopened = any(name in changed and name in dates and dates[name] > clock.now() for name in ("due", "closes"))
    if policy.released and is_reopened and "released" not in fields:
        changed["released"] = False
    return changed


def as_stated(stated: Mapping[str, str], before: Mapping[str, str], calendar: Calendar) -> Fields:
    """Return the fields for each setting that the files state otherwise than they did `before`."""
    fields: Fields = {}
    for setting in SETTINGS:
        if stated.get(setting) != before.get(setting):
            fields |= fields_of(setting, stated.get(setting, ""), calendar)
    return fields


def as_typed(policy: Policy, calendar: Calendar) -> dict[str, str]:
    """Return each setting as text that `fields_of` reads back as it is."""
    percent = 100 * Fraction(policy.late_penalty)
    is_exact = Fraction(decimal(percent, 6)) == percent  # a third is not, and stays a fraction
    penalty = f"{decimal(percent, 6)}%" if is_exact else policy.late_penalty
    if policy.per_day:
        penalty += " a day"
    elif not percent:
        penalty = ""
    lengths = {"grace": policy.grace, "time_limit": policy.time_limit}
    dates = {
        name: time and calendar.local(calendar.instant(time)) for name, time in asdict(policy).items() if name in DATES
    }
    return {
        **{name: f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00") if moment else "" for name, moment in dates.items()},
        **{name: in_words(timedelta(seconds=seconds)) if seconds else "" for name, seconds in lengths.items()},
        "late_penalty": penalty,
        "attempt": policy.attempt,
        "taken": ", ".join(policy.taken),
        "password": policy.password,
    }


def described(policy: Policy, calendar: Calendar, fields: Fields | None = None) -> str:
    """Return a policy in words: what is not a default or, with `fields`, the settings that those belong to."""
    typed = as_typed(policy, calendar)
    words = {
        "opens": f"opens {calendar.spoken(policy.opens)}" if policy.opens else "open from the start",
        "due": f"due {calendar.spoken(policy.due)}" if policy.due else "no due date",
        "closes": f"closes {calendar.spoken(policy.closes)}" if policy.closes else "no closing time of its own",
        "late_penalty": f"a late penalty of {typed['late_penalty']}" if typed["late_penalty"] else "no late penalty",
        "grace": f"{typed['grace'] or 'no time'} of grace",
        "attempt": f"the {policy.attempt} attempt counts",
        "taken": f"taken by: {typed['taken']}",
        "time_limit": f"a time limit of {typed['time_limit']}" if policy.time_limit else "no time limit",
        "password": "a password" if policy.password else "no password",
        "released": "feedback released" if policy.released else "the release ended",
        "all_in": "all work is in",
        "withhold": "solutions withheld" if policy.withhold else "solutions no longer withheld",
    }
    if fields is None:
        usual = asdict(Policy())
        named = {"due", "attempt", *(name for name, value in asdict(policy).items() if value != usual[name])}
    else:
        named = {"late_penalty" if name == "per_day" else name for name in fields}
    return ", ".join(text for name, text in words.items() if name in named)
