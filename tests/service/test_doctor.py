import json
import shutil
from contextlib import closing

import pytest
from counterparts import Google, counterpart
from folders import contents_of
from furniture import jpeg
from standins.immich import KEY

from photoplay.analysis.models.files import ModelFiles
from photoplay.service.care.doctor import examine
from photoplay.service.folders import Folders
from photoplay.service.models import builders_of, ensure_models, is_sound
from photoplay.storage.feature_cache import FeatureCache
from photoplay.storage.library import Site


@pytest.fixture
def troubles(site, tmp_path):
    """Apart from those of the models, which it spares loading, and of the disk that the tests run on."""

    def troubles():
        findings = examine(Folders(site.home, tmp_path / "no models"))
        return [
            f"{f.status}: {f.message}"
            for f in findings
            if f.status != "ok" and f.check not in ("models", "disk")
        ]

    return troubles


@pytest.fixture
def models(model_files, tmp_path):
    """All but the face encoder are the shared ones."""
    (own := ModelFiles(tmp_path / "models")).folder.mkdir()
    for file in builders_of(model_files).keys() - {model_files.face_encoder}:
        (own.folder / file.name).symlink_to(file)
    return own


@pytest.mark.parametrize("crashed", [False, True])
def test_it_changes_nothing(ada, site, immich, run, tmp_path, crashed):
    ada.upload({"a.jpg": jpeg(1)})
    ada.link("immich", immich, password=KEY)
    if not crashed:
        site.close()
    home = shutil.copytree(site.home, tmp_path / "copy")
    before = contents_of(home)
    assert ("library.db-wal" in before) == crashed
    report = run("doctor", "--json", home=home)
    assert [finding["check"] for finding in report["findings"]] == [
        "models",
        "disk",
        "database",
        "files",
        "links",
    ]
    assert report["ok"]
    assert contents_of(home) == before


def test_it_makes_no_folder_and_fetches_no_model(tmp_path):
    models, _, database = examine(Folders(tmp_path / "home", tmp_path / "models"))
    assert (models.status, database.message) == ("warning", "There is no library yet.")
    assert list(tmp_path.iterdir()) == []


def test_a_cut_model_is_named(models, model_files, run):
    models.face_encoder.write_bytes(model_files.face_encoder.read_bytes()[:100_000])
    report = json.loads(run("doctor", "--json", status=1, PHOTOPLAY_MODELS=str(models.folder)).stdout)
    assert not report["ok"]
    assert report["findings"][0]["message"].startswith(f"{models.face_encoder} is damaged")


def test_a_model_that_loads_but_has_changed_is_found(models):
    file = ensure_models(models.folder).face_encoder
    assert is_sound(file)
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert not is_sound(file)


def test_a_full_disk_and_an_open_folder(site, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    site.home.chmod(0o755)
    (site.home / "secret.key").chmod(0o644)
    full, readable = (f for f in examine(Folders(site.home, tmp_path / "models")) if f.check == "disk")
    assert (full.status, readable.status) == ("failed", "warning")
    assert "1.0 MB" in full.message
    assert "secret.key" in readable.message


def test_damaged_databases(ada, site, troubles):
    ada.upload({"a.jpg": jpeg(1)})
    [[page]] = site._database.execute("select rootpage from sqlite_schema where name = 'photos_by_time'")
    site.close()
    FeatureCache(site.home, "model").close()
    assert troubles() == []
    (site.home / "features.db").write_text("not a database " * 100)
    with closing(Site(site.home, prepare=True)) as opened:  # the service has no use for the cache
        assert opened.users.all()
    with (site.home / "library.db").open("rb+") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    library, cache = troubles()
    assert library.startswith("failed: library.db is damaged")
    assert cache.endswith("It is a cache: delete it.")


def test_lost_files(ada, site, immich, troubles):
    ada.upload({"a.jpg": jpeg(1)})
    ada.link("immich", immich, password=KEY)
    ada.library.albums.create(name="Disk", folder=str(site.home.parent / "unplugged"))
    for file in (ada.library.pictures.original(1), key := site.home / "secret.key"):
        file.unlink()
    wanted = ("secret.key is missing", "users/1/originals/1", "Is it unplugged?", "without secret.key")
    assert [words in found for words, found in zip(wanted, troubles(), strict=True)] == [True] * 4
    assert not key.exists()


def test_links_are_tried_but_not_renewed(ada, fediverse, troubles, tmp_path):
    with counterpart(Google, ada, tmp_path) as google:
        google.link()
        ada.link_by_oauth("mastodon", fediverse)
        assert troubles() == []
        before = ada.library.links.all()
        google.expire()
        fediverse.tokens = set()
        expired, revoked = troubles()
        assert (expired[:7], revoked[:6], ada.library.links.all()) == ("warning", "failed", before)
        assert ada("POST /links/1/check")["works"]
