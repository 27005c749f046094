"""From sources to photos, each with all that its name, its sidecars and the other photos say of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from photoplay.analysis.event import distinct
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.clocks import Shift, find_shifts, shifted
from photoplay.analysis.origin.matching import Notes, is_camera_roll
from photoplay.analysis.origin.notes import Note, read_note
from photoplay.analysis.origin.settling import localised, settled
from photoplay.analysis.places import zones_from
from photoplay.analysis.records import Photo
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.connectors.file_kinds import RAW_SUFFIXES, UnreadableFile
from photoplay.connectors.listing import Sought, SourceError, get_name_start, list_sources
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.batch import Batch
from photoplay.service.cameras import given_shifts
from photoplay.service.errors import Problem


@dataclass(frozen=True)
class Gathered:
    pictures: list[SourceFile]
    videos: list[SourceFile]
    notes: Notes
    unread: dict[SourceFile, str]  # sidecars, with the reason

    def photos(self, files: Sequence[SourceFile], batch: Batch) -> dict[SourceFile, Photo]:
        """Those of these files that could be read."""
        return {
            file: photo.described(settled(photo.metadata, file.path, self.notes.about(file.path)))
            for file in files
            if (photo := batch.photos.get(file))
        }


def gather(
    sources: Sequence[Path], context_for: Sequence[SourceFile] | None = None, sought: Sought = "pictures"
) -> Gathered:
    """With `context_for`, the sources are context for those files.

    Of the many sidecars of an export's camera roll, only those that are named like one of them are then read.
    """
    try:
        found = list_sources(sources, sought=sought)
    except SourceError as error:
        raise Problem(str(error)) from error
    name_starts = {get_name_start(file.name) for file in context_for or ()}
    wanted = (
        file
        for file in found.notes
        if context_for is None or not is_camera_roll(file.path) or get_name_start(file.name) in name_starts
    )
    notes = {file: note for file in wanted if (note := note_in(file.path, file.read))}
    for file, note in notes.items():
        if note.bars_export:
            raise Problem(f"Cannot use {file.path}: {note.problem}.")
    by_path = {file.path: note for file, note in notes.items()}
    matched = Notes(by_path, (file.path for file in (*found.pictures, *found.videos)), RAW_SUFFIXES)
    unread = {file: note.problem for file, note in notes.items() if note.problem}
    return Gathered(found.pictures, found.videos, matched, unread)


def note_in(path: str, read: Callable[[], bytes]) -> Note | None:
    return read_note(path, partial(_content, read))


def in_step(
    photos: Mapping[SourceFile, Photo], given: Mapping[str, float], models: ModelFiles
) -> tuple[dict[SourceFile, Photo], list[Shift]]:
    """With local times, on one clock. `given` has the seconds that the user adds to a camera's."""
    contents, zone_at = distinct(list(photos.values())), zones_from(models.places)
    pictures = [photo.metadata for photo in contents]
    shifts = given_shifts(pictures, given)
    shifts += find_shifts(pictures, embeddings_of(contents), zone_at, shifts)
    corrected = localised([shifted(photo.metadata, shifts) for photo in photos.values()], zone_at)
    return {file: photos[file].described(new) for file, new in zip(photos, corrected, strict=True)}, shifts


def _content(read: Callable[[], bytes]) -> bytes | str:
    try:
        return read()
    except UnreadableFile as error:
        return str(error)
