"""Photos: one row for each content that a user has."""

from collections.abc import Collection, Sequence
from typing import Any

from photoplay.storage.library.conditions import (
    HIDDEN_IDS,
    IDS,
    IS_BARRED,
    IS_MEMORY,
    IS_SHARED,
    IS_UNMATCHED,
    IS_VETOED,
    PAGE,
    SHOWS_VETOED,
)
from photoplay.storage.library.identity import PhotoIdentities
from photoplay.storage.library.store import Row, Store

DESCRIBED = f"select p.*, {IS_BARRED} as barred, coalesce({IS_MEMORY}, false) as is_memory"
FILTERS = {
    "album": "p.id in (select photo from files where album = :album and missing = :missing)",
    "event": "p.event = :event",
    "person": "p.id in (select photo from faces where person = :person)",
    "found": "p.id in (select photo from story_finds where story = :found and matches)",
    "hidden": "p.hidden",
    "failed": "p.error is not null",
    "before": "p.second < :before",
}


class Photos(Store):
    TABLE, NOUN = "photos", "photo"

    @property
    def identities(self) -> PhotoIdentities:
        return PhotoIdentities(self._database, self._user)

    def described(self, ids: Collection[int]) -> dict[int, Row]:
        # Here and below, the plus keeps SQLite from choosing the index of all the user's photos.
        query = f"{DESCRIBED} from photos p where p.id in {IDS} and +p.user = :user"
        return {row["id"]: row for row in self._rows(query, ids=list(ids))}

    def page(
        self, limit: int, offset: int, oldest_first: bool = False, missing: bool = False, **filters: object
    ) -> list[Row]:
        given = {name: value for name, value in filters.items() if value is not None and value is not False}
        user = "+p.user" if given.keys() & {"album", "event", "person", "found"} else "p.user"
        where = " and ".join([f"{user} = :user", "p.missing = :missing", *(FILTERS[name] for name in given)])
        order = "p.second nulls last, p.id" if oldest_first else "p.second desc, p.id desc"
        query = f"select id from photos p where {where} order by {order} {PAGE}"
        ids = self._column(query, limit=limit, offset=offset, missing=missing, **given)
        rows = self.described(ids)
        return [rows[id] for id in ids if id in rows]

    def version(self) -> int:
        """Changes with the user's photos, albums, people and hidden periods."""
        return int(self._one("select version from users where id = :user")["version"])

    def with_digest(self, digest: str) -> int | None:
        query = "select id from photos where user = :user and digest = :digest"
        return next(iter(self._column(query, digest=digest)), None)

    def memories(
        self, event: int | None, album: int | None, period: tuple[float, float] | None, also: Collection[int]
    ) -> list[tuple[int, str]]:
        """The id and version of each of these photos that is analysed and is not a document.

        A period has only the photos that are in no event, and are not shared already.
        A missing photo is returned only if it is in `also`.
        """
        query = f"""select id, name || coalesce(model, '') || coalesce(metadata, '') from photos p
            where +user = :user and {IS_MEMORY} and id in (
            select id from photos where event = :event
            union select photo from files where album = :album and not missing
            union select id from photos p where user = :user and second between :first and :last
                and +event is null and not {IS_SHARED}
            union select * from {IDS}) and (not missing or id in {IDS}) order by id"""
        first, last = period or (None, None)
        return list(self._run(query, event=event, album=album, first=first, last=last, ids=list(also)))

    def bars(self, ids: Collection[int]) -> tuple[set[int], set[int]]:
        """Those that must not be shown in any copy, and those of them that show a vetoed person."""
        query = f"""select id, {SHOWS_VETOED} from photos p where id in {IDS}
            and ({IS_VETOED} or (rating is -1
                and (json_extract(metadata, '$.is_raw') or json_extract(metadata, '$.is_excluded'))))"""
        rows = self._run(query, ids=list(ids)).fetchall()
        return {id for id, _ in rows}, {id for id, vetoed in rows if vetoed}

    def hidden(self) -> list[int]:
        """Those that are analysed, and hidden by themselves, with an album or with a period."""
        return self._column(f"select photo from features where photo in ({HIDDEN_IDS})")

    def list_excluded(self, ids: Collection[int]) -> list[int]:
        """Return those of `ids` that the user or their export excludes individually."""
        query = f"""select id from photos where id in {IDS} and +user = :user
            and (hidden or json_extract(metadata, '$.is_excluded'))"""
        return self._column(query, ids=list(ids))

    def records(self, ids: Collection[int]) -> list[tuple[int, str, str, bytes, str | None]]:
        """Each photo's id, name, digest, encoded features and settled metadata."""
        query = f"""select id, name, digest, record, metadata from photos join features on photo = id
            where id in {IDS}"""
        return list(self._run(query, ids=list(ids)))

    def thumbnail(self, id: int) -> bytes:
        query = "select jpeg from thumbnails join photos on id = photo where id = :id and user = :user"
        return bytes(self._one(query, id=id)["jpeg"])

    def uploaded(self, among: Sequence[int] | None = None) -> set[int]:
        where = "user = :user" if among is None else f"id in {IDS}"
        has_upload = "exists (select 1 from files where photo = p.id and path is null)"
        return set(self._column(f"select id from photos p where {where} and {has_upload}", ids=among))

    def ids(self) -> list[int]:
        return self._column("select id from photos where user = :user")

    def without_files(self, ids: Sequence[int]) -> list[int]:
        return self._column(
            f"""select id from photos p where id in {IDS} and +user = :user
            and not exists (select 1 from files where photo = p.id)""",
            ids=list(ids),
        )

    def delete_all(self, ids: Sequence[int]) -> None:
        self._run(f"delete from photos where id in {IDS} and +user = :user", ids=list(ids))


class Queue(Store):
    """The photos that wait for analysis."""

    def next(self, limit: int, except_for: set[int]) -> list[Row]:
        return self._rows(
            f"""select id, digest from photos indexed by photos_pending
            where user = :user and pending and id not in {IDS} order by id limit :limit""",
            ids=except_for,
            limit=limit,
        )

    def ids(self) -> list[int]:
        return self._column("select id from photos indexed by photos_pending where user = :user and pending")

    def progress(self) -> Row:
        return self._one(f"""select
            (select count(*) from photos where user = :user) as photos,
            (select count(*) from photos indexed by photos_pending where user = :user and pending) as waiting,
            exists (select 1 from photos indexed by photos_unplaced where user = :user and unplaced)
                or exists (select 1 from albums a where user = :user and {IS_UNMATCHED})
                as grouping
        """)

    def add_outdated(self, model: str) -> None:
        self._run("update photos set pending = true where user = :user and model is not :model", model=model)

    def retry(self, album: int) -> None:
        self._run(
            """update photos set pending = true
            where id in (select photo from files where album = :album) and model is null and not pending""",
            album=album,
        )

    def save(self, photo: int, **results: Any) -> None:
        self._run("replace into features values (:photo, :embedding, :record)", photo=photo, **results)
        self._run("replace into thumbnails values (:photo, :thumbnail)", photo=photo, **results)


class Periods(Store):
    """Days that are never shown."""

    TABLE, NOUN = "periods", "period"

    def all(self) -> list[Row]:
        return self._rows("select * from periods where user = :user order by first_day")
