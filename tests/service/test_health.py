"""`/healthz` and the metrics report stalled background work, and nothing else."""

from threading import Event

import pytest
from furniture import jpeg
from job_helpers import (
    analyse_instantly,
    count_analysed_photos,
    create_watched_album,
    patch_job_clock,
    run_background,
    wait_until,
)
from prometheus_client.parser import text_string_to_metric_families
from standins.immich import KEY
from werkzeug import Response

from photoplay.service.background import NETWORK_TIMEOUT_SECONDS, SCAN_TIMEOUT_SECONDS
from photoplay.service.jobs.health import STALL_TIMEOUT_SECONDS, JobStatus
from photoplay.service.jobs.photo_progress import PhotoProgress
from photoplay.service.jobs.queue import FAILURE_EXPIRY_SECONDS, JobKey, JobQueue, StopEvent
from photoplay.storage.library.upkeep import PhotoBacklog

HEALTHY, STALLED = JobStatus(0, False), JobStatus(1, True)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("photoplay.service.background.MONITOR_SECONDS", 0)
    return patch_job_clock(monkeypatch)


def get_health(app):
    response = app.test_client().get("/healthz")
    return response.status_code, response.json


def get_metrics(owner):
    families = text_string_to_metric_families(owner("GET /metrics").decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_photos_that_no_worker_analyses_fail_the_check_until_one_does(app, ada, site, model_files, clock):
    has_workers = Event()

    def run_workers(jobs, meanwhile):
        return analyse_instantly(jobs if has_workers.is_set() else [], meanwhile)

    ada.upload({"a.jpg": jpeg(1)})
    with run_background(site, model_files, run_workers) as background:
        background.monitor_progress()
        assert get_health(app) == (200, {"status": "ok"})
        clock.offset = STALL_TIMEOUT_SECONDS + 1
        assert get_health(app) == (503, {"status": "stalled"})
        metrics = get_metrics(ada)
        assert metrics["photoplay_background_stalled",] == metrics["photoplay_stalled_jobs", "analyse"] == 1
        has_workers.set()
        wait_until(lambda: count_analysed_photos(ada) == 1 and get_health(app)[0] == 200)
        assert get_metrics(ada)["photoplay_background_stalled",] == 0


def test_a_hanging_scan_fails_the_check_unless_other_scans_progress(
    app, ada, bob, site, model_files, clock, tmp_path, monkeypatch
):
    started, release = Event(), Event()

    def scan(library, album, stop):
        if library.user == 1:
            started.set()
            release.wait()

    monkeypatch.setattr("photoplay.service.background.scan", scan)
    create_watched_album(ada, tmp_path / "ada")
    with run_background(site, model_files):
        try:
            assert started.wait(60)
            clock.offset = SCAN_TIMEOUT_SECONDS + 1
            assert get_health(app)[0] == 503
            create_watched_album(bob, tmp_path / "bob")
            wait_until(lambda: get_health(app)[0] == 200)
            assert get_metrics(ada)["photoplay_stalled_jobs", "scan"] == 1
        finally:
            release.set()


def test_a_linked_service_that_is_down_does_not_fail_the_check(
    app, ada, site, model_files, clock, immich, monkeypatch
):
    monkeypatch.setattr("photoplay.connectors.net.http.PAUSES", (0,))
    ada.link("immich", immich, password=KEY)
    immich.intercept = lambda _: Response(status=503)
    album = ada.library.links.albums(1)[0]["id"]
    with run_background(site, model_files) as background:
        for failure_count in (1, 2):
            wait_until(lambda count=failure_count: ada.library.albums.get(album)["failures"] >= count)
            clock.offset += NETWORK_TIMEOUT_SECONDS + 1
            ada.library.albums.change(album, next_scan=0)
        wait_until(lambda: get_health(app)[0] == 200)
        assert background._user_queues["sync"].get_errors() == []


def test_a_long_job_is_healthy_while_it_checks_the_stop_flag(clock):
    stop, statuses = StopEvent(), []

    def run_job(_):
        for _ in range(5):
            clock.offset += 0.9 * STALL_TIMEOUT_SECONDS
            statuses.append(queue.get_status())
            stop.is_set()
        clock.offset += 1.1 * STALL_TIMEOUT_SECONDS
        statuses.append(queue.get_status())

    queue = JobQueue("render", run_job)
    queue.submit(JobKey(1, 1))
    assert queue.wait_until_idle(60)
    assert statuses == [HEALTHY] * 5 + [STALLED]


def test_a_job_that_always_fails_is_stalled_until_it_is_no_longer_due(clock):
    queue, statuses = JobQueue("tidy", lambda _: 1 / 0), []
    for clock.offset in (
        0,
        0.45 * STALL_TIMEOUT_SECONDS,
        0.9 * STALL_TIMEOUT_SECONDS,
        1.1 * STALL_TIMEOUT_SECONDS,
    ):
        queue.submit(JobKey())
        assert queue.wait_until_idle(60)
        statuses.append(queue.get_status())
    clock.offset += FAILURE_EXPIRY_SECONDS + 1
    assert [*statuses, queue.get_status()] == [HEALTHY] * 3 + [STALLED, HEALTHY]


@pytest.mark.parametrize(
    ("backlogs", "expected"),
    [
        ([(90, 1), (80, 1), (70, 1)], HEALTHY),
        ([(10, 1), (20, 5), (30, 9)], HEALTHY),
        ([(10, 1), (20, 1), (30, 1)], STALLED),
    ],
    ids=["shrinking", "growing but advancing", "only growing"],
)
def test_photo_progress(clock, backlogs, expected):
    progress = PhotoProgress()
    for backlog in backlogs:
        progress.record_backlogs({1: PhotoBacklog(*backlog)})
        clock.offset += 0.9 * STALL_TIMEOUT_SECONDS
    assert progress.get_status() == expected
