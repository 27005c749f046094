"""Which photo or video a file holds, and which files and images are missing.

A file row is `gone` while its source does not list it, which an unplugged disk also causes. It is `missing`
too once the source is known to lack it, and `replaced` while the new content at its path awaits analysis.
A row with no photo or video is a tombstone: the user deleted that image, and it must not be imported again.
"""

from collections.abc import Collection
from typing import ClassVar

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.store import Row, Store

USER_ALBUMS = "(select id from albums where user = :user)"


class Identities(Store):
    """The queries call a photo or a video an item, and alias it `m`."""

    FILES: ClassVar[str]  # the table of file rows
    IS_ANALYSED: ClassVar[str]
    IS_IN_STORY: ClassVar[str]
    IS_STILL_NEEDED: ClassVar[str] = "false"  # of the missing file row `old`

    def mark_gone(self, file_ids: Collection[int], gone: bool = True) -> None:
        query = f"update {self.FILES} set gone = :gone where id in {IDS} and gone != :gone and not missing"
        self._run(query, ids=list(file_ids), gone=gone)

    def mark_missing(self, file_ids: Collection[int], replaced: bool = False) -> None:
        self._run(
            f"""update {self.FILES} set missing = true, gone = true, replaced = :replaced, fingerprint = null
            where id in {IDS} and not missing""",
            ids=list(file_ids),
            replaced=replaced,
        )

    def find_tombstone(self, digest: str | None = None, image_hash: str | None = None) -> Row | None:
        query = f"""select image_hash from {self.FILES} where album in {USER_ALBUMS} and {self.NOUN} is null
            and (digest = :digest or image_hash = :image_hash) limit 1"""
        return self._first(query, digest=digest, image_hash=image_hash)

    def has_source_only(self, id: int) -> bool:
        """Return whether item `id` has no uploaded file."""
        return not self._column(f"select 1 from {self.FILES} where {self.NOUN} = :id and path is null", id=id)

    def has_listed_file(self, id: int) -> bool:
        return bool(self._column(f"select 1 from {self.FILES} where {self.NOUN} = :id and not gone", id=id))

    def is_in_story(self, id: int) -> bool:
        return bool(
            self._column(
                f"select 1 from {self.TABLE} m where id = :id and {self.IS_IN_STORY.format('m')}", id=id
            )
        )

    def list_predecessors(self, id: int) -> list[Row]:
        """Return the file rows that item `id` overwrote, newest first, each with its `item` or None."""
        return self._rows(
            f"""select old.{self.NOUN} as item, old.image_hash, m.hidden,
                {self._build_file_test("not gone")} as is_present, {self.IS_ANALYSED} as is_analysed
            from {self.FILES} new cross join {self.FILES} old on old.album = new.album and old.path = new.path
            left join {self.TABLE} m on m.id = old.{self.NOUN}
            where new.{self.NOUN} = :id and not new.missing and old.missing and old.replaced
            order by old.id desc""",
            id=id,
        )

    def list_absent(self, image_hash: str) -> list[Row]:
        """Return the items with `image_hash` of which no file is listed, oldest first."""
        query = f"""select id, name from {self.TABLE} m
            where user = :user and image_hash = :image_hash and not {self._build_file_test("not gone")}
            order by id"""
        return self._rows(query, image_hash=image_hash)

    def find_twin(self, id: int) -> int | None:
        """Return an item that has a file, and the image and capture time of item `id`."""
        query = f"select ({self._build_twin_query()}) from {self.TABLE} m where id = :id and user = :user"
        return next(iter(self._column(query, id=id)), None)

    def list_mergeable(self) -> list[tuple[int, int]]:
        """Return each item with no listed file, paired with a newer twin that no story holds."""
        twin = self._build_twin_query(f"t.id > m.id and not {self.IS_IN_STORY.format('t')}")
        query = f"""select * from (select id, ({twin}) as twin from {self.TABLE} m
            where id in ({self._build_item_query("gone")})
            and not {self._build_file_test("not gone")} order by id)
            where twin not null"""
        return list(self._run(query))

    def move_files(self, source: int, target: int) -> None:
        """Give item `source`'s files to item `target`, whose own files become missing."""
        self.mark_missing(self._column(f"select id from {self.FILES} where {self.NOUN} = :id", id=target))
        query = f"update {self.FILES} set {self.NOUN} = :target where {self.NOUN} = :source"
        self._run(query, source=source, target=target)

    def delete_superseded_files(self) -> list[int]:
        """Delete the missing file rows that no longer serve, and return their items.

        The row of an item that is back elsewhere stays in an excluded album, so that a move lifts nothing.
        """
        is_missing = f"album in {USER_ALBUMS} and missing"
        self._run(f"""update {self.FILES} as old set replaced = false where {is_missing} and replaced
            and not exists ({self._build_successor_query(f"not {self.IS_ANALYSED}")})""")
        self._run(f"""delete from {self.FILES} where {is_missing} and {self.NOUN} is null
            and (digest = '' or digest in (select digest from {self.FILES}
                where album in {USER_ALBUMS} and {self.NOUN} is null and not missing))""")
        return self._column(f"""delete from {self.FILES} as old
            where {is_missing} and not {self.IS_STILL_NEEDED} and (
            exists (select 1 from {self.FILES} f where f.{self.NOUN} = old.{self.NOUN} and not f.missing
                and (f.album = old.album or not (select hidden from albums where id = old.album)))
            or exists (select 1 from {self.TABLE} m
                where m.id = old.{self.NOUN} and not {self.IS_ANALYSED} and not m.hidden)
            ) returning {self.NOUN}""")

    def list_renamed(self, ids: Collection[int]) -> list[tuple[int, str]]:
        """Return each of `ids` with the name of its first file, where no file has the item's name."""
        is_named = "not missing and substr('/' || f.name, -length(m.name) - 1) = '/' || m.name"
        query = f"""select m.id, min(f.name) from {self.TABLE} m join {self.FILES} f on f.{self.NOUN} = m.id
            where m.id in {IDS} and not f.missing and not {self._build_file_test(is_named)} group by m.id"""
        return list(self._run(query, ids=list(ids)))

    def update_missing(self) -> list[int]:
        """Set each item's `missing` from its file rows, and return the items that changed.

        An item is not missing while the content that overwrote it awaits analysis, or while a story that
        holds it can read a twin.
        """
        is_awaited = f"""exists (select 1 from {self.FILES} old where old.{self.NOUN} = item.id and replaced
            and exists ({self._build_successor_query("m.pending")}))"""
        is_missing = f"""(not {is_awaited} and exists (select 1 from {self.TABLE} m where m.id = item.id
            and not {self._build_file_test("not missing")}
            and not ({self.IS_IN_STORY.format("m")} and exists ({self._build_twin_query()}))))"""
        return self._column(f"""update {self.TABLE} as item set missing = not missing
            where id in ({self._build_item_query("missing")}
                union select id from {self.TABLE} where user = :user and missing)
            and missing != {is_missing} returning id""")

    def list_missing_files(self, album: int) -> list[int]:
        """Return the ids of `album`'s file rows whose item is missing."""
        query = f"""select f.id from {self.FILES} f join {self.TABLE} m on m.id = f.{self.NOUN}
            where f.album = :album and f.missing and m.missing and m.user = :user"""
        return self._column(query, album=album)

    def _build_file_test(self, condition: str, alias: str = "m") -> str:
        return f"exists (select 1 from {self.FILES} f where f.{self.NOUN} = {alias}.id and {condition})"

    def _build_item_query(self, condition: str) -> str:
        return f"select {self.NOUN} from {self.FILES} where album in {USER_ALBUMS} and {condition}"

    def _build_successor_query(self, condition: str) -> str:
        """Return a query for the item at the path of file row `old`."""
        return f"""select 1 from {self.FILES} new join {self.TABLE} m on m.id = new.{self.NOUN}
            where new.album = old.album and new.path = old.path and not new.missing and {condition}"""

    def _build_twin_query(self, condition: str = "true") -> str:
        return f"""select t.id from {self.TABLE} t where t.user = m.user and t.image_hash = m.image_hash
            and t.id != m.id and t.taken_at is m.taken_at and {self._build_file_test("not gone", "t")}
            and {condition} order by t.id limit 1"""


IS_REJECTED = "exists (select 1 from json_each({}.said) where json_extract(value, '$.rating') = -1)"


class PhotoIdentities(Identities):
    TABLE, NOUN, FILES = "photos", "photo", "files"
    IS_ANALYSED = "(m.kind not null)"
    IS_IN_STORY = "exists (select 1 from story_photos where photo = {}.id and verdict != 'removed')"
    # Until it is known whether the photo's new file has a sidecar too.
    IS_STILL_NEEDED = f"""({IS_REJECTED.format("old")}
        and exists (select 1 from files where photo = old.photo and not missing and not matched))"""

    def delete_superseded_files(self) -> list[int]:
        """A photo is excluded if its file has moved away from the sidecar or directory that rejected it."""
        is_rejected = f"not missing and (not matched or {IS_REJECTED.format('f')})"
        self._run(f"""update photos as m set hidden = true
            where id in ({self._build_item_query(f"missing and {IS_REJECTED.format('files')}")})
            and not hidden
            and {self._build_file_test("not missing")} and not {self._build_file_test(is_rejected)}""")
        return super().delete_superseded_files()


class VideoIdentities(Identities):
    TABLE, NOUN, FILES = "videos", "video", "video_files"
    IS_ANALYSED = "(m.record not null)"
    IS_IN_STORY = """exists (select 1 from stories s, json_each(s.content, '$.clips') clip
        where s.user = :user and clip.value = {}.id)"""

    def list_unhashed(self) -> list[int]:
        """Return the analysed videos that have no `image_hash`."""
        return self._column(
            "select id from videos where user = :user and image_hash is null and record not null"
        )
