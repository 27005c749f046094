"""Where the photos were taken that have no position of their own."""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.roll.moments import HOUR
from photoplay.service.search.catalogue import CACHED, Catalogue
from photoplay.storage.library import Library

SAME_PLACE = 2 * HOUR
APART = 1e11  # seconds, which is far more than lie between any two photos


@cached(LRUCache(CACHED), key=lambda _library, catalogue: catalogue, lock=Lock())
def whereabouts(library: Library, catalogue: Catalogue) -> Indices:
    """Each row's place. A camera without GPS was where the phone beside it was, or else its event."""
    places = _borrowed(catalogue.places, catalogue.seconds, SAME_PLACE)
    photos, events = np.array(library.search.events(), int).reshape(-1, 2).T
    (rows, known), by_event = catalogue.rows(photos), np.full(len(places), np.nan)
    by_event[rows] = APART * events[known] + np.nan_to_num(catalogue.seconds[rows])
    return _borrowed(places, by_event, APART / 2)


def _borrowed(places: Indices, seconds: Floats, within: float) -> Indices:
    """Those without a place take that of the nearest in time."""
    lenders = np.flatnonzero((places > 0) & ~np.isnan(seconds))
    if not len(lenders := lenders[np.argsort(seconds[lenders])]):
        return places
    times, lacking, places = seconds[lenders], np.flatnonzero(places == 0), places.copy()
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, seconds[lacking])
    places[lacking] = np.where(abs(times[nearest] - seconds[lacking]) <= within, places[lenders[nearest]], 0)
    return places
