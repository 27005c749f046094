"""Keeping an album in step with a linked account.

Listing notes what is wanted, and fetching works through those notes, so a sync resumes wherever it was cut.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from threading import Event
from typing import cast

import msgspec

from photoplay.connectors.accounts.protocols import Account, Context, Source
from photoplay.connectors.accounts.records import Listing, RemotePhoto, decode_photo
from photoplay.connectors.errors import GiveUp, RetryLater, ServiceError
from photoplay.service.analysing.worker import digest_of
from photoplay.service.errors import DiskFull
from photoplay.service.gathering import note_in
from photoplay.service.library.identity import reconcile_files
from photoplay.service.library.intake import Seen, take_in
from photoplay.service.library.notes import keep_notes, leftovers, note_troubles
from photoplay.service.library.uploads import check_room
from photoplay.service.links.connection import connected, pause_after
from photoplay.service.links.downloads import AT_ONCE, downloads
from photoplay.service.posting.journal import posted_ids
from photoplay.service.settings import Settings
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

FULL_LISTING = 3600  # seconds between two; only these notice what was removed or hidden
CONTEXT_FULL_LISTING = 24 * 3600
CONTEXT_PHOTOS = 1000
CONTEXT_PATIENCE = 6  # what was shared is looked at this much less often
TURN = 400  # photos that may lie here unanalysed


def sync(library: Library, id: int, settings: Settings, stop: Event) -> None:
    album, start, trouble = library.albums.get(id), time.time(), None
    if not album["link"]:
        return
    try:
        with connected(library, album["link"]) as account:
            if album["next_scan"] <= start:
                trouble = _list(library, album, account, stop)
                pause = settings.poll_seconds * (CONTEXT_PATIENCE if album["role"] == "shared" else 1)
                library.albums.change(id, scanned_at=start, next_scan=time.time() + pause)
            _fetch(library, album, account, stop)
    except (ServiceError, DiskFull) as error:
        next_scan, failures = time.time() + pause_after(album["failures"], error), album["failures"] + 1
        library.albums.change(id, problem=printable(str(error)), failures=failures, next_scan=next_scan)
        return
    backlog = library.remote.backlog(id)
    if not backlog["untried"]:  # after the new ones, so that a photo that has only moved keeps its place
        library.photos.identities.mark_missing(library.remote.gone(id))
    reconcile_files(library)
    problem = backlog["failed"] and f"Not read: {backlog['failed']}, such as {backlog['problem']}"
    library.albums.change(id, problem=problem or trouble, failures=0)


def _list(library: Library, album: Row, account: Account, stop: Event) -> str | None:
    """Returns what could not be listed."""
    id, start, is_source = album["id"], time.time(), album["role"] == "photos"
    is_full_due = start > album["listed_at"] + (FULL_LISTING if is_source else CONTEXT_FULL_LISTING)
    cursor = None if is_full_due else album["cursor"]
    is_full, keys, unread, trouble = cursor is None, set[str](), list[str](), None
    known, ours = library.files.watched_in(id), posted_ids(library, album["link"])
    unlisted_notes = library.notes.fingerprints(id)
    for listing in _listings(account, is_source, cursor):
        if stop.is_set():
            raise RetryLater("Photoplay was stopped.")
        changed = [
            note for note in listing.notes if unlisted_notes.pop(printable(note.path), None) != note.version
        ]
        trouble = _read_notes(library, id, account, changed) or trouble
        photos = [photo for photo in listing.photos if photo.post not in ours]  # they count as stories
        with library.writing():
            library.albums.get(id)
            for photo in photos:
                _note(library, id, photo, known.get(photo.key), fresh=is_source and album["scanned_at"] > 0)
        keys.update(photo.key for photo in photos)
        cursor = listing.cursor or cursor
        unread += [] if listing.unread is None else [listing.unread]
        trouble = trouble or (listing.problem and printable(f"Not read: {listing.problem}"))
    missing = [file for key, file in known.items() if is_full and key not in keys]
    gone = [f["id"] for f in missing if not decode_photo(f["remote"]).original.startswith(tuple(unread))]
    with library.writing():
        if is_full and (keys or not is_source):  # an empty source is more likely an unplugged disk
            library.remote.mark_gone(gone)
            library.remote.want_only(id, keys)
            keep_notes(library, id, {}, () if unread else unlisted_notes)
        if is_full_due:
            library.remote.want_unread(id)
        library.albums.change(id, cursor=cursor, listed_at=start if is_full_due else album["listed_at"])
    return trouble or next((f"Not read: {problem}." for problem in note_troubles(library, id)), None)


def _read_notes(library: Library, album: int, account: Account, files: Sequence[RemotePhoto]) -> str | None:
    """Before the photos that they are about. Returns what could not be fetched."""
    notes, trouble = {}, None
    with closing(downloads(account, ((file, file) for file in files))) as results:
        for file, download in results:
            try:
                notes[printable(file.path)] = file.version, note_in(file.path, download.result)
            except (GiveUp, RetryLater) as error:
                if isinstance(error, RetryLater) and (error.after or not error.status):
                    raise  # it is the server, and not this file
                trouble = printable(f"Not read: {file.name}: {error}")
    keep_notes(library, album, notes)
    return trouble


def _listings(account: Account, is_source: bool, cursor: str | None) -> Iterator[Listing]:
    if is_source:
        yield from cast(Source, account).photos(cursor)
        return
    room = CONTEXT_PHOTOS
    for listing in cast(Context, account).shared(cursor):
        yield replace(listing, photos=listing.photos[:room])
        if (room := room - len(listing.photos)) <= 0:
            return


def _note(library: Library, album: int, photo: RemotePhoto, known: Row | None, fresh: bool) -> None:
    remote = msgspec.json.encode(photo).decode()
    if not known or known["fingerprint"] != photo.version:
        library.remote.want(album, photo.key, remote, fresh)
    elif known["remote"] != remote or known["gone"]:
        library.remote.describe(known["id"], printable(photo.path), remote)


def _fetch(library: Library, album: Row, account: Account, stop: Event) -> None:
    id, misses = album["id"], 0

    def unfetched() -> Iterator[tuple[Row, RemotePhoto]]:
        turn = [(wanted, decode_photo(wanted["remote"])) for wanted in library.remote.wanted(id, TURN)]
        unwanted = leftovers(library, id, [photo.path for _, photo in turn]) if turn else set()
        for wanted, photo in turn:
            if photo.path in unwanted:
                library.remote.done(wanted["id"])
            elif twin := library.remote.twin(album["link"], wanted["key"], photo.version):
                _keep(library, wanted, twin["digest"], None)
            elif not stop.is_set():
                yield wanted, photo

    with closing(downloads(account, unfetched())) as results:
        for wanted, download in results:
            try:
                data, misses = download.result(), 0
            except (GiveUp, RetryLater) as error:
                problem = printable(f"{decode_photo(wanted['remote']).name}: {error}")
                library.remote.postpone(
                    wanted["id"], time.time() + pause_after(wanted["tries"], error), problem
                )
                if isinstance(error, RetryLater) and (error.after or (misses := misses + 1) > AT_ONCE):
                    raise  # it is the server, and not this photo
                continue
            check_room(library, len(data))
            _keep(library, wanted, digest_of(data), data)


def _keep(library: Library, wanted: Row, digest: str, data: bytes | None) -> None:
    photo = decode_photo(wanted["remote"])
    with nullcontext() if data is None else library.pictures.staged(data) as copy:
        seen = Seen(photo.key, photo.path, digest, photo.version, wanted["remote"], copy)
        take_in(library, wanted["album"], seen, wanted["fresh"])
    library.remote.done(wanted["id"])
