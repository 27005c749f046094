"""The clips that join an album's story or film."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from photoplay.analysis.origin.settling import localised
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.places import zones_from
from photoplay.analysis.video.placing import later, woven
from photoplay.connectors.sources import SourceFile
from photoplay.service.album import Album
from photoplay.service.folders import Folders
from photoplay.service.gathering import gather
from photoplay.service.progress import Progress, silent
from photoplay.service.videos.clip import Clip
from photoplay.service.videos.ranking import Rated, rank_videos

SHORTEST = 1  # second
LEAST_APPEAL = 0.05  # low, since fireworks and concerts are dark
SAME_MOMENT = 120  # seconds


@dataclass(frozen=True)
class Reel:
    clips: list[Clip]  # the best first
    skipped: dict[SourceFile, str]  # with the reason
    notes: list[str]

    @property
    def in_order(self) -> list[Clip]:
        return [clip for act in woven([], self.clips, lambda clip: clip.when) for clip in act]

    def added_to(self, report: dict[str, Any]) -> dict[str, Any]:
        """The object of a command's `--json`."""
        clips = [
            {"path": clip.name, "taken_at": clip.when and clip.when.isoformat()}
            | {"best_start": round(clip.stretch.start, 3), "best_end": round(clip.stretch.end, 3)}
            | {"best_appeal": round(clip.stretch.appeal, 4)}
            for clip in self.in_order
        ]
        skipped = [{"path": file.path, "reason": reason} for file, reason in self.skipped.items()]
        return report | {
            "clips": clips,
            "skipped": report["skipped"] + skipped,
            "notes": report["notes"] + self.notes,
        }


def choose_clips(
    sources: Sequence[Path], album: Album, count: int, folders: Folders, progress: Progress = silent
) -> Reel:
    """Those whose best seconds have the most appeal, and one of each moment before any second."""
    gathered = gather(sources)
    ranking = rank_videos(gathered, folders, progress)
    skipped = ranking.skipped | {one.file: why for one in ranking.videos if (why := _why_not(one))}
    refused = {one.digest for one in ranking.videos if one.file in skipped}
    usable = {one.digest: one for one in reversed(ranking.videos) if one.digest not in refused}
    videos = sorted(usable.values(), key=lambda one: -one.video.best.appeal)
    said = [*(one.metadata for one in videos), *(photo.metadata for photo in album.pictures)]
    clips, spares, moments = list[Clip](), list[Clip](), list[float]()
    days = {photo.time.toordinal() for photo in album.pictures if photo.time}
    for one, metadata in zip(videos, localised(said, zones_from(album.models.places)), strict=False):
        video = one.video
        if metadata.time and days and not min(days) - 1 <= metadata.time.toordinal() <= max(days) + 1:
            skipped[one.file] = "it was not filmed on the days of the photos"
            continue
        clip = Clip(
            one.file.path,
            one.file,
            video.best,
            video.width / video.height,
            later(metadata.when, video.best.start),
        )
        second = wall_seconds(metadata.time) if metadata.time and metadata.has_time else math.nan
        (spares if any(abs(second - other) < SAME_MOMENT for other in moments) else clips).append(clip)
        moments.append(second)
    none = (
        "None of the videos could be used." if gathered.videos else "There are no videos to take clips from."
    )
    return Reel((clips + spares)[:count], skipped, [] if clips else [none])


def _why_not(one: Rated) -> str | None:
    if one.video.seconds < SHORTEST:
        return "it is shorter than a second"
    if one.video.best.appeal < LEAST_APPEAL:
        return f"even its best seconds are {' and '.join(one.video.defects) or 'poor'}"
    return None
