"""Reading some files as one event: all that comes before choosing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from photoplay.analysis.event import Event, distinct, read_event
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.matching import EXCLUDED, LEFTOVER
from photoplay.analysis.places import gazetteer
from photoplay.analysis.records import REJECTED, Photo
from photoplay.analysis.selection.taste import Taste, taste_of
from photoplay.analysis.title import title_of
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.batch import analyse_files
from photoplay.service.cameras import camera_report
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.gathering import gather, in_step
from photoplay.service.models import ensure_models
from photoplay.service.progress import Progress, silent

NOT_A_MEMORY = {"document": "a document or whiteboard", "screenshot": "a screenshot"}
REJECTED_BY_USER = "marked as rejected"
LEFT_OUT = (*NOT_A_MEMORY.values(), REJECTED_BY_USER, EXCLUDED, LEFTOVER)  # on purpose


@dataclass(frozen=True)
class Album:
    name: str  # of its first source
    event: Event
    taste: Taste
    pictures: list[Photo]  # documents too
    files: dict[str, SourceFile]  # by the photos' names
    skipped: dict[SourceFile, str]  # with the reason
    cameras: list[dict[str, Any]]
    notes: list[str]
    models: ModelFiles

    @cached_property
    def photos(self) -> dict[str, Photo]:
        """Those that can be chosen, by name."""
        return {take.name: take for shot in self.event.shots for take in shot.takes}

    def where_and_when(self, picks: Iterable[Photo]) -> tuple[str, str]:
        """Either may be empty. Any picture of the picks' days, a whiteboard too, says where it was."""
        days = {photo.time.date() for photo in picks if photo.time}
        usable = (photo for photo in self.pictures if not photo.time or not days or photo.time.date() in days)
        positions = [gps for photo in usable if (gps := photo.metadata.gps)]
        places = gazetteer(self.models.places).places_at(positions) if positions else []
        return title_of(places, []), title_of([], sorted(days))


def read_album(
    sources: Sequence[Path],
    folders: Folders,
    progress: Progress = silent,
    context: Sequence[Path] = (),
    keep_documents: bool = False,
    shifts: Mapping[str, float] = {},
) -> Album:
    own = gather(sources)
    shared = gather(context, context_for=own.pictures)
    own_files = [file for file in own.pictures if not own.notes.is_leftover(file.path)]
    shared_files = [file for file in shared.pictures if shared.notes.was_shared(file.path) is not False]
    # A photo that is hidden in the context's export also excludes its copies among the sources.
    excluded_files = [file for file in shared.pictures if shared.notes.is_excluded(file.path)]
    models = ensure_models(folders.models, progress)
    all_files = list(dict.fromkeys(own_files + shared_files + excluded_files))
    batch = analyse_files(all_files, folders.home, models, progress)

    pictures, applied = in_step(own.photos(own_files, batch), shifts, models)
    photos = [photo for photo in pictures.values() if _is_memory(photo, keep_documents)]
    shared_photos = [
        photo
        for photo in shared.photos(shared_files, batch).values()
        if _is_memory(photo, keep_documents) and photo.metadata.rating != REJECTED
    ]
    event = read_event([*photos, *shared.photos(excluded_files, batch).values()], shared_photos)

    told = {take.digest for shot in event.shots for take in shot.takes}
    skipped = {
        file: batch.errors.get(file) or _why_not(photo, keep_documents, event)
        for file in own.pictures
        if not (photo := pictures.get(file))
        or told.isdisjoint(c.digest for c in event.copies.get(photo.digest, ()))
    }
    if not event.shots:
        raise Problem(_nothing_to_tell(skipped))
    skipped |= {file: batch.errors[file] for file in shared_files if file in batch.errors}
    skipped |= own.unread | shared.unread

    cameras = camera_report((photo.metadata for photo in distinct(list(pictures.values()))), applied)
    notes = []
    if len(shared_files) < len(shared.pictures):
        notes.append(
            "Of an export, only posts and albums are context: "
            f"{len(shared_files)} of the {len(shared.pictures)} pictures count."
        )
    if context and event.context.face_ratio is None:
        notes.append("The context holds no photos beyond the event's own, so the event stands for both.")
    files = {file.path: file for file in batch.photos}
    everything = list(pictures.values())
    return Album(
        _name_of(sources[0]), event, taste_of(event), everything, files, skipped, cameras, notes, models
    )


def _is_memory(photo: Photo, keep_documents: bool) -> bool:
    return keep_documents or photo.features.kind not in NOT_A_MEMORY


def _why_not(photo: Photo | None, keep_documents: bool, event: Event) -> str:
    if not photo:
        return LEFTOVER
    if event.is_excluded(photo):
        return EXCLUDED
    return REJECTED_BY_USER if _is_memory(photo, keep_documents) else NOT_A_MEMORY[photo.features.kind]


def _nothing_to_tell(skipped: dict[SourceFile, str]) -> str:
    if set(skipped.values()) & set(NOT_A_MEMORY.values()):
        return "There are no photos, only documents or screenshots. Add --keep-documents to use those."
    file, reason = next(iter(skipped.items()))
    return f"No picture could be {'used' if reason in LEFT_OUT else 'read'}. {file.path}: {reason}."


def _name_of(source: Path) -> str:
    """For an event with neither place nor date."""
    source = source.resolve()
    name = (
        source.stem
        if source.suffix.lower() == ".zip"
        else (source if source.is_dir() else source.parent).name
    )
    words = re.sub(r"[-_\s]+", " ", name).strip()
    return words[:1].upper() + words[1:] or "Untitled"
