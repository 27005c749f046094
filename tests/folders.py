"""Data folders on disk."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).with_name("service") / "released"


def unpacked(name, home):
    with tarfile.open(RELEASED / name) as archive:
        archive.extractall(home)
    home.chmod(0o700)
    return home


def contents_of(folder):
    return {str(file.relative_to(folder)): file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def make_newer(file, crashed_copy=None):
    """As a later version would. In the copy, the change is still only in the database's log."""
    with closing(sqlite3.connect(file, autocommit=True)) as database:
        database.execute("""insert into _sqlite_migrations (migration_set, name, applied_at)
            select migration_set, 'from_the_future', applied_at from _sqlite_migrations limit 1""")
        if crashed_copy:
            shutil.copytree(file.parent, crashed_copy)
