"""Finding pictures, videos, and the notes that come with them, in files, folders and zips."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from natsort import natsort_keygen, ns

from photoplay.connectors.file_kinds import (
    MAX_DEPTH,
    TOO_DEEP,
    UnreadableFile,
    is_clutter,
    is_note,
    is_picture,
    is_video,
    is_wanted,
    is_zip,
)
from photoplay.connectors.out_folder import written_earlier
from photoplay.connectors.photos_library import (
    EXPORT_ADVICE,
    find_photos_library,
    resolves_into_photos_library,
)
from photoplay.connectors.sources import SourceFile, archive_at, reading

Sought = Literal["pictures", "videos", "pictures or videos"]

NATURAL = natsort_keygen(alg=ns.IGNORECASE)
NAME_START = re.compile(r"[^.(-]{0,40}")  # what a picture's name and its sidecar's always share
ANY_NAME = "/"  # in place of that prefix, for a CSV file: it may describe any file of its directory


class SourceError(Exception):
    """A source cannot be used at all. The message is one line for the user."""


class Found(NamedTuple):
    pictures: list[SourceFile]  # in the natural order of their names, so that IMG_9 comes before IMG_10
    notes: list[SourceFile]
    videos: list[SourceFile]


def list_sources(sources: Sequence[Path], follow_links: bool = True, sought: Sought = "pictures") -> Found:
    """One part of an export may have no picture, so long as another has."""
    found, notes_in = Found([], [], []), cache(_notes_by_start)
    for source in sources:
        try:
            files = _files_in(source, follow_links, notes_in)
        except UnreadableFile as error:
            raise SourceError(f"Cannot read {source}: {error}.") from error
        if not files and not (is_zip(source.name) and len(sources) > 1):
            raise SourceError(f"There are no {sought} in {source}.")
        found.notes.extend(file for file in files if is_note(file.path))
        for file in sorted((file for file in files if not is_note(file.path)), key=_natural_order):
            # One of no known kind was named by the user, or has a problem to report.
            is_film = is_video(file.path) or (sought == "videos" and not is_picture(file.path))
            (found.videos if is_film else found.pictures).append(file)
    if sources and not (("pictures" in sought and found.pictures) or ("videos" in sought and found.videos)):
        raise SourceError(f"There are no {sought} in {sources[0]}.")
    return Found(*(list(dict.fromkeys(files)) for files in found))


def _natural_order(file: SourceFile) -> tuple[object, ...]:
    folder, _, name = file.path.replace(os.sep, "/").rpartition("/")
    stem, _, suffix = name.rpartition(".")
    return *_folder_order(folder), (NATURAL(stem), suffix.lower())


@lru_cache(maxsize=64)
def _folder_order(folder: str) -> list[tuple[object, ...]]:
    return [(NATURAL(name), "") for name in folder.split("/")]


def _files_in(
    source: Path, follow_links: bool, notes_in: Callable[[Path], dict[str, list[SourceFile]]]
) -> list[SourceFile]:
    with reading():
        if resolves_into_photos_library(source):
            return [SourceFile(source, problem=EXPORT_ADVICE)]
        if source.is_dir():
            return list(_walk(source, set(), follow_links, 0)) or _earlier_picks(source)
        source.stat()
        if not source.is_file():
            return []
    if is_zip(source.name):
        return [SourceFile(source, name) for name in archive_at(source).names]
    notes = notes_in(source.parent)
    return [SourceFile(source), *notes.get(get_name_start(source.name), []), *notes.get(ANY_NAME, [])]


def _walk(folder: Path, seen: set[Path], follow_links: bool, depth: int) -> Iterator[SourceFile]:
    """Each folder once, and the zips in it."""
    if (real := folder.resolve()) in seen:
        return
    if depth > MAX_DEPTH:
        raise UnreadableFile(TOO_DEEP)
    seen.add(real)
    ours = written_earlier(folder)
    for entry in sorted(os.scandir(folder), key=lambda entry: (_is_link(entry), entry.name)):
        path = folder / entry.name
        if _is_link(entry) and not follow_links:
            continue
        if find_photos_library(entry.name) or (_is_link(entry) and resolves_into_photos_library(path)):
            yield SourceFile(path, problem=EXPORT_ADVICE)
            continue
        if is_clutter(entry.name) or path in ours:
            continue
        try:
            with reading():
                if entry.is_dir():
                    yield from _walk(path, seen, follow_links, depth + 1)
                elif not is_wanted(entry.path) or (not entry.is_file() and path.exists()):
                    continue
                elif not is_zip(entry.name):
                    yield SourceFile(path)
                elif not (archive := archive_at(path)).is_story:
                    yield from (SourceFile(path, name) for name in archive.names)
        except UnreadableFile as error:
            yield SourceFile(path, problem=str(error))


def _is_link(entry: os.DirEntry[str]) -> bool:
    """A junction on Windows leads elsewhere too, but is no symbolic link to Python."""
    return entry.is_symlink() or entry.is_junction()


def _earlier_picks(folder: Path) -> list[SourceFile]:
    """A story that Photoplay wrote is passed over inside a source, but can be named as one."""
    return [SourceFile(path) for path in written_earlier(folder) if path.name[0].isdigit()]


def _notes_by_start(folder: Path) -> dict[str, list[SourceFile]]:
    """A picture that is named alone still has its sidecars."""
    notes = defaultdict(list)
    with suppress(OSError):
        for entry in sorted(folder.iterdir()):
            if is_note(entry.name) and entry.is_file():
                is_table = entry.suffix.lower() == ".csv"
                notes[ANY_NAME if is_table else get_name_start(entry.name)].append(SourceFile(entry))
    return notes


def get_name_start(name: str) -> str:
    """Return the prefix that an image's file name shares with those of its sidecars and edits."""
    return NAME_START.findall(name.lower())[0]  # type: ignore[no-any-return]
