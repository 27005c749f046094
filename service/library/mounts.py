"""Telling a file that was deleted from one whose disk is unplugged."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from photoplay.connectors.listing import Found
from photoplay.connectors.photos_library import find_photos_library
from photoplay.storage.library.store import Row


class Mounts:
    """The mount points below which a watched album's files have been seen. They are kept as its cursor."""

    def __init__(self, album: Row, found: Found, known: Iterable[str]) -> None:
        self._directory = Path(album["folder"])
        files = [file for kind in found for file in kind]
        folders = {file.file.parent for file in files}
        above = {parent for folder in folders for parent in (folder, *folder.parents)}
        earlier = set(map(Path, json.loads(album["cursor"] or "[]")))
        mounted = set(filter(os.path.ismount, above | earlier))
        # One that no file is missing from is forgotten: they have been moved off that disk.
        missing = list(map(Path, set(known) - {file.path for file in files}))
        self.away = sorted(p for p in earlier - mounted if any(file.is_relative_to(p) for file in missing))
        self._points = sorted({*mounted, *self.away})
        self.cursor = json.dumps(list(map(str, self._points)))

    def was_deleted(self, file: Path) -> bool:
        """Return whether the unlisted `file` has left the album, rather than being out of reach."""
        if not file.is_relative_to(self._directory):  # the album has followed its directory to a new path
            return True
        if find_photos_library(str(file)):  # it is never listed
            return True
        if all(os.path.ismount(point) for point in self._points if file.is_relative_to(point)):
            with suppress(OSError):
                return _is_gone(file) and any(self._directory.iterdir())
        return False


def _is_gone(path: Path) -> bool:
    """`Path.exists` says the same of a disk that fails."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return True
    return False
