"""Read times and lengths of time as LMSs, spreadsheets and people write them.

A time that could be misread, such as 03/04/2031, is not guessed at.

`iso_time` turns one time into ISO form, "Mar 14, 2031 9:30 AM" into "2031-03-14T09:30:00", and `iso_times` does so for
a whole column. `length_of` reads a length such as "1 day 12 hours", and `in_words` writes one.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import product

from problems.words import counted

# A date and a time of day, in any order of day and month.
TIME = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4},?[ T][0-9]{1,2}:[0-9]{2}")
_DAYS = ("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%b %d %Y", "%B %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
_CLOCKS = ("%I:%M:%S %p", "%H:%M:%S", "%I:%M %p", "%H:%M", "%I%M %p", "%H%M")
# Hours ahead of UTC. Names that several places use, like IST and BST, are left out; Forms' CST is America's.
_ZONES = {
    "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3,
    "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9,
    "HST": -10,
}  # fmt: skip
# A zone's name at the end, with any offset from it: "MDT", "GMT+5:30".
_ZONE = re.compile(r" (?P<name>[A-Z]{3,4})(?:(?P<sign>[-+−])(?P<hours>[0-9]{1,2}):?(?P<minutes>[0-9]{2})?)?$")
_LARGEST_OFFSET = 14  # in hours, of any zone
# A date whose day and month could be in either order, and the clock after it.
_EITHER_ORDER = re.compile(
    r"(?P<first>[0-9]{1,2})[/.-](?P<second>[0-9]{1,2})[/.-](?:20)?(?P<year>[0-9]{2}),? (?P<clock>.*)"
)
# A weekday in front, or the comma or "at" between the day and the clock.
_PADDING = re.compile(r"^[A-Z][a-z]+day,? |^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? |,| at(?= )")
# A number and its unit: "2 days", "90 min" or "1.5h".
_LENGTH = re.compile(
    r"(?i)(?<![0-9.,-])([0-9]{1,4}(?:\.[0-9]{1,3})?) ?"  # the whole number, and not the 5 of "1,5" or "-5"
    r"(w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
    r"(?![^\W0-9])"  # no letter may follow, so the m of "3 March" is no minute. A digit may, as in "1h30m"
)
_UNITS = {"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}


def _in_a_known_layout(text: str) -> datetime | None:
    """Return the time that a text spells in any of the known layouts, or None."""
    with suppress(ValueError):
        # Without the space that Gradescope puts before the offset.
        return datetime.fromisoformat(re.sub(r" (?=Z$|[-+][0-9:]{4,5}$)", "", text))
    with suppress(ValueError):  # Blackboard's, in the names of its files
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    # Brightspace writes 1:05 as 105.
    text = re.sub(r" ([0-9]{3})(?= [AP]M$|$)", r" 0\1", _PADDING.sub("", text).replace(".m.", "m"))
    for day, clock in product(_DAYS, _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(text, f"{day} {clock}")
    return None


def _offset_of(zone: re.Match[str]) -> timedelta:
    """Return how far a zone is ahead of UTC: by the offset that it states, or else by its name."""
    if not zone["sign"]:
        return timedelta(hours=_ZONES[zone["name"]])
    offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
    return offset if zone["sign"] == "+" else -offset


def _year_first(date: re.Match[str], is_day_first: bool) -> str:
    """Return a time such as "14/3/31 9:30" in an order that cannot be misread: "2031/3/14 9:30"."""
    day, month = date.group("first", "second") if is_day_first else date.group("second", "first")
    return f"20{date['year']}/{month}/{day} {date['clock']}"


def iso_time(text: str) -> str:
    """Return a time in ISO form, with its zone if it has one, or "" if it could be misread, like 03/04/2031."""
    text = " ".join(text.split())
    zone = _ZONE.search(text)
    without_zone = text[: zone.start()] if zone else text
    time = _in_a_known_layout(without_zone) if text else None
    if time is None or (zone and (zone["name"] not in _ZONES or int(zone["hours"] or 0) > _LARGEST_OFFSET)):
        return ""
    if zone and not time.tzinfo:
        time = time.replace(tzinfo=timezone(_offset_of(zone)))
    return time.isoformat(timespec="seconds")


def readings_of(text: str) -> set[str]:
    """Return the times that a text may mean if its day and month could be in either order."""
    date = _EITHER_ORDER.fullmatch(text)
    if not date:
        return set()
    return {iso_time(_year_first(date, is_day_first)) for is_day_first in (False, True)} - {""}


def length_in(text: str) -> timedelta | None:
    """Return the sum of the lengths of time that a text states in English, or None if it states none."""
    seconds = [float(amount) * _UNITS[unit[0].lower()] for amount, unit in _LENGTH.findall(text)]
    return timedelta(seconds=round(sum(seconds))) if seconds else None


def length_of(text: str) -> timedelta | None:
    """Return the length of time in a text that says nothing else, such as "1 day 12 hours", or else None."""
    # Without its lengths, the text may have only "and" and punctuation left.
    return None if _LENGTH.sub("", text).replace("and", "").strip(" ,+'") else length_in(text)


def in_words(length: timedelta) -> str:
    """Return a length in the largest unit that divides it, such as "2 days" or "90 minutes"."""
    seconds = int(length.total_seconds())
    unit = next(unit_name for unit_name in ("day", "hour", "minute", "second") if not seconds % _UNITS[unit_name[0]])
    return counted(seconds // _UNITS[unit[0]], unit)


def iso_times(texts: list[str]) -> list[str]:
    """Return a column of times in ISO form. One date such as 3/14/2031 settles the order of day and month."""
    dates = [_EITHER_ORDER.fullmatch(text) for text in texts]
    has_day_first = any(int(date["first"]) > 12 for date in dates if date)
    has_day_second = any(int(date["second"]) > 12 for date in dates if date)
    is_settled = has_day_first != has_day_second

    def plain(date: re.Match[str]) -> str:
        # A date such as 03/03/2031 is the same in either order.
        is_clear = is_settled or int(date["first"]) == int(date["second"])
        return _year_first(date, has_day_first) if is_clear else ""

    return [iso_time(plain(date) if date else text) for date, text in zip(dates, texts)]
