"""Ordering what a search finds by relevance and appeal together (Obrador 9.1)."""

import numpy as np

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.roll.moments import DAY

POWER = 2  # the thesis's m


def normalised(scores: Floats, least: float | None = None) -> Floats:
    """Eq. 9.1, from 0 to 1. It leaves equal scores undefined; here they are all 1."""
    above = scores - (scores.min(initial=np.inf) if least is None else least)
    return np.asarray(above / most if (most := above.max(initial=0)) else np.ones(len(scores)))


def fused(relevance: Floats, appeal: Floats, beauty: float) -> Floats:
    """Eq. 9.2, from 0 to 1. `beauty` is its alpha: at 0 only relevance counts, and at 1 only appeal.

    The thesis scales relevance from that of the thousandth result. Here it is scaled from 0, that of a photo
    which does not match: all results may match well, and a slight difference would then outweigh any appeal.
    """
    powers = beauty * normalised(appeal) ** POWER + (1 - beauty) * normalised(relevance, 0) ** POWER
    return np.asarray(powers ** (1 / POWER))


def spread_in_time(seconds: Floats, scores: Floats, count: int) -> Indices:
    """Up to `count` photos: the best of each stretch. A day of 400 photos has the claim of ten days of 4."""
    if len(seconds) <= count:
        return np.arange(len(seconds))
    order = np.argsort(seconds, kind="stable")  # the undated come last
    _, day, sizes = np.unique(seconds[order] // DAY, return_inverse=True, return_counts=True)
    claims = np.where(np.isnan(seconds[order]), np.nan, sizes[day] ** -0.5)
    claims = np.nan_to_num(claims, nan=1 if np.isnan(claims).all() else np.nanmean(claims))
    stretch = (np.cumsum(claims) - claims / 2) * count // claims.sum()
    ranked = np.lexsort((-scores[order], stretch))
    return order[ranked[np.unique(stretch[ranked], return_index=True)[1]]]
