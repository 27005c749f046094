"""A backup that lacks something never replaces an earlier one, and exits with status 1."""

import shutil
from contextlib import closing

import pytest
from furniture import jpeg
from installation import Installation

from photoplay.service.care.backups import back_up, list_problems, restore


@pytest.fixture
def installation(tmp_path, model_files):
    """Its `outdated_database` predates its three uploads."""
    with closing(Installation(tmp_path / "home", model_files)) as installation:
        installation.start()
        ada = installation.create_user("ada")
        installation.outdated_database = installation.copy_database()
        ada.upload({f"{n}.jpg": jpeg(n) for n in range(3)})
        yield installation


@pytest.fixture
def target(installation, tmp_path):
    (directory := tmp_path / "backups").mkdir()
    installation.run_command("backup", directory / "latest.zip")
    return directory / "latest.zip"


def cause_accident(installation, accident):
    home = installation.home
    match accident.removesuffix(", started"):
        case "users missing":
            shutil.rmtree(home / "users")
        case "upload damaged":
            (home / "users/1/originals/2").write_bytes(jpeg(1)[:-1])
        case "key missing":
            (home / "secret.key").unlink()
        case "key replaced":
            (home / "secret.key").write_text("0" * 64)
        case "database empty":
            installation.replace_database(b"")
        case "database outdated":
            installation.replace_database(installation.outdated_database)
        case "home missing":
            installation.close()
            shutil.rmtree(home)
    if accident.endswith(", started"):
        installation.start()


@pytest.mark.parametrize(
    ("accident", "expected_message", "saved_count"),
    [
        ("users missing", "missing from the disk: 3 files", 0),
        ("upload damaged", "checksums: 1 file, such as users/1/originals/2", 2),
        ("key missing", "secret.key is missing", 3),
        ("key replaced", "secret.key is not the key", 3),
        ("database empty", "no record of: 3 files", 3),
        ("database empty, started", "no record of: 3 files", 3),
        ("database outdated", "no record of: 3 files", 3),
        ("database outdated, started", "now in quarantine", 3),
        ("home missing, started", "another library", 0),
    ],
)
def test_the_earlier_backup_is_kept_and_the_rest_is_saved_beside_it(
    installation, target, tmp_path, accident, expected_message, saved_count
):
    earlier = target.read_bytes()
    cause_accident(installation, accident)
    assert expected_message in installation.run_command("backup", target, exit_code=1)
    assert target.read_bytes() == earlier
    [incomplete] = set(target.parent.iterdir()) - {target}
    assert incomplete.name.startswith("latest.incomplete-")
    restore(tmp_path / "restored", incomplete)
    with closing(Installation(tmp_path / "restored", installation.models)) as restored:
        restored.start()
        assert len(restored.read_stored_contents() & set(map(jpeg, range(3)))) == saved_count


def test_an_incomplete_backup_replaces_only_one_with_the_same_losses(installation, target):
    file_counts = []
    for photo in (1, 1, 2):
        installation.site.library(1).pictures.original(photo).unlink(missing_ok=True)
        installation.run_command("backup", target, exit_code=1)
        file_counts.append(len(list(target.parent.iterdir())))
    assert file_counts == [2, 2, 3]


def test_backups_succeed_again_after_a_repair_or_a_deletion(installation, target):
    ada, earlier = installation.sign_in(1), target.read_bytes()
    cause_accident(installation, "upload damaged")
    ada.library.pictures.original(3).unlink()
    ada.upload({"1.jpg": jpeg(1)})
    ada("DELETE /photos/3")
    installation.run_command("backup", target)
    assert target.read_bytes() != earlier


def test_an_incomplete_backup_in_a_directory_is_named_as_such(installation, tmp_path):
    cause_accident(installation, "users missing")
    (directory := tmp_path / "dated").mkdir()
    installation.run_command("backup", directory, exit_code=1)
    [file] = directory.iterdir()
    assert ".incomplete-" in file.name


def test_concurrent_uploads_and_deletions_are_no_problem(installation, target):
    ada = installation.sign_in(1)
    changes = [lambda: ada.upload({"late.jpg": jpeg("late")}), lambda: ada("DELETE /photos/3")]
    file, manifest = back_up(installation.home, target, lambda *_: changes and changes.pop()())
    assert (file, list_problems(manifest)) == (target, [])
