"""Fitting new faces into the people that a library already has, without regrouping the rest."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from photoplay.analysis.arrays import Floats, same_place, unit_length
from photoplay.analysis.clustering import cluster
from photoplay.analysis.faces.appeal import face_appeal
from photoplay.analysis.faces.people import SAME_PERSON
from photoplay.analysis.records import Features
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

ENCODING = 128
BLOCK = 64  # new faces that are compared with everyone at once
SAME_FACE = 0.99  # the minimum cosine between two encodings of one face in one image
AFRESH = 100  # faces, after which a running mean is worked out anew, before its rounding adds up


def vectors(blobs: Iterable[bytes]) -> Floats:
    return np.frombuffer(b"".join(blobs), np.float16).reshape(-1, ENCODING).astype(np.float32)


class RetainedFaceIndex:
    """The faces of deleted photos that belong to a person with a name, a wish or a role.

    A group's mean does not match each of its own faces, so a photo that is imported again is looked up here.
    """

    def __init__(self, library: Library) -> None:
        self._rows = library.face_groups.list_retained_faces()
        self._encodings = vectors(encoding for _, _, encoding in self._rows)

    def find_match(self, encoding: Floats) -> tuple[int, int] | None:
        """Return the group id and the person id of the retained face that `encoding` duplicates."""
        if not self._rows:
            return None
        similarities = self._encodings @ unit_length(encoding.astype(np.float32))
        group_id, person_id, _ = self._rows[int(similarities.argmax())]
        return (group_id, person_id) if similarities.max() >= SAME_FACE else None


def save_faces(library: Library, photos: Mapping[int, tuple[Features, dict[int, bytes]]]) -> None:
    """Given each photo's features and portraits. A face that was there before stays with its person."""
    earlier = library.faces.in_photos(photos)
    groups, people = {face["face_group"] for face in earlier}, {face["person"] for face in earlier}
    new, retained_faces = [], RetainedFaceIndex(library)
    for photo, (features, portraits) in photos.items():
        unmatched = [face for face in earlier if face["photo"] == photo]
        for position, face in enumerate(features.faces):
            if face.encoding is None:
                continue
            if twin := next((old for old in unmatched if same_place(json.loads(old["box"]), face.box)), None):
                unmatched.remove(twin)
                library.faces.delete(twin["id"])
                person, group = twin["person"], twin["face_group"]
            elif match := retained_faces.find_match(face.encoding):
                group, person = match
                library.face_groups.delete_retained_duplicate(group, face.encoding.tobytes())
                groups.add(group)
                people.add(person)
            else:
                people.add(person := library.people.create())
                new.append(group := library.face_groups.add(person))
            library.faces.add(
                portraits[position],
                photo=photo,
                position=position,
                box=json.dumps(face.box),
                is_subject=face.prominent,
                appeal=face_appeal(face) * min(1, face.box[3] * 8) * face.frontal,
                person=person,
                face_group=group,
                encoding=face.encoding.tobytes(),
            )
        for old in unmatched:  # a veto must hold even if the new models miss the face
            (library.faces.unplace if old["corrected"] else library.faces.delete)(old["id"])
    refresh(library, groups.union(new), people)
    if new:
        _join_alike(library, new)


def refresh(library: Library, groups: Collection[int], people: Collection[int]) -> None:
    """After faces have joined or left these groups and people."""
    for group in groups:
        if encodings := library.face_groups.encodings(group):
            mean = vectors(encodings).mean(axis=0).astype(np.float16)
            library.face_groups.set_mean(group, len(encodings), mean.tobytes())
        else:
            library.face_groups.delete(group)
    library.people.delete_unreferenced(people)
    library.people.recount(people)


def recount_people_in(library: Library, photo_ids: Collection[int]) -> None:
    """Update the photo counts and portraits of the people in `photo_ids`, after `missing` has changed."""
    library.people.recount({face["person"] for face in library.faces.in_photos(photo_ids)})


def _join_alike(library: Library, new: Sequence[int]) -> None:
    """Average linkage, as for one event, over the new groups and the few that are close to them."""
    ids, _, blobs = zip(*library.face_groups.all(), strict=True)
    means, is_new = vectors(blobs), np.isin(ids, new)
    is_near = is_new.copy()
    for block in np.array_split(means[is_new], 1 + len(new) // BLOCK):
        is_near |= (means @ block.T >= SAME_PERSON).any(axis=1)
    near = np.array(ids)[is_near].tolist()
    groups = library.face_groups.described(near)
    row = {group["id"]: index for index, group in enumerate(groups)}
    corrected = list(combinations([index for index, group in enumerate(groups) if group["corrected"]], 2))
    means, sizes = vectors(group["mean"] for group in groups), [group["size"] for group in groups]
    for asked in (new, near):  # the photos of the old groups are many, and matter only if two of them join
        apart = [(row[a], row[b]) for a, b in library.face_groups.seen_together(asked, near)] + corrected
        alike = [
            [groups[i] for i in rows] for rows in cluster(means, SAME_PERSON, apart=apart, weights=sizes)
        ]
        if all(len({group["id"] for group in members}.difference(new)) < 2 for members in alike):
            break
    for members in alike:
        if len(members) > 1:
            _join(library, members)


def _join(library: Library, groups: Sequence[Row]) -> None:
    keeper = max(groups, key=lambda group: (group["corrected"], group["size"], -group["id"]))
    stale = [group["id"] for group in groups if group is not keeper]
    sizes = [group["size"] for group in groups]
    library.face_groups.absorb(keeper, stale)
    if 0 < keeper["size"] // AFRESH == sum(sizes) // AFRESH:
        mean = np.average(vectors(group["mean"] for group in groups), 0, sizes).astype(np.float16)
        library.face_groups.set_mean(keeper["id"], sum(sizes), mean.tobytes())
    else:
        stale.append(keeper["id"])
    refresh(library, stale, {group["person"] for group in groups} - {keeper["person"]})
    library.people.choose_portraits([keeper["person"]])
