"""One user's failing or hanging job stops no other user's."""

import os
from collections import Counter
from threading import Event

import pytest
from furniture import jpeg
from job_helpers import (
    count_analysed_photos,
    create_watched_album,
    patch_job_clock,
    run_background,
    wait_until,
)

from photoplay.service.jobs.queue import (
    BLOCKED_SECONDS,
    RESERVED_THREAD_COUNT,
    RETRY_DELAY_SECONDS,
    SHARED_THREAD_LIMIT,
    USER_THREAD_LIMIT,
    JobKey,
    JobQueue,
)
from photoplay.service.library import analysing
from photoplay.service.library.events import regroup
from photoplay.service.library.watching import scan


@pytest.fixture
def clock(monkeypatch):
    return patch_job_clock(monkeypatch)


@pytest.fixture
def release():
    """The event that hanging jobs wait for."""
    yield (event := Event())
    event.set()


def inject_fault(monkeypatch, target, function, fault):
    """Replace `target` by `function`, preceded by `fault` for user 1. Return the list of those calls."""
    calls = []

    def call_with_fault(library, *arguments, **options):
        if library.user == 1:
            calls.append(arguments)
            fault()
        return function(library, *arguments, **options)

    monkeypatch.setattr(target, call_with_fault)
    return calls


def raise_error():
    raise ZeroDivisionError


@pytest.mark.parametrize("is_hanging", [False, True], ids=["failing", "hanging"])
@pytest.mark.parametrize(
    ("target", "function"),
    [("photoplay.service.background.scan", scan), ("photoplay.service.library.regrouping.regroup", regroup)],
    ids=["scan", "regroup"],
)
def test_other_users_are_served_before_a_faulty_job_is_retried(
    ada, bob, site, model_files, tmp_path, monkeypatch, clock, release, target, function, is_hanging
):
    monkeypatch.setattr("photoplay.service.jobs.queue.RETRY_DELAY_SECONDS", 300)
    calls = inject_fault(monkeypatch, target, function, release.wait if is_hanging else raise_error)
    create_watched_album(ada, tmp_path / "ada")
    (tmp_path / "ada/1.jpg").write_bytes(jpeg(1))
    with run_background(site, model_files):
        try:
            wait_until(lambda: calls)
            for number in (1, 2):
                (file := tmp_path / f"{number}.jpg").write_bytes(jpeg(number))
                (directory := tmp_path / f"bob-{number}").mkdir()
                file.move_into(directory)
                bob.library.allowed_folders.create(path=str(directory))
                bob("POST /albums", folder=str(directory))
                wait_until(lambda number=number: count_analysed_photos(bob) == number)
            assert len(calls) == 1
        finally:
            release.set()
        monkeypatch.setattr(target, function)
        clock.offset = 301
        wait_until(lambda: count_analysed_photos(ada) == 1)


def test_a_failing_scan_is_shown_on_its_album(ada, site, model_files, tmp_path, monkeypatch):
    inject_fault(monkeypatch, "photoplay.service.background.scan", scan, raise_error)
    album = create_watched_album(ada, tmp_path / "ada")
    with run_background(site, model_files):
        wait_until(lambda: ada.library.albums.get(album)["problem"])
    assert "scan failed" in ada(f"GET /albums/{album}")["problem"]


def test_hanging_jobs_never_occupy_the_threads_of_other_users(clock, release):
    queue = JobQueue("sync", lambda _: release.wait())

    def count_running_jobs():
        return Counter(key.user for key in queue._running)

    queue.submit(*(JobKey(1, id) for id in range(20)), JobKey(2, 1))
    assert count_running_jobs() == {1: SHARED_THREAD_LIMIT - 1, 2: 1}
    queue.submit(*(JobKey(user, 1) for user in range(3, 12)))
    assert count_running_jobs().total() == SHARED_THREAD_LIMIT + RESERVED_THREAD_COUNT
    for _ in range(3):
        clock.offset += BLOCKED_SECONDS
        queue.submit()
    assert count_running_jobs() == {1: USER_THREAD_LIMIT} | dict.fromkeys(range(2, 12), 1)
    release.set()
    assert queue.wait_until_idle(60)


def test_a_failed_job_is_retried_only_after_its_backoff(clock):
    attempts = []
    queue = JobQueue("sync", lambda _: attempts.append(clock.offset) or raise_error())
    for clock.offset in (0, 1, RETRY_DELAY_SECONDS + 1):
        queue.submit(JobKey(1, 1))
        assert queue.wait_until_idle(60)
    assert attempts == [0, RETRY_DELAY_SECONDS + 1]


def test_a_photo_that_cannot_be_saved_blocks_no_other(ada, site, model_files, monkeypatch):
    save_faces = analysing.save_faces

    def fail_for_second_photo(library, photos):
        if 2 in photos:
            raise_error()
        save_faces(library, photos)

    monkeypatch.setattr(analysing, "save_faces", fail_for_second_photo)
    ada.upload({f"{number}.jpg": jpeg(number) for number in range(3)})
    with run_background(site, model_files):
        wait_until(lambda: count_analysed_photos(ada) == 3)
    errors = [ada.library.photos.get(id)["error"] for id in (1, 2, 3)]
    assert errors == [None, "saving its analysis failed with ZeroDivisionError", None]


def test_a_user_whose_results_cannot_be_saved_blocks_no_other(
    ada, bob, site, model_files, monkeypatch, clock
):
    target, save_outcomes = "photoplay.service.library.analysing.save_outcomes", analysing.save_outcomes
    monkeypatch.setattr("photoplay.service.jobs.queue.RETRY_DELAY_SECONDS", 300)
    calls = inject_fault(monkeypatch, target, save_outcomes, raise_error)
    ada.upload({"1.jpg": jpeg(1), "2.jpg": jpeg(2)})
    with run_background(site, model_files):
        wait_until(lambda: calls)
        bob.upload({"1.jpg": jpeg(1)})
        wait_until(lambda: count_analysed_photos(bob) == 1)
        assert ada("GET /progress")["waiting"] == 2
        monkeypatch.setattr(target, save_outcomes)
        clock.offset = 301
        wait_until(lambda: count_analysed_photos(ada) == 2)
    assert ada.items("/photos?failed=true") == []


def test_an_unresponsive_mount_blocks_no_other_users_analysis(
    ada, bob, site, model_files, tmp_path, monkeypatch, release
):
    monkeypatch.setattr("photoplay.service.library.regrouping.PROBE_TIMEOUT_SECONDS", 0.05)
    album = create_watched_album(ada, directory := tmp_path / "mount")
    (directory / "1.jpg").write_bytes(jpeg(1))
    scan(ada.library, ada.library.albums.get(album), Event())
    bob.upload({"1.jpg": jpeg(1)})
    stat = os.stat

    def block_on_mount(path, **options):
        if str(path).startswith(str(directory)):
            release.wait()
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", block_on_mount)
    with run_background(site, model_files):
        try:
            wait_until(lambda: count_analysed_photos(bob) == 1)
            assert ada("GET /progress")["waiting"] == 1
        finally:
            release.set()
        wait_until(lambda: count_analysed_photos(ada) == 1)
