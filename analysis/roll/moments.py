"""How much was shot, and on which day."""

import numpy as np

from photoplay.analysis.arrays import Floats, Indices

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
DAY_STARTS = 4 * HOUR  # a party that runs past midnight belongs to its evening
BUSY = 8  # moments; fewer never make an event at home


def moments_in(seconds: Floats) -> int:
    """The half minutes that have a photo, so that a burst of the cat is not an event."""
    return len(np.unique(seconds // 30))


def days_of(seconds: Floats) -> Indices:
    """Since 1 January 1970."""
    return ((seconds - DAY_STARTS) // DAY).astype(np.intp)
