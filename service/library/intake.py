"""Taking in a file that stays where it is: in a watched folder or at a linked account."""

from dataclasses import dataclass
from pathlib import Path

from photoplay.service.library.albums import photo_for
from photoplay.service.text import printable
from photoplay.storage.disk import move_for_good
from photoplay.storage.library import Library


@dataclass(frozen=True)
class Seen:
    path: str
    name: str  # with its folders
    digest: str
    fingerprint: str
    remote: str | None = None
    copy: Path | None = None  # for analysis, where the file is not on this machine


def take_in(library: Library, album: int, seen: Seen, fresh: bool) -> None:
    """`fresh`: it has come since the first look, and so may call for a draft."""
    identities = library.photos.identities
    with library.writing():
        library.albums.get(album)
        known = library.files.at(album, seen.path)
        if known and known["digest"] != seen.digest:
            identities.mark_missing([known["id"]], replaced=True)
        columns = {"digest": seen.digest, "fingerprint": seen.fingerprint, "remote": seen.remote}
        if tombstone := identities.find_tombstone(digest=seen.digest):
            columns["image_hash"] = tombstone["image_hash"]
        photo = None if tombstone else _register_photo(library, seen, fresh and not known, bool(known))
        library.files.save_watched(album, seen.path, photo=photo, name=printable(seen.name), **columns)


def _register_photo(library: Library, seen: Seen, fresh: bool, has_changed: bool) -> int:
    """Return the photo with `seen`'s digest, queued for analysis if it has none from the current models."""
    is_new = not library.photos.with_digest(seen.digest)
    photo = photo_for(library, printable(seen.name.rpartition("/")[2]), seen.digest)
    row = library.photos.get(photo)
    pending = row["pending"] or not row["model"] or bool(seen.copy and has_changed)
    if seen.copy and pending:
        move_for_good(seen.copy, library.pictures.fetched(photo))
    library.photos.change(photo, unplaced=True, pending=pending)
    if fresh and is_new:
        library.arrivals.note(photo)
    return photo
