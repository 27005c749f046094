"""Grouping faces into people."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, groupby

import numpy as np

from photoplay.analysis.arrays import unit_length
from photoplay.analysis.clustering import cluster
from photoplay.analysis.records import Face, Photo

# Cosines between encodings. The first is a distance of 0.53 on face_recognition's own scale.
SAME_PERSON = 0.932
OTHER_PERSON = 0.90
SURELY_SAME = 0.955  # for one pair of faces, where a mistake costs more than a miss
SHARP_ENOUGH = 0.25

Cast = dict[Photo, dict[int, Face]]  # for each photo, its subjects by the id of the person


def find_people(photos: Sequence[Photo]) -> Cast:
    """Ids count from 1, the most photographed first. A subject who cannot be recognised is a person apart."""
    faces = [(photo, face) for photo in photos for face in photo.features.subjects]
    known = [(photo, face) for photo, face in faces if face.encoding is not None]
    together = [
        pair
        for _, indices in groupby(range(len(known)), key=lambda index: known[index][0])
        for pair in combinations(indices, 2)
    ]
    groups = cluster(np.array([face.encoding for _, face in known]), SAME_PERSON, apart=together)
    people = sorted(([known[index] for index in group] for group in groups), key=lambda seen: -len(seen))
    people += [[(photo, face)] for photo, face in faces if face.encoding is None]
    cast: Cast = {photo: {} for photo in photos}
    for person, seen in enumerate(people, start=1):
        for photo, face in seen:
            cast[photo][person] = face
    return cast


def appearances(photos: Sequence[Photo], cast: Cast) -> Counter[int]:
    return Counter(person for photo in photos for person in cast[photo])


def clearly_different(first: Photo, second: Photo) -> bool:
    """Whether both photos show people well enough to tell, and nobody is in both."""
    ours, theirs = ([face.encoding for face in _well_seen(photo)] for photo in (first, second))
    if not ours or not theirs:
        return False
    cosines = unit_length(np.array(ours, np.float32)) @ unit_length(np.array(theirs, np.float32)).T
    return bool(cosines.max() < OTHER_PERSON)


def _well_seen(photo: Photo) -> list[Face]:
    """All of the subjects or none: the one who is hard to see may be the one in both photos."""
    subjects = photo.features.subjects
    seen = all(face.encoding is not None and face.sharpness >= SHARP_ENOUGH for face in subjects)
    return subjects if seen else []
