"""Stories, their earlier versions, and what can be learned from them."""

from collections.abc import Collection, Mapping

from photoplay.storage.library.appearances import Appearances
from photoplay.storage.library.conditions import FILE_IS_SHARED, IDS, IS_MEMORY, IS_TIMED, PAGE
from photoplay.storage.library.posted_photos import POSTED_AT_LINK
from photoplay.storage.library.store import Row, Store

UNDO_STEPS = 100
IS_APPROVED = "s.state in ('approved', 'published')"


class Stories(Store):
    TABLE, NOUN = "stories", "story"

    @property
    def appearances(self) -> Appearances:
        return Appearances(self._database, self._user)

    def page(self, limit: int, offset: int) -> list[Row]:
        """Drafts first, and the rejected last."""
        query = f"""select * from stories where user = :user
            order by state = 'draft' desc, state = 'rejected', id desc {PAGE}"""
        return self._rows(query, limit=limit, offset=offset)

    def with_link(self, link_hash: str) -> Row:
        """Of any user."""
        return self._one("select * from stories where link_hash = :hash", hash=link_hash)

    def telling(self, event: int | None, album: int | None = None, first: float | None = None) -> list[Row]:
        """Those of an event, an album or the period with that start, the latest first."""
        return self._rows(
            """select id, state, link from stories where user = :user
            and (event = :event or album = :album or first_second = :first) order by id desc""",
            **{"event": event, "album": album, "first": first},
        )

    def of_search(self, search: str) -> list[Row]:
        query = "select id, state, link from stories where user = :user and search = :search order by id desc"
        return self._rows(query, search=search)

    def finds(self, id: int, matches: bool) -> frozenset[int]:
        query = "select photo from story_finds where story = :id and matches = :matches"
        return frozenset(self._column(query, id=id, matches=matches))

    def add_finds(self, id: int, photos: Collection[int], matches: bool) -> None:
        query = f"""insert into story_finds
            select :id, id, :matches from photos where id in {IDS} and +user = :user"""
        self._run(query, id=id, ids=list(photos), matches=matches)

    def find_missing_photos(self, ids: Collection[int]) -> set[int]:
        """Return the photos among `ids` whose files are all absent."""
        query = f"select id from photos where id in {IDS} and +user = :user and missing"
        return set(self._column(query, ids=list(ids)))

    def mark_published(self, id: int | None) -> None:
        self._run("update stories set state = 'published' where id = :id and state = 'approved'", id=id)

    def count_losses(self, albums: Collection[int], photos: Collection[int]) -> list[Row]:
        """Return each story's number of photos and clips that only `albums` hold or that are in `photos`."""
        in_albums = "album in (select value from json_each(:albums))"
        return self._rows(
            f"""select * from (select id,
                (select count(*) from story_photos p where story = s.id and verdict != 'removed' and (
                    p.photo in {IDS} or (select min({in_albums}) from files where photo = p.photo)
                )) as lost_photo_count,
                (select count(*) from json_each(content, '$.clips') clip
                    where (select min({in_albums}) from video_files where video = clip.value)
                ) as lost_clip_count
            from stories s where user = :user) where lost_photo_count or lost_clip_count order by id desc""",
            albums=list(albums),
            ids=list(photos),
        )

    def remember(self, id: int, content: str, excluded_photo: int | None = None) -> None:
        """`excluded_photo` is the photo whose exclusion is lifted when this step is undone."""
        self._insert("story_history", {"story": id, "content": content, "excluded_photo": excluded_photo})
        self._run(
            """delete from story_history where id in (
                select id from story_history where story = :id order by id desc limit -1 offset :steps)""",
            id=id,
            steps=UNDO_STEPS,
        )

    def last_version(self, id: int) -> Row | None:
        query = "select * from story_history where story = :id order by id desc limit 1"
        return self._first(query, id=id)

    def forget_version(self, version: int) -> None:
        self._run("delete from story_history where id = :id", id=version)

    def set_verdicts(self, id: int, verdicts: Mapping[int, str]) -> None:
        self._run("delete from story_photos where story = :id", id=id)
        self._run(
            """insert into story_photos select :id, p.id, json_extract(v.value, '$[1]')
            from json_each(:verdicts) v join photos p on p.id = json_extract(v.value, '$[0]')""",
            id=id,
            verdicts=list(verdicts.items()),
        )


class Lessons(Store):
    """The social context, which is the shared albums and the approved stories, and the user's edits."""

    def version(self, except_story: int | None) -> object:
        """Changes with everything that a draft depends on, apart from that story itself."""
        query = """select (select version from users where id = :user), count(*), max(id), sum(revision),
            (select count(*) from posts where user = :user and state = 'sent')
            from stories where user = :user and id is not :story"""
        return self._run(query, story=except_story).fetchone()

    def context(
        self, apart_from: Collection[int] = (), link: int | None = None
    ) -> tuple[int, int, dict[int, int]]:
        """How many photos it has, how many of them are people photos, and how many show each person.

        A photo that is among `apart_from`, or was taken in the same second as one, is left out. With a
        `link`, only what was shared at that account counts.
        """
        rows = self._run(
            f"""select id, has_people from photos p where {IS_MEMORY} and id in (
                select photo from albums a join files f on album = a.id
                where a.user = :user and {FILE_IS_SHARED} and (:link is null or link = :link)
                union select photo from stories s join story_photos on story = s.id
                where :link is null and s.user = :user and {IS_APPROVED} and verdict != 'removed'
                union {POSTED_AT_LINK}
            ) and id not in {IDS}
            and coalesce(second not in (
                select second from photos p where id in {IDS} and {IS_TIMED}), true)""",
            ids=list(apart_from),
            link=link,
        ).fetchall()
        with_people = [id for id, has_people in rows if has_people]
        query = f"""select person, count(distinct photo) from faces
            where photo in {IDS} and is_subject group by +person"""
        return len(rows), len(with_people), dict(self._run(query, ids=with_people).fetchall())

    def verdicts(self, limit: int, except_story: int | None = None) -> list[Row]:
        """The latest. A suggestion counts only once its story is approved."""
        return self._rows(
            f"""select photo, verdict, embedding from stories s
            join story_photos on story = s.id join features using (photo)
            where s.user = :user and s.id is not :story and (verdict != 'suggested' or {IS_APPROVED})
            order by s.id desc limit :limit""",
            story=except_story,
            limit=limit,
        )

    def verdict_counts(self) -> dict[str, int]:
        query = "select verdict, count(*) from stories s join story_photos on story = s.id where user = :user"
        return dict(self._run(f"{query} group by verdict").fetchall())

    def people_shifts(self, limit: int, except_story: int | None) -> list[float]:
        query = f"""select people_shift from stories s
            where user = :user and id is not :story and {IS_APPROVED} order by id desc limit :n"""
        return self._column(query, n=limit, story=except_story)
