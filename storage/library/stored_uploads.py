"""The rows that describe uploaded originals, in a library of any released format."""

from collections.abc import Collection
from dataclasses import dataclass

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.pictures import UploadKind
from photoplay.storage.library.store import Store


@dataclass(frozen=True)
class Upload:
    user: int
    kind: UploadKind
    id: int
    name: str
    digest: str  # the SHA-256 of the stored file


class UploadRepository(Store):
    def has_table(self, kind: UploadKind) -> bool:
        return bool(self._database.table(f"{kind}s").exists())

    def list_ids_in(self, kind: UploadKind, album: int) -> list[int]:
        """Return the photos or videos that were uploaded into `album`."""
        return self._column(
            f"""select {kind} from {"files" if kind == "photo" else "video_files"} f
            join albums a on a.id = f.album where a.id = :album and a.user = :user and f.path is null""",
            album=album,
        )

    def get_uploads(self, kind: UploadKind, ids: Collection[int]) -> list[Upload]:
        query = f"select user, id, name, digest from {kind}s where id in {IDS} and +user = :user order by id"
        return [Upload(kind=kind, **row) for row in self._rows(query, ids=list(ids))]
