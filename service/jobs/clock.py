"""Detecting steps of the system clock, and correcting the timestamps that were stored before them."""

import logging
import sqlite3
import time
from contextlib import suppress
from datetime import UTC, datetime
from math import inf
from threading import Lock

from photoplay.service.accounts import LIFETIMES
from photoplay.service.care.logs import fields
from photoplay.service.keepsakes.renders import KEPT_SECONDS
from photoplay.storage.library.clock import ClockRepository

EARLIEST_VALID_TIME = datetime(2026, 1, 1, tzinfo=UTC).timestamp()  # precedes this release
STEP_TOLERANCE_SECONDS = 2
FORWARD_STEP_SECONDS = 86400  # a shorter gap between two checks is treated as elapsed time
CHECKPOINT_SECONDS = 60
CORRECTION_SECONDS = 3600  # a job that runs across a step can store an outdated timestamp after it
log = logging.getLogger(__name__)


def is_clock_set() -> bool:
    """Return False for a clock that was reset, as on a machine that has booted without a clock battery."""
    return time.time() >= EARLIEST_VALID_TIME


class ClockMonitor:
    """Compares the system clock with its previous reading, which is stored to survive a restart."""

    def __init__(self) -> None:
        self._previous_time: float | None = None
        self._checkpoint_at = self._corrected_at = -inf  # monotonic
        self._lock = Lock()

    def check_clock(self, repository: ClockRepository) -> None:
        """Call this before acting on stored due times or expiry times. It is thread-safe."""
        with self._lock:
            self._check_clock(repository)

    def _check_clock(self, repository: ClockRepository) -> None:
        now, uptime = time.time(), time.monotonic()
        previous_time = self._previous_time or repository.get_latest_time() or now
        step = now - previous_time
        has_stepped = not -STEP_TOLERANCE_SECONDS <= step <= FORWARD_STEP_SECONDS
        if has_stepped or uptime > self._corrected_at + CORRECTION_SECONDS:
            with repository.writing():
                if step > FORWARD_STEP_SECONDS:
                    repository.extend_retention(previous_time, now)
                repository.correct_schedule(now, max(0, -step))
                if is_clock_set():  # otherwise correct values would be overwritten
                    repository.clamp_history(now, LIFETIMES, KEPT_SECONDS)
                if has_stepped:
                    repository.save_checkpoint(now)
            self._corrected_at = uptime
        if has_stepped:
            log.warning("The clock differs from its last reading.", extra=fields(seconds=round(step)))
        self._previous_time = now
        if uptime > self._checkpoint_at + CHECKPOINT_SECONDS:
            self._checkpoint_at = uptime
            with suppress(sqlite3.OperationalError):  # a full disk: the previous checkpoint remains usable
                repository.save_checkpoint(now)
