"""What an uploaded sidecar or export says of a photo or a video is deleted with it.

Those of a watched folder or a linked account follow their source instead.
"""

from collections import Counter
from collections.abc import Iterable

import msgspec

from photoplay.analysis.origin.matching import Notes
from photoplay.analysis.origin.names import normal
from photoplay.analysis.origin.notes import decode_notes
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def forget_notes(library: Library, files: Iterable[Row]) -> None:
    """Before these files are removed. A sidecar that another file needs stays."""
    uploads = [file for file in files if file["path"] is None]
    for album in {file["album"] for file in uploads}:
        with library.writing():
            _forget(library, album, Counter(file["name"] for file in uploads if file["album"] == album))


def _forget(library: Library, album: int, gone: Counter[str]) -> None:
    if not (stored := decode_notes(library.notes.contents(album))):
        return
    videos = (file["name"] for file in library.video_files.uploaded_in(album))
    names = Counter([*library.notes.file_names(album), *videos])
    left = Notes(stored, names, RAW_SUFFIXES).without(gone, names - gone)
    for name in (name for name in stored if normal(name) in left):
        if note := left[normal(name)]:
            library.notes.save(album, name, "", note.kind, msgspec.json.encode(note).decode())
        else:
            library.notes.remove(album, [name])
