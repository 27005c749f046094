"""Linked accounts, and what is known of the photos in them."""

import time
from collections.abc import Collection, Iterable

from photoplay.storage.library.conditions import IDS, IN_ALBUM
from photoplay.storage.library.store import Row, Store

# Photos of the album `a` that are fetched and wait for analysis.
FETCHED = """select 1 from photos p indexed by photos_pending where p.user = a.user and pending
    and exists (select 1 from files where photo = p.id and album = a.id)"""
# The album `a` mirrors a listing at `:link`. The link's other albums hold picked photos, stored only here.
IS_SYNCED = "(a.link is :link and a.role in ('photos', 'shared'))"
# The photo `p` is in no album that outlives `:link`.
IS_DELETED_BY_UNLINKING = f"({IN_ALBUM.format(IS_SYNCED)} and not {IN_ALBUM.format(f'not {IS_SYNCED}')})"


class Links(Store):
    TABLE, NOUN = "links", "linked account"

    def all(self) -> list[Row]:
        return self._rows("select * from links where user = :user order by id")

    def albums(self, id: int) -> list[Row]:
        return self._rows(
            """select a.*,
                (select count(distinct photo) from files where album = a.id and not missing) as photos,
                (select count(*) from wanted where album = a.id and tries = 0) as waiting
            from albums a where link = :id and user = :user order by id""",
            id=id,
        )

    def list_synced_album_ids(self, link_id: int) -> list[int]:
        return self._column(f"select id from albums a where user = :user and {IS_SYNCED}", link=link_id)

    def detach_picked_albums(self, link_id: int) -> None:
        """Turn the albums of picked photos into ordinary albums."""
        query = f"""update albums as a set link = null, role = null
            where link = :link and user = :user and not {IS_SYNCED}"""
        self._run(query, link=link_id)

    def count_unlinked_photos(self, link_id: int) -> Row:
        """Return how many photos of the link's albums unlinking would keep, and how many it would delete."""
        return self._one(
            f"""select count(*) filter (where not {IS_DELETED_BY_UNLINKING}) as kept_photo_count,
                count(*) filter (where {IS_DELETED_BY_UNLINKING}) as deleted_photo_count
            from photos p where id in (
                select photo from albums a join files on album = a.id where link = :link and user = :user)""",
            link=link_id,
        )

    def sync_soon(self, id: int) -> None:
        """In full, and with another try for every photo that failed."""
        query = (
            "update albums set next_scan = 0, failures = 0, cursor = null where link = :id and user = :user"
        )
        self._run(query, id=id)
        self._run(
            "update wanted set due_at = 0 where album in (select id from albums where link = :id)", id=id
        )


class LinkRequests(Store):
    """Links that wait for the user to agree at the service."""

    TABLE, NOUN = "link_requests", "request"

    def polled(self) -> list[Row]:
        return self._rows("select * from link_requests where user = :user and polled order by id")

    def take(self, state_hash: str) -> Row | None:
        """It works once."""
        rows = self._rows(
            """delete from link_requests where user = :user and state_hash = :hash and expires_at > :now
            and not polled returning *""",
            hash=state_hash,
            now=time.time(),
        )
        return next(iter(rows), None)

    def claim(self, service: str, state_hash: str, only_of: int | None) -> int | None:
        """The user whose code this is, of any user unless one is named. It works once."""
        query = """delete from link_requests where service = :service and state_hash = :hash
            and expires_at > :now and user = coalesce(:only_of, user) returning user"""
        return next(
            iter(self._column(query, service=service, hash=state_hash, now=time.time(), only_of=only_of)),
            None,
        )

    def drop_expired(self) -> None:
        self._run("delete from link_requests where expires_at < :now", now=time.time())


class OpenServers(Store):
    """Servers in the local network that every user may reach."""

    TABLE, NOUN = "open_servers", "server"

    def all(self) -> list[Row]:
        return self._rows("select * from open_servers order by id")


class RemoteFiles(Store):
    """A linked album's files, whose `path` is the service's key, and those that are still to be fetched."""

    def describe(self, id: int, name: str, remote: str) -> None:
        query = (
            "update files set name = :name, remote = :remote, gone = false, matched = false where id = :id"
        )
        self._run(query, id=id, name=name, remote=remote)
        self._run(
            "update photos set unplaced = true where id = (select photo from files where id = :id)", id=id
        )

    def mark_gone(self, ids: Collection[int]) -> None:
        self._run(f"update files set gone = true where id in {IDS} and not gone", ids=list(ids))

    def gone(self, album: int) -> list[int]:
        return self._column("select id from files where album = :album and gone", album=album)

    def of_photo(self, photo: int) -> list[Row]:
        """Those that are within reach first."""
        return self._rows(
            """select f.remote, f.album, a.link, failures or signed_out as failing
            from files f join albums a on a.id = f.album join links l on l.id = a.link
            where f.photo = :photo and f.remote not null and a.user = :user order by failing, gone""",
            photo=photo,
        )

    def sides(self, photos: Collection[int]) -> dict[int, int]:
        """The longer side of each original, where the service has said it."""
        query = f"""select photo, min(json_extract(remote, '$.side')) as side from files
            where photo in {IDS} and remote not null group by photo having side"""
        return dict(self._run(query, ids=list(photos)).fetchall())

    def twin(self, link: int, key: str, version: str) -> Row | None:
        """The same photo, as fetched for the link's other album."""
        rows = self._rows(
            """select photo, f.digest from albums a join files f on album = a.id join photos p on p.id = photo
            where link = :link and path = :key and fingerprint = :version
            and (pending or model is not null)""",
            link=link,
            key=key.encode(),
            version=version,
        )
        return next(iter(rows), None)

    def want(self, album: int, key: str, remote: str, fresh: bool) -> None:
        """Asking for the same again does not cut short the pause after a failure."""
        self._run(
            """insert into wanted (album, key, remote, fresh) values (:album, :key, :remote, :fresh)
            on conflict do update set remote = :remote, tries = 0, due_at = 0 where remote != :remote""",
            **{"album": album, "key": key, "remote": remote, "fresh": fresh},
        )

    def want_unread(self, album: int) -> None:
        """Those that the current models have not seen, for want of a copy."""
        self._run(
            """insert or ignore into wanted (album, key, remote)
            select album, cast(path as text), remote from files join photos p on p.id = photo
            where album = :album and model is null and not pending and not gone""",
            album=album,
        )

    def want_only(self, album: int, keys: Iterable[str]) -> None:
        self._run(
            f"delete from wanted where album = :album and key not in {IDS}", album=album, ids=list(keys)
        )

    def wanted(self, album: int, at_most: int) -> list[Row]:
        """Fewer while fetched ones wait for analysis."""
        return self._rows(
            f"""select * from wanted where album = :album and due_at <= :now order by fresh desc, id
            limit (select max(0, :most - (select count(*) from ({FETCHED})))
                from albums a where id = :album)""",
            album=album,
            most=at_most,
            now=time.time(),
        )

    def done(self, wanted: int) -> None:
        self._run("delete from wanted where id = :id", id=wanted)

    def postpone(self, wanted: int, due_at: float, problem: str) -> None:
        query = "update wanted set tries = tries + 1, due_at = :due, problem = :problem where id = :id"
        self._run(query, id=wanted, due=due_at, problem=problem)

    def backlog(self, album: int) -> Row:
        return self._one(
            """select count(*) filter (where tries = 0) as untried, count(problem) as failed,
                max(problem) as problem from wanted where album = :album""",
            album=album,
        )


class Apps(Store):
    """What the owner has registered at services, for everyone."""

    def named(self, name: str) -> Row | None:
        return self._first("select * from apps where name = :name", name=name)

    def save(self, name: str, secrets: bytes) -> None:
        self._insert("apps", {"name": name, "secrets": secrets}, "replace")

    def note_problem(self, name: str, problem: str | None) -> None:
        query = "update apps set problem = :problem where name = :name and problem is not :problem"
        self._run(query, name=name, problem=problem)

    def remove(self, name: str) -> None:
        self._run("delete from apps where name = :name", name=name)

    def links(self, services: Collection[str]) -> list[Row]:
        """Of every user."""
        query = (
            "select id, user, account from links where service in (select value from json_each(:services))"
        )
        return self._rows(query, services=list(services))


class Pickings(Store):
    TABLE, NOUN = "pickings", "choice of photos"

    def of_link(self, link: int) -> list[Row]:
        return self._rows("select * from pickings where link = :link and user = :user order by id", link=link)
