"""Culling the files that the command is given."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from photoplay.analysis.culling.files import Group, cull
from photoplay.analysis.culling.retakes import narrowed
from photoplay.analysis.culling.verdicts import Judged, Verdict, has_import_stars
from photoplay.analysis.event import read_event
from photoplay.analysis.origin.matching import EXCLUDED
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.reading import read_pictures
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.progress import Progress, silent


@dataclass(frozen=True)
class Culled:
    groups: list[Group]
    files: dict[str, SourceFile]  # by the photos' names
    skipped: dict[SourceFile, str]  # with the reason
    has_import_stars: bool


def cull_files(
    sources: Sequence[Path],
    folders: Folders,
    progress: Progress = silent,
    keep_documents: bool = False,
    shifts: Mapping[str, float] = {},
    over_one_star: bool = False,
) -> Culled:
    """With `over_one_star`, one star is no rating."""
    read = read_pictures(sources, folders, progress, shifts)
    if not read.photos:
        file, reason = next(iter(read.errors.items()))
        raise Problem(f"No picture could be read. {file.path}: {reason}.")
    pictures = [
        photo.described(replace(photo.metadata, rating=0))
        if over_one_star and photo.metadata.rating == 1
        else photo
        for photo in read.photos.values()
    ]
    photos = [photo for photo in pictures if keep_documents or photo.features.kind == "photo"]
    documents = [photo for photo in pictures if photo.features.kind != "photo"]
    event = narrowed(read_event(photos, with_rejected=True))
    documents = [document for document in documents if not event.is_excluded(document)]
    groups = cull(event, photos, [] if keep_documents else documents)
    excluded = {file: EXCLUDED for file, photo in read.photos.items() if event.is_excluded(photo)}
    files = {file.path: file for file in read.photos}
    return Culled(groups, files, read.errors | excluded | read.unread, has_import_stars(event))


def counts_of(groups: Iterable[Group]) -> dict[str, int]:
    counts = Counter(one.verdict for group in groups for one in group.files)
    return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def described(one: Judged, group: Group) -> dict[str, Any]:
    """What the command and the API both say of a file."""
    features = one.photo.features
    return {
        "verdict": one.verdict,
        "reason": one.reason,
        "shot": group.shot,
        "kind": features.kind,
        "taken_at": features.metadata.taken_at,
        "rating": features.metadata.rating,
        "defects": features.damage.defects,
    }


def cull_report(culled: Culled) -> dict[str, Any]:
    """The plain data of `cull --json`."""
    return {
        "counts": counts_of(culled.groups),
        "photos": [
            {"path": one.photo.name}
            | described(one, group)
            | {"instead": one.instead and one.instead.name, "copy_of": one.copy_of and one.copy_of.name}
            for group in culled.groups
            for one in group.files
        ],
        "skipped": [{"path": file.path, "reason": reason} for file, reason in culled.skipped.items()],
    }
