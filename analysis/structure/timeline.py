"""The order of an event's photos."""

from collections.abc import Sequence

import numpy as np

from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.records import Metadata, Photo

Timeline = dict[
    Photo, float
]  # in story order; each photo's second on one clock, or NaN without a time of day


def timeline_of(photos: Sequence[Photo]) -> Timeline:
    """Photos with a time by that, then the others in the order given."""
    timed = [photo for photo in photos if photo.metadata.has_time]
    seconds = dict(zip(timed, seconds_of([photo.metadata for photo in timed]), strict=True))
    dated = sorted(seconds, key=lambda photo: (seconds[photo], photo.digest))
    return {photo: seconds[photo] for photo in dated} | {p: np.nan for p in photos if p not in seconds}


def seconds_of(pictures: Sequence[Metadata]) -> list[float]:
    """A time with no offset borrows that of the nearest time with one: it was taken in the same place."""
    times = [(picture.time, picture.precision == "local") for picture in pictures if picture.time]
    local = [wall_seconds(time) for time, _ in times]
    offsets = [
        (wall_seconds(t), wall_seconds(t) - t.timestamp()) for t, is_local in times if t.tzinfo and is_local
    ]
    known = np.array(sorted(offsets) or [(0, 0)])
    borrowed = known[np.searchsorted((known[1:, 0] + known[:-1, 0]) / 2, local), 1].tolist()
    return [
        time.timestamp() if time.tzinfo else second - offset
        for (time, _), second, offset in zip(times, local, borrowed, strict=True)
    ]
