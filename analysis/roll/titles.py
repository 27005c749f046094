"""What a person would call an event."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from photoplay.analysis.places import Place
from photoplay.analysis.roll.moments import DAY_STARTS
from photoplay.analysis.title import month_of, part_of_day, weekday_of, where_of

NUMBERS = {2: "Two", 3: "Three", 4: "Four", 5: "Five", 6: "Six", 9: "Nine", 10: "Ten", 11: "Eleven"}
FEASTS = {(12, 24): "Christmas Eve", (12, 25): "Christmas Day", (12, 31): "New Year’s Eve"}
FRIDAY, SATURDAY = 4, 5


def event_title(first: datetime, last: datetime, places: Sequence[Place]) -> str:
    """Such as "A weekend in Lisbon", or without places, "A Saturday evening in March"."""
    start, end = ((time - timedelta(seconds=DAY_STARTS)).date() for time in (first, last))
    days, where = (end - start).days + 1, where_of(places)
    if days == 1 and (feast := FEASTS.get((start.month, start.day))):
        return f"{feast} in {where}" if where else f"{feast} {start.year}"
    if days == 1 and where:
        length = "An evening" if part_of_day(first) in ("evening", "night") else "A day"
    elif days == 1:
        part = f" {part_of_day(first + (last - first) / 2)}" if last - first < timedelta(hours=7) else ""
        length = f"A {weekday_of(start)}{part}"
    elif days <= 4 and start.weekday() in (FRIDAY, SATURDAY) and end.weekday() in (6, 0):
        length = "A long weekend" if days > 2 else "A weekend"
    elif days in (7, 8) or 12 <= days <= 24:
        length = {1: "A week", 2: "Two weeks", 3: "Three weeks"}[round(days / 7)]
    else:
        length = f"{NUMBERS.get(days, days)} days"
    return f"{length} in {where or month_of(start)}"
