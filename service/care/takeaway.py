"""One user's data as a zip. It is made piece by piece, since it can be larger than the free disk."""

import io
import json
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from photoplay.analysis.memory import reserve_for_render
from photoplay.analysis.origin.names import normal
from photoplay.service.care.quarantine import list_export_files
from photoplay.service.memory_limits import ZIP_BYTES
from photoplay.storage.library import Library, Site
from photoplay.storage.library.belongings import TABLES
from photoplay.storage.library.store import NotFound, Row

PIECE = 2**20
LONGEST_NAME = 200  # bytes; file systems take 255
READ_ME = """This is what Photoplay holds for one account.

albums/   What you uploaded, byte for byte, with its location and other metadata. A file that is in several
          albums is under the first. Watched folders and linked accounts keep their own files.
stories/  Each story's music, and its book and film if they were made in the last week.
data/     Albums, photos, people, stories and settings, as JSON. Rows refer to each other by id, and a
          row's "file" is its path in this zip.
quarantine/  Your uploads that the database has no record of, if there are any.

Passwords, tokens, share links and the addresses of notifications are left out. So is what Photoplay can
work out again from the pictures: thumbnails, clips, and the numbers that describe a picture or a face.
"""


class Pipe(io.RawIOBase):
    """Holds what was written until it is taken."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def takeaway(home: Path, user: int) -> Iterator[bytes]:
    """It has its own connection, since it outlasts the request that began it."""
    pipe = Pipe()
    with closing(Site(home)) as site, ZipFile(pipe, "w") as archive:
        for name, content in _entries(site.library(user)):
            entry = ZipInfo(name, time.localtime()[:6])
            # Some unzippers cannot find the end of a stored entry whose size comes after it.
            entry.compress_type, entry.compress_level = ZIP_DEFLATED, 6 if name.startswith("data/") else 0
            with content:
                entry.file_size = content.seek(0, io.SEEK_END)
                content.seek(0)
                with archive.open(entry, "w") as copy:
                    for piece in iter(partial(content.read, PIECE), b""):
                        copy.write(piece)
                        yield pipe.take()
    yield pipe.take()


def _entries(library: Library) -> Iterator[tuple[str, IO[bytes]]]:
    with reserve_for_render(ZIP_BYTES):
        stored_files, compressed_tables = _read_snapshot(library)
    yield "Read me.txt", io.BytesIO(READ_ME.encode())
    taken, paths = set[str](), defaultdict[str, dict[int, str]](dict)
    for table, id, folder, name, file in stored_files:
        with suppress(FileNotFoundError, NotFound):  # deleted meanwhile
            content = file.open("rb") if file else io.BytesIO(library.music.get(id)["content"])
            paths[table][id] = _free_path(folder, name, taken)
            yield paths[table][id], content
    for name, quarantined_file in list_export_files(library).items():
        with suppress(FileNotFoundError):  # imported or deleted concurrently
            yield f"quarantine/{name}", quarantined_file.open("rb")
    for table, compressed_rows in compressed_tables.items():
        yield f"data/{table}.json", io.BytesIO(_format_table(compressed_rows, paths[table]))


type Stored = tuple[
    str, int, str, str, Path | None
]  # its table and id, its directory and name, its file if any


def _read_snapshot(library: Library) -> tuple[list[Stored], dict[str, bytes]]:
    """Return the files to export, and each table's rows compressed, since a paused download keeps them."""
    with library.belongings.reading():
        tables = {table: list(library.belongings.rows(table)) for table in TABLES}
    stored_files = [*_uploads(library, tables), *_keepsakes(library, tables)]
    return stored_files, {
        table: zlib.compress(json.dumps(rows).encode(), 1) for table, rows in tables.items()
    }


def _format_table(compressed_rows: bytes, paths: dict[int, str]) -> bytes:
    """Return the rows as JSON, each with its "file" from `paths`, which is keyed by id."""
    rows = json.loads(zlib.decompress(compressed_rows))
    for row in rows:
        if row.get("id") in paths:
            row["file"] = paths[row["id"]]
    return json.dumps(rows, indent=1, ensure_ascii=False).encode(errors="replace")


def _uploads(library: Library, tables: dict[str, list[Row]]) -> Iterable[Stored]:
    folders = {album["id"]: f"albums/{album['id']} {_safe(album['name'])}" for album in tables["albums"]}
    for noun, files, stored in (
        ("photo", "files", library.pictures.original),
        ("video", "video_files", library.pictures.video),
    ):
        first = {file[noun]: file for file in reversed(tables[files]) if file["path"] is None}
        for row in tables[f"{noun}s"]:
            row["file"] = None
            if file := first.get(row["id"]):
                yield f"{noun}s", row["id"], folders[file["album"]], row["name"], stored(row["id"])


def _keepsakes(library: Library, tables: dict[str, list[Row]]) -> Iterable[Stored]:
    for row in tables["renders"]:
        if row["state"] == "done" and row["story"]:
            name = "book.pdf" if row["kind"] == "pdf" else "film.mp4"
            yield "renders", row["id"], f"stories/{row['story']}", name, library.pictures.rendered(row["id"])
    for row in tables["music"]:
        yield "music", row["id"], f"stories/{row['story']}", row["name"], None


def _free_path(folder: str, name: str, taken: set[str]) -> str:
    """Unlike any other, even on a disk that ignores case."""
    suffix = PurePosixPath(name).suffix[:10]
    stem, suffix = _safe(name.removesuffix(suffix)), suffix and f".{_safe(suffix)}"
    path, number = f"{folder}/{stem}{suffix}", 1
    while normal(path) in taken:
        path = f"{folder}/{stem} ({(number := number + 1)}){suffix}"
    taken.add(normal(path))
    return path


def _safe(name: str) -> str:
    """One part of a path, on any system."""
    short = name.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "-", short).strip(". ") or "unnamed"
