"""Running jobs of one type on threads, so that a job that fails or hangs affects no other user.

All durations use the monotonic clock.
"""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from threading import Condition, Event, Thread
from time import monotonic
from typing import NamedTuple

from photoplay.service.care.logs import fields
from photoplay.service.care.metrics import CHORES
from photoplay.service.jobs.health import STALL_TIMEOUT_SECONDS, JobStatus

SHARED_THREAD_LIMIT = 4  # active jobs of all users
RESERVED_THREAD_COUNT = 4  # in addition, for users who have no active job
USER_THREAD_LIMIT = 4  # jobs of one user, active or blocked
BLOCKED_SECONDS = 60  # without a heartbeat, after which a job no longer counts as active
RETRY_DELAY_SECONDS = 30
FAILURE_EXPIRY_SECONDS = 300  # a failed job that is not submitted again within this is no longer due
log = logging.getLogger(__name__)


class JobKey(NamedTuple):
    """`user` and the `id` of the row to process. Both are 0 for a job that serves all users."""

    user: int = 0
    id: int = 0


@dataclass
class _RunningJob:
    started_at: float
    heartbeat_at: float


class _Failure(NamedTuple):
    """Consecutive failures of one job. `error` is the latest."""

    first_at: float
    last_at: float
    error: Exception


_current_job: ContextVar[_RunningJob | None] = ContextVar("current_job", default=None)


def record_heartbeat() -> None:
    """Record that the job on the calling thread, if there is one, is making progress."""
    if job := _current_job.get():
        job.heartbeat_at = monotonic()


class StopEvent(Event):
    """A stop flag whose `is_set` records a heartbeat, since jobs check it after each unit of work."""

    def is_set(self) -> bool:
        record_heartbeat()
        return super().is_set()


class JobQueue:
    """Calls `run_job` for each submitted key, in order of submission as far as the thread limits allow.

    A thread cannot be killed, so a blocked job keeps its thread, but stops counting toward the limits that
    it shares with other users. `user_limit` is the maximum number of active jobs of one user.
    """

    def __init__(
        self,
        name: str,
        run_job: Callable[[JobKey], object],
        stall_timeout: float = STALL_TIMEOUT_SECONDS,
        user_limit: int = SHARED_THREAD_LIMIT - 1,
    ) -> None:
        self.name, self._run_job = name, run_job
        self._stall_timeout, self._user_limit = stall_timeout, user_limit
        self._condition = Condition()
        self._pending: dict[JobKey, None] = {}  # an ordered set
        self._running: dict[JobKey, _RunningJob] = {}
        self._failures: dict[JobKey, _Failure] = {}
        self._succeeded_at = -inf
        self._is_closed = False

    def __contains__(self, key: object) -> bool:
        """Return whether the job `key` is pending or running."""
        with self._condition:
            return key in self._pending or key in self._running

    def submit(self, *keys: JobKey) -> None:
        """Enqueue each of `keys` that is not pending, running or in backoff, and start eligible jobs."""
        with self._condition:
            for key in keys:
                if not (self._is_closed or key in self or self.is_in_backoff(key)):
                    self._pending[key] = None
            self._start_eligible_jobs()

    def is_in_backoff(self, key: JobKey) -> bool:
        failure = self._failures.get(key)
        return failure is not None and monotonic() < failure.last_at + RETRY_DELAY_SECONDS

    def record_failure(self, key: JobKey, error: Exception) -> None:
        """Log `error`, and reject `key` for `RETRY_DELAY_SECONDS`."""
        CHORES.labels(self.name, "failed").inc()
        log_fields = fields(chore=self.name, **(key._asdict() if key.user else {}))
        log.error("A job failed, and will be retried.", exc_info=error, extra=log_fields)
        with self._condition:
            now = monotonic()
            self._delete_expired_failures(now)
            previous = self._failures.get(key)
            self._failures[key] = _Failure(previous.first_at if previous else now, now, error)

    def clear_failure(self, key: JobKey) -> None:
        with self._condition:
            self._failures.pop(key, None)

    def get_errors(self) -> list[Exception]:
        """Return the exception of each job whose latest attempt failed."""
        with self._condition:
            return [failure.error for failure in self._failures.values()]

    def get_status(self) -> JobStatus:
        """A job is stalled after `stall_timeout` seconds of failures, or without a heartbeat.

        The queue is stalled if it has such a job, and no other job made progress in that time.
        """
        with self._condition:
            now = monotonic()
            self._delete_expired_failures(now)
            cutoff = now - self._stall_timeout
            hanging = {key for key, job in self._running.items() if job.heartbeat_at < cutoff}
            # A retry has heartbeats before it fails again, so only a long one counts as progress.
            progressing = {
                key
                for key, job in self._running.items()
                if job.heartbeat_at - job.started_at > (BLOCKED_SECONDS if key in self._failures else -inf)
            } - hanging
            failing = {key for key, failure in self._failures.items() if failure.first_at < cutoff}
            stalled = hanging | (failing - progressing)
            return JobStatus(len(stalled), bool(stalled) and not progressing and self._succeeded_at < cutoff)

    def wait_until_idle(self, timeout: float | None = None) -> bool:
        """Return False if a job is still pending or running after `timeout` seconds."""
        with self._condition:
            return self._condition.wait_for(lambda: not (self._pending or self._running), timeout)

    def close(self) -> None:
        """Discard the pending jobs and accept no more. Running jobs continue."""
        with self._condition:
            self._is_closed = True
            self._pending.clear()
            self._condition.notify_all()

    def _delete_expired_failures(self, now: float) -> None:
        for key, failure in list(self._failures.items()):
            if key not in self and failure.last_at < now - FAILURE_EXPIRY_SECONDS:
                del self._failures[key]

    def _start_eligible_jobs(self) -> None:
        now = monotonic()
        all_users = [key.user for key in self._running]
        active_users = [
            k.user for k, job in self._running.items() if job.heartbeat_at > now - BLOCKED_SECONDS
        ]
        for key in list(self._pending):
            if len(active_users) >= SHARED_THREAD_LIMIT + RESERVED_THREAD_COUNT:
                return
            if all_users.count(key.user) >= USER_THREAD_LIMIT:
                continue
            active_count = active_users.count(key.user)
            if active_count and (
                active_count >= self._user_limit or len(active_users) >= SHARED_THREAD_LIMIT
            ):
                continue
            job = _RunningJob(now, now)
            # Not a daemon: a process pool's threads would inherit that, and be killed while they clean up.
            Thread(target=self._execute_job, args=(key, job), name=self.name, daemon=False).start()
            self._running[key] = job
            del self._pending[key]
            all_users.append(key.user)
            active_users.append(key.user)

    def _execute_job(self, key: JobKey, job: _RunningJob) -> None:
        _current_job.set(job)
        try:
            self._run_job(key)
        except Exception as error:
            self.record_failure(key, error)
        else:
            self.clear_failure(key)
            self._succeeded_at = monotonic()
            if key.user:  # jobs for all users poll, and mostly find no work
                CHORES.labels(self.name, "done").inc()
        finally:
            with self._condition:
                del self._running[key]
                self._condition.notify_all()
                self._start_eligible_jobs()
