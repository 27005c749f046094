"""Returning freed memory to the system. Only glibc keeps enough of it to need this."""

import ctypes
import sys
from threading import Lock, Timer

M_ARENA_MAX = -8  # from malloc.h
TRIM_DELAY_SECONDS = 2
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def limit_arenas() -> None:
    """Make all threads share one arena. Call it before any thread starts.

    By default each thread gets its own, whose free memory `trim_heap` cannot fully reclaim.
    """
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def trim_heap() -> None:
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):
        malloc_trim(0)


class DelayedTrim:
    """Trims once decodes have paused. Faulting the pages in again would cost each of a series 0.15 s."""

    def __init__(self) -> None:
        self._timer: Timer | None = None
        self._lock = Lock()

    def restart_timer(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = Timer(TRIM_DELAY_SECONDS, trim_heap)
            self._timer.daemon = True
            self._timer.start()
