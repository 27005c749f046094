import sqlite3

import pytest

from photoplay.service.care.doctor import examine
from photoplay.service.folders import Folders
from photoplay.storage.library import Site


def test_an_old_sqlite_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 40, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.40.1")
    with pytest.raises(sqlite3.NotSupportedError, match=r"needs SQLite 3\.42 .* has 3\.40\.1\. Install"):
        Site(tmp_path, prepare=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("version", "is_affected"),
    [
        *((version, True) for version in ((3, 44, 5), (3, 45, 9), (3, 46, 1), (3, 50, 6), (3, 51, 2))),
        *((version, False) for version in ((3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 54, 0))),
    ],
)
def test_doctor_fails_on_a_version_with_the_wal_bug(tmp_path, monkeypatch, version, is_affected):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    findings = [f for f in examine(Folders(tmp_path / "home", tmp_path / "models")) if f.check == "sqlite"]
    assert [finding.status for finding in findings] == (["failed"] if is_affected else [])
    assert all(".".join(map(str, version)) in finding.message for finding in findings)
