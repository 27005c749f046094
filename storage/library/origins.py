"""What is said of photos beyond their bytes: the notes that came with them, and their cameras' shifts."""

import time
from collections.abc import Collection, Iterable

from photoplay.storage.library.conditions import IDS, IS_UNMATCHED
from photoplay.storage.library.store import Row, Store


class StoredNotes(Store):
    """Callers have checked that the albums are the user's."""

    def fingerprints(self, album: int) -> dict[str, str]:
        return dict(self._run("select name, fingerprint from notes where album = :album", album=album))

    def save(self, album: int, name: str, fingerprint: str, kind: str | None, content: str | None) -> None:
        columns = {"album": album, "name": name, "fingerprint": fingerprint, "kind": kind, "content": content}
        self._insert("notes", columns, "replace")

    def remove(self, album: int, names: Iterable[str]) -> None:
        self._run(f"delete from notes where album = :album and name in {IDS}", album=album, ids=list(names))

    def contents(self, album: int, *kinds: str) -> dict[str, str]:
        query = f"""select name, content from notes
            where album = :album and kind not null and (:all or kind in {IDS})"""
        return dict(self._run(query, album=album, ids=list(kinds), all=not kinds))

    def get_contents_by_name(self, album: int, names: Iterable[str]) -> dict[str, str]:
        query = f"select name, content from notes where album = :album and kind not null and name in {IDS}"
        return dict(self._run(query, album=album, ids=list(names)))

    def unmatch(self, album: int) -> None:
        self._run(
            "update files set matched = false where album = :album and matched and not missing", album=album
        )

    def unmatched_albums(self) -> list[int]:
        return self._column(f"select id from albums a where user = :user and {IS_UNMATCHED}")

    def unmatched_files(self, album: int) -> list[Row]:
        query = """select id, name, path, photo, said, shared from files indexed by files_unmatched
            where album = :album and not matched"""
        return self._rows(query, album=album)

    def file_names(self, album: int) -> list[str]:
        return self._column("select name from files where album = :album and not missing", album=album)

    def match(self, file: int, said: str, shared: bool | None) -> None:
        query = "update files set matched = true, said = :said, shared = :shared where id = :id"
        self._run(query, id=file, said=said, shared=shared)


class Origins(Store):
    """What a photo's time, place and rating are settled from."""

    def files_of(self, photos: Collection[int]) -> list[Row]:
        """For each photo, the shortest name first."""
        query = f"""select photo, album, path, name, said, remote from files where photo in {IDS}
            order by photo, length(name), name"""
        return self._rows(query, ids=list(photos))

    def own(self, photos: Collection[int]) -> dict[int, str]:
        """What each file says of itself."""
        query = f"""select photo, json_extract(cast(record as text), '$.metadata') from features
            where photo in {IDS}"""
        return dict(self._run(query, ids=list(photos)))

    def settled(self, photos: Collection[int]) -> dict[int, str]:
        query = f"select id, metadata from photos where id in {IDS} and metadata not null order by id"
        return dict(self._run(query, ids=list(photos)))

    def embeddings(self, photos: Collection[int]) -> dict[int, bytes]:
        return dict(
            self._run(f"select photo, embedding from features where photo in {IDS}", ids=list(photos))
        )

    def between(self, first: float, last: float) -> list[int]:
        query = "select id from photos where user = :user and second between :first and :last"
        return self._column(query, first=first, last=last)

    def companions(self, photos: Collection[int], seconds: float, limit: int) -> list[int]:
        """The latest of those with a camera's time that share an album with these, or arrived lately."""
        return self._column(
            f"""select id from photos p where +user = :user and camera not null and (arrived_at > :since
                or exists (select 1 from files where photo = p.id
                    and +album in (select album from files where photo in {IDS})))
            order by id desc limit :limit""",
            ids=list(photos),
            since=time.time() - seconds,
            limit=limit,
        )


class Shifts(Store):
    TABLE, NOUN = "shifts", "shift"

    def all(self) -> list[Row]:
        """The user's own first, and the latest first among them."""
        return self._rows("select * from shifts where user = :user order by given desc, id desc")

    def photos_of(self, camera: str, first: float, last: float) -> list[int]:
        query = """select id from photos
            where user = :user and camera = :camera and clock between :first and :last"""
        return self._column(query, camera=camera, first=first, last=last)

    def cameras(self, photos: Collection[int]) -> list[Row]:
        """Of these photos: one for each camera, and another wherever its shift differs."""
        return self._rows(
            f"""select camera, cast(shift as integer) as shift, count(*) as photos,
                min(clock) as first, max(clock) as last,
                max(exists (select 1 from shifts s where s.user = :user and s.camera = p.camera and given
                    and clock between s.first and s.last)) as given
            from photos p where id in {IDS} and +user = :user and camera not null
            group by camera, shift order by photos desc, camera""",
            ids=list(photos),
        )
