"""Reading again the capture times that version 0.4 discarded while the system clock was wrong.

Only the metadata is read. A file that is unreachable stays in the queue for the next run.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from threading import Event
from typing import NamedTuple

import msgspec

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.records import Metadata
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.pool import Job, Work, Workers
from photoplay.service.library.describing import described_afresh, save_descriptions
from photoplay.service.library.metadata_worker import read_photo_metadata, read_video_metadata
from photoplay.service.library.originals import file_of
from photoplay.service.videos.tending import find_video_file
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound
from photoplay.storage.library.upkeep import MediaType


class _Repair(NamedTuple):
    media_type: MediaType
    find_file: Callable[[Library, int], SourceFile]
    read_metadata: Work[Metadata]
    save_metadata: Callable[[Library, int, str], None]


def repair_dates(site: Site, models: ModelFiles, stop: Event) -> None:
    for repair in (
        _Repair("photo", file_of, read_photo_metadata, _save_photo_metadata),
        _Repair("video", find_video_file, read_video_metadata, _save_video_metadata),
    ):
        with closing(Workers(repair.read_metadata, models, 1, polite=True)) as workers:
            for job, metadata in workers.run(_generate_jobs(site, repair, stop)):
                if not isinstance(metadata, Metadata):
                    continue
                library, id = job.tag
                with suppress(NotFound), library.writing():  # deleted meanwhile
                    if metadata.time:
                        repair.save_metadata(library, id, msgspec.json.encode(metadata).decode())
                    site.upkeep.delete_date_repair(repair.media_type, id)


def _generate_jobs(site: Site, repair: _Repair, stop: Event) -> Iterator[Job]:
    for row in site.upkeep.list_date_repairs(repair.media_type):
        if stop.is_set():
            return
        library = site.library(row["user"])
        file = repair.find_file(library, row["id"])
        if file.file.exists():
            yield Job(file, row["digest"], (library, row["id"]))


def _save_photo_metadata(library: Library, id: int, metadata_json: str) -> None:
    library.site.upkeep.repair_photo_metadata(id, metadata_json)
    save_descriptions(library, described_afresh(library, [id]))


def _save_video_metadata(library: Library, id: int, metadata_json: str) -> None:
    library.site.upkeep.repair_video_metadata(id, metadata_json)
