"""Bringing cameras into step (Obrador 13.2.1): which to trust, and what to add to the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.origin.settling import ZoneAt
from photoplay.analysis.origin.votes import clock_gap
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.records import Metadata
from photoplay.analysis.structure.timeline import seconds_of

OUTING_GAP = 5 * 86400  # after so long a pause, a clock may have been set
LONGEST_OUTING = 28 * 86400
CROWD, NEAR = 5000, 2 * 86400  # among so many photos, only those so near are compared: others match by chance
PHONES = ("apple", "google", "samsung sm-", "xiaomi", "huawei", "oneplus", "oppo", "motorola")


@dataclass(frozen=True)
class Shift:
    camera: str
    seconds: float  # to add to its clock
    first: float  # the period that it holds for, by that clock
    last: float
    given: bool = False  # by the user

    def covers(self, picture: Metadata) -> bool:
        return (
            picture.camera == self.camera
            and has_clock(picture)
            and self.first <= clock_second(picture) <= self.last
        )


def has_clock(picture: Metadata) -> bool:
    return bool(picture.camera and picture.time) and (picture.source, picture.precision) == ("file", "local")


def clock_second(picture: Metadata) -> float:
    """What the camera's clock showed."""
    assert picture.time
    return wall_seconds(picture.time) - picture.shift


def shifted(picture: Metadata, shifts: Sequence[Shift]) -> Metadata:
    """By the first shift that covers it, in place of any that it had."""
    seconds = next((shift.seconds for shift in shifts if shift.covers(picture)), 0)
    if not picture.time or seconds == picture.shift:
        return picture
    time = picture.time + timedelta(seconds=seconds - picture.shift)
    return replace(picture, time=time, shift=seconds, offset=None)


def find_shifts(
    pictures: Sequence[Metadata], vectors: Floats, zone_at: ZoneAt, given: Sequence[Shift] = ()
) -> list[Shift]:
    """Each camera is compared with the more trusted ones. A `given` shift moves no other camera."""
    rows = [row for row, p in enumerate(pictures) if has_clock(p) and not any(s.covers(p) for s in given)]
    if len({pictures[row].camera for row in rows}) < 2:
        return []
    seconds = np.full(len(pictures), np.nan)
    seconds[rows] = seconds_of([shifted(pictures[row], []) for row in rows])
    outings = list(_outings(pictures, rows))
    known = [_gps_agrees(pictures, outing, zone_at) for outing in outings]
    is_phone: dict[str | None, bool] = defaultdict(bool)  # they set their own clocks
    counts = Counter(camera for camera, _ in {(pictures[row].camera, seconds[row]) for row in rows})
    for picture in (pictures[row] for row in rows):
        is_phone[picture.camera] |= picture.gps is not None or str(picture.camera).lower().startswith(PHONES)

    def trust(index: int) -> tuple[bool, bool, int, str]:
        camera = pictures[outings[index][0]].camera
        return known[index], is_phone[camera], counts[camera], str(camera)

    shifts, placed = [], np.zeros(len(pictures), bool)
    cameras = np.unique([str(picture.camera) for picture in pictures], return_inverse=True)[1]
    for index in sorted(range(len(outings)), key=trust, reverse=True):
        own = np.array(outings[index])
        others = np.flatnonzero(placed & (cameras != cameras[own[0]]))
        if len(others) > CROWD:
            others = others[np.abs(seconds[others] - np.clip(seconds[others], *seconds[own[[0, -1]]])) < NEAR]
        if not known[index] and len(others) and (found := clock_gap(own, others, seconds, vectors)):
            seconds[own] += found
            outing = [pictures[row] for row in outings[index]]
            first, last = clock_second(outing[0]), clock_second(outing[-1])
            shifts.append(Shift(str(outing[0].camera), found, first - OUTING_GAP / 2, last + OUTING_GAP / 2))
        placed[own] = True
    return shifts


def _outings(pictures: Sequence[Metadata], rows: Sequence[int]) -> Iterator[list[int]]:
    """Each camera's photos in order, cut wherever its clock may have been set."""
    cameras = defaultdict(list)
    for row in sorted(rows, key=lambda row: clock_second(pictures[row])):
        cameras[pictures[row].camera].append(row)
    runs = list(cameras.values())
    while runs:
        pauses = np.diff([clock_second(pictures[row]) for row in runs[-1]])
        if pauses.max(initial=0) > OUTING_GAP or pauses.sum() > LONGEST_OUTING:
            run, cut = runs.pop(), 1 + int(pauses.argmax())
            runs += [run[:cut], run[cut:]]
        else:
            yield runs.pop()


def _gps_agrees(pictures: Sequence[Metadata], outing: Sequence[int], zone_at: ZoneAt) -> bool:
    """Satellites' time, in the zone of the place, is what the clock showed."""
    located = [pictures[row] for row in outing if pictures[row].gps]
    sample = located[:: 1 + len(located) // 8]
    zones = ((picture, zone_at(picture.gps)) for picture in sample if picture.gps)
    agreeing = sum(
        zone.utcoffset(picture.time.replace(tzinfo=None)) == timedelta(seconds=picture.offset)
        for picture, zone in zones
        if zone and picture.time and picture.offset is not None
    )
    return 2 * agreeing > len(sample)
