"""Servers that never finish an answer. Each test would hang without the limit that it shortens."""

import time
from threading import Event

import pytest
from cuts import cut
from furniture import jpeg
from standins.immich import KEY
from troubles import STALLS, stalling

from photoplay.connectors import hub, notifications, wheels
from photoplay.connectors.errors import RetryLater
from photoplay.connectors.net import http
from photoplay.connectors.net.addresses import Reach
from photoplay.service.background import Background
from photoplay.service.models import DINOV2, YUNET_LIBRARY
from photoplay.service.settings import Settings

ANYWHERE = Reach(everything=True)


@pytest.fixture
def hurried(monkeypatch):
    for module in (http, notifications, hub, wheels):
        monkeypatch.setattr(module, "DEADLINE", 0.3)
    monkeypatch.setattr(http, "PAUSES", (0,))


@pytest.mark.parametrize("stall", STALLS)
def test_a_request_ends(hurried, stall):
    with stalling(STALLS[stall]) as port, pytest.raises(RetryLater, match="too slow") as caught:
        http.Http(ANYWHERE).post(f"http://127.0.0.1:{port}")
    assert not caught.value.had_no_effect


def test_a_request_on_a_kept_connection_ends(monkeypatch):
    client, answer = http.Http(ANYWHERE), b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n1"
    with stalling(STALLS["a header that drips"], first=answer) as port:
        assert client.get(f"http://127.0.0.1:{port}").ok
        monkeypatch.setattr(http, "DEADLINE", 0.3)
        monkeypatch.setattr(http, "PAUSES", (0,))
        with pytest.raises(RetryLater, match="too slow"):
            client.get(f"http://127.0.0.1:{port}")


@pytest.mark.parametrize(
    ("address", "opening"),
    [
        *(("json://127.0.0.1:{}", opening) for opening in STALLS.values()),
        ("mailto://127.0.0.1:{}?from=a@example.org&to=b@example.org", b"220 "),
    ],
)
def test_a_notification_ends(hurried, address, opening):
    with stalling(opening) as port, pytest.raises(RetryLater, match="too slow"):
        notifications.notify(address.format(port), ANYWHERE, "A draft", "is ready", None)


@pytest.mark.parametrize("stall", ["silence", "a header that drips"])
def test_a_models_download_ends(hurried, stall, tmp_path, monkeypatch):
    from huggingface_hub import constants

    with stalling(STALLS[stall]) as port:
        address = f"http://127.0.0.1:{port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("PIP_INDEX_URL", address)
        for file in (DINOV2, YUNET_LIBRARY):
            with pytest.raises(hub.Unavailable):
                file.download()


@pytest.fixture
def story(ada):
    album, _ = ada.upload({"a.jpg": jpeg(1)})
    ada.work()
    return ada("POST /stories", album=album)


@pytest.mark.parametrize("how", ["the request is lost", "a crash after the reply"])
def test_a_server_gets_time_to_finish_a_post_before_it_is_asked_about_it(ada, story, fediverse, how):
    _, post = ada.post(story, ada.link_by_oauth("mastodon", fediverse))
    with cut(1, how):
        ada.work("post")
    assert ada.library.posts.get(post["id"])["due_at"] > time.time() + 60
    ada.work("post", impatient=True)
    assert len(fediverse.statuses) == 1


def test_a_sync_that_hangs_holds_up_no_post(ada, site, story, immich, fediverse):
    ada.link("immich", immich, password=KEY)
    link, asked, ended, posted = ada.link_by_oauth("mastodon", fediverse), Event(), Event(), Event()
    immich.intercept = lambda _: asked.set() or (ended.wait() and None)
    fediverse.intercept = lambda r: (
        posted.set() if (r.method, r.path) == ("POST", "/api/v1/statuses") else None
    )
    background = Background(site.home, ada.models, Settings())
    try:
        background.dispatch()
        assert asked.wait(60)
        ada.post(story, link)
        background.dispatch()
        assert posted.wait(25)  # before the sync's own timeout
    finally:
        ended.set()
        background._finish()
