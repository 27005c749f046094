"""Ranking the videos in some files, folders and zips."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.matching import EXCLUDED, LEFTOVER
from photoplay.analysis.records import REJECTED, Metadata
from photoplay.analysis.video.placing import settled_video
from photoplay.analysis.video.records import VERSION, Video
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.out_file import MAKER
from photoplay.connectors.sources import SourceFile
from photoplay.service.album import REJECTED_BY_USER
from photoplay.service.analysing import pool
from photoplay.service.folders import Folders
from photoplay.service.gathering import Gathered
from photoplay.service.progress import Progress, silent
from photoplay.service.videos import worker
from photoplay.service.videos.companions import COMPANION, is_companion, stems_of
from photoplay.storage.feature_cache import FeatureCache

OUR_OWN = "a slideshow that Photoplay made"
TASK = "Watching the videos"
AT_ONCE = 2  # videos; each is decoded on several cores


@dataclass(frozen=True)
class Rated:
    file: SourceFile
    digest: str
    video: Video
    metadata: Metadata  # with what its name and its sidecars say


@dataclass(frozen=True)
class Ranking:
    videos: list[Rated]  # the best first
    skipped: dict[SourceFile, str]  # with the reason


def rank_videos(gathered: Gathered, folders: Folders, progress: Progress = silent) -> Ranking:
    """Each content is analysed once, ever. A file that cannot be read gets its reason and stops nothing."""
    stems, digests, skipped = stems_of(file.path for file in gathered.pictures), {}, {}
    with closing(FeatureCache(folders.home, f"video {VERSION}")) as cache:
        for file in gathered.videos:
            try:
                if gathered.notes.is_leftover(file.path):
                    skipped[file] = LEFTOVER
                elif is_companion(file.path, stems, file.open):
                    skipped[file] = COMPANION
                else:
                    digests[file] = cache.digest_for(file.fingerprint(), partial(worker.digest_at, file))
            except UnreadableFile as error:
                skipped[file] = str(error)
        outcomes = _outcomes({digest: file for file, digest in digests.items()}, cache, folders, progress)
    videos, rejections = [], dict[str, str]()  # the reason, by digest
    for file, digest in digests.items():
        if gathered.notes.is_excluded(file.path):
            rejections[digest] = EXCLUDED
        elif any(metadata.rating == REJECTED for metadata in gathered.notes.about(file.path)):
            rejections.setdefault(digest, REJECTED_BY_USER)
    for file, digest in digests.items():
        if digest in rejections:
            skipped[file] = rejections[digest]
        elif isinstance(video := outcomes[digest], str):
            skipped[file] = video
        elif video.comment == MAKER:
            skipped[file] = OUR_OWN
        else:
            metadata = settled_video(video.metadata, file.path, gathered.notes.about(file.path))
            videos.append(Rated(file, digest, video, metadata))
    return Ranking(sorted(videos, key=lambda rated: -rated.video.appeal), skipped)


def figures_of(video: Video) -> dict[str, Any]:
    """As the command line and the API give them."""
    times = {"best_start": video.best.start, "best_end": video.best.end, "seconds": video.seconds}
    return {
        "appeal": round(video.appeal, 4),
        **{name: round(value, 3) for name, value in times.items()},
        "best_appeal": round(video.best.appeal, 4),
        "width": video.width,
        "height": video.height,
        "frame_rate": round(video.features["actual-fps"], 1),
        "shake": round(video.shake, 3),
        "defects": video.defects,
        "factors": {name: round(value, 3) for name, value in video.factors.items()},
    }


def _outcomes(
    files: dict[str, SourceFile], cache: FeatureCache, folders: Folders, progress: Progress
) -> dict[str, Video | str]:
    outcomes = {digest: worker.decode_video(record) for digest in files if (record := cache.features(digest))}
    jobs = [pool.Job(file, digest) for digest, file in files.items() if digest not in outcomes]
    count = min(AT_ONCE, pool.workers_here())
    progress(TASK, len(outcomes), len(files))
    workers = pool.Workers(worker.analyse, ModelFiles(folders.models), count)
    with ExitStack() as stack:
        stack.callback(workers.abandon)  # after Ctrl-C too
        for job, outcome in workers.run(jobs):
            if isinstance(outcome, bytes):
                cache.save_features(job.digest, outcome)
            outcomes[job.digest] = (
                worker.decode_video(outcome) if isinstance(outcome, bytes) else str(outcome)
            )
            progress(TASK, len(outcomes), len(files))
    return outcomes
