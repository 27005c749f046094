"""Who would be seen in public for the first time."""

from collections.abc import Sequence

from photoplay.analysis.faces.people import SURELY_SAME
from photoplay.service.library.grouping import vectors
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def newcomers(library: Library, link: int, photos: Sequence[int]) -> list[Row]:
    """The subjects, and anyone with a name, whom the account has not surely shown in public."""
    faces = library.faces.in_photos(photos)
    people = {person for _, _, person in library.faces.subjects_in(photos)}
    people |= {face["person"] for face in faces if face["name"]}
    here, public = library.faces.encodings_in(photos), library.posts.faces_in_public(link, people)
    found = []
    for person in sorted(people):
        theirs = [face for face in faces if face["person"] == person]
        if theirs and not _surely_in_both(person, here, public):
            photos_of = [face["photo"] for face in theirs]
            found.append(
                {"id": person, "name": theirs[0]["name"], "face": theirs[0]["id"], "photos": photos_of}
            )
    return found


def _surely_in_both(person: int, first: Sequence[Row], second: Sequence[Row]) -> bool:
    """Being grouped as one person is not enough: poor views of strangers sometimes are."""
    ours, theirs = (
        vectors(f["encoding"] for f in faces if f["person"] == person) for faces in (first, second)
    )
    return bool((ours @ theirs.T >= SURELY_SAME).any())
