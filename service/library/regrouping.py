"""Each user's regrouping and saving of analysis results, isolated from those of other users."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.worker import Analysed
from photoplay.service.care.logs import fields
from photoplay.service.jobs.queue import JobKey, JobQueue
from photoplay.service.library.events import regroup
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound

type Outcomes = dict[int, Analysed | str | UnreadableFile]  # by photo id

REGROUP_TIMEOUT_SECONDS = 30 * 60  # it has no heartbeat, and takes a minute for a large import
PROBE_TIMEOUT_SECONDS = 2
RESOURCE_ERRORS = (sqlite3.OperationalError, OSError, MemoryError)  # not caused by a particular photo
REGROUP_JOB, SAVE_JOB = 0, 1  # `JobKey.id`
log = logging.getLogger(__name__)


class Regrouping:
    """Runs `regroup` on threads, and backs off for a user whose regrouping or saving fails."""

    def __init__(self, home: Path, models: ModelFiles) -> None:
        self._home, self._models = home, models
        self.queue = JobQueue("regroup", self._regroup, REGROUP_TIMEOUT_SECONDS)
        self._blocked_probes: dict[int, Thread] = {}  # by user

    def __contains__(self, user: object) -> bool:
        """Return whether the photos of `user` must wait.

        They do during a regrouping, which they would otherwise skip, after a failed save, and while their
        file system is unresponsive.
        """
        assert isinstance(user, int)
        if (probe := self._blocked_probes.get(user)) and probe.is_alive():
            return True
        return JobKey(user, REGROUP_JOB) in self.queue or self.queue.is_in_backoff(JobKey(user, SAVE_JOB))

    def is_ready(self, library: Library) -> bool:
        """Return whether any outstanding analysis or regrouping of `library` can start now."""
        if library.user in self:
            return False
        return not self.queue.is_in_backoff(JobKey(library.user, REGROUP_JOB)) or bool(
            library.queue.next(1, set())
        )

    def probe_files(self, library: Library, photo_ids: Iterable[int]) -> bool:
        """Return whether `stat` on the watched files of `photo_ids` returns within `PROBE_TIMEOUT_SECONDS`.

        On an unresponsive network mount it blocks, which would stop the thread that serves all users.
        """
        paths = [path for photo_id in photo_ids for path in library.files.paths_of(photo_id) if path]
        if not paths:
            return True
        probe = Thread(target=lambda: list(map(os.path.exists, paths)), daemon=True)
        probe.start()
        probe.join(PROBE_TIMEOUT_SECONDS)
        if probe.is_alive():
            self._blocked_probes[library.user] = probe
            return False
        return True

    def begin(self, user: int) -> None:
        self.queue.submit(JobKey(user, REGROUP_JOB))

    def goes_on_after(self, seconds: float) -> bool:
        return not self.queue.wait_until_idle(seconds)

    def save_isolated(self, user: int, outcomes: Outcomes, save: Callable[[Outcomes], None]) -> None:
        """Call `save` with `outcomes`. If they cannot be saved, they stay pending and `user` backs off."""
        try:
            _save_with_fallback(outcomes, save)
        except Exception as error:
            self.queue.record_failure(JobKey(user, SAVE_JOB), error)
        else:
            self.queue.clear_failure(JobKey(user, SAVE_JOB))

    def close(self) -> None:
        """Wait for the running jobs, then raise the first error that no retry has resolved."""
        self.queue.close()
        self.queue.wait_until_idle()
        if errors := self.queue.get_errors():
            raise errors[0]

    def _regroup(self, key: JobKey) -> None:
        with closing(Site(self._home)) as site, suppress(NotFound):  # deleted meanwhile
            regroup(site.library(key.user), self._models)


def _save_with_fallback(outcomes: Outcomes, save: Callable[[Outcomes], None]) -> None:
    """Save a failing batch photo by photo, and save an error for a photo that fails alone."""
    try:
        save(outcomes)
    except RESOURCE_ERRORS:
        raise
    except Exception as error:
        if len(outcomes) == 1:
            [photo_id] = outcomes
            save({photo_id: UnreadableFile(f"saving its analysis failed with {type(error).__name__}")})
            log.exception("A photo's analysis could not be saved.", extra=fields(photo=photo_id))
            return
        for photo_id, outcome in outcomes.items():
            _save_with_fallback({photo_id: outcome}, save)
