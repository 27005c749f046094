"""Keeping the id of a photo or a video when its file is retagged, renamed, moved or restored.

Unknown bytes get a provisional row. Once a worker has decoded them, a row whose image belongs to an absent
item is merged into that item, so everything that refers to the item's id stays as it is.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from photoplay.analysis.picture.thumbnails import is_same_image
from photoplay.service.analysing.worker import digest_of
from photoplay.service.library.removal import (
    delete_orphan_photos,
    delete_photos,
    delete_unused_photo_files,
    update_missing_photos,
)
from photoplay.service.videos.intake import delete_unused_video_files, delete_video
from photoplay.storage.disk import move_for_good
from photoplay.storage.library import Library
from photoplay.storage.library.identity import Identities
from photoplay.storage.library.store import NotFound


@dataclass(frozen=True)
class MediaType:
    """The operations that differ between photos and videos."""

    items: Identities
    get_upload_path: Callable[[int], Path]
    delete_rows: Callable[[Sequence[int]], object]  # of those items that have no file row
    delete_stored_files: Callable[[Sequence[int]], None]  # that no row refers to
    delete_item: Callable[[int], None]  # as the user would, leaving tombstones
    update_missing: Callable[[], object]


def identify_photo(library: Library, id: int, thumbnail: bytes) -> int | None:
    """Return the photo that owns the analysis of row `id`, or None if the user has deleted that image."""

    def matches_thumbnail(predecessor: int) -> bool:
        return is_same_image(library.photos.thumbnail(predecessor), thumbnail)

    image_hash = digest_of(thumbnail)
    owner = _identify_item(library, _get_photo_type(library), id, image_hash, matches_thumbnail)
    if owner not in (id, None) and library.photos.get(owner)["image_hash"] != image_hash:
        library.pictures.preview(owner).unlink(missing_ok=True)
    return owner


def identify_video(library: Library, id: int, poster: bytes) -> int | None:
    """Return the video that owns the analysis of row `id`, or None if the user has deleted that video.

    A video is identified by its `poster`, since its clip differs from one encoding to the next.
    """
    _hash_stored_posters(library)
    owner = _identify_item(library, _get_video_type(library), id, digest_of(poster), lambda _: False)
    if owner:
        library.videos.change(owner, image_hash=digest_of(poster))
    return owner


def reconcile_files(library: Library) -> None:
    """Bring the photos and videos up to date with their file rows, after a scan, a sync or an analysis."""
    _hash_stored_posters(library)
    for media in (_get_photo_type(library), _get_video_type(library)):
        for target, source in media.items.list_mergeable():
            with suppress(NotFound):  # `source` was merged into an earlier twin, or deleted
                _merge_items(library, media, source, target)
        with library.writing():
            affected = media.items.delete_superseded_files()
            for id, name in media.items.list_renamed(affected):
                media.items.change(id, name=PurePosixPath(name).name)
            media.delete_rows(affected)
            media.update_missing()
        media.delete_stored_files(affected)


def _identify_item(
    library: Library, media: MediaType, id: int, image_hash: str, matches_image: Callable[[int], bool]
) -> int | None:
    """`matches_image` tells whether an overwritten item has this image, rotated or encoded again."""
    items, row = media.items, media.items.get(id)
    if row["image_hash"]:
        return id
    predecessors = items.list_predecessors(id)
    absent = [file for file in predecessors if not file["is_present"]]
    overwritten = [file["item"] for file in absent if file["is_analysed"]]
    candidates = [candidate for candidate in items.list_absent(image_hash) if candidate["id"] != id]
    candidates.sort(key=lambda item: (item["id"] not in overwritten, item["name"] != row["name"]))
    if owner := candidates[0]["id"] if candidates else next(filter(matches_image, overwritten), None):
        return int(owner) if _merge_items(library, media, id, owner) else id

    # A tombstone from before analysis, or from library schema 6, is known by its path alone.
    was_deleted = any(file["item"] is None and file["image_hash"] is None for file in absent)
    if items.has_source_only(id) and (was_deleted or items.find_tombstone(image_hash=image_hash)):
        with library.writing():
            items.change(id, image_hash=image_hash)
            media.delete_item(id)
        return None
    if any(file["hidden"] for file in absent):  # an edit must not lift an exclusion
        items.change(id, hidden=True)
    return id


def _merge_items(library: Library, media: MediaType, source: int, target: int) -> bool:
    """Give the files of `source` to `target`, delete `source`, and queue `target` for analysis.

    Return False, and change nothing, if a file of `target` has returned meanwhile.
    """
    items = media.items
    with library.writing():
        source_row, target_row = items.get(source), items.get(target)
        if items.has_listed_file(target):
            return False
        upload = media.get_upload_path(source)
        if not items.has_source_only(source) and upload.exists():
            # A copy, so that a crash before the commit leaves `source` with its original.
            with upload.open("rb") as content, library.pictures.staged(content) as staged:
                move_for_good(staged, media.get_upload_path(target))
        items.move_files(source, target)
        items.change(source, hidden=False)  # or its exclusion would be stored for a later import
        media.delete_rows([source])
        flags = {
            name: source_row[name] or target_row[name] for name in ("hidden", "kept") if name in target_row
        }
        items.change(target, digest=source_row["digest"], pending=True, **flags)
    media.delete_stored_files([source])
    return True


def _hash_stored_posters(library: Library) -> None:
    """Compute `image_hash` for the videos that library schema 6 stored without one."""
    for id in library.videos.identities.list_unhashed():
        with suppress(FileNotFoundError, NotFound):
            library.videos.change(id, image_hash=digest_of(library.pictures.poster(id).read_bytes()))


def _get_photo_type(library: Library) -> MediaType:
    return MediaType(
        library.photos.identities,
        library.pictures.original,
        partial(delete_orphan_photos, library),
        partial(delete_unused_photo_files, library),
        lambda id: delete_photos(library, [id]),
        partial(update_missing_photos, library),
    )


def _get_video_type(library: Library) -> MediaType:
    return MediaType(
        library.videos.identities,
        library.pictures.video,
        library.videos.drop_unfiled,
        partial(delete_unused_video_files, library),
        partial(delete_video, library),
        library.videos.identities.update_missing,
    )
