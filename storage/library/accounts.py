"""Users, their tokens, and the folders that they may watch."""

import time

from sqlite_utils import Database

from photoplay.storage.access import SUSPENDED_PREFIX
from photoplay.storage.library.conditions import IS_UNMATCHED
from photoplay.storage.library.quarantine import Owner, Quarantine, generate_uid
from photoplay.storage.library.store import Row, Store


class Users(Store):
    """Across all users."""

    TABLE, NOUN = "users", "account"

    def __init__(self, database: Database, quarantine: Quarantine) -> None:
        super().__init__(database)
        self._quarantine = quarantine

    def get(self, id: int) -> Row:
        return self._one("select id, name, is_owner, password_hash from users where id = :id", id=id)

    def all(self) -> list[Row]:
        return self._rows("select id, name, is_owner from users order by id")

    def get_owner(self, id: int) -> Owner:
        """Return the identity under which the files of user `id` are stored."""
        return Owner(**self._one("select id as user, uid, name from users where id = :id", id=id))

    def with_login(self, login: str) -> Row | None:
        return self._first("select * from users where login = :login", login=login)

    def create(self, **columns: object) -> int:
        """An earlier database may have used the new id, so the files under it are quarantined first."""
        with self.writing():
            id = self._insert("users", {"uid": generate_uid(), **columns})
            self._quarantine.clear_directory(id)
            self._quarantine.set_directory_owner(self.get_owner(id))
        return id

    def set_password(self, id: int, password_hash: str) -> None:
        """Whoever knew the old password is signed out, and loses the tokens that they could have made."""
        with self.writing():
            self._run("update users set password_hash = :hash where id = :id", id=id, hash=password_hash)
            self._run("delete from tokens where user = :id", id=id)

    def delete(self, id: int) -> None:
        """The last is the owner, and the keys of the apps that they registered go with them."""
        with self.writing():
            self._run("delete from users where id = :id", id=id)
            self._run("delete from apps where not exists (select 1 from users)")

    def with_work(self) -> list[int]:
        return self._column(f"""
            select id from users u where exists (select 1 from photos where user = u.id and pending)
            or exists (select 1 from photos where user = u.id and unplaced)
            or exists (select 1 from albums a where user = u.id and {IS_UNMATCHED})""")

    def token(self, hash: str, *kinds: str) -> Row | None:
        query = "select * from tokens where hash = :hash and coalesce(expires_at > :now, true)"
        return next((t for t in self._rows(query, hash=hash, now=time.time()) if t["kind"] in kinds), None)

    def drop_token(self, hash: str) -> None:
        self._run("delete from tokens where hash = :hash", hash=hash)

    def drop_setup_tokens(self) -> None:
        self._run("delete from tokens where kind = 'setup'")


class Tokens(Store):
    TABLE, NOUN = "tokens", "token"

    def of_kind(self, *kinds: str) -> list[Row]:
        return self._rows(
            """select id, kind, name, created_at, instr(hash, :prefix) = 1 as suspended from tokens
            where user = :user and kind in (select value from json_each(:kinds))
            and coalesce(expires_at > :now, true) order by id""",
            kinds=list(kinds),
            prefix=SUSPENDED_PREFIX,
            now=time.time(),
        )


class AllowedFolders(Store):
    TABLE, NOUN = "allowed_folders", "folder"

    def paths(self) -> list[str]:
        return self._column("select path from allowed_folders where user = :user order by path")

    def of_everyone(self) -> list[Row]:
        return self._rows(
            "select f.*, name as user_name from allowed_folders f join users u on u.id = user order by f.id"
        )
