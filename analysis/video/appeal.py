"""A video's appeal, and its best seconds.

The thesis feeds seven features to a classifier that it trained on rated videos (8.3), and gives no weights
or signs. These are set by judgement. Each feature, and shake, becomes a factor from 0 to 1, and the factors
are multiplied, so that no merit makes up for a bad fault.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from photoplay.analysis.arrays import ramp
from photoplay.analysis.video.pooling import Measured, features_of
from photoplay.analysis.video.records import Stretch

BEST_SECONDS = 4


def factors_of(features: Mapping[str, float], shake: float) -> dict[str, float]:
    """Each is raised to its weight."""
    light = features["mean-max-luminance"]
    return {
        "frame_rate": _rising(features["actual-fps"], 11),
        "colourfulness": _rising(features["mean-three-fourth-colorfulness"] + 3, 12) ** 0.3,
        "steady_framing": _falling(features["std-median-thirds"], 0.15) ** 0.2,
        "focus": _rising(features["mean-fourth-focus"] ** 2, 0.42**2),
        "luminance": (_rising(light, 45) * (1 - 0.9 * ramp(light, 200, 255))) ** 0.8,
        "quality": 0.1 + 0.9 * ramp(features["mean-fourth-quality"], -1, 10),
        "steady_focus": _falling(features["std-median-focus"], 0.15) ** 0.2,
        "steady_camera": _falling(shake, 0.4),
    }


def shake_in(shots: Sequence[Measured]) -> float:
    return float(np.mean([shot.shake for shot in shots]))


def appeal_of(shots: Sequence[Measured]) -> float:
    """From 0 to 1. It is for ranking, and predicts no rating."""
    return math.prod(factors_of(features_of(shots), shake_in(shots)).values())


def best_stretch(shots: Sequence[Measured]) -> Stretch:
    """The few seconds that would have the most appeal as a video of their own; all of a shorter one."""
    starts, end = np.array([shot.start for shot in shots]), shots[-1].end
    latest = max(shots[0].start, end - BEST_SECONDS)
    stretches = []
    for start in [*starts[starts < latest].tolist(), latest]:
        first, last = np.searchsorted(starts, [start + 0.25, start + BEST_SECONDS - 0.25], "right").tolist()
        stretches.append(Stretch(start, min(end, start + BEST_SECONDS), appeal_of(shots[first - 1 : last])))
    return max(stretches, key=lambda stretch: stretch.appeal)


def _rising(value: float, scale: float) -> float:
    """0 at 0, 0.63 at the scale, and towards 1."""
    return 1 - math.exp(-value / scale)


def _falling(value: float, scale: float) -> float:
    """1 at 0, a half at the scale, and towards 0."""
    return 1 / (1 + math.pow(value / scale, 1.5))
