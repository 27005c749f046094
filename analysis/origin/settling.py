"""One time, place and rating for a picture, from all that is said about it."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta, timezone, tzinfo

from photoplay.analysis.origin.names import read_name
from photoplay.analysis.picture.times import most_telling, offset_between, wall_seconds
from photoplay.analysis.records import REJECTED, Metadata

ZoneAt = Callable[[tuple[float, float]], tzinfo | None]
TRUST = ("file", "sidecar", "name", "edit")
SAME_ZONE = 3 * 86400  # seconds within which another photo is taken to be from the same zone


def settled(own: Metadata, path: str, notes: Sequence[Metadata]) -> Metadata:
    """Of one file. A rating beside it is newer than one inside."""
    name = read_name(path)
    times = sorted(
        (said for said in (own, *notes, name) if said.time), key=lambda said: TRUST.index(said.source)
    )
    best, offset = most_telling(times), own.offset
    if offset is None and best.time and best.precision == "local":
        offset = _first(offset_between(best, said) for said in notes if said.precision == "utc")
    ratings = [note.rating for note in notes if note.rating is not None]
    return replace(
        own.dated(best),
        offset=offset,
        gps=_first(said.gps for said in (own, *notes)),
        rating=(min(ratings) if min(ratings) < 0 else max(ratings)) if ratings else own.rating,
        caption=_first(note.caption or None for note in notes) or "",
        stem=name.stem,
        is_edit=name.is_edit,
        is_excluded=any(note.is_excluded for note in notes),
    )


def merged(copies: Sequence[Metadata]) -> Metadata:
    """The first, with what it lacks from the others."""
    if len(copies) == 1:
        return copies[0]
    dated = min(copies, key=lambda copy: (not copy.time, not copy.has_time, TRUST.index(copy.source)))
    is_excluded = any(copy.is_excluded for copy in copies)
    return replace(
        copies[0].dated(dated),
        gps=_first(copy.gps for copy in copies),
        rating=REJECTED if is_excluded else _first(copy.rating or None for copy in copies),
        is_excluded=is_excluded,
        caption=_first(copy.caption or None for copy in copies) or "",
    )


def localised(pictures: Sequence[Metadata], zone_at: ZoneAt) -> list[Metadata]:
    """Times in UTC become local, by the picture's place or else by the nearest whose zone is known."""
    if all(picture.precision != "utc" for picture in pictures):
        return list(pictures)
    witnesses = sorted(
        (picture for picture in pictures if picture.time and (picture.gps or _stated_zone(picture))),
        key=lambda picture: (_seconds(picture), repr(picture)),
    )
    seconds = list(map(_seconds, witnesses))

    def local(picture: Metadata) -> Metadata:
        if picture.precision != "utc" or not picture.time:
            return picture
        after = bisect(seconds, now := _seconds(picture))
        near = sorted(witnesses[max(0, after - 1) : after + 1], key=lambda other: abs(_seconds(other) - now))
        for other in (picture, *(other for other in near if abs(_seconds(other) - now) < SAME_ZONE)):
            if zone := _stated_zone(other) or (other.gps and zone_at(other.gps)):
                offset = picture.time.astimezone(zone).utcoffset() or timedelta()
                return replace(picture, time=picture.time.astimezone(timezone(offset)), precision="local")
        return picture

    return list(map(local, pictures))


def _stated_zone(picture: Metadata) -> tzinfo | None:
    if picture.precision == "local" and picture.time and picture.time.tzinfo:
        return picture.time.tzinfo
    return None if picture.offset is None else timezone(timedelta(seconds=picture.offset))


def _seconds(picture: Metadata) -> float:
    return wall_seconds(picture.time) if picture.time else 0


def _first[Value](values: Iterable[Value | None]) -> Value | None:
    return next((value for value in values if value is not None), None)
