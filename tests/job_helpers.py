"""Running the background jobs in the test's process, with clocks that the test can move."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

from made import photo

from photoplay.analysis.encoding import encode_features
from photoplay.service.analysing.worker import Analysed
from photoplay.service.background import Background
from photoplay.service.settings import Settings

TIMEOUT_SECONDS = 60


class OffsetClock:
    """Replaces each of the clock functions `targets` by `read_clock` plus `offset` seconds."""

    def __init__(self, monkeypatch, read_clock, *targets):
        self.offset = 0
        for target in targets:
            monkeypatch.setattr(target, lambda: read_clock() + self.offset)


def patch_system_clock(monkeypatch):
    return OffsetClock(monkeypatch, time.time, "time.time")


def patch_job_clock(monkeypatch):
    """Patch the monotonic clock by which jobs time out and back off."""
    targets = [f"photoplay.service.jobs.{module}.monotonic" for module in ("queue", "photo_progress")]
    return OffsetClock(monkeypatch, time.monotonic, *targets)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"The condition was false for {TIMEOUT_SECONDS} s."
        time.sleep(0.02)


def analyse_instantly(jobs, meanwhile):
    for job in jobs:
        yield job, Analysed(encode_features(photo(job.tag[1]).features), job.digest.encode(), {})


@contextmanager
def run_background(site, models, run_workers=analyse_instantly):
    """Start the scheduler, with `run_workers` in place of the photo workers."""
    background = Background(site.home, models, Settings())
    background._workers = SimpleNamespace(run=run_workers, close=lambda: None, abandon=lambda: None)
    background.start()
    try:
        yield background
    finally:
        background._stop.set()
        background._finish()


def create_watched_album(user, directory):
    directory.mkdir()
    user.library.allowed_folders.create(path=str(directory))
    return user.library.albums.create(name=directory.name, folder=str(directory))


def count_analysed_photos(user):
    progress = user.library.queue.progress()
    return 0 if progress["grouping"] else progress["photos"] - progress["waiting"]
