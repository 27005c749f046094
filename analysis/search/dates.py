"""Dates as people type them."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count

import numpy as np

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.roll.moments import DAY
from photoplay.analysis.title import MONTHS, day_of, span_of

ONE_DAY = timedelta(days=1)
_EPOCH = date(1970, 1, 1)
LEAP_YEAR = 2000  # stands for every year
MONTH_NUMBERS = {
    name[:letters]: number
    for number, name in enumerate(MONTHS.lower().split(), start=1)
    for letters in (3, 4, None)
}
SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # in the north
FEASTS = {
    "christmas": (12, 24, 3),  # a month, a day, and how many days
    "christmas eve": (12, 24, 1),
    "christmas day": (12, 25, 1),
    "new years eve": (12, 31, 1),
    "new year": (12, 31, 2),
    "halloween": (10, 31, 1),
}
NUMBERS = "one two three four five six seven eight nine ten"
COUNTS = {"a": 1} | dict(zip(NUMBERS.split(), count(1)))

YEAR = r"(?P<year>(?:18|19|20)\d\d)"
MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\.?"
DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
COUNT = rf"(?P<count>[1-9]\d{{0,2}}|{'|'.join(COUNTS)})"
UNIT = "(?P<unit>day|week|month|year)s?"
CALENDAR = (
    rf"{YEAR}(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?",
    rf"(?:{YEAR}年)?(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?)?",
    rf"(?:(?P<day>\d\d?)[-/.])?(?P<month>\d\d?)[-/.]{YEAR}",
    rf"(?:{DAY_OF_MONTH} (?:of )?)?{MONTH}(?: (?:of )?{YEAR})?",
    rf"{MONTH} {DAY_OF_MONTH}(?: {YEAR})?",
)


@dataclass(frozen=True)
class Days:
    first: date
    last: date
    yearly: bool = False  # these days of any year
    relative: bool = False  # to today

    def __str__(self) -> str:
        if self.yearly:
            return " – ".join(dict.fromkeys(map(day_of, (self.first, self.last)))) + ", any year"
        if self.first == date.min:
            return f"until {span_of(self.last, self.last)}"
        if self.last == date.max:
            return f"since {span_of(self.first, self.first)}"
        return span_of(self.first, self.last)

    def hold(self, seconds: Floats) -> Pixels:
        """Which of these local times lie in them. NaN never does."""
        days, spans = np.floor(seconds / DAY), [self]
        if self.yearly and len(known := days[~np.isnan(days)]):
            first, last = (_EPOCH.year + int(day / 365.25) for day in (known.min(), known.max()))
            spans = [self.in_year(year) for year in range(first - 2, last + 2)]
        edges = [(day - _EPOCH).days + end for s in spans for end, day in enumerate((s.first, s.last))]
        return np.asarray(np.searchsorted(edges, days, "right") % 2 == 1)

    def in_year(self, year: int) -> Days:
        """The time that they start in that year."""
        months = 12 * (year - self.first.year)
        return Days(_months_on(self.first, months), _months_on(self.last, months))


@dataclass(frozen=True)
class Calendar:
    today: date
    south: bool = False  # where summer starts in December

    def read(self, text: str) -> Days | None:
        """The whole of a text in lower case, with single spaces."""
        text = re.sub("['’]", "", text)
        with suppress(ValueError, OverflowError):  # such as 31 February
            return self._single(text) or self._open_ended(text) or self._range(text)
        return None

    def _open_ended(self, text: str) -> Days | None:
        word, _, rest = text.partition(" ")
        if word not in ("before", "until", "after", "since") or not (days := self._single(rest)):
            return None
        days = self._latest(days) if days.yearly else days
        return {
            "before": Days(date.min, days.first - ONE_DAY, relative=True),
            "until": Days(date.min, days.last, relative=True),
            "after": Days(days.last + ONE_DAY, date.max, relative=True),
            "since": Days(days.first, date.max, relative=True),
        }[word]

    def _range(self, text: str) -> Days | None:
        """Its start borrows what it lacks from its end, as in "3–5 May" and "May to July 2024"."""
        joint = " and " if text.startswith("between ") else r" (?:to|until|through) | ?(?:\.\.|[-–—/]) ?"
        text = text.removeprefix("between ")
        for cut in re.finditer(joint, text):
            start, end = text[: cut.start()], text[cut.end() :]
            if re.fullmatch(DAY_OF_MONTH, start):  # 3–5 May
                start = re.sub(rf"^{DAY_OF_MONTH}(?= )", start, end, count=1) if " " in end else ""
            elif re.fullmatch(rf"{DAY_OF_MONTH}(?: {YEAR})?", end) and re.fullmatch(rf"{MONTH} \d\d?", start):
                end = f"{start.split()[0]} {end}"  # May 3–5
            if start == end or not ((first := self._single(start)) and (last := self._single(end))):
                continue
            if first.yearly and last.yearly:
                first = self._leading_to(first, last)
                return Days(first.first, min(last.last, _months_on(first.first, 12) - ONE_DAY), yearly=True)
            if first.yearly:
                first = self._leading_to(first, last)
            elif last.yearly:
                years = (last.in_year(first.first.year + later) for later in (0, 1))
                last = next(days for days in years if days.last >= first.first)
            return Days(min(first.first, last.first), max(first.last, last.last), relative=True)
        return None

    def _single(self, text: str) -> Days | None:
        if days := self._relative(text):
            return replace(days, relative=True)
        if decade := re.fullmatch(r"((?:18|19|20)\d0)s", text):
            return _months(int(decade[1]), 1, 120)
        if (part := re.fullmatch(rf"(.+?)(?: (?:of )?{YEAR})?", text)) and (days := self._named(part[1])):
            return days.in_year(int(part["year"])) if part["year"] else days
        match = next(filter(None, (re.fullmatch(pattern, text) for pattern in CALENDAR)), None)
        return _on_calendar(match["year"], match["month"], match["day"]) if match and text else None

    def _named(self, name: str) -> Days | None:
        if name in SEASON_STARTS:
            month = (SEASON_STARTS[name] + 6 * self.south - 1) % 12 + 1
            return replace(_months(LEAP_YEAR - (month == 12), month, 3), yearly=True)
        if name in FEASTS:
            month, day, length = FEASTS[name]
            return Days(first := date(LEAP_YEAR, month, day), first + (length - 1) * ONE_DAY, yearly=True)
        return None

    def _relative(self, text: str) -> Days | None:
        if text in ("today", "yesterday"):
            return self._back("day", text == "yesterday")
        if match := re.fullmatch("(this|last) (week|weekend|month|year)", text):
            return self._back(match[2], match[1] == "last")
        if match := re.fullmatch(f"{COUNT} {UNIT} ago", text):
            return self._back(match["unit"], _number(match["count"]))
        if match := re.fullmatch(f"(?:last|past) (?:{COUNT} )?{UNIT}", text):
            units, days = _number(match["count"] or "1"), {"day": 1, "week": 7}.get(match["unit"])
            months = units * (12 if match["unit"] == "year" else 1)
            start = self.today - units * days * ONE_DAY if days else _months_on(self.today, -months)
            return Days(start + ONE_DAY, self.today)
        match = re.fullmatch("(.+?) (?:of )?(this|last) year", text)
        if match and (part := self._single(match[1])) and part.yearly:
            return part.in_year(self.today.year - (match[2] == "last"))
        if (
            (match := re.fullmatch("(this|last) (.+)", text))
            and (part := self._single(match[2]))
            and part.yearly
        ):
            latest = self._latest(part)
            return (
                latest
                if match[1] == "this" or latest.last < self.today
                else part.in_year(latest.first.year - 1)
            )
        return None

    def _back(self, unit: str, units: int) -> Days:
        """That many whole units before the present one. Weeks start on Monday."""
        today = self.today
        if unit == "year":
            return _months(today.year - units, 1, 12)
        if unit == "month":
            return _months(today.year, today.month - units, 1)
        if unit == "day":
            return Days(day := today - units * ONE_DAY, day)
        if unit == "weekend":  # on a weekday, "this weekend" can only mean the one that has photos
            units = max(units, today.weekday() < 5)
        monday = today - (today.weekday() + 7 * units) * ONE_DAY
        return Days(monday + 5 * (unit == "weekend") * ONE_DAY, monday + 6 * ONE_DAY)

    def _leading_to(self, yearly: Days, end: Days) -> Days:
        return replace(self, today=end.last)._latest(yearly)

    def _latest(self, yearly: Days) -> Days:
        """The last time that they began."""
        days = yearly.in_year(self.today.year)
        return days if days.first <= self.today else yearly.in_year(self.today.year - 1)


def _on_calendar(year: str | None, month: str | None, day: str | None) -> Days:
    number = MONTH_NUMBERS.get(month or "") or int(month or 1)
    if day and number > 12:  # as Americans write it
        number, day = int(day), month
    first = date(int(year or LEAP_YEAR), number, int(day or 1))
    days = Days(first, first) if day else _months(first.year, number, 1 if month else 12)
    return replace(days, yearly=not year)


def _months(year: int, month: int, months: int) -> Days:
    first = _months_on(date(year, 1, 1), month - 1)
    return Days(first, _months_on(first, months) - ONE_DAY)


def _months_on(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _number(text: str) -> int:
    return COUNTS.get(text) or int(text)
