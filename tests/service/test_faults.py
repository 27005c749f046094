"""Disks that are unplugged, models that are damaged, a second service, and the loss of power."""

import gzip
import os
import shutil
import sqlite3
import stat
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

import pytest
from cuts import Crash
from filelock import FileLock
from folders import RELEASED, contents_of
from furniture import jpeg

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.places import Gazetteer
from photoplay.connectors.hub import HubFile
from photoplay.service import models as building
from photoplay.service.analysing.pool import Workers
from photoplay.service.analysing.worker import analyse_for_library, digest_of
from photoplay.service.background import Background
from photoplay.service.errors import Problem
from photoplay.service.library.analysing import analyse_waiting
from photoplay.service.library.watching import scan
from photoplay.service.settings import Settings
from photoplay.storage.database import SERVE_LOCK


class Disk:
    """It is mounted inside a watched folder. A file on it tells `os.path.ismount` so."""

    def __init__(self, point):
        self.point, self.away = point, point.parent.with_name("away")
        point.mkdir(parents=True)
        (point / ".mounted").touch()
        for number in range(3):
            (point / f"{number}.jpg").write_bytes(jpeg(number))

    def unplug(self):
        self.point.rename(self.away)

    def plug_in(self):
        shutil.rmtree(self.point, ignore_errors=True)
        self.away.rename(self.point)


@pytest.fixture
def disk(ada, tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path, ".mounted").exists())
    disk = Disk(tmp_path / "media/usb")
    (tmp_path / "media/other.jpg").write_bytes(jpeg("other"))
    ada("POST /allowed-folders", path=str(disk.point.parent), user=1)
    return disk


def look(user):
    scan(user.library, user.library.albums.get(1), Event())


@pytest.mark.parametrize("left", ["nothing", "an empty mount point", "a stray photo"])
@pytest.mark.parametrize("watched", ["media", "media/usb"])
def test_an_unplugged_disk_loses_no_correction_and_no_story(ada, disk, tmp_path, watched, left):
    ada("POST /albums", folder=str(tmp_path / watched))
    ada.work()
    ada(f"PATCH /photos/{ada.items('/photos')[0]['id']}", hidden=True)
    story = ada.edit(ada.edit(ada("POST /stories", album=1), "PATCH", title="Ours"), "POST /approve")
    before = ada.items("/photos"), ada(f"GET /stories/{story['id']}")
    disk.unplug()
    if left != "nothing":
        disk.point.mkdir()
    if left == "a stray photo":
        (disk.point / "stray.jpg").write_bytes(jpeg("stray"))
    ada.work()
    look(ada)
    assert ada("GET /albums/1")["problem"]
    disk.plug_in()
    ada.work()
    assert (ada.items("/photos"), ada(f"GET /stories/{story['id']}")) == before
    assert ada("GET /albums/1")["problem"] is None


def test_photos_that_were_moved_off_their_disk_can_still_be_deleted(ada, disk):
    ada("POST /albums", folder=str(disk.point))
    look(ada)
    (disk.point / ".mounted").unlink()
    look(ada)
    (disk.point / "0.jpg").unlink()
    look(ada)
    assert (len(ada.items("/photos")), ada("GET /albums/1")["problem"]) == (2, None)


@pytest.mark.parametrize("is_noticed", [True, False])
def test_photos_that_were_unplugged_during_analysis_are_analysed_later(ada, site, disk, is_noticed):
    ada("POST /albums", folder=str(disk.point))
    look(ada)
    disk.unplug()
    analyse_waiting(site, ada.workers, ada.models, Event())
    assert len(ada.items("/photos?failed=true")) == 3
    if is_noticed:
        look(ada)
    disk.plug_in()
    ada.work()
    assert [(photo["error"], bool(photo["kind"])) for photo in ada.items("/photos")] == [(None, True)] * 3


def test_a_crash_while_a_retagged_file_is_taken_in_lifts_no_veto(ada, disk, monkeypatch):
    def crash(*_):
        raise Crash

    ada("POST /albums", folder=str(disk.point))
    look(ada)
    ada("PATCH /photos/1", hidden=True)
    (disk.point / "0.jpg").write_bytes(jpeg(0) + b"\0")
    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr("photoplay.service.library.intake.photo_for", crash)
        look(ada)
    look(ada)
    assert [photo["name"] for photo in ada.items("/photos?hidden=true")] == ["0.jpg"]


@pytest.fixture
def models(model_files, tmp_path, monkeypatch):
    """A face encoder of the test's own, which this process builds by copying."""
    (own := ModelFiles(tmp_path / "models")).folder.mkdir()
    for file in building.builders_of(model_files).keys() - {model_files.face_encoder}:
        (own.folder / file.name).symlink_to(file)
    monkeypatch.setattr(building, "_build_face_encoder", lambda to: shutil.copy(model_files.face_encoder, to))
    return building.ensure_models(own.folder)


def damage(file, how):
    content, then = bytearray(file.read_bytes()), file.stat().st_mtime
    content[len(content) // 2] ^= 0x40
    file.write_bytes(content[:100_000] if how == "cut" else content)
    os.utime(file, (then, then if how == "rotten" else then + 60))


@pytest.mark.parametrize("how", ["cut", "flipped"])
def test_a_model_that_was_written_to_is_built_anew(models, model_files, how):
    damage(models.face_encoder, how)
    building.ensure_models(models.folder)
    assert models.face_encoder.read_bytes() == model_files.face_encoder.read_bytes()


def test_a_command_names_a_model_that_has_rotted_and_then_builds_it_anew(models, run, tmp_path):
    (photo := tmp_path / "a.jpg").write_bytes(jpeg(1))
    damage(models.face_encoder, "rotten")
    place = {"home": tmp_path / "home", "PHOTOPLAY_MODELS": str(models.folder)}
    assert f"{models.face_encoder} is damaged" in run("story", photo, status=1, **place).stderr
    assert run("story", photo, "--json", **place)["photos"]
    assert building.is_sound(models.face_encoder)


def test_place_names_that_have_rotted_are_named(model_files, tmp_path):
    content = bytearray(model_files.places.read_bytes())
    content[1000] ^= 1
    (file := tmp_path / "places.npz").write_bytes(content)
    with pytest.raises(OSError, match=r"damaged.*places\.npz"):
        Gazetteer(file)


def test_weights_with_a_flipped_bit_are_fetched_again_and_never_built(tmp_path, monkeypatch):
    (kept := tmp_path / "kept").write_bytes(b"weighta")
    source, built = HubFile("some/model", "weights", "revision", digest_of(b"weights")), []
    monkeypatch.setattr(
        HubFile, "download", lambda _, afresh=False: (afresh and kept.write_bytes(b"weights"), kept)[1]
    )
    building._build(source, tmp_path, lambda file: built.append(file.read_bytes()))
    (tmp_path / "weights").write_bytes(b"weighta")
    with pytest.raises(Problem, match="weights is damaged"):
        building._build(source, tmp_path, built.append)
    assert built == [b"weights"]


def test_the_service_mends_a_model_and_blames_no_photo(ada, site, models):
    ada.upload({"a.jpg": jpeg(1)})
    damage(models.face_encoder, "rotten")
    background = Background(site.home, models, Settings())
    with closing(Workers(analyse_for_library, models, 1)) as background._workers:
        with pytest.raises(Problem):
            background.analyse()
        assert ada("GET /progress")["waiting"] == 1
        background.analyse()
    assert (ada("GET /photos/1")["kind"], building.is_sound(models.face_encoder)) == ("photo", True)


def test_a_second_service_changes_nothing(ada, site, run):
    ada.upload({"a.jpg": jpeg(1)})
    (site.home / "incoming").mkdir()
    for under_way in ("incoming/part", "users/1/staged"):
        (site.home / under_way).touch()
    site.close()
    with FileLock(site.home / SERVE_LOCK):
        before = contents_of(site.home)
        assert "already serving" in run("serve", "--port", 0, home=site.home, status=1).stderr
        assert contents_of(site.home) == before


def test_a_library_is_not_migrated_under_an_earlier_service(run, tmp_path):
    (library := tmp_path / "library.db").write_bytes(
        gzip.decompress((RELEASED / "library-2.db.gz").read_bytes())
    )
    with closing(sqlite3.connect(library)) as earlier, FileLock(tmp_path / SERVE_LOCK):
        earlier.execute("pragma journal_mode = wal")
        before = list(earlier.iterdump())
        assert "Stop it first" in run("serve", "--port", 0, home=tmp_path, status=1).stderr
        assert list(earlier.iterdump()) == before


def test_an_upload_and_its_name_are_on_the_disk_before_its_row(ada, site, monkeypatch):
    synced, fsync = [], os.fsync

    def note(handle):
        with closing(sqlite3.connect(site.home / "library.db")) as other:
            [[rows]] = other.execute("select count(*) from photos")
        synced.append(
            (stat.S_ISDIR(os.fstat(handle).st_mode), ada.library.pictures.original(1).exists(), rows)
        )
        fsync(handle)

    monkeypatch.setattr(os, "fsync", note)
    ada.upload({"a.jpg": jpeg(1)})
    assert synced == [(False, False, 0), (True, True, 0)]
