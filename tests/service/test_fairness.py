"""One user's photos and faults hold up nobody else's."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from types import SimpleNamespace

import pytest
from made import photo

from photoplay.analysis.encoding import encode_features
from photoplay.service.analysing.worker import Analysed
from photoplay.service.library import analysing
from photoplay.service.library.analysing import TURN, analyse_waiting
from photoplay.service.library.events import regroup
from photoplay.storage.library import Site


def queue(library, count):
    with library.writing():
        album = library.albums.create(name="Import")
        for number in range(count):
            id = library.photos.create(name=f"{number}.jpg", digest=(digest := f"{album} {number}"))
            library.files.add_upload(album, id, digest, f"{number}.jpg")


def instant(before_each=lambda job: None):
    """Workers that take no time."""

    def run(jobs, meanwhile):
        for job in jobs:
            before_each(job)
            yield job, Analysed(encode_features(photo(job.tag[1]).features), b"thumbnail", {})

    return SimpleNamespace(run=run)


def is_done(library):
    progress = library.queue.progress()
    return progress["photos"] and not progress["waiting"] and not progress["grouping"]


def test_fifty_photos_that_come_during_a_large_import_get_every_other_turn(ada, bob, site, model_files):
    queue(ada.library, 5000)
    users, stop = [], Event()

    def note(job):
        users.append(job.tag[0])
        if len(users) == 20:
            queue(bob.library, 50)
        if users.count(2) == 50:
            stop.set()

    analyse_waiting(site, instant(note), model_files, stop)
    assert len(users) <= 20 + 2 * (50 + TURN)
    assert [user.library.queue.progress()["waiting"] for user in (ada, bob)] == [5050 - len(users), 0]


def test_nobody_waits_while_anothers_events_are_sought(ada, bob, site, model_files, monkeypatch):
    begun, bob_is_done = Event(), Event()

    def slow_for_ada(library, models):
        if library.user == 1:
            begun.set()
            assert bob_is_done.wait(60)
        regroup(library, models)
        if library.user == 2:
            bob_is_done.set()

    def note(job):
        early.append(job.tag[0] == 1 and begun.is_set() and not bob_is_done.is_set())

    def analyse():
        with closing(Site(site.home)) as own:
            analyse_waiting(own, instant(note), model_files, Event())

    monkeypatch.setattr("photoplay.service.library.regrouping.regroup", slow_for_ada)
    queue(ada.library, 3)
    early = []
    with ThreadPoolExecutor() as threads:
        running = threads.submit(analyse)
        assert begun.wait(60)
        queue(ada.library, 1)  # it must wait for her regrouping
        queue(bob.library, 3)
        running.result()
    assert is_done(bob.library)
    assert not any(early)


def test_a_fault_in_one_users_events_stops_no_other_user(ada, bob, site, model_files, monkeypatch):
    def failing_for_ada(library, models):
        if library.user == 1:
            raise ZeroDivisionError
        regroup(library, models)

    monkeypatch.setattr("photoplay.service.library.regrouping.regroup", failing_for_ada)
    monkeypatch.setattr(analysing, "SAVE_PHOTOS", 1)
    queue(ada.library, 1)
    queue(bob.library, 30)
    with pytest.raises(ZeroDivisionError):
        analyse_waiting(site, instant(), model_files, Event())
    assert is_done(bob.library)
