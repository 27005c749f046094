"""The work that no page waits for."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Event, Thread

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.accounts import APPS
from photoplay.connectors.accounts.protocols import abilities_of
from photoplay.service.analysing.pool import Finished, Job, Pool, Workers, workers_here
from photoplay.service.analysing.worker import Analysed, analyse_for_library
from photoplay.service.automation.arrivals import tend_arrivals
from photoplay.service.automation.targets import deliver_due
from photoplay.service.automation.weekly import run_if_due
from photoplay.service.care.logs import fields
from photoplay.service.care.tidying import tidy
from photoplay.service.chat.hearing import keep_listening
from photoplay.service.chat.tending import tend_chat
from photoplay.service.errors import Conflict
from photoplay.service.jobs.clock import ClockMonitor, is_clock_set
from photoplay.service.jobs.health import (
    STALL_TIMEOUT_SECONDS,
    JobStatus,
    register_status_provider,
    unregister_status_provider,
)
from photoplay.service.jobs.photo_progress import PhotoProgress
from photoplay.service.jobs.queue import JobKey, JobQueue, StopEvent, record_heartbeat
from photoplay.service.keepsakes.renders import tend_render
from photoplay.service.library.analysing import analyse_pending
from photoplay.service.library.date_repair import repair_dates
from photoplay.service.library.regrouping import Regrouping
from photoplay.service.library.watching import scan
from photoplay.service.links.linking import poll_request
from photoplay.service.links.picking import tend_picking
from photoplay.service.links.syncing import sync
from photoplay.service.models import ensure_models
from photoplay.service.posting.sending import send_due
from photoplay.service.search.finding import warm_up
from photoplay.service.settings import Settings
from photoplay.service.videos import worker as video_worker
from photoplay.service.videos.tending import tend_videos
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound

IDLE_SECONDS = 120  # after which the workers give their memory back
STOP_SECONDS = 8  # Docker kills after 10
TIDY_SECONDS = 3600
LOOK_SECONDS = 5  # at the workers on other machines
TICK_SECONDS = 0.25
MONITOR_SECONDS = 5
CHECKPOINT_SECONDS = 5
SCAN_TIMEOUT_SECONDS = 30 * 60  # listing a directory tree has no heartbeat
# For jobs that call a linked service. Their requests time out and are retried, which is not a stall.
NETWORK_TIMEOUT_SECONDS = 2 * 3600
STALL_TIMEOUTS = {"scan": SCAN_TIMEOUT_SECONDS, "render": STALL_TIMEOUT_SECONDS}
log = logging.getLogger(__name__)


def chores(settings: Settings, models: ModelFiles, stop: Event) -> dict[str, Callable[[Library, int], None]]:
    """By their names in the agenda."""
    return {
        "link": poll_request,
        "sync": partial(sync, settings=settings, stop=stop),
        "draft": lambda library, _: tend_arrivals(library, settings),
        "weekly": lambda library, _: run_if_due(library, time.time()),
        "post": partial(send_due, stop=stop),
        "pick": partial(tend_picking, stop=stop),
        "chat": partial(tend_chat, settings=settings, models=models, stop=stop),
        "render": partial(tend_render, models=models, stop=stop),
        "deliver": deliver_due,
    }


def _scan_album(library: Library, id: int, stop: Event) -> None:
    album = library.albums.get(id)
    if not album["folder"] or album["next_scan"] > time.time():
        return
    try:
        scan(library, album, stop)
    except NotFound, Conflict:
        raise
    except Exception:
        library.albums.change(id, problem="The last scan failed. The server's log has the details.")
        raise


class _HeartbeatWorkers[Result](Workers[Result]):
    """Records a heartbeat while it waits for a worker, which exits by itself if it makes no progress."""

    def run(
        self, jobs: Iterable[Job], meanwhile: Callable[[], None] = record_heartbeat
    ) -> Iterator[Finished[Result]]:
        return super().run(jobs, meanwhile)


class Background:
    """Every job looks in the database for what is due, so there is nothing to lose in a crash."""

    def __init__(self, home: Path, models: ModelFiles, settings: Settings) -> None:
        self._home, self._models, self._settings = home, models, settings
        self._video_workers = _HeartbeatWorkers(
            video_worker.analyse_for_library, models, 1, polite=True, for_videos=True
        )
        self._worked_at = time.monotonic()
        self._stop = StopEvent()
        self._clock_monitor, self._photo_progress = ClockMonitor(), PhotoProgress()
        self._regrouping = Regrouping(home, models)
        self._chores = chores(settings, models, self._stop) | {"scan": partial(_scan_album, stop=self._stop)}
        self._user_queues = {name: self._create_user_queue(name) for name in self._chores}
        self._intervals: dict[JobQueue, float] = {}
        self._add_periodic_job("dispatch", self.dispatch, TICK_SECONDS)
        self._add_periodic_job("analyse", self.analyse, TICK_SECONDS)
        self._add_periodic_job("analyse_videos", self.analyse_videos, 1)
        self._add_periodic_job("monitor", self.monitor_progress, MONITOR_SECONDS)
        self._add_periodic_job("checkpoint", self.checkpoint_log, CHECKPOINT_SECONDS)
        self._add_periodic_job("tidy", self.tidy, TIDY_SECONDS)
        self._add_periodic_job("repair_dates", self.repair_dates, TIDY_SECONDS)
        self._workers = self._photo_workers()
        self._queues = [*self._intervals, *self._user_queues.values(), self._regrouping.queue]
        self._scheduler = Thread(target=self._run_scheduler, name="scheduler", daemon=True)
        self._ticked_at = time.monotonic()
        self._stalled_job_types: list[str] = []

    def _create_user_queue(self, name: str) -> JobQueue:
        run_job, timeout = (
            partial(self._run_user_job, name),
            STALL_TIMEOUTS.get(name, NETWORK_TIMEOUT_SECONDS),
        )
        if name == "scan":  # one at a time for each user, since files move between a user's albums
            return JobQueue(name, run_job, timeout, user_limit=1)
        return JobQueue(name, run_job, timeout)

    def _add_periodic_job(self, name: str, run_job: Callable[[], object], interval: float) -> None:
        self._intervals[JobQueue(name, lambda _: run_job())] = interval

    def _photo_workers(self) -> Pool[Analysed | str]:
        if not self._settings.broker:
            return Workers(analyse_for_library, self._models, workers_here(), polite=True)
        from photoplay.service.remote.pool import RemoteWorkers  # Celery is an extra

        workers = RemoteWorkers(self._settings.broker, self._models)
        self._add_periodic_job("poll_workers", workers.look, LOOK_SECONDS)
        return workers

    def recover(self) -> None:
        """From a crash or an upgrade, before anything else writes."""
        with closing(Site(self._home)) as site:
            site.sweep()
            for library in site.libraries():
                library.queue.add_outdated(self._models.identity())
                library.videos.add_outdated(self._models.identity())
                library.videos.retry()
                if self._settings.url:
                    library.preferences.set(address=self._settings.url)

    def start(self) -> None:
        self.recover()
        self._ticked_at = time.monotonic()
        register_status_provider(self._home, self.get_statuses)
        Thread(target=warm_up, args=(self._home,), daemon=False).start()
        self._scheduler.start()
        for kind in (kind for kind in APPS.values() if "chat" in abilities_of(kind)):
            # A daemon, since a stop must not wait for the end of a long poll.
            Thread(target=keep_listening, args=(self._home, kind, self._stop), daemon=True).start()
        log.info("Started.", extra=fields(version=version("photoplay")))

    def stop(self) -> None:
        """Work that does not end in time is cut off with the process, and taken up at the next start."""
        self._stop.set()
        (finishing := Thread(target=self._finish, daemon=True)).start()
        finishing.join(STOP_SECONDS)
        if finishing.is_alive():
            log.warning("Stopped without waiting any longer for work that was under way.")
            os._exit(0)  # Python would wait for its threads
        log.info("Stopped.")

    def _finish(self) -> None:
        unregister_status_provider(self._home)
        for queue in self._queues:
            queue.close()
        self._workers.abandon()
        self._video_workers.abandon()
        for queue in self._queues:
            queue.wait_until_idle()
        self._workers.close()

    def get_statuses(self) -> dict[str, JobStatus]:
        """Return the status of each job type."""
        statuses = {queue.name: queue.get_status() for queue in self._queues}
        statuses["analyse"] = max(statuses["analyse"], self._photo_progress.get_status())
        is_stalled = time.monotonic() > self._ticked_at + STALL_TIMEOUT_SECONDS
        return statuses | {"scheduler": JobStatus(int(is_stalled), is_stalled)}

    def _run_scheduler(self) -> None:
        """Submit each periodic job at its interval. This thread does no I/O, so it cannot block."""
        due_times = dict.fromkeys(self._intervals, time.monotonic())
        while not self._stop.is_set():
            self._ticked_at = now = time.monotonic()
            for queue, interval in self._intervals.items():
                if now >= due_times[queue]:
                    due_times[queue] = now + interval
                    try:
                        queue.submit(JobKey())
                    except RuntimeError as error:  # no thread could be started
                        queue.record_failure(JobKey(), error)
            self._stop.wait(TICK_SECONDS)

    def analyse(self) -> None:
        with closing(Site(self._home)) as site:
            if any(self._regrouping.is_ready(site.library(user)) for user in site.users.with_work()):
                ensure_models(self._models.folder)  # a worker discards one that is damaged
                analyse_pending(site, self._workers, self._models.identity(), self._regrouping, self._stop)
                self._worked_at = time.monotonic()
            elif time.monotonic() > self._worked_at + IDLE_SECONDS:
                self._workers.close()

    def analyse_videos(self) -> None:
        """In one process of their own, which lives only while there are any."""
        with closing(Site(self._home)) as site, closing(self._video_workers), suppress(CancelledError):
            tend_videos(site, self._video_workers, self._models, self._stop)

    def repair_dates(self) -> None:
        with closing(Site(self._home)) as site:
            repair_dates(site, self._models, self._stop)

    def tidy(self) -> None:
        with closing(Site(self._home)) as site:
            self._clock_monitor.check_clock(site.upkeep.clock)
            tidy(site)

    def checkpoint_log(self) -> None:
        with closing(Site(self._home)) as site:
            site.checkpoint_log()

    def monitor_progress(self) -> None:
        """Sample the photo queue, and log each change in which job types have stalled jobs."""
        with closing(Site(self._home)) as site:
            backlogs = site.upkeep.get_photo_backlogs()
        # The regroup and scan queues report on the users whose photos are held back.
        self._photo_progress.record_backlogs({u: b for u, b in backlogs.items() if u not in self._regrouping})
        job_types = [name for name, status in self.get_statuses().items() if status.stalled_count]
        if job_types and job_types != self._stalled_job_types:
            log.error("Background jobs have stalled.", extra=fields(chores=job_types))
        self._stalled_job_types = job_types

    def dispatch(self) -> None:
        """Submit each job that is due. A query that fails delays only its own job type."""
        with closing(Site(self._home)) as site:
            self._clock_monitor.check_clock(site.upkeep.clock)
            for name, queue in self._user_queues.items():
                # A reset clock would reschedule the digest, and its correction would then send an extra one.
                if queue.is_in_backoff(JobKey()) or (name == "weekly" and not is_clock_set()):
                    continue
                try:
                    due = site.upkeep.list_due_scans() if name == "scan" else site.agenda.due(name)
                except Exception as error:
                    queue.record_failure(JobKey(), error)
                else:
                    queue.clear_failure(JobKey())
                    queue.submit(*map(JobKey._make, due))

    def _run_user_job(self, name: str, key: JobKey) -> None:
        with closing(Site(self._home)) as site, suppress(NotFound, Conflict):  # deleted or edited meanwhile
            self._chores[name](site.library(key.user), key.id)
