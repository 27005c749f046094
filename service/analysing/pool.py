"""The worker processes."""

import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from math import inf
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Protocol

import psutil

from photoplay.analysis.allocator import trim_heap
from photoplay.analysis.memory import MEGABYTE, AllowanceExceededError, Category, Reservation, budget
from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing import worker
from photoplay.service.memory_limits import PHOTO_WORKER_BYTES, VIDEO_WORKER_BYTES

type Work[Result] = Callable[[SourceFile, str, ModelFiles], Result]
type Finished[Result] = tuple[Job, Result | UnreadableFile]

WORKER_BYTES = 400 * 2**20
JOBS_PER_WORKER = 4
JOB_ALLOWANCE_BYTES = 64 * MEGABYTE  # what a job may decode without a reservation of its own
MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more there
TICK_SECONDS = 0.25
SECONDS, SECONDS_ALONE = 20, 60  # for a file among others, and for its second try
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # Otherwise glibc returns each picture's buffers to the system, and the next picture faults them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}


class Job(NamedTuple):
    file: SourceFile
    digest: str  # of its content
    tag: Any = None  # for the caller


class Pool[Result](Protocol):
    """Workers on this machine, or on others."""

    def run(self, jobs: Iterable[Job], meanwhile: Callable[[], None] = ...) -> Iterator[Finished[Result]]:
        """Outcomes as they finish. Jobs are drawn only a little ahead. It calls `meanwhile` at each tick."""

    def close(self) -> None:
        """Gives their memory back, until the next `run`."""

    def abandon(self) -> None:
        """For good, and from any thread. A `run` then raises `CancelledError`."""


def worker_count(cores: int, free_bytes: int) -> int:
    """One for each core, but no more than the memory holds beside their parent."""
    if sys.platform == "win32":
        cores = min(cores, MOST_ON_WINDOWS)
    return max(1, min(cores, free_bytes // WORKER_BYTES - 1))


def workers_here() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    free = psutil.virtual_memory().available
    for limit in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(limit.read_text()))
    return worker_count(cores, free)


class Workers[Result]:
    """A `Pool` whose processes start with the first job.

    They stay until `close`, or until other work needs their share of the memory budget. A job that needs
    more than `JOB_ALLOWANCE_BYTES` reports that before it decodes, and is submitted again with a reservation.
    """

    def __init__(
        self,
        work: Work[Result],
        models: ModelFiles,
        count: int,
        polite: bool = False,
        for_videos: bool = False,
    ) -> None:
        """`polite` workers give way to everything else on the machine.

        A video takes minutes, so with `for_videos` they count as a render, which no decode waits for.
        """
        self._work, self._models, self._count, self._polite = work, models, count, polite
        self._pool: ProcessPoolExecutor | None = None
        self._is_abandoned, self._lock = False, RLock()
        self._worker_bytes = VIDEO_WORKER_BYTES if for_videos else PHOTO_WORKER_BYTES
        category = Category.RENDER if for_videos else Category.WORKER_POOL
        self._reservation = Reservation(category, self._request_release)
        self._is_running = self._should_release = False

    def run(
        self, jobs: Iterable[Job], meanwhile: Callable[[], None] = lambda: None
    ) -> Iterator[Finished[Result]]:
        def poll() -> None:
            meanwhile()
            if self._is_abandoned:
                raise CancelledError

        jobs = iter(jobs)
        with self._lock:
            self._is_running = True
        try:
            while suspects := (yield from self._run_until_crash(jobs, SECONDS, poll)):
                # Each alone, so that a file that kills or hangs its decoder costs only itself.
                for job in suspects:
                    if (yield from self._run_until_crash(iter([job]), SECONDS_ALONE, poll)):
                        yield job, UnreadableFile(f"its decoder crashed, or took more than {SECONDS_ALONE} s")
        finally:
            self._is_running = False

    def close(self) -> None:
        self._stop_processes(wait_for_exit=False)

    def abandon(self) -> None:
        """Python would wait for a job that is under way before it exits, and a video's can take minutes."""
        with self._lock:
            self._is_abandoned = True
            if self._pool:
                self._pool.kill_workers()

    def _stop_processes(self, wait_for_exit: bool) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown(wait=wait_for_exit, cancel_futures=True)
            self._pool, self._should_release = None, False
            budget.release(self._reservation)

    def _request_release(self) -> None:
        """Called by a thread that waits for memory. During a `run`, the submitted jobs finish first."""
        with self._lock:
            self._should_release = True
            if not self._is_running:
                self._stop_processes(wait_for_exit=True)

    def _submit(self, job: Job, seconds: float, allowance: float, process_count: int) -> Future[Result]:
        with self._lock:
            if self._is_abandoned:
                raise CancelledError
            if not self._pool or JOB_ALLOWANCE_BYTES < allowance < inf:
                trim_heap()  # the reserved memory may still be free memory in this process's heap
            if not self._pool:
                os.environ.update(WORKER_ENVIRONMENT)
                context = multiprocessing.get_context("spawn")
                self._pool = ProcessPoolExecutor(process_count, context, worker.start, (self._polite,))
            return self._pool.submit(
                worker.run_job, allowance, seconds, self._work, job.file, job.digest, self._models
            )

    def _submit_ordinary(self, job: Job, seconds: float, poll: Callable[[], None]) -> Future[Result]:
        if not self._pool:
            budget.acquire(self._reservation, self._count * self._worker_bytes, poll)
        allowance = JOB_ALLOWANCE_BYTES if budget.limits.total < inf else inf
        return self._submit(job, seconds, allowance, self._count)

    def _submit_large(self, job: Job, seconds: float, size: int) -> Future[Result] | None:
        """Return None unless the processes are running and the budget has `size` bytes to spare."""
        if not (self._pool and budget.try_acquire(reservation := Reservation(Category.LARGE_DECODE), size)):
            return None
        with ExitStack() as on_error:
            on_error.callback(budget.release, reservation)
            future = self._submit(job, seconds, size, self._count)
            on_error.pop_all()
        future.add_done_callback(lambda _: budget.release(reservation))
        return future

    def _run_in_single_process(
        self, job: Job, seconds: float, size: int, poll: Callable[[], None]
    ) -> Future[Result]:
        """Return the finished future of a job whose `size` bytes do not fit beside all the processes."""
        self._stop_processes(wait_for_exit=True)
        reservation, future = Reservation(Category.LARGE_DECODE), None
        try:
            budget.acquire(reservation, self._worker_bytes + size, poll)
            future = self._submit(job, seconds, size, process_count=1)
            while not wait([future], TICK_SECONDS).done:
                poll()
            return future
        finally:
            self._stop_processes(wait_for_exit=future is not None and future.done())
            budget.release(reservation)

    def _run_until_crash(
        self, jobs: Iterator[Job], seconds: float, poll: Callable[[], None]
    ) -> Generator[Finished[Result], None, list[Job]]:
        """Returns the jobs that were under way if a worker died."""
        running: dict[Future[Result], Job] = {}
        large_jobs = deque[tuple[Job, int]]()  # each with the bytes that it needs
        drawn = None
        try:
            while True:
                if self._should_release and not running:
                    self._stop_processes(wait_for_exit=True)
                while large_jobs and not self._should_release:
                    job, size = large_jobs[0]
                    if not (future := self._submit_large(job, seconds, size)):
                        if running:
                            break
                        future = self._run_in_single_process(job, seconds, size, poll)
                    running[future] = large_jobs.popleft()[0]
                # Decided once, so that processes that have just started get a full batch before they stop.
                job_limit = 0 if self._should_release or large_jobs else self._count * JOBS_PER_WORKER
                while len(running) < job_limit and (drawn := next(jobs, None)):
                    running[self._submit_ordinary(drawn, seconds, poll)] = drawn
                    drawn = None
                if job_limit and not running:
                    return []
                for future in wait(running, TICK_SECONDS, FIRST_COMPLETED).done:
                    if isinstance(error := future.exception(), AllowanceExceededError):
                        large_jobs.append((running.pop(future), error.args[0]))
                    else:
                        result = error if isinstance(error, UnreadableFile) else future.result()
                        yield running.pop(future), result
                poll()
        except BrokenProcessPool:
            self.close()
            if self._is_abandoned:  # no file is to blame
                raise CancelledError from None
            return [*running.values(), *(job for job, _ in large_jobs), *filter(None, [drawn])]
