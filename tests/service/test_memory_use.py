"""The service's decodes and renders take from the memory budget."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event, Semaphore

import pytest
from flask import Flask

from photoplay.analysis.blocking import blocking_callback
from photoplay.analysis.memory import budget, decode_scope, reserve_for_decode, reserve_for_render
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.worker import digest_of, read_exactly
from photoplay.service.errors import Conflict
from photoplay.service.keepsakes.renders import tend_render
from photoplay.service.library import originals
from photoplay.service.memory_limits import FILM_BYTES, compute_limits
from photoplay.service.web.spooling import send_spooled
from photoplay.storage.library import Site

TIMEOUT = 60


@pytest.fixture(autouse=True)
def limit_budget(monkeypatch):
    monkeypatch.setattr(budget, "limits", compute_limits(worker_count=2))
    monkeypatch.setattr(budget, "_reservations", [])


def test_a_large_original_is_not_read_until_there_is_memory(tmp_path, monkeypatch):
    (file := tmp_path / "large.png").write_bytes(content := bytes(30 * 10**6))
    waiting, was_read = Semaphore(0), Event()
    monkeypatch.setattr(SourceFile, "read", lambda _: was_read.set() or content)

    @decode_scope()
    def read_original():
        with blocking_callback.set(waiting.release):
            return len(read_exactly(SourceFile(file), digest_of(content)))

    with ThreadPoolExecutor(1) as executor:
        with decode_scope():
            reserve_for_decode(budget.limits.total)
            future = executor.submit(read_original)
            assert waiting.acquire(timeout=TIMEOUT)
            assert not was_read.is_set()
        assert future.result(TIMEOUT) == len(content)


def test_a_film_that_waits_for_another_can_be_stopped_and_uses_no_attempt(ada):
    story_id = ada.library.stories.create(content="{}", state="draft")
    fields = {"plan": "{}", "seal": "", "photos": [], "expires_at": 2**40}
    render_id = ada.library.renders.create(story=story_id, kind="film", **fields)
    stop = Event()
    with reserve_for_render(FILM_BYTES), blocking_callback.set(stop.set), pytest.raises(Conflict):
        tend_render(ada.library, render_id, ada.models, stop)
    row = ada.library.renders.get(render_id)
    assert (row["state"], row["tries"]) == ("working", 0)


def test_six_first_views_of_a_photo_decode_it_once(ada, files, monkeypatch):
    ada.upload(dict([files.popitem()]))
    ada.library.queue.save(1, embedding=b"", record=b"", thumbnail=b"thumbnail")
    waiting, decoded = Semaphore(0), []

    def render_preview(data):
        decoded.append(data)
        assert all(waiting.acquire(timeout=TIMEOUT) for _ in range(5))
        return b"preview"

    def view_photo(_):
        with closing(Site(ada.library.site.home)) as site, blocking_callback.set(waiting.release):
            return originals.preview(site.library(ada.library.user), 1)

    monkeypatch.setattr(originals, "preview_of", render_preview)
    with ThreadPoolExecutor(6) as executor:
        assert list(executor.map(view_photo, range(6))) == [b"preview"] * 6
    assert len(decoded) == 1


def test_a_spooled_download_has_its_length_and_ranges():
    app, content = Flask(__name__), os.urandom(3 * 2**20)
    app.add_url_rule("/", view_func=lambda: send_spooled(lambda: content, "a.png"))
    with app.test_client().get("/") as response:
        assert (response.content_length, response.data) == (len(content), content)
        assert response.headers["Content-Disposition"] == "attachment; filename=a.png"
    with app.test_client().get("/", headers={"Range": "bytes=10-19"}) as response:
        assert (response.status_code, response.data) == (206, content[10:20])
