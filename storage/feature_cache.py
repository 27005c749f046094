"""Each picture's and video's features, by content and model identity. Deleting the file costs only time."""

import hashlib
import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database, Migrations

from photoplay.storage.database import FEATURES, bytes_in, open_database

MOST_BYTES = 512 * 2**20
LEFT_BY_TRIMMING = 0.75  # of that, so that the file is seldom rewritten
LISTED = "(select value from json_each(?))"
migrations = Migrations("feature_cache")


@migrations()
def create_tables(database: Database) -> None:
    database.table("features").create({"digest": str, "model": str, "record": bytes}, pk="digest")
    database.table("files").create({"fingerprint": bytes, "digest": str}, pk="fingerprint")


@migrations()
def delete_undated_records(database: Database) -> None:
    """Up to 0.4, a capture time more than a year after the system clock was discarded."""
    database.execute("""delete from features where iif(json_valid(cast(record as text)),
        json_type(cast(record as text), '$.metadata.time') = 'null', false)""")


class FeatureCache:
    """Every write is committed at once, so an interrupted run keeps what it had done."""

    def __init__(self, home: Path, model: str, most_bytes: int = MOST_BYTES) -> None:
        self._database = open_database(home / FEATURES, migrations)
        self._database.execute("pragma synchronous = normal")
        self._model, self._most_bytes = model, most_bytes
        self._used = set[str]()

    def close(self) -> None:
        with closing(self._database):
            if bytes_in(self._database) > self._most_bytes:
                self._trim()

    def features(self, digest: str) -> bytes | None:
        query = "select record from features where digest = ? and model = ?"
        row = self._database.execute(query, [digest, self._model]).fetchone()
        self._used.add(digest)
        return bytes(row[0]) if row else None

    def save_features(self, digest: str, record: bytes) -> None:
        self._database.execute("replace into features values (?, ?, ?)", [digest, self._model, record])

    def digest(self, fingerprint: str) -> str | None:
        """The content of a file seen before, which spares reading it again."""
        query = "select digest from files where fingerprint = ?"
        row = self._database.execute(query, [_key(fingerprint)]).fetchone()
        return str(row[0]) if row else None

    def digest_for(self, fingerprint: str, compute: Callable[[], str]) -> str:
        if not (digest := self.digest(fingerprint)):
            self.save_digest(fingerprint, digest := compute())
        return digest

    def save_digest(self, fingerprint: str, digest: str) -> None:
        self._database.execute("replace into files values (?, ?)", [_key(fingerprint), digest])

    def _trim(self) -> None:
        """The oldest go first. What this run used counts as new, which spares every other run a write."""
        run, used = self._database.execute, json.dumps(list(self._used))
        for table in (tables := list(map(self._database.table, ("features", "files")))):
            run(f"replace into {table.name} select * from {table.name} where digest in {LISTED}", [used])
        while (size := bytes_in(self._database)) > self._most_bytes and any(table.count for table in tables):
            share = LEFT_BY_TRIMMING * self._most_bytes / size
            for table in tables:
                oldest = f"select rowid from {table.name} order by rowid desc limit -1 offset ?"
                table.delete_where(f"rowid in ({oldest})", [int(share * table.count)])
            run("vacuum")


def _key(fingerprint: str) -> bytes:
    return hashlib.sha256(fingerprint.encode()).digest()
