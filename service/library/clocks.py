"""Keeping a library's cameras in step, and its times local."""

import time
from collections.abc import Collection, Iterable

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.clocks import OUTING_GAP, Shift, find_shifts, has_clock
from photoplay.analysis.origin.settling import localised
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.places import zones_from
from photoplay.analysis.records import Metadata
from photoplay.analysis.roll.events import joined
from photoplay.analysis.roll.moments import DAY
from photoplay.service.errors import Problem
from photoplay.service.library.describing import (
    described,
    described_afresh,
    embeddings,
    save_descriptions,
    shifts_of,
)
from photoplay.storage.library import Library

COMPANIONS = (
    2000  # photos that are compared with new ones whatever their dates, for a clock that is years off
)
AT_ONCE = 2000  # in one transaction, for which every other writer waits
BREATHER = 0.12  # seconds. SQLite's waiting writers try again every 0.1


def settle_times(library: Library, ids: Collection[int], models: ModelFiles) -> None:
    """Of these photos, and of those around them. A shift that was found among them is sought afresh."""
    if not (new := described_afresh(library, ids)):
        return
    seconds = [wall_seconds(picture.time) for picture in new.values() if picture.time]
    around = _between(library, joined([(second - OUTING_GAP, second + OUTING_GAP) for second in seconds], 0))
    if any(map(has_clock, new.values())):
        around += library.origins.companions(new, DAY, COMPANIONS)
    pictures, shifts = described(library, around) | new, shifts_of(library)
    found_before: dict[int, Shift] = {}
    while more := _covering(shifts, pictures.values()).keys() - found_before.keys():  # with their evidence
        found_before |= {id: shifts[id] for id in more}
        periods = [
            (shifts[id].first + shifts[id].seconds, shifts[id].last + shifts[id].seconds) for id in more
        ]
        pictures = described(library, _between(library, periods)) | pictures

    zone_at, found = zones_from(models.places), []
    if len({picture.camera for picture in pictures.values() if has_clock(picture)}) > 1:
        given = [shift for shift in shifts.values() if shift.given]
        found = find_shifts(list(pictures.values()), embeddings(library, list(pictures)), zone_at, given)
    local = dict(zip(pictures, localised(list(pictures.values()), zone_at), strict=True))
    changed = [id for id in local if id in new or local[id] is not pictures[id]]
    for start in range(0, len(changed), AT_ONCE):
        time.sleep(BREATHER if start else 0)
        save_descriptions(library, {id: local[id] for id in changed[start : start + AT_ONCE]})
    with library.writing():
        if set(found) != set(found_before.values()):
            for id in found_before:
                library.shifts.delete(id)
            for shift in found:
                library.shifts.create(**vars(shift))
            _apply(library, [*found, *found_before.values()])


def set_shift(library: Library, photos: Collection[int], camera: str, seconds: int) -> None:
    """For the period in which that camera took these photos."""
    with library.writing():
        if not (rows := [row for row in library.shifts.cameras(photos) if row["camera"] == camera]):
            raise Problem("None of these photos has its time from that camera.")
        shift = Shift(
            camera, seconds, min(r["first"] for r in rows), max(r["last"] for r in rows), given=True
        )
        library.shifts.create(**vars(shift))
        _apply(library, [shift])


def _apply(library: Library, shifts: Iterable[Shift]) -> None:
    ids = [id for shift in shifts for id in library.shifts.photos_of(shift.camera, shift.first, shift.last)]
    save_descriptions(library, described(library, ids))


def _covering(shifts: dict[int, Shift], pictures: Collection[Metadata]) -> dict[int, Shift]:
    return {id: shift for id, shift in shifts.items() if not shift.given and any(map(shift.covers, pictures))}


def _between(library: Library, periods: Iterable[tuple[float, float]]) -> list[int]:
    return [id for first, last in periods for id in library.origins.between(first, last)]
