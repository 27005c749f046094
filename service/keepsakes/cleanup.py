"""Erasing the PDF and the film of a deleted story, book or slideshow."""

from photoplay.storage.library import Library


def erase_expired_renders(library: Library) -> None:
    """Delete the files of expired renders, and empty the database's log of their text.

    A trigger has already cleared their plans. The rows stay until the render job deletes them, since that job
    may still be writing one of the files.
    """
    for render_id in library.renders.list_expired_ids():
        library.pictures.rendered(render_id).unlink(missing_ok=True)
    library.site.erase_deleted()
