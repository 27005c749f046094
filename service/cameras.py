"""Cameras and the shifts of their clocks, as the user names and reads them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from photoplay.analysis.origin.clocks import Shift, has_clock
from photoplay.analysis.records import Metadata
from photoplay.service.errors import Problem

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
LONGEST = 100 * 366 * UNITS["d"]
DURATION = re.compile("([+-]?)" + "".join(rf"(?:(\d{{1,10}}){unit})?" for unit in UNITS), re.ASCII)


def parse_shift(text: str) -> int:
    """Seconds, from such as "+1h30m", "-365d 2h" or "0"."""
    compact = "".join(text.lower().replace("min", "m").replace("\u2212", "-").split())
    match = DURATION.fullmatch(f"{compact}s" if compact == "0" else compact)
    if not match or not any(match.groups()[1:]):
        raise Problem("Write a shift in days, hours, minutes and seconds, as in +1h30m, -365d or 0.")
    seconds = sum(
        int(count or 0) * unit for count, unit in zip(match.groups()[1:], UNITS.values(), strict=True)
    )
    if seconds > LONGEST:
        raise Problem("A shift can be at most a hundred years.")
    return -seconds if match[1] == "-" else seconds


def shift_text(seconds: float) -> str:
    """As `parse_shift` reads it."""
    rest, parts = round(abs(seconds)), []
    for unit, size in UNITS.items():
        count, rest = divmod(rest, size)
        parts += [f"{count}{unit}"] if count else []
    return f"{'-' if seconds < 0 else '+'}{''.join(parts)}" if parts else "0"


def given_shifts(pictures: Iterable[Metadata], seconds: Mapping[str, float]) -> list[Shift]:
    """A camera is named in full, or by any part of its name that no other has."""
    cameras, shifts = sorted({str(p.camera) for p in pictures if has_clock(p)}), []
    for name, shift in seconds.items():
        exact = [camera for camera in cameras if camera.casefold() == name.casefold()]
        if len(found := exact or [camera for camera in cameras if name.casefold() in camera.casefold()]) != 1:
            choice = (
                f"Name one of: {', '.join(cameras)}." if cameras else "No photo names its camera and time."
            )
            raise Problem(
                f"“{name}” is {'more than one' if found else 'no'} camera of these photos. {choice}"
            )
        shifts.append(Shift(found[0], shift, -inf, inf, given=True))
    return shifts


def camera_report(pictures: Iterable[Metadata], shifts: Sequence[Shift]) -> list[dict[str, Any]]:
    """One entry for each camera, and another wherever its shift differs. The most used comes first."""
    counts: Counter[tuple[str, int, bool]] = Counter()
    for picture in filter(has_clock, pictures):
        given = any(shift.given and shift.covers(picture) for shift in shifts)
        counts[str(picture.camera), round(picture.shift), given] += 1
    return [
        {"camera": camera, "photos": photos, "shift": seconds, "given": given}
        for (camera, seconds, given), photos in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]
