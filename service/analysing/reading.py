"""Every picture of some sources, for the commands that account for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.matching import LEFTOVER
from photoplay.analysis.records import Photo
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.batch import analyse_files
from photoplay.service.folders import Folders
from photoplay.service.gathering import gather, in_step
from photoplay.service.models import ensure_models
from photoplay.service.progress import Progress


@dataclass(frozen=True)
class Read:
    listed: list[SourceFile]  # each is among the photos or the errors
    photos: dict[SourceFile, Photo]
    errors: dict[SourceFile, str]
    unread: dict[SourceFile, str]  # sidecars, with the reason
    models: ModelFiles


def read_pictures(
    sources: Sequence[Path], folders: Folders, progress: Progress, shifts: Mapping[str, float]
) -> Read:
    gathered, models = gather(sources), ensure_models(folders.models, progress)
    files = [file for file in gathered.pictures if not gathered.notes.is_leftover(file.path)]
    batch = analyse_files(files, folders.home, models, progress)
    photos, _ = in_step(gathered.photos(files, batch), shifts, models)
    errors = {file: batch.errors.get(file, LEFTOVER) for file in gathered.pictures if file not in photos}
    return Read(gathered.pictures, photos, errors, gathered.unread, models)
