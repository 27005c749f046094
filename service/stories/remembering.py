"""Keeping in memory what is slow to work out for a large event."""

from collections.abc import Callable
from threading import Condition
from typing import Any

from cachetools import LRUCache, cached

PHOTOS = 30_000  # for each function; about 10 kB each where it holds their features


def remembered[**P, R](size: Callable[[Any], int]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For a function of a library and of all else that its result depends on. `size` counts its photos.

    A larger result is kept alone. A second caller waits for the first, and so takes no memory of its own.
    """
    cache = LRUCache[object, object](PHOTOS, lambda result: min(size(result) + 100, PHOTOS))
    return cached(
        cache, lambda library, *rest: (library.site.home, library.user, rest), condition=Condition()
    )
