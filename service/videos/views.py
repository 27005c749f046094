"""A library's videos as plain data, for pages and the API alike."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from photoplay.analysis.video.records import Video
from photoplay.service.videos.exclusions import apply_person_exclusions, get_video, list_videos
from photoplay.service.videos.ranking import figures_of
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

PLAIN = ("id", "name", "pending", "error", "taken_at", "barred", "hidden", "missing")


def record_of(row: Row) -> Video:
    return msgspec.json.decode(row["record"], type=Video)


def video_summary(row: Row) -> Row:
    plain = {key: row[key] for key in PLAIN} | {"unsearched": row.get("unsearched", False)}
    return plain | (figures_of(record_of(row)) if row["record"] else {})


def video_details(library: Library, id: int) -> Row:
    row = get_video(library, id)
    return video_summary(row) | {"features": record_of(row).features if row["record"] else None}


def videos_page(library: Library, limit: int, offset: int, album: int | None = None) -> list[Row]:
    return list(
        map(video_summary, apply_person_exclusions(library, library.videos.page(limit, offset, album)))
    )


def showable(library: Library, ids: Collection[int]) -> list[Row]:
    """Those of them that are analysed and may be shown, in time order."""
    return [video_summary(row) for row in list_videos(library, ids) if row["record"] and not row["barred"]]


def clip_file(library: Library, id: int, poster: bool = False) -> Path:
    if not library.videos.get(id)["record"]:
        raise NotFound("That video has not been analysed.")
    return library.pictures.poster(id) if poster else library.pictures.clip(id)
