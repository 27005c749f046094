"""Looking into the data folder, without the queries that are on trial."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from photoplay.storage.database import LIBRARY, connect, faults_of, look_into


def column(home: Path, query: str) -> list[Any]:
    """It leaves the log of a crash for the service to find."""
    with closing(look_into(home / LIBRARY)) as database:
        return [row[0] for row in database.execute(query)]


def count(home: Path, rows: str) -> int:
    return column(home, f"select count(*) from {rows}")[0]


def check_database(home: Path) -> None:
    with closing(look_into(home / LIBRARY)) as database:
        faults = faults_of(database, thorough=True)
    assert not faults, faults


def skip_pauses(home: Path) -> None:
    """Such as the two minutes after a post that had no answer."""
    with closing(connect(home / LIBRARY)) as database:
        database.execute("update posts set due_at = 0 where state = 'sending'")


def strays(home: Path) -> set[tuple[Path, int]]:
    """The files that no row accounts for, each with its time, since a name can be used again."""
    wanted = {
        *column(home, "select 'originals/' || photo from files where path is null"),
        *column(home, "select 'previews/' || id || '.jpg' from photos"),
        *column(home, "select 'fetched/' || id from photos where pending"),
    }
    files = (file for file in (*home.glob("users/**/*"), *home.glob("incoming/*")) if file.is_file())
    return {(file, file.stat().st_mtime_ns) for file in files if "/".join(file.parts[-2:]) not in wanted}


def check_swept(left: set[tuple[Path, int]]) -> None:
    for file, time in left:
        with suppress(FileNotFoundError):
            assert file.stat().st_mtime_ns != time, f"{file} was left behind."
