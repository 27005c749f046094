"""What the library needs of the SQLite that Python brings, which pip cannot choose."""

import sqlite3
from contextlib import closing

OLDEST = 3, 42  # FTS5's secure-delete
# Concurrent writes and checkpoints can corrupt a database in WAL mode; see sqlite.org/wal.html.
WAL_FIX_VERSION = 3, 51, 3
WAL_FIX_BACKPORTS = {(3, 50): 7, (3, 44): 6}  # the first patch release of each branch that has the fix


def get_wal_problem() -> str | None:
    """Describe the corruption bug if the loaded SQLite version has it."""
    major, minor, patch = version = sqlite3.sqlite_version_info
    if version >= WAL_FIX_VERSION or patch >= WAL_FIX_BACKPORTS.get((major, minor), patch + 1):
        return None
    return (
        f"SQLite {major}.{minor}.{patch} has a bug that can corrupt a database in WAL mode. "
        "It is fixed from 3.51.3 on, and in 3.50.7 and 3.44.6. "
        "Use the container, or a Python whose SQLite has the fix, such as conda-forge's."
    )


def require_search() -> None:
    with closing(sqlite3.connect(":memory:")) as probe:
        has_fts5 = ("ENABLE_FTS5",) in probe.execute("pragma compile_options")
    if sqlite3.sqlite_version_info < OLDEST or not has_fts5:
        raise sqlite3.NotSupportedError(
            f"search needs SQLite {OLDEST[0]}.{OLDEST[1]} or later with FTS5, and this Python has "
            f"{sqlite3.sqlite_version}{'' if has_fts5 else ' without it'}. "
            "Install Photoplay on a Python from uv, conda-forge or python.org, which bring their own"
        )
