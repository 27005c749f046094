"""Everything about an event that does not depend on the length of its story."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from photoplay.analysis.faces.people import Cast, appearances, find_people
from photoplay.analysis.origin.settling import merged
from photoplay.analysis.records import REJECTED, Photo
from photoplay.analysis.structure.copies import find_copies, standing_for
from photoplay.analysis.structure.likeness import close_pairs
from photoplay.analysis.structure.scenes import Shot, arrange
from photoplay.analysis.structure.shots import find_shots
from photoplay.analysis.structure.timeline import Timeline, timeline_of

Copies = dict[str, list[Photo]]  # by the digest of any file of a picture: all of them, the best first


@dataclass(frozen=True)
class Census:
    """Who is in a set of photos, each exposure counted once."""

    face_ratio: float | None  # the share of people photos; None without photos
    appearances: Counter[int]

    @classmethod
    def of(cls, photos: Sequence[Photo], cast: Cast) -> Census:
        ratio = sum(bool(cast[photo]) for photo in photos) / len(photos) if photos else None
        return cls(ratio, appearances(photos, cast))


@dataclass(frozen=True)
class Event:
    shots: list[Shot]
    cast: Cast
    collection: Census
    context: Census
    copies: Copies

    def is_excluded(self, photo: Photo) -> bool:
        """Return whether `photo` or a copy of it was hidden or archived. It is then in no shot."""
        return any(copy.metadata.is_excluded for copy in (photo, *self.copies.get(photo.digest, ())))


@dataclass(frozen=True)
class Structure:
    """What depends on the event's photos alone."""

    timeline: Timeline  # one photo for each picture, without those that the user rejected
    shots: list[Shot]
    copies: Copies


def read_structure(photos: Sequence[Photo], with_rejected: bool = False) -> Structure:
    files = list(timeline_of(distinct(photos)))
    pairs = close_pairs(files)
    copies = {copy.digest: group for group in find_copies(files, pairs) for copy in group}
    pictures = [standing_for(copies[file.digest]) for file in files if copies[file.digest][0] is file]
    included = [picture for picture in pictures if not picture.metadata.is_excluded]
    timeline = timeline_of([p for p in included if with_rejected or p.metadata.rating != REJECTED])
    if list(timeline) != files:
        pairs = close_pairs(list(timeline))
    return Structure(timeline, arrange(find_shots(timeline, pairs), timeline), copies)


def read_event(photos: Sequence[Photo], shared: Sequence[Photo] = (), with_rejected: bool = False) -> Event:
    """`shared` is the social context. A photo that is in both counts once, for the event."""
    own = read_structure(photos, with_rejected)
    others = [photo for photo in timeline_of(distinct(shared)) if photo.digest not in own.copies]
    everything = [*own.timeline, *others]
    copies = find_copies(everything, close_pairs(everything)) if others else []
    in_context = [group[0] for group in copies if own.timeline.keys().isdisjoint(group)]
    cast = find_people([*own.timeline, *in_context])
    return Event(
        own.shots, cast, Census.of(list(own.timeline), cast), Census.of(in_context, cast), own.copies
    )


def distinct(photos: Sequence[Photo]) -> list[Photo]:
    """One file of each content, with all that is said of any. A duplicate mostly has the longer name."""
    files = defaultdict(list)
    for photo in photos:
        files[photo.digest].append(photo)
    kept = {}
    for same in files.values():
        same.sort(key=lambda photo: (len(photo.name), photo.name))
        kept[same[0]] = same[0].described(merged([photo.metadata for photo in same]))
    return [kept[photo] for photo in photos if photo in kept]
