"""Taking videos into a library, by upload or from a watched folder, and deleting them for good."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile
from photoplay.service.library.forgetting import forget_notes
from photoplay.service.text import printable
from photoplay.service.videos.companions import has_still, is_companion, stems_of
from photoplay.service.videos.worker import digest_at, digest_in
from photoplay.storage.disk import move_for_good
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def store_video(library: Library, album: int, name: str, file: IO[bytes]) -> None:
    digest = digest_in(file)
    file.seek(0)
    with library.pictures.staged(file) as staged, library.writing():
        library.albums.get(album)
        video = _video_for(library, name, digest)
        if all(other["album"] != album or other["path"] for other in library.video_files.of(video)):
            library.video_files.save(album, video=video, digest=digest, name=name)
        library.quarantine_mismatched("video", [video])
        move_for_good(staged, library.pictures.video(video))  # also to repair a lost or damaged original


def exclude_companions(library: Library, album: int, pictures: Iterable[str]) -> int:
    """Exclude the moving parts that were uploaded before these stills, and return how many there are."""
    stems, companions = stems_of(pictures), []
    for file in library.video_files.uploaded_in(album):
        with suppress(UnreadableFile):
            if is_companion(file["name"], stems, SourceFile(library.pictures.video(file["video"])).open):
                companions.append(file["video"])
    for video in companions:  # an upload is never deleted, and a story keeps its clip
        library.videos.change(video, hidden=not library.videos.identities.is_in_story(video))
    return len(companions)


def watch_video(library: Library, album: int, file: SourceFile, known: Row | None, stems: set[str]) -> None:
    """`stems` are those of the folder's pictures. Raises `UnreadableFile`."""
    fingerprint = file.fingerprint() + " with a still" * has_still(file.path, stems)  # which may come later
    if fingerprint == (known and known["fingerprint"]):
        return
    digest = "" if is_companion(file.path, stems, file.open) else digest_at(file)
    name = printable(file.path.replace(os.sep, "/"))
    identities = library.videos.identities
    if known and not digest and not identities.is_in_story(known["video"]):  # its still has arrived
        remove_video_files(library, [known["id"]])
    with library.writing():
        library.albums.get(album)
        if known and known["digest"] != digest:
            identities.mark_missing([known["id"]], replaced=True)
        columns = {"digest": digest, "name": name, "fingerprint": fingerprint}
        if tombstone := digest and identities.find_tombstone(digest=digest):
            columns["image_hash"] = tombstone["image_hash"]
        video = _video_for(library, name, digest) if digest and not tombstone else None
        library.video_files.save(album, file.path, video=video, **columns)


def delete_video(library: Library, id: int) -> None:
    """A file in a watched folder is not touched, and is not taken in again."""
    library.quarantine_mismatched("video", [id])
    forget_notes(library, files := library.video_files.of(library.videos.get(id)["id"], with_missing=True))
    forget_video_files(library, [file["id"] for file in files])


def forget_video_files(library: Library, ids: Sequence[int]) -> None:
    _unfile(library, ids, library.video_files.forget)


def remove_video_files(library: Library, ids: Sequence[int]) -> None:
    _unfile(library, ids, library.video_files.remove)


def _video_for(library: Library, name: str, digest: str) -> int:
    """The user's video with this content. A new one waits for analysis, as does one that was out of reach."""
    if not (id := library.videos.with_digest(digest)):
        return library.videos.create(name=PurePosixPath(name).name, digest=digest)
    video = library.videos.get(id)
    pending = video["pending"] or video["may_pass"]
    library.videos.change(id, pending=pending, unsettled=bool(video["record"]))
    return id


def delete_unused_video_files(library: Library, ids: Sequence[int]) -> None:
    """Call it after the commit, so that a crash leaves a spare file and never a missing one."""
    if not ids:
        return
    with library.writing():
        for video in set(ids) - library.videos.uploaded():
            library.pictures.video(video).unlink(missing_ok=True)
    for video in set(ids).difference(library.videos.ids()):
        library.pictures.clip(video).unlink(missing_ok=True)
        library.pictures.poster(video).unlink(missing_ok=True)


def _unfile(library: Library, ids: Sequence[int], unfile: Callable[[Sequence[int]], set[int]]) -> None:
    if not ids:
        return
    with library.writing():
        library.videos.drop_unfiled(videos := unfile(ids))
        library.videos.identities.update_missing()
    delete_unused_video_files(library, list(videos))
    library.site.erase_deleted()
