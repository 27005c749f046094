"""What makes drafts unasked and tells of them: preferences, webhooks, targets and messages."""

import time

from photoplay.storage.library.conditions import IS_TIMED
from photoplay.storage.library.store import Row, Store

REMEMBER_IDS = 7 * 24 * 3600  # senders retry for days


class Preferences(Store):
    """One row for each user, whose id it shares."""

    TABLE, NOUN = "preferences", "account"

    def mine(self) -> Row:
        return self._one("select * from preferences where user = :user")

    def set(self, **columns: object) -> None:
        assert self._user
        self.change(self._user, **columns)

    def note_call(self) -> None:
        query = """update preferences set active_at = :now, called_at = coalesce(called_at, :now)
            where user = :user"""
        self._run(query, now=time.time())


class Arrivals(Store):
    """Photos that came by themselves, and have had no draft yet."""

    def note(self, photo: int) -> None:
        self._run("update photos set fresh = true where id = :id", id=photo)
        self._run("update preferences set active_at = :now where user = :user", now=time.time())

    def note_uploads(self, since: float) -> None:
        self._run(
            """update photos set fresh = true where user = :user and fresh is null and arrived_at > :since
            and exists (select 1 from files where photo = photos.id and path is null)""",
            since=since,
        )

    def all(self) -> list[Row]:
        """The latest taken first."""
        return self._rows(
            f"""select id, event, kind, {IS_TIMED} as is_timed from photos p indexed by photos_fresh
            where user = :user and fresh order by second desc"""
        )

    def clear(self, ids: list[int]) -> None:
        self._run("update photos set fresh = false where id in (select value from json_each(:ids))", ids=ids)

    def sources(self) -> list[Row]:
        """The albums into which photos come by themselves, apart from those that are failing."""
        return self._rows(
            """select a.*, exists (select 1 from wanted where album = a.id and tries = 0) as fetching
            from albums a left join links l on l.id = a.link
            where a.user = :user and not failures
            and (folder is not null or (role = 'photos' and not signed_out))"""
        )


class Hooks(Store):
    TABLE, NOUN = "hooks", "webhook"

    def all(self) -> list[Row]:
        return self._rows("select * from hooks where user = :user order by id")

    def of_anyone(self, id: int) -> Row | None:
        return self._first("select * from hooks where id = :id", id=id)

    def is_new(self, hook: int, message: str) -> bool:
        """True only the first time."""
        self._run("delete from hook_messages where at < :old", old=time.time() - REMEMBER_IDS)
        query = "insert or ignore into hook_messages values (:hook, :message, :now)"
        return bool(self._run(query, hook=hook, message=message, now=time.time()).rowcount)


class Targets(Store):
    """Where messages go."""

    TABLE, NOUN = "targets", "target"

    def all(self) -> list[Row]:
        return self._rows("select * from targets where user = :user order by id")


class Outbox(Store):
    TABLE, NOUN = "outbox", "message"

    def add(self, kind: str, content: str) -> None:
        """For every target of that kind."""
        self._run(
            """insert into outbox (user, target, key, content)
            select user, id, 'msg_' || lower(hex(randomblob(16))), :content from targets
            where user = :user and kind = :kind and enabled""",
            kind=kind,
            content=content,
        )

    def due(self, target: int) -> list[Row]:
        query = "select * from outbox where target = :target and user = :user and due_at <= :now order by id"
        return self._rows(query, target=target, now=time.time())
