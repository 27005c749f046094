"""Who is in a story's photos, by the ids of the library's people."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import count

from photoplay.analysis.faces.people import Cast
from photoplay.analysis.records import Face, Photo
from photoplay.storage.library import Library


def cast_of(library: Library, found: Cast, spares: Iterable[Photo], in_context: Collection[int]) -> Cast:
    """`found` groups the event's faces by themselves, and `spares` are copies that it lacks.

    The library groups faces as they arrive, so its people depend on the order of an upload. They decide
    only where it knows more: for those whom the user has corrected or shared. A new id is negative.
    """
    unknown = count(-1, -1)
    found = found | {photo: {next(unknown): face for face in photo.features.subjects} for photo in spares}
    photos = {int(photo.name): photo for photo in found}
    faces: dict[tuple[int, int | None], Face]
    faces = {(id, at): face for id, photo in photos.items() for at, face in enumerate(photo.features.faces)}
    known = {
        faces[id, at]: person for id, at, person in library.faces.subjects_in(photos) if (id, at) in faces
    }
    listed = library.people.described(set(known.values()))
    sure = {*in_context, *(id for id, person in listed.items() if person["corrected"])}

    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for group, face in (item for people in found.values() for item in people.items()):
        votes[group].update([known[face]] if face in known else [])
    ids, taken = {}, set(sure)
    for group in sorted(votes, key=lambda group: -votes[group].total()):
        ids[group] = next((id for id, _ in votes[group].most_common() if id not in taken), next(unknown))
        taken.add(ids[group])
    return {
        photo: {
            known[face] if known.get(face) in sure else ids[group]: face for group, face in people.items()
        }
        for photo, people in found.items()
    }
