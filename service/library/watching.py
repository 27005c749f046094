"""Watched folders. They are only ever read, and links inside them are not followed."""

import errno
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.listing import Found, SourceError, list_sources
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.worker import digest_of
from photoplay.service.errors import Forbidden
from photoplay.service.gathering import note_in
from photoplay.service.library.directories import check_allowed, end_access
from photoplay.service.library.identity import reconcile_files
from photoplay.service.library.intake import Seen, take_in
from photoplay.service.library.mounts import Mounts
from photoplay.service.library.notes import keep_notes, leftovers, note_troubles
from photoplay.service.text import printable
from photoplay.service.videos.companions import stems_of
from photoplay.service.videos.intake import watch_video
from photoplay.storage.library import Library
from photoplay.storage.library.identity import Identities
from photoplay.storage.library.store import NotFound, Row

MIN_PAUSE = 10  # seconds between two scans of a folder
PAUSE_PER_FILE = 0.01
UNPLUGGED = (errno.ENOENT, errno.EIO, errno.ENODEV, errno.ENXIO, errno.EACCES, errno.ESTALE, errno.ENOTCONN)


def scan(library: Library, album: Row, stop: Event) -> None:
    """Bring an album in step with its folder. A folder that is missing or empty is unplugged, not deleted."""
    id, start = album["id"], time.time()
    known, known_videos = library.files.watched_in(id), library.video_files.watched_in(id)
    source_problem = None
    try:
        check_allowed(library, album["folder"])
        found = list_sources([Path(album["folder"])], follow_links=False, sought="pictures or videos")
    except Forbidden as error:
        end_access(library, id)
        library.albums.change(id, problem=str(error), **_times(start, MIN_PAUSE))
        return
    except SourceError as error:
        found, source_problem = Found([], [], []), printable(str(error))
    mounts = Mounts(album, found, [*known, *known_videos])
    library.albums.change(id, cursor=mounts.cursor)
    # Before any new file is analysed, which then finds the item whose file it replaces.
    _mark_unlisted(library.photos.identities, known, found.pictures)
    _mark_unlisted(library.videos.identities, known_videos, found.videos)
    absent_notes = _read_notes(library, id, found.notes)
    troubles = [printable(f"{point}: its disk is not mounted") for point in mounts.away]
    troubles += note_troubles(library, id)
    troubles += _read_files(library, id, found.pictures, known, partial(_read, library, album), stop)
    stems = stems_of(picture.path for picture in found.pictures) if found.videos else set()
    read_video = partial(watch_video, library, id, stems=stems)
    troubles += _read_files(library, id, found.videos, known_videos, read_video, stop)
    if stop.is_set():
        return
    # After the new files, so that an item that has only moved is never missing.
    for items, absent in ((library.photos, known), (library.videos, known_videos)):
        deleted = [file["id"] for path, file in absent.items() if mounts.was_deleted(Path(path))]
        items.identities.mark_missing(deleted)
    reconcile_files(library)
    keep_notes(library, id, {}, [name for name in absent_notes if mounts.was_deleted(Path(name))])
    _retry_reachable(library, id)
    problem = source_problem or (f"Not read: {len(troubles)}, such as {troubles[0]}." if troubles else None)
    if problem != album["problem"]:
        library.queue.retry(id)
        library.videos.retry()
    pause = max(MIN_PAUSE, PAUSE_PER_FILE * (len(found.pictures) + len(found.notes) + len(found.videos)))
    library.albums.change(id, problem=problem, **_times(start, pause))


def _mark_unlisted(items: Identities, known: dict[str, Row], listed: Sequence[SourceFile]) -> None:
    """Set `gone` on each of the `known` file rows, by whether its path is `listed`."""
    paths = {file.path for file in listed}
    for is_gone in (True, False):
        ids = [row["id"] for path, row in known.items() if (path not in paths) == is_gone != row["gone"]]
        if ids:
            items.mark_gone(ids, is_gone)


def _read_files(
    library: Library,
    album: int,
    files: Sequence[SourceFile],
    known: dict[str, Row],
    read: Callable[[SourceFile, Row | None], None],
    stop: Event,
) -> list[str]:
    """Call `read` with each file and its row, which is removed from `known`. Return the errors."""
    new = [printable(file.path) for file in files if file.path not in known]
    ignored, errors = leftovers(library, album, new) if new else set(), []
    for file in files:
        if stop.is_set():
            break
        if printable(file.path) not in ignored:
            try:
                read(file, known.pop(file.path, None))
            except UnreadableFile as error:
                errors.append(printable(f"{file.name}: {error}"))
    return errors


def _retry_reachable(library: Library, album: int) -> None:
    """The disk may have been away only between two scans, just when these were to be analysed."""
    for file in library.site.upkeep.failed_files(album, list(map(os.strerror, UNPLUGGED))):
        with suppress(UnreadableFile, NotFound):
            SourceFile.at(os.fsdecode(file["path"])).read()
            library.photos.change(file["photo"], pending=True)


def _times(start: float, pause: float) -> dict[str, float]:
    return {"scanned_at": start, "next_scan": time.time() + pause}


def _read(library: Library, album: Row, picture: SourceFile, known: Row | None) -> None:
    fingerprint = picture.fingerprint()
    if not known or known["fingerprint"] != fingerprint:
        seen = Seen(picture.path, picture.path.replace(os.sep, "/"), digest_of(picture.read()), fingerprint)
        take_in(library, album["id"], seen, fresh=album["scanned_at"] > 0)


def _read_notes(library: Library, album: int, files: Sequence[SourceFile]) -> list[str]:
    """Store the sidecars that have changed, and return the names of those that are no longer listed."""
    known, changed = library.notes.fingerprints(album), {}
    for file in files:
        with suppress(UnreadableFile):  # it has just gone
            if known.pop(name := printable(file.path), None) != (fingerprint := file.fingerprint()):
                changed[name] = fingerprint, note_in(name, file.read)
    keep_notes(library, album, changed)
    if changed:
        library.videos.unsettle(album)
    return list(known)
