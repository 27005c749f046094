"""A library's analysed photos as arrays, with one row for each."""

from collections.abc import Collection
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from photoplay.analysis.arrays import Floats, Indices, Pixels
from photoplay.storage.library import Library

COLUMNS = np.dtype(
    [("change", int), ("id", int), ("second", float), ("appeal", float), ("place", int), ("is_memory", bool)]
)
CACHED = 16  # libraries, at 80 bytes a photo
_READ = LRUCache[object, tuple[Pixels, int]](CACHED)
_LOCK = Lock()


@dataclass(frozen=True, eq=False)
class Catalogue:
    ids: Indices  # in order
    seconds: Floats  # NaN without a date
    appeal: Floats
    shown: Pixels  # neither vetoed nor a document
    places: Indices  # by a position of its own; 0 for none
    south: bool  # most of them were taken south of the equator

    def rows(self, ids: Collection[int] | Indices) -> tuple[Indices, Pixels]:
        """The rows of those of these photos that it has, and which those are."""
        known = np.isin(wanted := np.asarray(ids, int), self.ids)
        return np.searchsorted(self.ids, wanted[known]), known

    def counts(self, ids: Collection[int]) -> Indices:
        """How often each row's photo is among these."""
        return np.bincount(self.rows(ids)[0], minlength=len(self.ids))


@cached(
    LRUCache(CACHED),
    key=lambda library: (library.site.home, library.user, library.photos.version()),
    lock=Lock(),
)
def catalogue_of(library: Library) -> Catalogue:
    photos = _photos(library)
    _, ids, seconds, appeal, places, is_memory = (photos[name].copy() for name in COLUMNS.names or ())
    shown = is_memory & ~np.isin(ids, library.search.barred())
    south = 2 * np.isin(places, library.search.southern_places()).sum() > np.count_nonzero(places)
    return Catalogue(ids, seconds, appeal, shown, places, bool(south))


def _photos(library: Library) -> Pixels:
    """Only what has changed since the last time is read."""
    with _LOCK:
        photos, latest = _READ.get(key := (library.site.home, library.user), (np.zeros(0, COLUMNS), 0))
        if len(changed := np.fromiter(library.search.changes(latest), COLUMNS)):
            unchanged = photos[~np.isin(photos["id"], changed["id"])]
            photos = np.concatenate([unchanged, changed[~np.isnan(changed["appeal"])]])
            photos = photos[np.argsort(photos["id"], kind="stable")]
            _READ[key] = photos, int(changed["change"].max())
        return photos
