"""Times as cameras and editors write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from photoplay.analysis.records import Metadata, Source

TIMESTAMP = re.compile(
    r"(\d{4})[:/.-]?(\d\d)[:/.-]?(\d\d)"
    r"(?:[ T]+(\d\d):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)?\s*"
    r"(?:([AaPp])[Mm])?(?:(Z)|([+-])(\d\d):?(\d\d))?|\s*$|[ T]\D*$)",
    re.ASCII,
)
EARLIEST_YEAR = 1826  # the first photograph
# These two are constants, so that analysis does not depend on the system clock.
LATEST_YEAR = 2050
LATEST_PLAUSIBLE_YEAR = 2028  # the year after this release; a later time is used only if there is no other
RESET_CLOCKS = {(1904, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1)}  # the epochs of common systems
# The last is Android's.
PLACEHOLDERS = {datetime(2000, 1, 1), datetime(2001, 1, 1), datetime(2002, 12, 8, 12)}
NOON = 12


def parse_time(text: str, source: Source = "file") -> Metadata | None:
    """None for a blank or impossible time. Without an offset the time is local, never UTC."""
    if not (match := TIMESTAMP.match(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    half, utc, sign, hours, minutes = match.groups()[6:]
    hour = hour % 12 + 12 * (half in "Pp") if half else hour
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    with suppress(ValueError):
        zone = timezone(-offset if sign == "-" else offset) if utc or sign else None
        hour = NOON if match[4] is None else 0 if hour == 24 else hour
        if is_possible(time := datetime(year, month, day, hour, minute, second, tzinfo=zone)):
            return Metadata(time, source=source, precision="day" if match[4] is None else "local")
    return None


def instant(seconds: float, source: Source) -> Metadata | None:
    """From Unix time."""
    with suppress(OverflowError, ValueError):
        if is_possible(time := datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))):
            return Metadata(time, source=source, precision="utc")
    return None


def is_possible(time: datetime) -> bool:
    in_range = EARLIEST_YEAR <= time.year <= LATEST_YEAR
    return in_range and (time.year, time.month, time.day) not in RESET_CLOCKS


def wall_seconds(time: datetime) -> float:
    """What its clock showed, as if that were UTC."""
    return time.replace(tzinfo=UTC).timestamp()


def offset_between(local: Metadata, utc: Metadata) -> int | None:
    """The time zone that makes them one moment, if any does. A GPS fix can be a few minutes old."""
    assert local.time and utc.time
    apart = wall_seconds(local.time) - utc.time.timestamp()
    offset = 900 * round(apart / 900)
    return offset if abs(offset) <= 14 * 3600 and -60 <= apart - offset <= 120 else None


def most_telling(times: list[Metadata]) -> Metadata:
    """The first, unless that is a day alone and a later one has a time of capture on that day.

    A time after `LATEST_PLAUSIBLE_YEAR` ranks below all others.
    """
    if not times:
        return Metadata()
    times = [t for t in times if t.time and t.time.year <= LATEST_PLAUSIBLE_YEAR] or times
    day = times[0].time and times[0].time.date()
    timed = (
        t for t in times if t.time and t.time.date() == day and t.precision != "day" and t.source != "edit"
    )
    return next(timed, times[0]) if times[0].precision == "day" else times[0]
