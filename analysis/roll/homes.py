"""Where someone lives: the places that their photos keep returning to."""

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.places import on_globe
from photoplay.analysis.roll.moments import BUSY, days_of, moments_in

NEAR_KM = 40
SEASON = 26  # weeks before and after, since people move
MIN_WEEKS = 3
SURE_WEEKS = 6
MIN_SHARE = 0.4  # of the weeks of the most visited place


def away_from_home(seconds: Floats, positions: Floats) -> Floats:
    """For each photo, in time order: 1 far from home, 0 near it, NaN where its place or the home is unknown.

    A place is home when it has photos in several weeks. A holiday of three weeks has too, but it is busy
    on most of its days.
    """
    away = np.full(len(seconds), np.nan)
    if not len(located := np.flatnonzero(~np.isnan(positions[:, 0]))):
        return away
    cells, cell = np.unique(positions[located].round(1), axis=0, return_inverse=True)
    days = days_of(seconds[located])
    _, starts, day = np.unique(days, return_index=True, return_inverse=True)
    weeks, week = np.unique(days // 7, return_inverse=True)
    is_busy = np.array([moments_in(part) >= BUSY for part in np.split(seconds[located], starts[1:])])

    points = on_globe(cells.tolist())
    squares = (points**2).sum(axis=1)
    near = (squares[:, None] + squares - 2 * points @ points.T < NEAR_KM**2).astype(np.float32)
    seen = np.zeros((len(cells), len(starts)), np.float32)
    seen[cell, day] = 1
    by_day, in_week = near @ seen > 0, np.eye(len(weeks))[week[starts]]
    season = np.abs(weeks[:, None] - weeks) <= SEASON
    visits = (by_day @ in_week > 0).astype(float) @ season
    busy_days = (by_day & is_busy) @ in_week @ season

    is_home = (visits >= SURE_WEEKS) | ((visits >= MIN_WEEKS) & (busy_days <= 1.5 * visits))
    is_home &= visits >= MIN_SHARE * visits.max(axis=0)
    away[located] = np.where(is_home.any(axis=0)[week], ~is_home[cell, week], np.nan)
    return away
