"""Albums, and what the user can say of them and of their photos."""

from datetime import date

from photoplay.service.errors import Problem
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def change_album(library: Library, id: int, **changes: object) -> Row:
    """What is already shared is context, and is not suggested again as an event."""
    with library.writing():
        library.albums.change(id, **changes)
        if "shared" in changes:
            library.roll.mark_unplaced(id)
    return library.albums.described(id)


def change_photo(library: Library, id: int, **changes: object) -> Row:
    library.photos.change(id, **changes)
    return photo_details(library, id)


def photo_details(library: Library, id: int) -> Row:
    library.photos.get(id)
    more = {"albums": library.albums.holding(id), "faces": library.faces.in_photos([id])}
    return library.photos.described([id])[id] | more


def hide_period(library: Library, first_day: date, last_day: date) -> Row:
    if last_day < first_day:
        raise Problem("The period ends before it starts.")
    days = {"first_day": first_day.isoformat(), "last_day": last_day.isoformat()}
    return library.periods.get(library.periods.create(**days))


def photo_for(library: Library, name: str, digest: str) -> int:
    """The user's photo with this content. A new one waits for analysis."""
    return library.photos.with_digest(digest) or library.photos.create(name=name, digest=digest)
