"""Trips, parties and outings, told from everyday strays by time, place and how much was shot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.roll.moments import BUSY, DAY, HOUR, WEEK, days_of, moments_in

Span = tuple[float, float]  # the first second and the last

PAUSE = 3 * HOUR  # ends a sitting
NIGHT = 20 * HOUR
REST = 3.5 * DAY  # without a photo, inside a trip
SMALLEST_TRIP = 5  # moments


@dataclass(frozen=True)
class Sitting:
    """Photos with no long pause between them."""

    first: float
    last: float
    day: int
    moments: int
    away: bool | None  # None where that is unknown


def find_events(seconds: Floats, away: Floats) -> list[Span]:
    """`seconds` are in order, and `away` is what `away_from_home` says of each."""
    if not len(seconds):
        return []
    cuts = 1 + np.flatnonzero(np.diff(seconds) > PAUSE)
    sittings = [_sitting(*part) for part in zip(np.split(seconds, cuts), np.split(away, cuts), strict=True)]
    # What stands out depends on the habit: some take two photos on an ordinary day, and some five.
    quiet = [s.moments for s in sittings if s.moments < BUSY and not s.away]
    shows_a_habit = len(quiet) >= 20 and seconds[-1] - seconds[0] > 4 * WEEK
    usual = min(5, float(np.median(quiet))) if shows_a_habit else 1
    busy, active = max(BUSY, 3 * usual), max(3, 2 * usual)

    at_home = [(s.first, s.last) for s in sittings if s.away is False and s.moments >= busy]
    reach = 0 if shows_a_habit else NIGHT
    elsewhere = joined([*_trips(sittings, busy), *_busy_days(sittings, busy, active, reach)], NIGHT)
    return joined([*at_home, *elsewhere], 0)


def _sitting(seconds: Floats, away: Floats) -> Sitting:
    known = away[~np.isnan(away)]
    is_away = bool(known.mean() > 0.5) if len(known) else None
    return Sitting(seconds[0], seconds[-1], int(days_of(seconds[:1])[0]), moments_in(seconds), is_away)


def _trips(sittings: Sequence[Sitting], busy: float) -> Iterator[Span]:
    """From leaving home to coming back. One stray that someone took at home meanwhile does not end it."""
    trips: list[list[Sitting]] = []
    patience = 0.0
    for sitting in sittings:
        if sitting.away is False:
            patience = min(patience, NIGHT if sitting.moments < busy else 0)
        elif sitting.away:
            if not trips or sitting.first - trips[-1][-1].last > patience:
                trips.append([])
            trips[-1].append(sitting)
            patience = REST
    return ((trip[0].first, trip[-1].last) for trip in trips if sum(s.moments for s in trip) >= SMALLEST_TRIP)


def _busy_days(sittings: Sequence[Sitting], busy: float, active: float, reach: float) -> Iterator[Span]:
    """Where places say nothing: days in a row with more photos than usual, one of them with many.

    Several days also take in the sittings within `reach`, such as the last morning's group photo.
    """
    unplaced = [sitting for sitting in sittings if sitting.away is None]
    moments: Counter[int] = Counter()
    for sitting in unplaced:
        moments[sitting.day] += sitting.moments
    days = [(day, day) for day, count in moments.items() if count >= active]
    for first, last in joined(days, 2):
        runs = joined([day for day in days if first <= day[0] <= last], 1)
        # A rest day lies inside a trip, but Saturday's party and Monday's outing stay two.
        for start, end in [(first, last)] if last - first >= 3 else runs:
            members = [s for s in unplaced if start <= s.day <= end]
            if max(moments[s.day] for s in members) >= busy:
                core = [s for s in members if s.moments >= 3 or start < end] or members
                if start < end:
                    since, until = core[0].first - reach, core[-1].last + reach
                    core = [s for s in unplaced if s.last >= since and s.first <= until]
                yield core[0].first, core[-1].last


def joined(spans: Sequence[Span], gap: float) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first - merged[-1][1] <= gap:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return merged
