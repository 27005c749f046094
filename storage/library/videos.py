"""Videos, and the files that put them into albums."""

import os
from collections.abc import Collection, Sequence

from photoplay.storage.library.conditions import IDS, PAGE
from photoplay.storage.library.identity import VideoIdentities
from photoplay.storage.library.store import Row, Store

MARGIN = 3 * 3600  # seconds from a story's photos within which a video is of the same event
IN_ALBUM = "exists (select 1 from video_files f join albums a on a.id = f.album where f.video = v.id and {})"
DESCRIBED = f"""select v.*, (v.rating is -1 or v.hidden or {IN_ALBUM.format("a.hidden")}
    or exists (select 1 from periods d
        where d.user = v.user and substr(v.taken_at, 1, 10) between d.first_day and d.last_day)) as barred
    from videos v where user = :user"""


class Videos(Store):
    TABLE, NOUN = "videos", "video"

    @property
    def identities(self) -> VideoIdentities:
        return VideoIdentities(self._database, self._user)

    def described(self, id: int) -> Row:
        return self._one(f"{DESCRIBED} and id = :id", id=id)

    def among(self, ids: Collection[int]) -> list[Row]:
        return self._rows(f"{DESCRIBED} and id in {IDS} order by second nulls last, id", ids=list(ids))

    def page(self, limit: int, offset: int, album: int | None = None) -> list[Row]:
        """The best first."""
        query = f"""{DESCRIBED} and not v.missing
            and (:album is null or {IN_ALBUM.format("a.id = :album and not f.missing")})
            order by appeal desc, id {PAGE}"""
        return self._rows(query, limit=limit, offset=offset, album=album)

    def near(self, photos: Collection[int], album: int | None) -> list[int]:
        """Those of the album, those filmed among these photos, and the undated ones of the photos' albums."""
        beside = f"v.second is null and a.id in (select album from files where photo in {IDS})"
        return self._column(
            f"""select id from videos v where user = :user and not v.missing and (
                {IN_ALBUM.format(f"(a.id = :album or ({beside}))")}
                or exists (select 1 from photos p where p.user = :user and +p.id in {IDS}
                    and p.second between v.second - {MARGIN} and v.second + {MARGIN}))""",
            ids=list(photos),
            album=album,
        )

    def with_digest(self, digest: str) -> int | None:
        query = "select id from videos where user = :user and digest = :digest"
        return next(iter(self._column(query, digest=digest)), None)

    def ids(self) -> list[int]:
        return self._column("select id from videos where user = :user")

    def users_with_work(self) -> list[int]:
        """Across all users."""
        return self._column("select distinct user from videos where pending or unsettled")

    def next_pending(self) -> Row | None:
        query = "select * from videos where user = :user and (pending or unsettled) and pending limit 1"
        return self._first(query)

    def unsettled(self) -> list[Row]:
        return self._rows("select * from videos where user = :user and (pending or unsettled) and unsettled")

    def unsettle(self, album: int) -> None:
        query = """update videos set unsettled = true
            where record not null and id in (select video from video_files where album = :album)"""
        self._run(query, album=album)

    def add_outdated(self, model: str) -> None:
        """Queue the face search of each analysed video that was not searched with `model`."""
        query = """update videos set pending = true
            where user = :user and record not null and face_model is not :model"""
        self._run(query, model=model)

    def retry(self) -> None:
        self._run("update videos set pending = true where user = :user and may_pass")

    def photos_around(self, second: float, limit: int) -> list[str]:
        """What is settled of the photos nearest in time, to either side."""
        queries = (
            f"""select * from (select metadata from photos where user = :user and second {side} :second
                and metadata not null order by second {order} limit :limit)"""
            for side, order in (("<", "desc"), (">=", "asc"))
        )
        return self._column(" union all ".join(queries), second=second, limit=limit)

    def drop_unfiled(self, ids: Collection[int]) -> list[int]:
        """Deletes those of them that no album holds, and says which."""
        query = f"""delete from videos where id in {IDS} and +user = :user
            and not exists (select 1 from video_files where video = videos.id) returning id"""
        return self._column(query, ids=list(ids))

    def uploaded(self) -> set[int]:
        query = (
            "select video from video_files join videos v on v.id = video where user = :user and path is null"
        )
        return set(self._column(query))


class VideoFiles(Store):
    """Callers have checked that the albums and videos are the user's."""

    def save(self, album: int, path: str | None = None, **columns: object) -> None:
        self._insert(
            "video_files", {"album": album, "path": path and os.fsencode(path), **columns}, "replace"
        )

    def of(self, video: int, with_missing: bool = False) -> list[Row]:
        """Uploads first."""
        query = """select * from video_files where video = :id and (:with_missing or not missing)
            order by path, length(name), name"""
        rows = self._rows(query, id=video, with_missing=with_missing)
        return [row | {"path": row["path"] and os.fsdecode(row["path"])} for row in rows]

    def watched_in(self, album: int) -> dict[str, Row]:
        query = "select * from video_files where album = :album and path is not null and not missing"
        rows = self._rows(query, album=album)
        return {os.fsdecode(row["path"]): row for row in rows}

    def uploaded_in(self, album: int) -> list[Row]:
        return self._rows("select * from video_files where album = :album and path is null", album=album)

    def ids_in(self, album: int) -> list[int]:
        return self._column("select id from video_files where album = :album", album=album)

    def remove(self, ids: Sequence[int]) -> set[int]:
        """Returns their videos."""
        videos = self._column(f"delete from video_files where id in {IDS} returning video", ids=list(ids))
        return set(filter(None, videos))

    def forget(self, ids: Sequence[int]) -> set[int]:
        """Likewise, but a watched file keeps its row, so that the next scan does not bring its video back."""
        videos = self._column(f"select video from video_files where id in {IDS}", ids=list(ids))
        self._run(f"delete from video_files where id in {IDS} and path is null", ids=list(ids))
        self._run(
            f"""update video_files set video = null,
                image_hash = (select image_hash from videos where id = video) where id in {IDS}""",
            ids=list(ids),
        )
        return set(filter(None, videos))
