"""The memory budget from which every decode, render and worker pool of one process reserves.

It is unlimited until `budget.limits` is set. A decode that exceeds it still runs, but alone in its category
and after the worker pool has been stopped, so no image fails for the lack of a reservation.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from threading import Condition

from photoplay.analysis.allocator import DelayedTrim, trim_heap
from photoplay.analysis.blocking import report_blocking

MEGABYTE = 10**6
LARGE_BYTES = 96 * MEGABYTE
IMMEDIATE_TRIM_BYTES = 350 * MEGABYTE  # more than a 24-megapixel photo takes
POLL_SECONDS = 0.25
RECLAIM_TIMEOUT_SECONDS = 30  # after which a decode stops waiting for the worker pool
STARVATION_SECONDS = 10  # after which a render or the worker pool goes before further large decodes
DECODE_TO_FILE_RATIO = 5  # an estimate, until the image's header has been read


class Category(IntEnum):
    """In order of priority. Small decodes have their own, so that they never queue behind a large one."""

    SMALL_DECODE = 0
    LARGE_DECODE = 1
    RENDER = 2  # held for minutes, by work that may itself decode
    WORKER_POOL = 3  # held until another reservation needs it


DECODES = (Category.SMALL_DECODE, Category.LARGE_DECODE)


@dataclass(frozen=True)
class Limits:
    """In bytes."""

    total: float = inf
    renders: float = inf
    renders_and_workers: float = inf


@dataclass(eq=False)
class Reservation:
    category: Category
    request_release: Callable[[], None] | None = None  # called repeatedly while another one needs its memory
    held_bytes: int = 0
    requested_bytes: int = 0
    request_time: float = 0

    @property
    def is_waiting(self) -> bool:
        return self.requested_bytes > self.held_bytes


class AllowanceExceededError(MemoryError):
    """The job needs `args[0]` bytes, which the worker's parent must reserve first."""


class MemoryBudget:
    def __init__(self) -> None:
        self.limits = Limits()
        self.allowance: float = inf  # in a worker process, the bytes that its parent reserved for this job
        self._reservations: list[Reservation] = []
        self._condition = Condition()

    def acquire(self, reservation: Reservation, size: int, poll: Callable[[], object] = lambda: None) -> None:
        """Block until `reservation` holds `size` bytes. An exception from `poll` cancels the request."""
        if size > self.allowance:
            raise AllowanceExceededError(size)
        self._enqueue(reservation, size)
        try:
            while reservation.is_waiting:
                report_blocking()
                with self._condition:
                    holders = self._find_reclaimable(reservation) if reservation.is_waiting else []
                for holder in holders:
                    assert holder.request_release
                    holder.request_release()
                with self._condition:
                    self._grant_requests()
                    is_granted = self._condition.wait_for(lambda: not reservation.is_waiting, POLL_SECONDS)
                if not is_granted:
                    poll()
        except BaseException:
            self.release(reservation)
            raise

    def try_acquire(self, reservation: Reservation, size: int) -> bool:
        """Return whether the new `reservation` got `size` bytes without waiting."""
        with self._condition:
            self._enqueue(reservation, size)
            if reservation.is_waiting:
                self.release(reservation)
            return reservation.held_bytes > 0

    def release(self, reservation: Reservation) -> None:
        """Idempotent. The reservation can be acquired again."""
        with self._condition:
            if reservation in self._reservations:
                self._reservations.remove(reservation)
            reservation.held_bytes = reservation.requested_bytes = 0
            self._grant_requests()

    def _enqueue(self, reservation: Reservation, size: int) -> None:
        with self._condition:
            reservation.requested_bytes = max(size, reservation.held_bytes)
            reservation.request_time = time.monotonic()
            if reservation.category in DECODES and size > LARGE_BYTES:
                reservation.category = Category.LARGE_DECODE
            if reservation not in self._reservations:
                self._reservations.append(reservation)
            self._grant_requests()

    def _list_waiting(self) -> list[Reservation]:
        """In the order of their turns. One that holds memory already goes first, since it will free that."""
        waiting = (one for one in self._reservations if one.is_waiting)
        return sorted(waiting, key=lambda one: (one.category, not one.held_bytes))

    def _grant_requests(self) -> None:
        """Decodes are granted in order. A short render may overtake a film that does not fit."""
        blocked_categories = set()
        for reservation in filter(self._is_starved, self._list_waiting()):
            if self._is_running(Category.LARGE_DECODE) and not self._fits(reservation):
                blocked_categories.add(Category.LARGE_DECODE)
            else:
                self._grant_request(reservation)
        for reservation in self._list_waiting():
            if reservation.category not in blocked_categories and self._can_grant(reservation):
                self._grant_request(reservation)
            elif reservation.category in DECODES:
                blocked_categories.add(reservation.category)

    def _grant_request(self, reservation: Reservation) -> None:
        reservation.held_bytes = reservation.requested_bytes
        self._condition.notify_all()

    def _is_starved(self, reservation: Reservation) -> bool:
        """Return whether only decodes have kept a render or the worker pool waiting, and for too long."""
        if reservation.category in DECODES or self._exceeds_long_term_limit(reservation):
            return False
        if reservation.category == Category.RENDER and self._exceeds_render_limit(reservation):
            return False
        return time.monotonic() >= reservation.request_time + STARVATION_SECONDS

    def _can_grant(self, reservation: Reservation) -> bool:
        if reservation.category == Category.RENDER and self._exceeds_render_limit(reservation):
            return False
        if self._fits(reservation):
            return True
        if reservation.category not in DECODES:
            return not any(one.held_bytes for one in self._reservations)
        if self._is_running(reservation.category):
            return False
        has_timed_out = time.monotonic() > reservation.request_time + RECLAIM_TIMEOUT_SECONDS
        return has_timed_out or not self._find_reclaimable(reservation)

    def _find_reclaimable(self, reservation: Reservation) -> list[Reservation]:
        """Return the holders that must release their memory for `reservation` to be granted."""
        category = Category.WORKER_POOL
        if reservation.category == Category.RENDER and self._exceeds_render_limit(reservation):
            category = Category.RENDER
        elif reservation.category == Category.RENDER:
            if not self._exceeds_long_term_limit(reservation):
                return []  # the decodes in its way end by themselves
        elif reservation.category != Category.LARGE_DECODE or self._is_running(Category.LARGE_DECODE):
            return []
        return [
            one
            for one in self._reservations
            if one.category == category and one.held_bytes and one.request_release
        ]

    def _fits(self, reservation: Reservation) -> bool:
        if reservation.category not in DECODES and self._exceeds_long_term_limit(reservation):
            return False
        return (
            self._sum_held(*Category) - reservation.held_bytes + reservation.requested_bytes
            <= self.limits.total
        )

    def _exceeds_render_limit(self, reservation: Reservation) -> bool:
        held_bytes = self._sum_held(Category.RENDER)
        return held_bytes > 0 and held_bytes + reservation.requested_bytes > self.limits.renders

    def _exceeds_long_term_limit(self, reservation: Reservation) -> bool:
        held_bytes = self._sum_held(Category.RENDER, Category.WORKER_POOL)
        return held_bytes + reservation.requested_bytes > self.limits.renders_and_workers

    def _is_running(self, category: Category) -> bool:
        return any(one.category == category and not one.is_waiting for one in self._reservations)

    def _sum_held(self, *categories: Category) -> int:
        return sum(one.held_bytes for one in self._reservations if one.category in categories)


budget = MemoryBudget()
_delayed_trim = DelayedTrim()
_current_decode = ContextVar[Reservation | None]("current_decode", default=None)


@contextmanager
def _hold(reservation: Reservation) -> Iterator[None]:
    try:
        yield
    finally:
        is_worker = budget.allowance < inf  # whose parent is about to release the reservation
        if reservation.held_bytes > (LARGE_BYTES if is_worker else IMMEDIATE_TRIM_BYTES):
            trim_heap()
        elif reservation.held_bytes > LARGE_BYTES:
            _delayed_trim.restart_timer()
        budget.release(reservation)


@contextmanager
def decode_scope() -> Iterator[None]:
    """Keep what `reserve_for_decode` reserves until the outermost scope of this thread ends.

    It is also a decorator. Inside it, do not wait for another thread that decodes.
    """
    if _current_decode.get():
        yield
        return
    with _hold(reservation := Reservation(Category.SMALL_DECODE)), _current_decode.set(reservation):
        yield


def reserve_for_decode(size: int) -> None:
    """Block until the current `decode_scope` holds at least `size` bytes. Outside a scope, do nothing."""
    if reservation := _current_decode.get():
        budget.acquire(reservation, size)


def reserve_for_file(file_size: int) -> None:
    """Reserve for an image file and its likely decode, so that waiting files cannot fill the budget."""
    is_worker = budget.allowance < inf
    reserve_for_decode(file_size if is_worker else file_size * DECODE_TO_FILE_RATIO)


@contextmanager
def reserve_for_render(size: int, poll: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold `size` bytes, which exclude the render's decodes. `poll` is called while it waits."""
    with _hold(reservation := Reservation(Category.RENDER)):
        budget.acquire(reservation, size, poll)
        yield
