"""A story's title: where and when, as a person would say it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

from photoplay.analysis.places import Place

MOST = 0.8  # the named places hold this share of the photos
MAX_NAMES = 3
MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
PARTS_OF_DAY = {0: "night", 5: "morning", 12: "afternoon", 17: "evening", 22: "night"}
WITH_ARTICLE = re.compile(
    r"^(The )?(United .+|.+ Islands|.+ Republic|Netherlands|Philippines|Bahamas|Maldives)$"
)


def title_of(places: Sequence[Place], days: Sequence[date]) -> str:
    """`places` has one entry for each photo that has one. Empty when neither is known."""
    title = ", ".join(filter(None, [where_of(places), span_of(min(days), max(days)) if days else ""]))
    return title[:1].upper() + title[1:]


def where_of(places: Sequence[Place]) -> str:
    countries = [WITH_ARTICLE.sub(r"the \2", place.country) for place in places]
    return _main([place.town for place in places]) or _main(countries)


def span_of(first: date, last: date) -> str:
    """In English whatever the host's locale, as in "30 May – 2 June 2016"."""
    end = f"{day_of(last)} {last.year}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{day_of(first)} {first.year} – {end}"
    return f"{first.day}–{end}" if first.month == last.month else f"{day_of(first)} – {end}"


def day_of(day: date) -> str:
    return f"{day.day} {month_of(day)}"


def month_of(day: date) -> str:
    return MONTHS.split()[day.month - 1]


def weekday_of(day: date) -> str:
    return WEEKDAYS.split()[day.weekday()]


def part_of_day(time: datetime) -> str:
    return PARTS_OF_DAY[max(hour for hour in PARTS_OF_DAY if hour <= time.hour)]


def act_heading(times: Sequence[date | None]) -> str:
    """Such as "Saturday 21 May, morning"."""
    if not (days := sorted({date(time.year, time.month, time.day) for time in times if time})):
        return ""
    if len(days) > 1:
        return f"{day_of(days[0])} – {day_of(days[-1])}"
    timed = sorted(time.replace(tzinfo=None) for time in times if isinstance(time, datetime))
    parts = " to ".join(dict.fromkeys(map(part_of_day, timed[:1] + timed[-1:])))
    return ", ".join(filter(None, [f"{weekday_of(days[0])} {day_of(days[0])}", parts]))


def _main(names: Sequence[str]) -> str:
    chosen, covered = [], 0
    for name, count in Counter(names).most_common(MAX_NAMES):
        chosen.append(name)
        covered += count
        if covered >= MOST * len(names):
            return " and ".join(filter(None, [", ".join(chosen[:-1]), chosen[-1]]))
    return ""
