"""Culling an album or an event of the library. It changes nothing there."""

from dataclasses import dataclass, replace

from photoplay.analysis.culling.files import Group, cull
from photoplay.analysis.culling.retakes import narrowed
from photoplay.analysis.event import Census, Event
from photoplay.analysis.records import REJECTED, Photo
from photoplay.service.library.describing import stored_photos
from photoplay.service.stories.material import (
    Memories,
    Source,
    found_in,
    id_of,
    off_limits,
    without,
)
from photoplay.service.stories.remembering import remembered
from photoplay.storage.library import Library

EVERY = -1  # as a limit


@dataclass(frozen=True)
class Review:
    groups: list[Group]
    names: dict[int, str]  # of all its photos
    waiting: int
    unreadable: int
    never_shown: int


@dataclass(frozen=True, eq=False)
class Read:
    """What takes the longest to find, and depends only on the photos."""

    event: Event
    photos: list[Photo]
    documents: list[Photo]
    alike: list[list[int]]  # the files of each of a story's shots, over which a veto spreads

    @property
    def size(self) -> int:
        return len(self.photos) + len(self.documents)


def review_of(library: Library, album: int | None = None, event: int | None = None) -> Review:
    """What is never shown is neither judged nor kept in another's place."""
    (library.albums if album else library.events).get(album or event or 0)
    return _review(library, album, event, library.photos.version())


@remembered(lambda review: len(review.names))
def _review(library: Library, album: int | None, event: int | None, _version: int) -> Review:
    rows = library.photos.page(EVERY, 0, album=album, event=event)
    others = tuple((row["id"], row["model"], row["metadata"]) for row in rows if not row["is_memory"])
    memories = Source(event, album).memories(library, ())
    read = _read(library, memories, others, any(row["rating"] == REJECTED for row in rows))
    groups = _groups(library, read, frozenset(off_limits(library, read.alike)))
    seen, unreadable = read.size, sum(bool(row["error"]) for row in rows)
    never_shown = seen - sum(len(group.files) for group in groups)
    names = {row["id"]: row["name"] for row in rows}
    return Review(groups, names, max(0, len(rows) - seen - unreadable), unreadable, never_shown)


@remembered(lambda groups: sum(len(group.files) for group in groups))
def _groups(_library: Library, read: Read, barred: frozenset[int]) -> list[Group]:
    hidden = {
        id_of(files[0]) for files in read.event.copies.values() if not barred.isdisjoint(map(id_of, files))
    }
    documents = [document for document in read.documents if id_of(document) not in barred]
    return cull(replace(read.event, shots=without(read.event.shots, hidden)), read.photos, documents)


@remembered(lambda read: read.size)
def _read(
    library: Library, memories: Memories, others: tuple[tuple[int, str, str], ...], has_rejected: bool
) -> Read:
    """Unless some are rejected, the shots and the people are the very ones that a story is chosen from."""
    found = found_in(library, memories, has_rejected)
    documents = stored_photos(library, (id for id, *_ in others))
    structure, cast = found.structure, found.people
    census, copies = Census.of(list(structure.timeline), cast), structure.copies
    event = Event(structure.shots, cast, census, Census.of([], cast), copies)
    photos = [file for digest, files in copies.items() for file in files if file.digest == digest]
    shots = [[id_of(copy) for take in shot.takes for copy in copies[take.digest]] for shot in event.shots]
    return Read(narrowed(event), photos, documents, shots + [[id_of(document)] for document in documents])
