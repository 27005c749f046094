"""A disk that fills, and has room again. With --basetemp on a disk under 1 GiB, it is really filled."""

import io
import socket
import sqlite3
from contextlib import ExitStack, contextmanager
from threading import Thread

import counterparts
import pytest
import requests
from furniture import jpeg
from made import noise
from standins.immich import KEY
from troubles import no_room

from photoplay.service.library import analysing
from photoplay.service.web.connections import create_http_server
from photoplay.storage.disk import is_full


@pytest.fixture
def full(site, tmp_path):
    @contextmanager
    def full(left=0):
        site.erase_deleted()  # or the database's log would have room of its own
        with no_room(tmp_path, left):
            yield

    return full


@pytest.fixture
def story(ada):
    album, _ = ada.upload({f"{n}.jpg": jpeg(n) for n in range(2)})
    ada.work()
    return ada("POST /stories", album=album)


def fails(user, *work):
    with pytest.raises((sqlite3.OperationalError, OSError)) as caught:
        user.work(*work)
    assert is_full(caught.value)


def test_an_upload_and_an_edit_are_refused_and_pages_still_open(ada, site, story, full, monkeypatch):
    monkeypatch.setattr("photoplay.service.library.uploads.has_room", lambda *_: True)  # it fills meanwhile
    stored = set(site.home.glob("users/**/*"))
    with full():
        assert "disk is full" in ada.upload({"new.jpg": jpeg("new")}, 1, 507)[1]["message"]
        assert "disk is full" in ada.edit(story, "PATCH", 507, title="Ours")["message"]
        assert ada(f"GET /stories/{story['id']}") == story
        assert ada("GET /photos/1/preview")[:2] == b"\xff\xd8"
        for page in ("/", f"/stories/{story['id']}"):
            assert ada.client.get(page).status_code == 200
    assert set(site.home.glob("users/**/*")) == stored
    assert ada.upload({"new.jpg": jpeg("new")}, 1)[1]["added"] == 1
    assert ada.edit(story, "PATCH", title="Ours")["title"] == "Ours"


def test_an_upload_that_outgrows_the_disk_on_its_way_gets_an_answer(app, ada, full, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    album, large = ada("POST /albums", name="Large")["id"], jpeg(1) + bytes(4 * 2**20)
    server = create_http_server(app, socket.create_server(("127.0.0.1", 0)))
    Thread(target=server.run, daemon=True).start()

    def upload():
        return requests.post(
            f"http://127.0.0.1:{server.effective_port}/api/v1/albums/{album}/photos",
            files={"files": ("a.jpg", io.BytesIO(large))},
            headers={"Authorization": ada.client.environ_base["HTTP_AUTHORIZATION"]},
        )

    with full(left=2**20):
        refused = upload()
    assert (refused.status_code, "no room" in refused.json()["message"]) == (507, True)
    assert upload().json()["added"] == 1
    server.trigger.pull_trigger(server.close)


def test_analysis_waits_and_keeps_what_was_fetched(ada, immich, tmp_path, monkeypatch):
    immich.put({"there.jpg": jpeg(1)})
    ada.link("immich", immich, password=KEY)
    ada.upload({"here.jpg": jpeg(2)})
    ada.work("sync")
    ada.library.site.erase_deleted()
    with monkeypatch.context() as patch, ExitStack() as stack:  # it fills just before the commit
        patch.setattr(analysing, "SAVE_SECONDS", 3600)
        patch.setattr(analysing, "save_faces", lambda *_: stack.enter_context(no_room(tmp_path)))
        fails(ada)
    ada.work()
    assert [(photo["error"], bool(photo["kind"])) for photo in ada.items("/photos")] == [(None, True)] * 2


def test_a_post_waits_and_goes_out_once(ada, story, fediverse, full):
    ada.post(story, ada.link_by_oauth("mastodon", fediverse))
    with full():
        fails(ada, "post")
    assert fediverse.statuses == []
    with ExitStack() as stack:  # this time it fills just as the post arrives

        def fill(request):
            if request.method == "POST" and request.path.endswith("statuses"):
                stack.enter_context(no_room(ada.library.site.home.parent))

        fediverse.intercept = fill
        fails(ada, "post")
    fediverse.intercept = lambda request: None
    ada.work("post", impatient=True)
    assert (len(fediverse.statuses), ada.items(f"/stories/{story['id']}/posts")[0]["state"]) == (1, "sent")


def test_a_message_is_not_sent_again_and_again(ada, story, listener, full):
    ada("POST /targets", kind="webhook", url=listener.url)
    ada.edit(story, "POST /approve")
    ada(f"POST /stories/{story['id']}/link")
    listener.bodies.clear()
    with full():
        fails(ada, "deliver")
    ada.work("deliver")
    assert len(listener.bodies) == 1


def test_a_chat_is_not_answered_again_and_again(ada, full, tmp_path):
    with counterparts.counterpart(counterparts.Telegram, ada, tmp_path) as chat:
        chat.link()
        chat.server.chats.clear()
        chat.server.write("/help")
        chat.hear()
        with full():
            fails(ada, "chat")
        ada.work("chat")
        assert chat.server.text().count("/title Our weekend") == 1


def test_a_token_that_works_once_is_not_spent_while_the_next_cannot_be_kept(ada, story, fediverse, full):
    fediverse.pixelfed = True
    ada.post(story, ada.link_by_oauth("mastodon", fediverse))
    fediverse.tokens = set()
    with full():
        fails(ada, "post")
    ada.work("post")
    assert len(fediverse.statuses) == 1


def test_a_backup_says_so_and_leaves_the_last_one(ada, site, run, tmp_path):
    ada.upload({"a.jpg": jpeg(1) + noise(1, 2**18).tobytes()})
    (tmp_path / "backups").mkdir()
    run("backup", backup := tmp_path / "backups/latest.zip", home=site.home)
    before = backup.read_bytes()
    for left in (2**16, 2**20):  # for less than the database, and for less than the photo
        with no_room(tmp_path, left):
            assert f"{backup}: " in run("backup", backup, home=site.home, status=1).stderr
        assert (list(backup.parent.iterdir()), backup.read_bytes()) == ([backup], before)


def test_the_story_command_says_so_and_works_once_there_is_room(run, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for number in range(3):
        (photos / f"{number}.jpg").write_bytes(jpeg(number))
    story = "story", photos, "--out", tmp_path / "out"
    with no_room(tmp_path, 2**12):
        assert "disk is full" in run(*story, home=tmp_path / "home", status=1).stderr
    assert run(*story, "--json", home=tmp_path / "home")["photos"]
