"""Taking in uploaded files."""

import io
import shutil
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO

from photoplay.analysis.memory import decode_scope, reserve_for_file
from photoplay.analysis.origin.notes import Note
from photoplay.connectors.file_kinds import UnreadableFile, is_note, is_video
from photoplay.connectors.uploads import Reader, unpack
from photoplay.service.analysing.worker import digest_of
from photoplay.service.errors import DiskFull, Problem
from photoplay.service.gathering import note_in
from photoplay.service.library.albums import photo_for
from photoplay.service.library.identity import reconcile_files
from photoplay.service.library.notes import keep_notes, leftovers
from photoplay.service.text import printable
from photoplay.service.videos.companions import is_companion, stems_of
from photoplay.service.videos.intake import exclude_companions, store_video
from photoplay.storage.disk import move_for_good
from photoplay.storage.library import Library

KEEP_FREE = 256 * 2**20  # so that the database can still be written, and photos deleted


@dataclass
class Receipt:
    added: int = 0
    already_there: int = 0
    videos: int = 0
    live_photos: int = 0
    sidecars: int = 0
    left_out: int = 0
    refused: list[dict[str, str]] = field(default_factory=list)  # each with a name and a reason

    def refuse(self, name: str, error: UnreadableFile | str) -> None:
        self.refused.append({"name": printable(name), "reason": str(error)})


def add_uploads(library: Library, album: int, uploads: list[tuple[str, IO[bytes]]]) -> Receipt:
    """Pictures, videos, sidecars or zips. Sending one again is harmless, and a bad one stops no other."""
    if library.albums.get(album)["link"]:
        raise Problem("That album follows a linked account. Add photos there, or to another album.")
    receipt, pictures, notes = Receipt(), [], dict[str, Note]()
    for upload, stream in uploads:
        try:
            files = {printable(name): read for name, read in unpack(upload, stream).items()}
            said = {name: note_in(name, read) for name, read in files.items() if is_note(name)}
            if problem := next((note.problem for note in said.values() if note and note.bars_export), None):
                raise UnreadableFile(problem)
        except UnreadableFile as error:
            receipt.refuse(upload, error)
            continue
        notes |= {name: note for name, note in said.items() if note}
        pictures += [(name, read) for name, read in files.items() if name not in said]
    keep_notes(library, album, {name: ("", note) for name, note in notes.items()})
    for name, note in notes.items():
        if note.problem:
            receipt.refuse(name, note.problem)
    unwanted = leftovers(library, album, [name for name, _ in pictures])
    videos, stills = {}, []
    for name, read in pictures:
        if name in unwanted:
            receipt.left_out += 1
            continue
        if is_video(name):
            videos[name] = read
            continue
        try:
            with decode_scope():
                reserve_for_file(read.size)
                _, is_new = store_picture(library, album, name, read())
        except UnreadableFile as error:
            receipt.refuse(name, error)
        else:
            receipt.added += is_new
            receipt.already_there += not is_new
            stills.append(name)
    receipt.live_photos += exclude_companions(library, album, stills)
    if videos:
        _add_videos(library, album, videos, receipt)
        reconcile_files(library)
    if notes:
        library.videos.unsettle(album)
    receipt.sidecars = sum(not note.problem for note in notes.values())
    return receipt


def _add_videos(library: Library, album: int, videos: dict[str, Reader], receipt: Receipt) -> None:
    """After the pictures, by which the parts of Live Photos are known."""
    stems = stems_of(library.notes.file_names(album))
    for name, reader in videos.items():
        try:
            if is_companion(name, stems, reader.open):
                receipt.live_photos += 1
                continue
            with reader.open() as file:
                check_room(library, file.seek(0, io.SEEK_END))
                store_video(library, album, name, file)
            receipt.videos += 1
        except UnreadableFile as error:
            receipt.refuse(name, error)


def has_room(library: Library, size: int) -> bool:
    return shutil.disk_usage(library.site.home).free >= size + KEEP_FREE


def check_room(library: Library, size: int) -> None:
    if not has_room(library, size):
        raise DiskFull("The server's disk is full. The photos that arrived before this one are kept.")


def store_picture(library: Library, album: int, name: str, data: bytes) -> tuple[int, bool]:
    """The photo, and whether the album lacked it."""
    check_room(library, len(data))
    digest = digest_of(data)
    with library.pictures.staged(data) as staged, library.writing():
        library.albums.get(album)
        photo = photo_for(library, PurePosixPath(name).name, digest)
        row = library.photos.get(photo)
        library.photos.change(photo, unplaced=True, pending=row["pending"] or not row["model"])
        is_new = library.files.add_upload(album, photo, digest, name)
        library.quarantine_mismatched("photo", [photo])
        move_for_good(staged, library.pictures.original(photo))  # also to repair a lost or damaged original
    if row["missing"]:
        reconcile_files(library)
    return photo, is_new
