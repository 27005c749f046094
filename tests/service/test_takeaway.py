"""Exporting and deleting one user's data."""

import io
import json
import zipfile
from contextlib import closing

import pytest
from click.testing import CliRunner
from folders import unpacked
from furniture import PASSWORD, jpeg, signed_in, tables_of
from standins.immich import KEY

from photoplay.connectors.errors import RetryLater
from photoplay.connectors.net.http import Http
from photoplay.service import accounts
from photoplay.service.cli import main
from photoplay.storage.library import Site
from photoplay.storage.library.belongings import TABLES

NOT_EXPORTED = {
    *("features", "thumbnails", "portraits", "face_groups", "story_finds"),  # derived
    *("analyses", "changes", "names", "captions", "story_history"),
    *("link_requests", "wanted", "pickings", "chat_tasks", "outbox", "hook_messages"),  # work under way
    *("draft_photos", "retained_faces"),
    "date_repairs",
    *("apps", "open_servers", "clock_state"),  # everyone's
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    def unplugged(*_):
        raise RetryLater("The server does not answer.")

    monkeypatch.setattr(Http, "_send", unplugged)  # the folder's stand-ins are long gone
    return unpacked("home-3.tar.xz", tmp_path / "kept")


def command(home, *arguments, status=0, **options):
    result = CliRunner(env={"PHOTOPLAY_HOME": str(home)}).invoke(main, list(map(str, arguments)), **options)
    assert result.exit_code == status, result.output
    return result.output


def opened(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_no_table_is_forgotten(site):
    assert set(tables_of(site)) - NOT_EXPORTED == set(TABLES)


def test_an_export_has_all_of_one_user_and_no_secret(home, model_files, tmp_path):
    client = signed_in(home, model_files)
    files = opened(client.get("/api/v1/me/download").data)
    command(home, "export-user", "ADA", "--out", out := tmp_path / "ada.zip")
    assert (opened(out.read_bytes()), out.stat().st_mode & 0o077) == (files, 0)
    assert "is there already" in command(home, "export-user", "bob", "--out", out, status=1)

    data = {table: json.loads(files[f"data/{table}.json"]) for table in TABLES}
    assert [table for table, rows in data.items() if not rows] == ["person_merges"]  # newer than this fixture
    assert {name for name in files if not name.startswith("data/")} == {
        *(f"albums/2 Uploaded/{name}" for name in ("walk.mp4", *(f"{n}.jpg" for n in range(11)))),
        *(f"stories/1/{name}" for name in ("book.pdf", "film.mp4", "tune.mp3")),
        "Read me.txt",
    }
    for photo in data["photos"][:11]:
        assert files[photo["file"]] == client.get(f"/api/v1/photos/{photo['id']}/original").data
    assert (data["stories"][0]["content"]["title"], data["people"][0]["name"]) == ("Été", "Ann Unmistakable")
    link = client.get("/api/v1/stories/1").json["link"].removeprefix("/s/")
    text = b"".join(content for name, content in files.items() if name.startswith("data/")).decode()
    assert [word for word in ("bob", "scrypt", "gAAAA", "/hook", KEY, link) if word in text] == []


def test_any_name_unpacks_inside_and_beside_the_others(ada):
    album = ada("POST /albums", name="../C:\\ <b>")["id"]
    names = ["a/Café.jpg", "b/CAFE\u0301.JPG", "c:what?.jpg", "é" * 150 + ".jpg"]
    ada.upload({name: jpeg(name) for name in names}, album)
    files = {name: content for name, content in opened(ada("GET /me/download")).items() if "albums/" in name}
    saved = ["Café.jpg", "CAFE\u0301 (2).JPG", "c-what-.jpg", "é" * 100 + ".jpg"]
    assert files == {f"albums/1 -C-- -b-/{new}": jpeg(old) for old, new in zip(names, saved, strict=True)}


def test_deleting_everyone_leaves_nothing(home):
    assert "after all the others" in command(home, "delete-user", "ada", "--yes", status=1)
    assert "Delete bob with 1 photo" in command(home, "delete-user", "bob", input="n\n", status=1)
    assert (home / "users/2/originals/1").exists()
    command(home, "delete-user", "bob", input="y\n")
    assert ((home / "users/2").exists(), (home / "users/1/videos/1").exists()) == (False, True)

    assert "Remove Photoplay's access there yourself" in command(home, "delete-user", "ada", "--yes")
    with closing(Site(home)) as site:
        assert [table for table in tables_of(site) if site._database.table(table).count] == ["clock_state"]
    assert [*home.glob("users/*"), *home.glob("locks/*")] == []
    stored = b"".join(file.read_bytes() for file in home.glob("library.db*")).lower()
    traces = (b"unmistakable", b"jfif", b"walk.mp4", b"paris", b"gaaaa", b"tune.mp3", b"scrypt")
    assert [trace for trace in traces if trace in stored] == []


def test_deleting_ends_the_access_to_linked_accounts_or_says_how(ada, site, fediverse, immich):
    ada.link_by_oauth("mastodon", fediverse)
    ada.link("immich", immich, password=KEY)
    accounts.reset_password(site, 1, PASSWORD)
    client = signed_in(site.home, ada.models)
    answer = client.delete("/api/v1/users/1", json={"password": PASSWORD})
    assert (answer.json, fediverse.tokens) == ({"by_hand": "Delete its API key in Immich."}, set())
