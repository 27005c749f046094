"""An album's sidecars and export listings. They are kept, since they can arrive before or after a picture."""

from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter

import msgspec

from photoplay.analysis.origin.matching import Notes
from photoplay.analysis.origin.notes import Note, decode_notes, merge_stored_rows
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.service.library.describing import decode_said
from photoplay.service.library.removal import remove_files
from photoplay.storage.library import Library

Read = tuple[str, Note | None]  # a fingerprint, and what the file says


def keep_notes(library: Library, album: int, notes: Mapping[str, Read], gone: Collection[str] = ()) -> None:
    if not notes and not gone:
        return
    with library.writing():
        library.albums.get(album)
        library.notes.remove(album, gone)
        stored = decode_notes(library.notes.get_contents_by_name(album, notes))
        for name, (fingerprint, read_note) in notes.items():
            note = merge_stored_rows(read_note, stored.get(name), is_upload=not fingerprint)
            kind, content = (note.kind, msgspec.json.encode(note).decode()) if note else (None, None)
            library.notes.save(album, name, fingerprint, kind, content)
        if gone or any(note for _, note in notes.values()):
            library.notes.unmatch(album)


def leftovers(library: Library, album: int, names: Collection[str]) -> set[str]:
    """Those of these pictures that must not be taken in, such as an export's private messages."""
    listings = decode_notes(library.notes.contents(album, "posts"))
    others = library.notes.file_names(album) if listings else []
    return set(filter(Notes(listings, [*names, *others], RAW_SUFFIXES).is_leftover, names))


def note_troubles(library: Library, album: int) -> list[str]:
    notes = decode_notes(library.notes.contents(album, "posts", "icloud", "unread"))
    return [f"{name.rpartition('/')[2]}: {note.problem}" for name, note in notes.items() if note.problem]


def match_notes(library: Library) -> None:
    """A photo of which something else is now said is settled again."""
    for album in library.notes.unmatched_albums():
        unwanted, leftover_uploads = [], []
        with library.writing():
            stored = decode_notes(library.notes.contents(album))
            notes = Notes(stored, library.notes.file_names(album) if stored else [], RAW_SUFFIXES)
            for file in library.notes.unmatched_files(album):
                if notes.is_leftover(file["name"]):  # it came before its export's list of posts
                    if file["path"]:
                        unwanted.append(file["id"])
                        continue
                    if file["shared"] is None:  # only once, so that the user can show it again
                        leftover_uploads.append(file["photo"])
                records = notes.about(file["name"]) if file["photo"] else []
                if not records and any(record.is_excluded for record in decode_said(file["said"])):
                    library.photos.change(file["photo"], hidden=True)  # its sidecar has been deleted
                said = msgspec.json.encode(records).decode()
                library.notes.match(file["id"], said, shared := notes.was_shared(file["name"]))
                if file["photo"] and (said, shared) != (file["said"], file["shared"]):
                    library.photos.change(file["photo"], unplaced=True)
            _exclude_leftovers(library, album, notes, leftover_uploads)
        remove_files(library, unwanted)


def _exclude_leftovers(library: Library, album: int, notes: Notes, photos: Collection[int]) -> None:
    """An upload is never deleted. It is excluded, unless it has another file or a story holds it."""
    identities = library.photos.identities
    for photo, files in groupby(library.origins.files_of(photos), itemgetter("photo")):
        is_leftover = all(file["album"] == album and notes.is_leftover(file["name"]) for file in files)
        if is_leftover and not identities.is_in_story(photo):
            library.photos.change(photo, hidden=True)
