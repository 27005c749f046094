"""When a video was filmed, and so where its clip stands among a story's photos."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from math import inf

from photoplay.analysis.origin.names import read_name
from photoplay.analysis.origin.settling import settled
from photoplay.analysis.picture.times import NOON, wall_seconds
from photoplay.analysis.records import Metadata


def settled_video(own: Metadata, path: str, notes: Sequence[Metadata]) -> Metadata:
    """As for a picture, but a local time in its name beats its own in UTC, whose zone may be unknown."""
    name = read_name(path)
    is_named = own.precision == "utc" and name.has_time and name.precision == "local"
    return settled(replace(own, time=None) if is_named else own, path, notes)


def later(when: date | None, seconds: float) -> date | None:
    return when + timedelta(seconds=round(seconds)) if isinstance(when, datetime) else when


def woven[Item](
    acts: Iterable[Iterable[Item]], clips: Iterable[Item], when: Callable[[Item], date | None]
) -> list[list[Item]]:
    """Each clip goes where the fewest photos are on its wrong side, since the user may have moved some.
    It joins the act of the nearer neighbour. Undated clips come last.
    """

    def second(item: Item) -> float:
        if not (day := when(item)):
            return inf
        return wall_seconds(day if isinstance(day, datetime) else datetime.combine(day, time(NOON)))

    entries = [(number, item, second(item)) for number, act in enumerate(acts) for item in act]
    for clip in sorted(clips, key=second):
        now = second(clip)
        steps = (-1 if other <= now else int(other < inf) for *_, other in entries)
        index = min(enumerate(accumulate(steps, initial=0)), key=lambda place: place[1])[0]
        neighbours = [(abs(other - now), act) for act, _, other in entries[max(0, index - 1) : index + 1]]
        entries.insert(index, (min(neighbours, default=(0, 0))[1], clip, now))
    return [[item for act, item, _ in entries if act == number] for number in sorted({e[0] for e in entries})]
