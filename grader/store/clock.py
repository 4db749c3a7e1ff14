"""The present moment, and arithmetic on times in the course's zone.

Times are compared as instants in UTC. But "a day" is a calendar day in the course's zone, so a deadline keeps its time
of day when the clocks change.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from math import ceil
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from problems.errors import InputError, unknown

DAY = timedelta(days=1)
FIRST_YEAR, LAST_YEAR = 1900, 9000


def now() -> datetime:
    """Return the present moment, in whole seconds. Every rule about time asks here, so that a test can move it."""
    return datetime.now(UTC).replace(microsecond=0)


def timestamp() -> str:
    """Return the present moment in ISO form."""
    return now().isoformat()


def zone_named(name: str) -> str:
    """Return the usual spelling of a time zone's name, such as Asia/Kolkata."""
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
    if usual_name := known.get(name.strip().lower().replace(" ", "_")):
        return usual_name
    error = unknown("timezone", name, known)
    if "Did you mean" in str(error):
        raise error
    raise InputError(f'unknown timezone "{name}". Name a region and a city, such as "Asia/Kolkata".')


def zone_of_this_computer() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


@dataclass(frozen=True)
class Calendar:
    """The course's time zone. `is_stated` is false where it was only taken from the computer that issued a quiz."""

    zone_name: str = "UTC"
    is_stated: bool = False

    @cached_property
    def zone(self) -> tzinfo:
        return UTC if self.zone_name == "UTC" else ZoneInfo(self.zone_name)

    def instant(self, time: str) -> datetime:
        """Return the moment that a time in ISO form means. A time with no zone is in the course's."""
        moment = datetime.fromisoformat(time)
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:  # Python could not add a week to it, or change its zone
            return datetime(FIRST_YEAR if moment.year < FIRST_YEAR else LAST_YEAR, 1, 1, tzinfo=UTC)
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def later(self, moment: datetime, length: timedelta) -> datetime:
        """Return the moment that is `length` later. Its whole days are calendar days, of 23 to 25 hours."""
        same_time_of_day = self.local(moment) + timedelta(days=length.days)
        return same_time_of_day.astimezone(UTC) + timedelta(seconds=length.seconds)

    def days_begun(self, start: datetime, end: datetime) -> int:
        """Return how many calendar days have begun from `start` to a later `end`."""
        return max(1, ceil((self.local(end) - self.local(start)) / DAY))

    def spoken(self, time: str | datetime) -> str:
        """Return a time as the commands print it, and as they read it back."""
        moment = self.instant(time) if isinstance(time, str) else time
        return f"{self.local(moment):%Y-%m-%d %H:%M %Z}"
