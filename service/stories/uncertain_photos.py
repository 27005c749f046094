"""Photos that may show an excluded person who was not recognised in them. No selection picks these.

Anywhere in the library, that is a photo with a face much like theirs. On an occasion at which they were
recognised, a photo is uncertain unless everyone in it is evidently someone else.
"""

from collections.abc import Collection, Sequence
from itertools import batched, compress

import numpy as np

from photoplay.analysis.arrays import Floats, unit_length
from photoplay.analysis.clustering import BLOCK
from photoplay.analysis.faces.presence import estimate_human_presence
from photoplay.analysis.records import Features, Photo
from photoplay.analysis.structure.scenes import SAME_SCENE
from photoplay.service.library.describing import embeddings, stored_photos
from photoplay.service.library.grouping import vectors
from photoplay.service.stories.remembering import remembered
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

OCCASION_SECONDS = 24 * 3600  # before and after a photo in which the person is recognised
MOMENT_SECONDS = 120  # within this interval of such a photo, any photo is uncertain
# Cosines with the mean of one of the person's face groups. Grouping requires `SAME_PERSON`.
MIN_SIMILARITY_AT_OCCASION = 0.895
MIN_SIMILARITY_ELSEWHERE = 0.925
MIN_FRONTAL = 0.5  # below it, a low similarity does not rule the person out
MIN_HUMAN_PRESENCE = -1.5  # log odds


def find_uncertain_shots(library: Library, shots: Sequence[Sequence[Photo]]) -> set[int]:
    """Return the ids of all photos of those `shots` in which any photo may show an excluded person."""
    features = {int(photo.name): photo.features for shot in shots for photo in shot}
    uncertain: set[int] = set()
    for person in _list_excluded_people(library):
        uncertain |= _find_for_person(library, person, features)
    shot_ids = [{int(photo.name) for photo in shot} for shot in shots]
    return uncertain.union(*(ids for ids in shot_ids if not uncertain.isdisjoint(ids)))


def find_uncertain_photos(library: Library, shots: Sequence[Sequence[int]]) -> set[int]:
    """Return `find_uncertain_shots` for `shots` that are given as photo ids."""
    if not _list_excluded_people(library):
        return set()
    return _find_by_ids(library, tuple(map(tuple, shots)), library.photos.version())


def find_unsafe_replacements(library: Library, shots: Sequence[Sequence[Photo]]) -> set[int]:
    """Return the photos of those `shots` that show anyone at an occasion of an excluded person.

    That person's face can be hidden beside faces that are clear, so none of them fills a gap in a story.
    """
    store, unsafe = library.stories.appearances, set[int]()
    if people := _list_excluded_people(library):
        with_humans = [shot for shot in shots if any(_shows_human(photo.features) for photo in shot)]
        contexts = store.list_contexts([int(photo.name) for shot in with_humans for photo in shot])
        for person in people:
            at_occasion = _filter_by_occasion(library, contexts, store.list_photos(person["id"]))
            unsafe.update(row["id"] for row in at_occasion)
    return unsafe


@remembered(len)
def _find_by_ids(library: Library, shots: tuple[tuple[int, ...], ...], _version: int) -> set[int]:
    photos = {int(photo.name): photo for photo in stored_photos(library, {id for ids in shots for id in ids})}
    return find_uncertain_shots(library, [[photos[id] for id in ids if id in photos] for ids in shots])


def _list_excluded_people(library: Library) -> list[Row]:
    return [person for person in library.people.with_wishes() if person["show"] == "never"]


def _find_for_person(library: Library, person: Row, features: dict[int, Features]) -> set[int]:
    store = library.stories.appearances
    appearances = store.list_photos(person["id"])
    at_occasion = _filter_by_occasion(library, store.list_contexts(features), appearances)
    occasion_ids = {row["id"] for row in at_occasion}
    uncertain = _find_similar_faces(library, person, features, occasion_ids)
    uncertain |= {id for id in occasion_ids if _has_unidentifiable_human(features[id])}
    if remaining := [row for row in at_occasion if row["id"] not in uncertain]:
        uncertain |= _find_same_scene(
            library, remaining, _filter_by_occasion(library, appearances, remaining)
        )
    return uncertain


def _filter_by_occasion(library: Library, photos: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    """Return the `photos` that share an event with one of `others`, or are close to one in time.

    For an undated photo, sharing an album suffices.
    """
    events = {row["event"] for row in others} - {None}
    undated = [row["id"] for row in photos if row["second"] is None]
    in_same_albums = library.stories.appearances.find_in_same_albums(undated, [row["id"] for row in others])
    seconds, other_seconds = _get_seconds(photos), np.sort(_get_seconds(others))
    first, last = (np.searchsorted(other_seconds, seconds + sign * OCCASION_SECONDS) for sign in (-1, 1))
    return [
        row
        for row, is_close in zip(photos, last > first, strict=True)
        if is_close or row["event"] in events or row["id"] in in_same_albums
    ]


def _find_similar_faces(
    library: Library, person: Row, photo_ids: Collection[int], occasion_ids: Collection[int]
) -> set[int]:
    """Return the photos with a face that resembles `person`, by itself or through its face group."""
    store = library.stories.appearances
    faces, companions = store.list_faces(photo_ids), store.find_companions(person["id"])
    means = vectors(store.list_group_means(person["id"]))
    similarities = np.maximum(
        unit_length(vectors(face["encoding"] for face in faces)) @ means.T,
        vectors(face["mean"] for face in faces) @ means.T,
    ).max(axis=1, initial=0)
    uncertain = set()
    for face, similarity in zip(faces, similarities, strict=True):
        if face["name"] and face["name"].casefold() == person["name"].casefold():
            uncertain.add(face["photo"])
        elif face["corrected"] or face["person"] in companions:  # known to be another person
            if face["photo"] in occasion_ids and similarity >= MIN_SIMILARITY_ELSEWHERE:
                uncertain.add(face["photo"])
        elif similarity >= (
            MIN_SIMILARITY_AT_OCCASION if face["photo"] in occasion_ids else MIN_SIMILARITY_ELSEWHERE
        ):
            uncertain.add(face["photo"])
    return uncertain


def _has_unidentifiable_human(features: Features) -> bool:
    if features.faces:
        return any(face.encoding is None or face.frontal < MIN_FRONTAL for face in features.faces)
    return _shows_human(features)


def _shows_human(features: Features) -> bool:
    return bool(features.faces or estimate_human_presence(features.look.vector) >= MIN_HUMAN_PRESENCE)


def _find_same_scene(library: Library, photos: Sequence[Row], others: Sequence[Row]) -> set[int]:
    """Return the ids of the `photos` that have the same scene or moment as one of `others`."""
    other_embeddings, other_times = embeddings(library, [row["id"] for row in others]), _get_times(others)
    matches: set[int] = set()
    for block in batched(photos, BLOCK, strict=False):
        ids, intervals = [row["id"] for row in block], np.abs(_get_times(block)[:, None] - other_times)
        is_same_scene = embeddings(library, ids) @ other_embeddings.T >= SAME_SCENE(intervals)
        matches.update(compress(ids, (is_same_scene | (intervals < MOMENT_SECONDS)).any(axis=1)))
    return matches


def _get_seconds(photos: Sequence[Row]) -> Floats:
    """Return each photo's time in seconds, or NaN if it is undated."""
    return np.array([row["second"] for row in photos], float)


def _get_times(photos: Sequence[Row]) -> Floats:
    """Return each photo's time in seconds, or NaN if its time of day is unknown."""
    return np.array([row["second"] if row["is_timed"] else None for row in photos], float)
