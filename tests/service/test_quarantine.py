"""No start deletes or overwrites an uploaded original, whatever has happened to the database."""

import errno
import io
import json
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from filmed import pan, video_bytes
from folders import unpacked
from furniture import jpeg, picture
from installation import Installation
from made import file_bytes

from photoplay.service import accounts
from photoplay.service.care import quarantine
from photoplay.service.care.backups import back_up, restore
from photoplay.service.errors import DiskFull


@pytest.fixture
def installation(tmp_path, model_files):
    with closing(Installation(tmp_path / "home", model_files)) as installation:
        installation.start()
        yield installation


@pytest.fixture(scope="module")
def video():
    return video_bytes(pan(0.2))


def upload(user, *names):
    user.upload({f"{name}.jpg": jpeg(name) for name in names})


def read_originals(user):
    return {user(f"GET /photos/{id}/original") for id in user.library.photos.ids()}


def roll_back_upload(installation, user_id, name):
    """Restart with a database that predates an upload by `user_id`."""
    database = installation.copy_database()
    upload(installation.sign_in(user_id), name)
    installation.replace_database(database)
    installation.start()


@pytest.mark.parametrize("accident", ["missing", "empty", "outdated", "without WAL"])
def test_unknown_originals_are_reported_kept_and_imported(installation, video, caplog, accident):
    ada = installation.create_user("ada")
    outdated = installation.copy_database()
    files = {"a.jpg": jpeg("a"), "b.png": file_bytes(picture("b"), kind="PNG"), "c.mp4": video}
    ada.upload(files)
    without_wal = installation.database_file.read_bytes()
    databases = {"missing": None, "empty": b"", "outdated": outdated, "without WAL": without_wal}
    installation.replace_database(databases[accident])
    [failure] = installation.list_file_findings("failed")
    assert "no record of 3 uploaded originals" in failure

    installation.start()
    assert installation.read_stored_contents("quarantine") == set(files.values())
    assert "in quarantine" in caplog.text
    assert installation.list_file_findings("failed") == []
    assert "3 uploaded originals" in installation.list_file_findings("warning")[0]

    has_user = bool(installation.site.users.all())
    assert has_user == (accident in ("outdated", "without WAL"))
    ada = installation.sign_in(1) if has_user else installation.create_user("ada")
    upload(ada, "reuses id 1")
    assert "/settings#quarantine" in ada.client.get("/").text
    [group] = ada.items("/quarantine")
    assert (group["user"], group["photo_count"], group["video_count"]) == (1 if has_user else None, 2, 1)
    assert ada(f"POST /quarantine/{group['id']}/import")["imported_count"] == 3
    uploads = ada.library.list_uploads()
    assert {(Path(row.name).suffix, file.read_bytes()) for file, row in uploads.items()} == {
        (Path(name).suffix, content) for name, content in (files | {"d.jpg": jpeg("reuses id 1")}).items()
    }
    assert "/settings#quarantine" not in ada.client.get("/").text
    assert installation.list_file_findings("warning") == installation.list_file_findings("failed") == []


def test_repeated_accidents_overwrite_no_quarantined_file(installation):
    installation.create_user("ada")
    for name in "abc":  # each is stored as photo 1
        roll_back_upload(installation, 1, name)
    assert installation.read_stored_contents("quarantine") == set(map(jpeg, "abc"))


def test_files_are_offered_to_their_user_alone(installation):
    installation.create_user("ada"), installation.create_user("bob")
    roll_back_upload(installation, 2, "private")
    ada, bob = installation.sign_in(1), installation.sign_in(2)
    [group] = bob.items("/quarantine")
    assert ada.items("/quarantine") == []
    ada(f"POST /quarantine/{group['id']}/import", 404)
    ada(f"POST /quarantine/{group['id']}/assign", 404, user=1)
    ada(f"DELETE /quarantine/{group['id']}", 404)
    assert "belongs to bob" in installation.run_command(
        "quarantine", "--import", group["id"], "--user", "ada", exit_code=1
    )
    bob(f"DELETE /quarantine/{group['id']}")
    assert jpeg("private") not in installation.read_stored_contents()


def test_a_new_user_inherits_nothing_and_the_owner_assigns_the_files(installation):
    installation.create_user("ada")
    database = installation.copy_database()
    upload(installation.create_user("bob"), "private")
    installation.replace_database(database)
    installation.start()
    installation.create_user("cy"), installation.create_user("bob")
    installation.start()
    ada, cy, bob = map(installation.sign_in, (1, 2, 3))
    assert cy.items("/quarantine") == bob.items("/quarantine") == []
    [group] = ada.items("/quarantine")
    assert (group["user"], group["former_user"], group["former_name"]) == (None, 2, "bob")
    cy(f"POST /quarantine/{group['id']}/import", 404)
    cy(f"POST /quarantine/{group['id']}/assign", 403, user=2)
    accounts.erase(cy.library)
    ada(f"POST /quarantine/{group['id']}/assign", user=3)
    assert ada.items("/quarantine") == []
    bob(f"POST /quarantine/{bob.items('/quarantine')[0]['id']}/import")
    assert read_originals(bob) == {jpeg("private")}


def test_the_right_database_gets_its_files_back_and_none_of_another_users(installation):
    upload(installation.create_user("ada"), "a", "b")
    database = installation.copy_database()
    installation.replace_database(None)
    installation.start()
    upload(cy := installation.create_user("cy"), "x", "y", "z")
    cy.library.pictures.preview(1).write_bytes(b"a preview of x")
    installation.replace_database(database)
    installation.start()
    ada = installation.sign_in(1)
    assert read_originals(ada) == set(map(jpeg, "ab"))
    assert not ada.library.pictures.preview(1).exists()
    [group] = ada.items("/quarantine")
    assert (group["user"], group["former_name"]) == (None, "cy")
    assert installation.read_stored_contents("quarantine") == set(map(jpeg, "xyz"))


def test_a_newer_database_gets_back_a_file_whose_id_was_reused(installation):
    ada = installation.create_user("ada")
    older = installation.copy_database()
    upload(ada, "a")
    newer = installation.copy_database()
    installation.replace_database(older)
    installation.start()
    upload(installation.sign_in(1), "b")
    installation.replace_database(newer)
    installation.start()
    assert read_originals(installation.sign_in(1)) == {jpeg("a")}
    assert installation.read_stored_contents("quarantine") == {jpeg("b")}


def test_a_released_data_directory_survives_a_start_without_its_database(tmp_path, model_files):
    home = unpacked("home-3.tar.xz", tmp_path / "released")
    originals = {file: file.read_bytes() for file in home.glob("users/*/[ov]*/*")}
    with closing(Installation(home, model_files)) as installation:
        database = installation.database_file.read_bytes()
        assert installation.list_file_findings("failed") == []
        installation.replace_database(None)
        installation.start()
        assert installation.read_stored_contents("quarantine") == set(originals.values())
        installation.replace_database(database)
        installation.start()
        assert len(originals) > 10
        assert {file: file.read_bytes() for file in originals} == originals
        assert not (home / "quarantine").exists()
        assert installation.site.library(1).videos.get(1)["pending"]  # to generate its clip again


@pytest.mark.parametrize("kind", ["photo", "video"])
@pytest.mark.parametrize("action", ["upload again", "delete", "delete album"])
def test_a_file_with_other_content_than_its_row_is_not_lost(installation, video, kind, action):
    ada = installation.create_user("ada")
    files = {"a.jpg": jpeg("a")} if kind == "photo" else {"a.mp4": video}
    album, _ = ada.upload(files)
    ada.library.pictures.get_upload_path(kind, 1).write_bytes(b"the only copy of another upload")
    installation.start()
    ada = installation.sign_in(1)
    [failure] = installation.list_file_findings("failed")
    assert f"The {kind} {next(iter(files))} (id 1) of ada is damaged" in failure
    assert "Upload it again" in failure
    if action == "upload again":
        ada.upload(files, album)
    else:
        ada(f"DELETE /{kind}s/1" if action == "delete" else f"DELETE /albums/{album}")
    assert installation.list_file_findings("failed") == []
    assert installation.read_stored_contents("quarantine") == {b"the only copy of another upload"}


def test_an_interrupted_import_loses_nothing(installation, monkeypatch):
    installation.create_user("ada")
    for name in "ab":
        roll_back_upload(installation, 1, name)
    ada, store_picture = installation.sign_in(1), quarantine.store_picture

    def store_one_picture(library, *arguments):
        if library.photos.ids():
            raise DiskFull("The disk is full.")
        return store_picture(library, *arguments)

    request = f"POST /quarantine/{ada.items('/quarantine')[0]['id']}/import"
    with monkeypatch.context() as patch:
        patch.setattr(quarantine, "store_picture", store_one_picture)
        ada(request, 507)
    assert ada(request)["imported_count"] == 1
    assert read_originals(ada) == set(map(jpeg, "ab"))


def test_the_quarantine_may_be_on_another_file_system(installation, monkeypatch):
    installation.create_user("ada")
    replace = Path.replace

    def replace_within_device(file, target):
        if ("quarantine" in file.parts) != ("quarantine" in target.parts):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return replace(file, target)

    monkeypatch.setattr(Path, "replace", replace_within_device)
    roll_back_upload(installation, 1, "a")
    assert installation.read_stored_contents("quarantine") == {jpeg("a")}
    assert installation.read_stored_contents("users") == set()


def test_backup_export_and_deletion_include_quarantined_files(installation, tmp_path):
    installation.create_user("ada"), installation.create_user("bob")
    roll_back_upload(installation, 1, "a")
    roll_back_upload(installation, 2, "b")
    restore(tmp_path / "restored", back_up(installation.home, tmp_path / "backup.zip")[0])
    with closing(Installation(tmp_path / "restored", installation.models)) as restored:
        restored.start()
        bob = restored.sign_in(2)
        assert [group["user"] for group in bob.items("/quarantine")] == [2]
        with zipfile.ZipFile(io.BytesIO(bob("GET /me/download"))) as export:
            assert [export.read(name) for name in export.namelist() if name.endswith(".jpg")] == [jpeg("b")]
        assert "1 quarantined file" in restored.run_command("delete-user", "bob", input="y\n")
        assert restored.read_stored_contents("quarantine") == {jpeg("a")}
        assert not (restored.home / "owners/2").exists()


def test_the_command_lists_imports_and_deletes(installation):
    upload(installation.create_user("ada"), "a")
    upload(installation.create_user("bob"), "b")
    installation.replace_database(None)
    installation.start()
    ada, run = installation.create_user("ada"), installation.run_command
    assert "1 photo and 0 videos of the former account bob" in run("quarantine")
    first, second = (group["id"] for group in json.loads(run("quarantine", "--json")))
    assert "--user" in run("quarantine", "--import", first, exit_code=1)
    assert "no group ../users" in run("quarantine", "--delete", "../users", "--yes", exit_code=1)
    run("quarantine", "--import", first, "--user", "ada")
    assert read_originals(ada) == {jpeg("a")}
    run("quarantine", "--delete", second, input="n\n", exit_code=1)
    assert installation.read_stored_contents("quarantine") == {jpeg("b")}
    assert "No file is in quarantine" in run("quarantine", "--delete", second, "--yes")
