"""Groups of about as many photos each, on the plane of time and camera (Potapova 3.3)."""

import heapq
from collections import Counter
from collections.abc import Sequence

import numpy as np

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.structure.scenes import Shot

UNDATED_STEP = 60  # seconds between shots that have no time


def plane_of(shots: Sequence[Shot], groups: int) -> Floats:
    """Each shot's time and its camera's place, both in seconds. The busiest camera lies in the middle."""
    seconds = np.array([shot.second for shot in shots])
    undated = np.isnan(seconds)
    seconds[undated] = max(seconds[~undated], default=0) + UNDATED_STEP * np.arange(1, undated.sum() + 1)
    cameras = [shot.best.metadata.camera for shot in shots]
    ascending = [camera for camera, _ in reversed(Counter(cameras).most_common())]
    ticks = {
        camera: (i + 1) / 2 if i % 2 else len(ascending) + 1 - i / 2
        for i, camera in enumerate(ascending, start=1)
    }
    span = np.ptp(seconds[[camera == ascending[-1] for camera in cameras]])
    return np.column_stack([seconds, [2 * span / groups * ticks[camera] for camera in cameras]])


def median_cut(points: Floats, weights: Indices, count: int) -> list[Indices]:
    """`count` groups of the points' indices, or one for each point if they are fewer. The heaviest is first.

    A point is a shot and weighs as much as its takes, so no least size (Tr) is needed to keep those together.
    """
    heap: list[tuple[bool, int, int, Indices]] = []

    def add(group: Indices) -> None:
        heapq.heappush(heap, (len(group) == 1, -int(weights[group].sum()), int(group[0]), group))

    add(np.arange(len(points)))
    while len(heap) < min(count, len(points)):
        group = heapq.heappop(heap)[-1]
        in_time, across_cameras = np.ptp(points[group], axis=0)
        group = group[np.lexsort((group, points[group, int(across_cameras >= in_time)]))]
        sums = weights[group].cumsum()
        for half in np.split(group, [np.abs(sums[:-1] - sums[-1] / 2).argmin() + 1]):
            add(half)
    return [entry[-1] for entry in sorted(heap, key=lambda entry: entry[1:3])]
