"""A story's book, its music, and the files that are made of them."""

import time

from photoplay.storage.library.store import Row, Store

IS_EXPIRED = "(story is null or expires_at <= :now)"


class Books(Store):
    """A book has the id of its story."""

    TABLE, NOUN = "books", "book"

    def of(self, story: int) -> Row | None:
        return self._first("select * from books where id = :id and user = :user", id=story)


class StoredMusic(Store):
    TABLE, NOUN = "music", "music"

    def of(self, story: int) -> Row | None:
        """Without its content."""
        query = "select id, name from music where story = :story and user = :user"
        return self._first(query, story=story)

    def remove(self, story: int) -> None:
        self._run("delete from music where story = :story and user = :user", story=story)


class Renders(Store):
    TABLE, NOUN = "renders", "file"

    def latest(self, story: int, kind: str) -> Row | None:
        query = f"""select * from renders
            where user = :user and story = :story and kind = :kind and not {IS_EXPIRED}"""
        return self._first(query, story=story, kind=kind, now=time.time())

    def is_expired(self, id: int) -> bool:
        query = f"select {IS_EXPIRED} as expired from renders where id = :id and user = :user"
        return bool(self._one(query, id=id, now=time.time())["expired"])

    def list_expired_ids(self) -> list[int]:
        return self._column(f"select id from renders where user = :user and {IS_EXPIRED}", now=time.time())

    def expire(self, story: int, kind: str) -> None:
        query = "update renders set expires_at = 0 where user = :user and story = :story and kind = :kind"
        self._run(query, story=story, kind=kind)

    def finished(self) -> list[int]:
        return self._column("select id from renders where user = :user and state = 'done'")
