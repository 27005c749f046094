"""What a story is selected from: its event as it stands now, less what is vetoed, and the user's taste."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from photoplay.analysis.event import Census, Copies, Event, Structure, read_structure
from photoplay.analysis.faces.people import Cast, find_people
from photoplay.analysis.records import REJECTED, Photo
from photoplay.analysis.selection.learning import Verdict, personalised
from photoplay.analysis.selection.taste import Taste, taste_of
from photoplay.analysis.structure.scenes import Shot
from photoplay.service.library.describing import stored_photos
from photoplay.service.posting.history import find_posted_photos
from photoplay.service.stories.cast import cast_of
from photoplay.service.stories.hidden_copies import copies_of_hidden
from photoplay.service.stories.remembering import remembered
from photoplay.service.stories.uncertain_photos import find_uncertain_shots
from photoplay.storage.library import Library

Memories = frozenset[tuple[int, int]]  # photos, each with a hash of what is known of it

VERDICTS = 400
RECENT_STORIES = 5


@dataclass(frozen=True)
class Finds:
    """What a search found when the story was made, so that "last year" stays that year."""

    search: str
    photos: frozenset[int]
    beside: frozenset[int]  # takes and copies of them that it did not find, whose vetoes hold for them too


@dataclass(frozen=True)
class Source:
    """An event, an album, a period or a search. Once that is deleted, a story has only its own photos."""

    event: int | None = None
    album: int | None = None
    story: int | None = None  # its own edits teach later drafts, not itself
    link: int | None = None  # the audience, whose account is then the only context
    period: tuple[float, float] | None = None
    finds: Finds | None = None

    def memories(self, library: Library, also: Collection[int], include_missing: bool = False) -> Memories:
        """Missing photos are omitted, except those in `also` if `include_missing` is set."""
        if not include_missing:
            also = set(also) - library.stories.find_missing_photos(also)
        own = _memories(library, replace(self, story=None, link=None), library.photos.version())
        extra = _hashed(library.photos.memories(None, None, None, also))
        return own if extra <= own else own | extra


@dataclass(frozen=True)
class Found:
    """What takes the longest to find, and depends only on the photos."""

    structure: Structure
    people: Cast
    spares: set[int]  # the copies that may stand in for a better one


@remembered(len)
def _memories(library: Library, source: Source, _version: int) -> Memories:
    found = source.finds.photos | source.finds.beside if source.finds else ()
    rows = library.photos.memories(source.event, source.album, source.period, found)
    missing = library.stories.find_missing_photos([id for id, _ in rows])
    return _hashed(row for row in rows if row[0] not in missing)


def _hashed(memories: Iterable[tuple[int, str]]) -> Memories:
    return frozenset((id, hash(known)) for id, known in memories)


def id_of(photo: Photo) -> int:
    return int(photo.name)


@dataclass(frozen=True)
class Material:
    event: Event
    taste: Taste
    shot_of: dict[int, Shot]  # of each photo that may be shown
    missing_photos: frozenset[int]  # in `shot_of`; empty unless `include_missing` was set
    uncertain_photos: frozenset[int]  # in `shot_of`; they may show an excluded person, and are never picked
    posted_photos: frozenset[int] = frozenset()  # already at the audience's account

    def files(self, takes: Iterable[Photo]) -> tuple[int, ...]:
        """With their copies."""
        return _files(takes, self.event.copies)

    def photos(self, ids: Iterable[int]) -> list[Photo]:
        """Those of them that may be shown."""
        return [
            take for id in ids if id in self.shot_of for take in self.shot_of[id].takes if id_of(take) == id
        ]


def material_of(
    library: Library, source: Source, also: Collection[int] = (), include_missing: bool = False
) -> Material:
    """A photo in `also` takes the place of a better copy of itself.

    Missing photos are omitted, except those in `also` if `include_missing` is set.
    """
    version = library.lessons.version(source.story)  # first, so that what is cached is never older than it
    memories = source.memories(library, also, include_missing)
    if source.finds:
        source = replace(source, finds=replace(source.finds, beside=source.finds.beside.difference(also)))
    spares = frozenset(also) & found_in(library, memories, False).spares
    material = _material(library, memories, source, spares, version)
    if source.link is None:
        return material
    return replace(material, posted_photos=find_posted_photos(library, source.link, material.shot_of.keys()))


def without(shots: Iterable[Shot], ids: Collection[int]) -> list[Shot]:
    return [
        shot if len(takes) == len(shot.takes) else replace(shot, takes=takes)
        for shot in shots
        if (takes := tuple(take for take in shot.takes if id_of(take) not in ids))
    ]


def off_limits(library: Library, shots: Sequence[Sequence[int]]) -> set[int]:
    """Someone who is vetoed in one take is likely in the others too, with their face turned away."""
    barred, vetoed = library.photos.bars(ids := [id for takes in shots for id in takes])
    barred |= copies_of_hidden(library, ids)
    return barred.union(*(takes for takes in shots if not vetoed.isdisjoint(takes)))


def context_census(library: Library, apart_from: Collection[int] = (), link: int | None = None) -> Census:
    photos, with_people, appearances = library.lessons.context(apart_from, link)
    return Census(with_people / photos if photos else None, Counter(appearances))


def people_shift(library: Library, except_story: int | None = None) -> float:
    """How many more people photos than suggested the user has lately approved, as a share of a story."""
    shifts = library.lessons.people_shifts(RECENT_STORIES, except_story)
    return sum(shifts) / (len(shifts) + 0.5)


@remembered(lambda material: len(material.event.copies))
def _material(
    library: Library, memories: Memories, source: Source, spares: frozenset[int], _version: object
) -> Material:
    found = found_in(library, memories, False)
    story, structure, copies = source.story, found.structure, found.structure.copies
    barred = off_limits(library, [_files(shot.takes, copies) for shot in structure.shots])
    hidden = {id_of(group[0]) for group in copies.values() if not barred.isdisjoint(map(id_of, group))}
    if source.finds:
        hidden |= {id_of(g[0]) for g in copies.values() if source.finds.beside.issuperset(map(id_of, g))}

    def files_on_offer(take: Photo) -> list[Photo]:
        return [copy.described(take.metadata) for copy in copies[take.digest] if id_of(copy) in spares] or [
            take
        ]

    shots = without(structure.shots, hidden)
    if spares:
        shots = [replace(s, takes=tuple(file for t in s.takes for file in files_on_offer(t))) for s in shots]
    shot_of = {id_of(take): shot for shot in shots for take in shot.takes}
    photos = [take for shot in shots for take in shot.takes]
    context = context_census(library, [id for id, _ in memories], source.link)
    cast = cast_of(
        library, found.people, [photo for photo in photos if id_of(photo) in spares], context.appearances
    )
    event = Event(shots, cast, Census.of(photos, cast), context, copies)
    taste = taste_of(event)
    if shots:
        wishes = {person["id"]: person["show"] for person in library.people.with_wishes()}
        taste = personalised(taste, event, _verdicts(library, story), wishes)
    face_ratio = min(1, max(0, taste.face_ratio + people_shift(library, story)))
    uncertain = frozenset(find_uncertain_shots(library, [shot.takes for shot in shots]))
    missing = frozenset(library.stories.find_missing_photos(shot_of))
    return Material(event, replace(taste, face_ratio=face_ratio), shot_of, missing, uncertain)


def _files(takes: Iterable[Photo], copies: Copies) -> tuple[int, ...]:
    return tuple(id_of(copy) for take in takes for copy in copies[take.digest])


def _verdicts(library: Library, story: int | None) -> list[Verdict]:
    rows, people = library.lessons.verdicts(VERDICTS, story), defaultdict(set)
    for photo, _, person in library.faces.subjects_in({row["photo"] for row in rows}):
        people[photo].add(person)
    return [
        Verdict(row["verdict"], np.frombuffer(row["embedding"], np.float16), people[row["photo"]])
        for row in rows
    ]


@remembered(lambda found: len(found.structure.copies))
def found_in(library: Library, memories: Memories, with_rejected: bool) -> Found:
    structure = read_structure(stored_photos(library, (id for id, _ in memories)), with_rejected)
    spares = (copy for group in structure.copies.values() for copy in group[1:])
    usable = {id_of(copy) for copy in spares if copy.metadata.rating != REJECTED}
    return Found(structure, find_people(list(structure.timeline)), usable)
