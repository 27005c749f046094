"""Events, and the photos among which they are sought."""

from collections.abc import Sequence

from photoplay.storage.library.conditions import (
    IDS,
    IS_BARRED,
    IS_MEMORY,
    IS_SHARED,
    IS_TIMED,
    IS_UNSHARED,
    PAGE,
    cover,
)
from photoplay.storage.library.store import Row, Store

LAST = f"(select max(second) from photos p where event = e.id and {IS_TIMED})"
STORY = "(select max(id) from stories where event = e.id)"
DESCRIBED = f"""select e.*, iif(e.name = '', e.found_title, e.name) as title, {STORY} as story,
    (select date(min(second), 'unixepoch') from photos p where event = e.id and {IS_TIMED}) as first_day,
    date({LAST}, 'unixepoch') as last_day,
    (select count(*) from photos where event = e.id and not missing) as photos,
    {cover("select id from photos where event = e.id")} as cover"""
VIEWS = {
    "open": "not dismissed",
    "suggested": f"not dismissed and {STORY} is null",
    "dismissed": "dismissed",
}


class Events(Store):
    TABLE, NOUN = "events", "event"

    def described(self, id: int) -> Row:
        return self._one(f"{DESCRIBED} from events e where id = :id and user = :user", id=id)

    def page(self, limit: int, offset: int, view: str = "open") -> list[Row]:
        chosen = f"""select * from events e where user = :user and {VIEWS[view]}
            and exists (select 1 from photos where event = e.id and not missing)
            order by {LAST} desc, id {PAGE}"""
        return self._rows(f"{DESCRIBED} from ({chosen}) e", limit=limit, offset=offset)

    def shot_between(self, first: float, last: float) -> list[int]:
        query = "select distinct event from photos where user = :user and second between :first and :last"
        return self._column(query, first=first, last=last)

    def arrived_since(self, time: float) -> list[int]:
        return self._column(
            "select distinct event from photos where user = :user and arrived_at > :t", t=time
        )

    def worth_telling(self, ids: Sequence[int]) -> list[int]:
        """The latest first, without the dismissed, the mostly shared and those with nothing to show."""
        return self._column(
            f"""select id from events e where user = :user and not dismissed and id in {IDS}
            and (select avg({IS_SHARED}) from photos p where event = e.id) < 0.5
            and exists (select 1 from photos p
                where event = e.id and {IS_MEMORY} and not p.missing and not {IS_BARRED})
            order by {LAST} desc""",
            ids=list(ids),
        )

    def set_found_title(self, id: int, title: str) -> None:
        self._run("update events set found_title = :t where id = :id and found_title != :t", id=id, t=title)

    def assign(self, photos: Sequence[int], event: int | None) -> None:
        query = f"update photos set event = :event where id in {IDS} and +user = :user"
        self._run(query, event=event, ids=list(photos))

    def absorb(self, id: int, others: Sequence[int]) -> None:
        for table in ("photos", "stories"):
            query = f"update {table} set event = :id where event in {IDS} and +user = :user"
            self._run(query, id=id, ids=list(others))

    def dated_photos(self, id: int) -> list[Row]:
        query = f"select id, second from photos p where event = :id and {IS_TIMED} order by second, id"
        return self._rows(query, id=id)

    def drop_empty(self) -> None:
        self._run(f"""delete from events where user = :user and not exists (
            select 1 from photos p where event = events.id and (events.locked or {IS_TIMED}))""")


class Roll(Store):
    """The user's photos as one timeline."""

    def unplaced(self) -> list[Row]:
        return self._rows(
            "select id, second from photos indexed by photos_unplaced where user = :user and unplaced"
        )

    def mark_placed(self, ids: Sequence[int]) -> None:
        self._run(f"update photos set unplaced = false where id in {IDS}", ids=list(ids))

    def mark_unplaced(self, album: int) -> None:
        query = "update photos set unplaced = true where id in (select photo from files where album = :album)"
        self._run(query, album=album)

    def between(self, first: float, last: float) -> list[Row]:
        """`unshared` is false for a photo that is only in albums that are already shared."""
        return self._rows(
            f"""select p.id, second, latitude, longitude, event, locked,
                {IS_MEMORY} as is_memory, {IS_UNSHARED} as unshared
            from photos p left join events e on e.id = p.event
            where p.user = :user and second between :first and :last and {IS_TIMED} order by second, p.id""",
            first=first,
            last=last,
        )

    def albums_with_undated(self, ids: Sequence[int]) -> list[int]:
        """Those of these photos' albums in which a photo with no time of day is in no event."""
        return self._column(
            f"""select album from (select distinct album from files where photo in {IDS}) a where exists (
                select 1 from files f join photos p on p.id = f.photo
                where f.album = a.album and +event is null and {IS_MEMORY}
                    and not coalesce({IS_TIMED}, false))""",
            ids=list(ids),
        )

    def memories_in(self, album: int) -> list[Row]:
        return self._rows(
            f"""select id, event, second, coalesce({IS_TIMED}, false) as is_timed from photos p
            where id in (select photo from files where album = :album) and {IS_MEMORY} order by second, id""",
            album=album,
        )
