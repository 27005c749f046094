"""Opening a SQLite database the one right way."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database, Migrations

from photoplay.storage.errors import Refused, TooNew
from photoplay.storage.words import folded

LIBRARY, FEATURES = "library.db", "features.db"
SERVE_LOCK = "serve.lock"
# How many each has. Counting the library's would cost every story the import of all its queries.
MIGRATIONS = {LIBRARY: 13, FEATURES: 2}
BUSY_MILLISECONDS = 30_000
KEPT_LOG_BYTES = 64 * 2**20  # otherwise the log stays as large as the largest transaction made it


def open_database(file: Path, migrations: Migrations) -> Database:
    """Create or upgrade it. Only its owner can read the file, since it describes faces and places."""
    refuse_newer(file.parent)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():  # closing any handle on an open database would drop this process's locks on it
        file.touch(mode=0o600)
    database = connect(file)
    with FileLock(file.with_suffix(".lock")):  # two first runs must not both migrate
        database.enable_wal()
        if file.name == LIBRARY and migrations.pending(database):
            _refuse_served(file.parent)
        migrations.apply(database)
    return database


def _refuse_served(home: Path) -> None:
    try:
        with FileLock(home / SERVE_LOCK, blocking=False):
            pass
    except Timeout as error:
        raise Refused(f"An earlier version of Photoplay is serving {home}. Stop it first.") from error


def connect(file: Path | sqlite3.Connection) -> Database:
    """To a database that `open_database` has prepared, for use on one thread."""
    database = Database(file, execute_plugins=False)
    database.conn.isolation_level = None  # a statement outside a transaction commits itself
    database.execute(f"pragma busy_timeout = {BUSY_MILLISECONDS}")
    database.execute("pragma foreign_keys = on")
    database.execute("pragma synchronous = full")  # some builds would lose the last commits with the power
    database.execute("pragma secure_delete = on")
    database.execute(f"pragma journal_size_limit = {KEPT_LOG_BYTES}")
    database.conn.create_function(
        "folded", 1, folded, deterministic=True
    )  # the search index's triggers call it
    return database


def look_into(file: Path) -> Database:
    """To read it and leave every file as it was, even the log that a crash left.

    Without a log, a reader must be allowed to write, or it could not remove the empty one that it makes.
    """

    def opened(mode: str) -> Database:
        database = connect(sqlite3.connect(f"{file.absolute().as_uri()}?mode={mode}", uri=True))
        database.execute("pragma query_only = on")
        database.execute("pragma schema_version")  # only now are the files opened
        return database

    if not file.with_name(f"{file.name}-wal").exists():
        return opened("rw")
    with suppress(sqlite3.OperationalError):  # the log's index is missing, or is being made
        return opened("ro&readonly_shm=1")
    return opened("ro")


def refuse_newer(home: Path, *only: str) -> None:
    """A later version has applied more migrations than this one has. Damage is for others to report."""
    for name in (name for name in only or MIGRATIONS if (home / name).exists()):
        with suppress(sqlite3.DatabaseError), closing(look_into(home / name)) as database:
            if database.table(Migrations.migrations_table).count > MIGRATIONS[name]:
                raise TooNew(f"{home} is from a newer Photoplay, and was left as it is. Upgrade Photoplay.")


def bytes_in(database: Database) -> int:
    """With what is still in its log."""
    query = "select page_count * page_size from pragma_page_count, pragma_page_size"
    return int(database.execute(query).fetchone()[0])


def faults_of(database: Database, thorough: bool = False) -> list[str]:
    """`thorough` also compares the indexes with their tables, and follows every reference."""
    faults = [row[0] for row in database.execute(f"pragma {'integrity' if thorough else 'quick'}_check(5)")]
    if faults == ["ok"] and thorough:
        tables = sorted({row[0] for row in database.execute("pragma foreign_key_check")})
        return [f"a row of {table} refers to one that is missing" for table in tables]
    return [" ".join(fault.split()) for fault in faults if fault != "ok"]
