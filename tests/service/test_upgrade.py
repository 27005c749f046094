"""What a release stored opens whole. `released/` has a library of made-up photos from each format.

From the third on it is a whole data folder, as `furniture.py` makes it. None of them is ever made again.
"""

import gzip
from contextlib import closing
from functools import partial

import pytest
from click.testing import CliRunner
from filmed import pan, video_bytes
from folders import RELEASED, contents_of, make_newer, unpacked
from furniture import check_furniture
from sqlite_utils import Database

from photoplay.service import accounts
from photoplay.service.background import Background
from photoplay.service.care.backups import back_up, restore
from photoplay.service.care.doctor import examine
from photoplay.service.cli import main
from photoplay.service.folders import Folders
from photoplay.service.library.events import regroup
from photoplay.service.settings import Settings
from photoplay.service.web import create_app
from photoplay.storage import feature_cache
from photoplay.storage.database import FEATURES, LIBRARY, MIGRATIONS
from photoplay.storage.errors import TooNew
from photoplay.storage.feature_cache import FeatureCache
from photoplay.storage.library import Site, schema


@pytest.mark.parametrize(("format", "day_at_first"), [(1, None), (2, "2024-05-18")])
def test_a_released_format_opens(tmp_path, model_files, format, day_at_first):
    stored = RELEASED / f"library-{format}.db.gz"
    (tmp_path / "library.db").write_bytes(gzip.decompress(stored.read_bytes()))
    client = create_app(Folders(tmp_path, model_files.folder)).test_client()
    with closing(Site(tmp_path)) as site:
        token = accounts.issue(site.library(1).tokens, "api", "test")["secret"]
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        for day_of_sent_photo in (day_at_first, "2024-05-18"):  # before the background has run, and after
            story = client.get("/api/v1/stories/1").json
            assert (story["state"], story["title"], story["revision"]) == ("approved", "Été 🌻", 4)
            assert [(p["id"], p["taken_at"], p["caption"]) for p in story["photos"]] == [
                (1, "2024-05-18T09:00:00", "First"),
                (3, "2024-05-19T09:00:00", ""),
                (4, day_of_sent_photo, ""),
            ]
            assert story["photos"][0]["people"] == [{"id": 1, "name": "Ann"}]
            assert [album["photos"] for album in client.get("/api/v1/albums").json["items"]] == [1, 5]
            assert client.get("/api/v1/taste").json["context_people_share"] == 0.5
            assert client.get("/api/v1/stories/1/photos/1/alternatives").status_code == 200
            assert client.get("/api/v1/stories/1/slideshow").json["message"] == "This story has no film."
            regroup(site.library(1), model_files)


@pytest.mark.parametrize("format", [3, 4])
def test_a_released_folder_opens(tmp_path, model_files, format):
    home = unpacked(f"home-{format}.tar.xz", tmp_path)
    files = contents_of(home / "users")
    Site(home, prepare=True).close()
    Background(home, model_files, Settings()).recover()
    assert contents_of(home / "users") == files
    check_furniture(home, model_files)
    with closing(FeatureCache(home, "made up")) as cache:
        assert cache.features(cache.digest("fingerprint")) == b"record"


def test_a_backup_and_the_doctor_leave_an_earlier_format_as_it_is(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "library.db").write_bytes(gzip.decompress((RELEASED / "library-1.db.gz").read_bytes()))
    before = contents_of(home)
    assert "upgraded at the next start" in list(examine(Folders(home, tmp_path / "models")))[-1].message
    restore(tmp_path / "new", back_up(home, tmp_path / "backup.zip")[0])
    assert contents_of(home) == before
    with closing(Site(tmp_path / "new")) as site:
        assert (site.is_outdated(), len(site.users.all())) == (True, 1)


def test_the_migrations_are_counted_right():
    blank = Database(memory=True)
    counts = [len(module.migrations.pending(blank)) for module in (schema, feature_cache)]
    assert counts == [MIGRATIONS[LIBRARY], MIGRATIONS[FEATURES]]


@pytest.fixture
def newer(site):
    site.close()
    FeatureCache(site.home, "model").close()
    for lock in site.home.glob("*.lock"):
        lock.unlink()
    return site.home


@pytest.mark.parametrize("database", ["library.db", "features.db"])
def test_a_newer_folder_is_refused_untouched_even_after_a_crash(newer, tmp_path, database):
    make_newer(newer / database, crashed_copy=tmp_path / "crashed")
    for home in (newer, tmp_path / "crashed"):
        before = contents_of(home)
        for opening in (partial(Site, prepare=True), partial(FeatureCache, model="model")):
            with pytest.raises(TooNew):
                opening(home)
        assert contents_of(home) == before


def test_every_command_refuses_a_newer_folder(newer, staged, tmp_path, monkeypatch):
    make_newer(newer / "library.db")
    before, photo, out = contents_of(newer), staged / "cat.jpg", tmp_path / "out"
    (video := tmp_path / "video.mp4").write_bytes(video_bytes(pan(0.1)))
    arguments = {
        **{name: [photo] for name in ("story", "inspect", "cull", "restore")},
        **{
            name: [photo, "--out", out.with_suffix(s)]
            for name, s in (("book", ".pdf"), ("slideshow", ".mp4"))
        },
        **{name: ["ada"] for name in ("search", "reset-password", "delete-user")},
        "export-user": ["ada", "--out", out],
        "serve": ["--port", 0],
        "demo": ["--out", tmp_path / "demo"],
        "backup": [out],
        "clips": [video],
    }
    monkeypatch.setattr("photoplay.service.care.logs.start_logging", lambda: None)
    for name in main.commands.keys() - {"models", "connectors", "worker"}:
        command = [name, *map(str, arguments.get(name, []))]
        result = CliRunner(env={"PHOTOPLAY_HOME": str(newer)}).invoke(main, command)
        assert (result.exit_code, "from a newer Photoplay" in result.output) == (1, True), (
            name,
            result.output,
        )
        assert contents_of(newer) == before, name
