"""The database's record of the secret key that it was written with, in a library of any released format."""

from contextlib import suppress
from pathlib import Path

from sqlite_utils import Database

from photoplay.storage.access import is_suspended
from photoplay.storage.library.store import Store
from photoplay.storage.secret import KEY, KeyChanged, Vault, create_key, get_key_fingerprint

ENCRYPTED_TABLES = ("links", "apps", "hooks", "targets")


class KeyRecord(Store):
    def __init__(self, database: Database, home: Path) -> None:
        super().__init__(database)
        self._home = home

    def get_problem(self, key_directory: Path | None = None) -> str | None:
        """Describe what is wrong with the key in `key_directory`, by default the library's directory."""
        directory = key_directory or self._home
        actual, expected = get_key_fingerprint(directory), self._get_fingerprint()
        if not actual and (expected or self._has_rows("users")):
            return f"{KEY} is missing or empty"
        # A library of an earlier format has no fingerprint.
        is_other_key = actual != expected if expected else self._fails_to_decrypt(Vault(directory))
        if is_other_key:
            return f"{KEY} is not the key that this library was written with"
        return None

    def is_in_use(self) -> bool:
        """Return whether a share link or an encrypted secret depends on the key."""
        return self._has_rows("stories", "link_seed not null") or any(map(self._has_rows, ENCRYPTED_TABLES))

    def initialize(self) -> None:
        """Record the key of a new or newly migrated library. A lost key is not replaced."""
        if not self._get_fingerprint() and not self.get_problem():
            self.accept_key()

    def accept_key(self) -> None:
        """Record the current key as the library's, generating one if there is none."""
        with self.writing():
            if not get_key_fingerprint(self._home):
                create_key(self._home)
            columns = {"id": 1, "fingerprint": get_key_fingerprint(self._home)}
            self._insert("_secret_key", columns, "insert or replace")

    def _fails_to_decrypt(self, vault: Vault) -> bool:
        """Return whether there are encrypted secrets, and `vault` decrypts none of them."""
        tables = filter(self._has_rows, ENCRYPTED_TABLES)
        stored = (secret for table in tables for secret in self._column(f"select secrets from {table}"))
        secrets = [secret for secret in stored if not is_suspended(secret)]
        for secret in secrets:
            with suppress(KeyChanged):
                vault.open(secret)
                return False
        return bool(secrets)

    def _get_fingerprint(self) -> str | None:
        if not self._has_rows("_secret_key"):
            return None
        return str(self._column("select fingerprint from _secret_key")[0])

    def _has_rows(self, table: str, condition: str = "true") -> bool:
        query = f"select 1 from {table} where {condition} limit 1"
        return self._database.table(table).exists() and bool(self._column(query))
