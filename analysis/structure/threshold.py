"""The time-dependent similarity threshold (Obrador 3.2)."""

from collections.abc import Mapping

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.clustering import Threshold


def rising_threshold(by_seconds: Mapping[float, float], undated: float) -> Threshold:
    """The further apart in time, the more alike pictures must be. Past the last entry none is enough.

    The thesis ties its window to the length of the act. These are fixed, so that shots and scenes do not
    change with the length of the story.
    """
    seconds, likeness = list(by_seconds), list(by_seconds.values())

    def threshold(apart: Floats) -> Floats:
        return np.where(np.isnan(apart), undated, np.interp(apart, seconds, likeness, right=2))

    return threshold
