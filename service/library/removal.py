"""Deleting for good: rows, faces, thumbnails and stored files. Their sources are never touched."""

from collections.abc import Callable, Sequence

from photoplay.service.library.describing import embeddings
from photoplay.service.library.duplicates import match_duplicates
from photoplay.service.library.forgetting import forget_notes
from photoplay.service.library.grouping import recount_people_in, refresh
from photoplay.service.videos.intake import remove_video_files
from photoplay.storage.library import Library

AT_ONCE = 200  # in one transaction, so that others can write in between


def delete_photo(library: Library, id: int) -> None:
    library.quarantine_mismatched("photo", [id])
    forget_notes(library, library.origins.files_of([library.photos.get(id)["id"]]))
    delete_photos(library, [id])


def delete_photos(library: Library, ids: Sequence[int]) -> None:
    _in_batches(library, ids, library.files.forget)


def delete_album(library: Library, id: int) -> None:
    """Its photos and videos go too, except for those that another album holds."""
    library.albums.change(id, folder=None, link=None)
    library.quarantine_mismatched_in(id)
    remove_files(library, library.files.ids_in(id))
    remove_video_files(library, library.video_files.ids_in(id))
    with library.writing():
        remove_files(library, library.files.ids_in(id))  # any that arrived meanwhile
        remove_video_files(library, library.video_files.ids_in(id))
        library.albums.delete(id)
    library.site.erase_deleted()


def remove_files(library: Library, ids: Sequence[int]) -> None:
    _in_batches(library, ids, library.files.remove)


def delete_missing(library: Library, album: int) -> None:
    """Delete the photos and videos that are missing from `album` and from every other album."""
    library.albums.get(album)
    remove_files(library, library.photos.identities.list_missing_files(album))
    remove_video_files(library, library.videos.identities.list_missing_files(album))


def update_missing_photos(library: Library) -> None:
    with library.writing():
        recount_people_in(library, library.photos.identities.update_missing())


def delete_orphan_photos(library: Library, ids: Sequence[int]) -> None:
    """Delete the rows of those of `ids` that no album holds. The caller has a transaction open."""
    if orphans := library.photos.without_files(ids):
        _pass_exclusions_to_duplicates(library, orphans)
        faces = library.faces.in_photos(orphans)
        library.photos.delete_all(orphans)
        refresh(library, {face["face_group"] for face in faces}, {face["person"] for face in faces})
        library.events.drop_empty()


def delete_unused_photo_files(library: Library, ids: Sequence[int]) -> None:
    """Call it after the commit, so that a crash leaves a spare file and never a missing one."""
    if not ids:
        return
    with library.writing():
        for photo in set(ids) - library.photos.uploaded(ids):
            library.pictures.original(photo).unlink(missing_ok=True)
    for photo in set(ids) - library.photos.described(ids).keys():
        library.pictures.preview(photo).unlink(missing_ok=True)
        library.pictures.fetched(photo).unlink(missing_ok=True)


def _pass_exclusions_to_duplicates(library: Library, ids: Sequence[int]) -> None:
    """A duplicate is excluded through its excluded photo, so the deletion of `ids` would lift that."""
    if excluded := library.photos.list_excluded(ids):
        others = set(library.photos.ids()).difference(ids)
        for duplicate in match_duplicates(library, others, excluded, embeddings(library, excluded)):
            library.photos.change(duplicate, hidden=True)


def _in_batches(library: Library, ids: Sequence[int], unfile: Callable[[Sequence[int]], list[int]]) -> None:
    """`unfile` takes photos out of albums, and says which."""
    for start in range(0, len(ids), AT_ONCE):
        with library.writing():
            delete_orphan_photos(library, photos := unfile(ids[start : start + AT_ONCE]))
        delete_unused_photo_files(library, photos)
    if ids:
        update_missing_photos(library)  # where the last file that was present has been removed
        library.site.erase_deleted()
