import json
import random
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from filelock import FileLock
from folders import contents_of, make_newer
from furniture import check_furniture, furnished, jpeg
from made import zipped

from benchmarks.server import serving
from photoplay.service.care.backups import back_up, restore
from photoplay.service.errors import Problem
from photoplay.storage.backups import MANIFEST
from photoplay.storage.errors import Refused
from photoplay.storage.library import Site


@pytest.fixture
def backup(ada, site, tmp_path):
    ada.upload({f"{n}.jpg": jpeg(n) for n in range(3)})
    return back_up(site.home, tmp_path / "backup.zip")[0]


def entries_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_all_comes_back_from_a_running_service(tmp_path, model_files, workers, run):
    restored, backups = tmp_path / "restored", tmp_path / "backups"
    backups.mkdir()
    with furnished(tmp_path, model_files, workers) as made:
        with serving(made.home):
            assert "Saved 2 accounts" in run("backup", backups, home=made.home).stdout
            [file] = backups.iterdir()
            assert "Stop it first" in run("restore", file, home=made.home, status=1).stderr
        shutil.rmtree(made.home)
        assert "Restored 2 accounts" in run("restore", file, "--keep-access", home=restored).stdout
        assert [path for path in (file, restored, *restored.rglob("*")) if path.stat().st_mode & 0o077] == []
        assert [link["works"] for link in run("check-links", "--json", home=restored)] == [True] * 4
        client = check_furniture(restored, model_files)
        assert client.get("/api/v1/stories/1/book/download").data.startswith(b"%PDF")


def test_a_backup_is_of_one_moment_whatever_happens_meanwhile(ada, site, tmp_path):
    album, _ = ada.upload({f"{n}.jpg": jpeg(n) for n in range(3)})
    changes = [lambda: ada.upload({"late.jpg": jpeg("late")}, album), lambda: ada("DELETE /photos/3")]
    file, manifest = back_up(site.home, tmp_path / "backup.zip", lambda *_: changes and changes.pop()())
    restore(home := tmp_path / "restored", file)
    with closing(Site(home)) as restored:
        assert sorted(restored.library(1).photos.ids()) == [1, 2, 4]
        assert restored.library(1).needed_files() == set(home.glob("users/*/*/*"))
    assert manifest.lost == []


def test_a_failed_backup_leaves_the_last_one(site, backup, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    before, names = backup.read_bytes(), set(tmp_path.iterdir())
    with pytest.raises(KeyboardInterrupt):
        back_up(site.home, backup, interrupt)
    site._database.execute("pragma ignore_check_constraints = on")
    site._database.execute("create table damaged (number check (number > 0))")
    site._database.execute("insert into damaged values (0)")
    with pytest.raises(Refused, match="is damaged"):
        back_up(site.home, backup)
    assert (backup.read_bytes(), set(tmp_path.iterdir())) == (before, names)


def test_a_backup_replaces_no_other_file(site, tmp_path):
    (photos := tmp_path / "photos.zip").write_bytes(content := zipped({"a.jpg": b"mine"}))
    for home, target, reason in (
        (site.home, photos, "is not a backup"),
        (site.home, site.home / "users/backup.zip", "would be lost"),
        (site.home, tmp_path / "unmounted", "no folder"),
        (site.home, tmp_path / "unmounted/latest.zip", "no folder"),
        (tmp_path / "typo", tmp_path / "new.zip", "no library"),
    ):
        with pytest.raises(Problem, match=reason):
            back_up(home, target)
    assert (photos.read_bytes(), sorted(file.name for file in tmp_path.iterdir())) == (
        content,
        ["home", photos.name],
    )


@pytest.mark.parametrize("name", ["library.db", "library.db-wal", "secret.key", "users"])
def test_restoring_overwrites_nothing(backup, tmp_path, name):
    (home := tmp_path / "other").mkdir()
    (home / name).write_text("mine")
    with pytest.raises(Problem, match=f"holds data already \\({name}\\)"):
        restore(home, backup)
    assert contents_of(home) == {name: b"mine"}


def test_two_restores_do_not_mix(backup, tmp_path):
    with FileLock(tmp_path / "other/serve.lock"), pytest.raises(Problem, match="Stop it first"):
        restore(tmp_path / "other", backup)


def test_a_foreign_archive_is_refused(backup, tmp_path):
    entries = entries_of(backup)
    manifest = json.loads(entries[MANIFEST])
    with closing(sqlite3.connect(":memory:")) as other:
        other.execute("create table recipes (name)")
        recipes = other.serialize()
    (newer := tmp_path / "library.db").write_bytes(entries["library.db"])
    make_newer(newer)
    outside = {"../outside": b"x", MANIFEST: json.dumps(manifest | {"files": ["library.db", "../outside"]})}
    for content, reason in (
        (jpeg(1), "not a backup"),
        (zipped({"a.jpg": jpeg(1)}), "not a backup"),
        (zipped(entries | {MANIFEST: "[]"}), "damaged"),
        (zipped(entries | outside), "damaged"),
        (zipped(entries | {"library.db": recipes}), "damaged"),
        (zipped({name: data for name, data in entries.items() if name != "secret.key"}), "damaged"),
        (zipped(entries | {MANIFEST: '{"format": 2}'}), "newer"),
        (zipped(entries | {"library.db": newer.read_bytes()}), "newer"),
    ):
        backup.write_bytes(content)
        with pytest.raises(Refused, match=reason):
            restore(home := tmp_path / "new", backup)
        assert contents_of(home).keys() <= {"serve.lock"}


def test_a_damaged_backup_is_refused_unless_the_damage_is_harmless(backup, tmp_path):
    whole, chance, refused = backup.read_bytes(), random.Random(0), 0
    restore(tmp_path / "right", backup)
    places = [*chance.sample(range(len(whole)), 20), *range(len(whole) - 120, len(whole))]
    flipped = [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in places]
    for number, content in enumerate([b"", whole[:-1], whole[: len(whole) // 2], *flipped]):
        backup.write_bytes(content)
        try:
            restore(home := tmp_path / str(number), backup)
        except Refused:
            refused += 1
            assert contents_of(home).keys() <= {"serve.lock"}
        else:
            assert contents_of(home) == contents_of(tmp_path / "right")
    assert refused > 40


def test_a_post_that_was_on_its_way_is_not_sent_again_unasked(ada, site, files, fediverse, tmp_path):
    album, _ = ada.upload(dict(list(files.items())[:2]))
    ada.work()
    ada.post(ada("POST /stories", album=album), ada.link_by_oauth("mastodon", fediverse))
    assert site.agenda.due("post")
    restore(tmp_path / "new", back_up(site.home, tmp_path / "backup.zip")[0])
    with closing(Site(tmp_path / "new")) as restored:
        assert restored.agenda.due("post") == []
        assert "Look at the account" in restored.library(1).posts.get(1)["problem"]
