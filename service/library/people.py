"""The user's corrections to people. Grouping never undoes them."""

from collections.abc import Sequence

import numpy as np

from photoplay.service.errors import Conflict, Problem
from photoplay.service.library.grouping import refresh, vectors
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

LOOKALIKES = 8
ALIKE = 0.915  # a cosine a little short of what grouping asks for


def change_person(library: Library, id: int, **changes: object) -> Row:
    with library.writing():
        for other in library.people.with_role("me") if changes.get("role") == "me" else ():
            library.people.change(other["id"], role="")
        library.people.change(id, corrected=True, **changes)
        library.people.recount([id])
        return library.people.get(id)


def delete_person(library: Library, person_id: int) -> None:
    """Delete the name, wish, role, merge history and retained faces of `person_id`.

    No photo is deleted: faces that are still in the library become a new, unnamed person. Raises `Conflict`
    if that would lift an exclusion from photos in the library.
    """
    with library.writing():
        person = library.people.get(person_id)
        if library.faces.of_person(person_id, 1, 0):
            if person["show"] == "never":
                raise Conflict(
                    "This person is set to “never show” and still has photos, which deleting the person "
                    "would allow into stories. Change that setting, or delete the photos, first."
                )
            group_ids = library.face_groups.list_ids(person_id)
            unnamed_id = library.people.create(corrected=person["corrected"])
            library.face_groups.delete_retained_faces(group_ids)
            library.people.move_groups(group_ids, unnamed_id)
            refresh(library, group_ids, [unnamed_id])
        library.people.delete(person_id)
    library.site.erase_deleted()


def split_person(library: Library, id: int, faces: Sequence[int]) -> Row:
    """Move `faces` to a new person, who is returned. The new person inherits an exclusion."""
    with library.writing():
        library.people.change(id, corrected=True)
        groups = library.faces.groups_of(id, faces)
        if groups.keys() != set(faces):
            raise NotFound("One of those faces is not this person's.")
        if len(library.faces.of_person(id, len(groups) + 1, 0)) == len(groups):
            raise Problem("Those are all of this person's faces. Leave at least one.")
        is_excluded = library.people.get(id)["show"] == "never"
        new = library.people.create(corrected=True, show="never" if is_excluded else "usual")
        library.faces.move(faces, new, group := library.face_groups.add(new))
        refresh(library, {group, *groups.values()}, [id, new])
        return library.people.get(new)


def lookalikes(library: Library, id: int) -> list[Row]:
    """Who might be the same person, the likeliest first."""
    library.people.get(id)
    _, owners, blobs = zip(*library.face_groups.all(), strict=True)
    means, people = vectors(blobs), np.array(owners)
    likeness = np.where(people == id, 0, (means @ means[people == id].T).max(axis=1))
    closest = np.argsort(-likeness)[:LOOKALIKES]
    ids = dict.fromkeys(people[closest[likeness[closest] >= ALIKE]].tolist())
    described = library.people.described(ids)
    return [described[other] for other in ids if other in described]
