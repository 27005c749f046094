"""Albums, and the files that put photos into them."""

import os
from collections.abc import Collection, Sequence

from photoplay.storage.library.conditions import FILE_IS_SHARED, IDS, PAGE, cover
from photoplay.storage.library.store import Row, Store

# A camera roll is too large to rank for every page.
COVER = cover("select photo from files where album = album.id and not missing order by photo desc limit 300")
DESCRIBED = f"""select album.*,
    (select count(distinct photo) from files where album = album.id and not missing) as photos,
    (select count(distinct video) from video_files where album = album.id and not missing) as videos,
    (select count(distinct photo) from files f join photos p on p.id = photo
        where album = album.id and f.missing and p.missing)
    + (select count(distinct video) from video_files f join videos v on v.id = video
        where album = album.id and f.missing and v.missing) as missing,
    {COVER} as cover"""


class Albums(Store):
    TABLE, NOUN = "albums", "album"

    def described(self, id: int) -> Row:
        return self._one(f"{DESCRIBED} from albums album where id = :id and user = :user", id=id)

    def page(self, limit: int, offset: int) -> list[Row]:
        query = f"{DESCRIBED} from (select * from albums where user = :user order by id desc {PAGE}) album"
        return self._rows(query, limit=limit, offset=offset)

    def untold(self, limit: int) -> list[Row]:
        """The latest albums that have no story, and in which no event was found."""
        return self._rows(
            f"""{DESCRIBED} from (select * from albums a where user = :user and not hidden
                and exists (select 1 from files f where album = a.id and not missing and not {FILE_IS_SHARED})
                and not exists (select 1 from wanted where album = a.id and tries = 0)
                and not exists (select 1 from stories where album = a.id)
                and not exists (select 1 from files f join photos p on p.id = f.photo
                    where f.album = a.id and (p.event is not null or p.pending or p.unplaced))
                order by id desc limit :limit) album""",
            limit=limit,
        )

    def exported(self, id: int) -> Row:
        """How many of its photos are from an export, and how many of those were shared."""
        query = """select count(distinct photo) as photos, count(distinct iif(shared, photo, null)) as shared
            from files where album = :id and shared not null and not missing"""
        return self._one(query, id=id)

    def hidden(self) -> list[Row]:
        return self._rows("select id, name from albums where user = :user and hidden order by id")

    def watched(self) -> list[Row]:
        return self._rows("select * from albums where user = :user and folder is not null")

    def holding(self, photo: int) -> list[Row]:
        return self._rows(
            """select distinct a.id, a.name from files f join albums a on a.id = f.album
            where f.photo = :photo and a.user = :user""",
            photo=photo,
        )


class Files(Store):
    """Callers have checked that the albums and photos are the user's."""

    def add_upload(self, album: int, photo: int, digest: str, name: str) -> bool:
        """False if it is uploaded already. Each of its names is kept, since each may have a sidecar."""
        query = "select name from files where album = :album and photo = :photo and path is null"
        if name not in (names := self._column(query, album=album, photo=photo)):
            self._insert("files", {"album": album, "photo": photo, "digest": digest, "name": name})
        return not names

    def save_watched(self, album: int, path: str, **columns: object) -> None:
        self._insert("files", {"album": album, "path": os.fsencode(path), **columns}, "replace")

    def at(self, album: int, path: str) -> Row | None:
        query = "select * from files where album = :album and path = :path and not missing"
        return self._first(query, album=album, path=os.fsencode(path))

    def watched_in(self, album: int) -> dict[str, Row]:
        query = "select * from files where album = :album and path is not null and not missing"
        rows = self._rows(query, album=album)
        return {os.fsdecode(row["path"]): row for row in rows}

    def paths_of(self, photo: int) -> list[str | None]:
        """None, which comes first, stands for the uploaded copy."""
        paths = self._column(
            """select distinct path from files
            where photo = :photo and remote is null and not missing order by path""",
            photo=photo,
        )
        return [path and os.fsdecode(path) for path in paths]

    def albums_of(self, photos: Collection[int]) -> list[int]:
        return self._column(f"select distinct album from files where photo in {IDS}", ids=list(photos))

    def ids_in(self, album: int) -> list[int]:
        return self._column("select id from files where album = :album", album=album)

    def remove(self, ids: Sequence[int]) -> list[int]:
        """Returns their photos."""
        photos = self._column(f"delete from files where id in {IDS} returning photo", ids=list(ids))
        return [photo for photo in set(photos) if photo]

    def forget(self, photos: Sequence[int]) -> list[int]:
        """A watched file keeps its row, so that the next scan does not bring the photo back."""
        self._run(f"delete from files where photo in {IDS} and path is null", ids=list(photos))
        self._run(
            f"""update files set photo = null, said = '[]',
                image_hash = (select image_hash from photos where id = photo) where photo in {IDS}""",
            ids=list(photos),
        )
        return list(photos)
