"""Working through the videos that wait. As for photos, the queue is in the database."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from itertools import batched
from threading import Event

import msgspec

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.origin.matching import Notes
from photoplay.analysis.origin.notes import decode_notes
from photoplay.analysis.origin.settling import localised, merged
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.places import zones_from
from photoplay.analysis.records import REJECTED
from photoplay.analysis.video.placing import settled_video
from photoplay.connectors.file_kinds import RAW_SUFFIXES, UnreadableFile
from photoplay.connectors.out_file import MAKER
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.pool import Job, Workers
from photoplay.service.care.logs import fields
from photoplay.service.errors import Problem
from photoplay.service.library.describing import decode_metadata
from photoplay.service.library.identity import identify_video, reconcile_files
from photoplay.service.models import ensure_models
from photoplay.service.videos.intake import forget_video_files
from photoplay.service.videos.ranking import OUR_OWN
from photoplay.service.videos.views import record_of
from photoplay.service.videos.worker import StoredExcerpt, VideoResult
from photoplay.storage.disk import is_full
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound, Row

type Analysed = VideoResult | str

WITNESSES = 25  # photos before a video, and as many after it, that may tell its time zone
SETTLE_BATCH_SIZE = 200  # videos per transaction
log = logging.getLogger(__name__)


def tend_videos(site: Site, workers: Workers[Analysed], models: ModelFiles, stop: Event) -> None:
    """One of each user in turn, until none is left. A user's photos go first.

    An error that cannot be recorded on a video, such as a full disk, skips its user. It is raised once the
    other users' videos are done, and the work stays queued.
    """
    errors_by_user: dict[int, Exception] = {}
    while users := set(site.videos.users_with_work()) - set(site.users.with_work()) - errors_by_user.keys():
        ensure_models(models.folder)  # a worker discards a damaged model
        for library in map(site.library, users):
            if stop.is_set():
                return
            try:
                _process_next_video(library, workers, models)
            except CancelledError:
                raise
            except Exception as error:
                errors_by_user[library.user] = error
    if errors_by_user:
        raise next(iter(errors_by_user.values()))


def _process_next_video(library: Library, workers: Workers[Analysed], models: ModelFiles) -> None:
    for videos in batched(library.videos.unsettled(), SETTLE_BATCH_SIZE, strict=False):
        with library.writing():  # so that a sidecar that arrives meanwhile unsettles them again
            get_notes = cache(partial(_notes_of, library))
            for unsettled_video in videos:
                with _record_failure(library, unsettled_video["id"], unsettled=False):
                    _settle(library, unsettled_video, get_notes, models)
    if video := library.videos.next_pending():
        with _record_failure(library, video["id"], pending=False):
            excerpt = StoredExcerpt(library.pictures.clip(video["id"]))
            file = (
                excerpt
                if video["record"] and excerpt.file.exists()
                else find_video_file(library, video["id"])
            )
            for _, outcome in workers.run([Job(file, video["digest"])]):
                _save(library, video["id"], outcome, models)
        reconcile_files(library)


@contextmanager
def _record_failure(library: Library, video_id: int, **dequeue_columns: bool) -> Iterator[None]:
    """Store an exception as the video's error and set `dequeue_columns`, so that the queue moves on.

    `Videos.retry` queues the video again. An error of the disk, the database or the models (`Problem`) is
    not specific to the video, and is raised instead.
    """
    try:
        yield
    except NotFound:
        pass  # deleted meanwhile
    except CancelledError, sqlite3.OperationalError, Problem:
        raise
    except Exception as error:
        if is_full(error):
            raise
        log.exception("A video could not be processed.", extra=fields(user=library.user, video=video_id))
        with suppress(NotFound):
            message = f"its processing failed with {type(error).__name__}"
            library.videos.change(video_id, error=message, may_pass=True, **dequeue_columns)


def find_video_file(library: Library, id: int) -> SourceFile:
    """The first copy that is within reach."""
    uploaded = SourceFile(library.pictures.video(id))
    copies = (
        SourceFile.at(file["path"]) if file["path"] else uploaded for file in library.video_files.of(id)
    )
    return next((copy for copy in copies if copy.file.exists()), uploaded)


def _save(library: Library, id: int, outcome: Analysed | UnreadableFile, models: ModelFiles) -> None:
    if isinstance(outcome, VideoResult) and outcome.analysis and outcome.analysis[0].comment == MAKER:
        outcome = f"it is {OUR_OWN}"
    if not isinstance(outcome, VideoResult):
        library.videos.change(id, pending=False, error=str(outcome), may_pass=not isinstance(outcome, str))
        return
    if outcome.analysis:
        # By its poster, since the encoder's rate control gives an excerpt other bytes each time.
        if not (owner_id := identify_video(library, id, outcome.analysis[1].poster)):
            return
        id = owner_id
    files, columns = library.pictures, dict[str, object](pending=False, error=None, may_pass=False)
    columns |= {"face_encodings": outcome.face_encodings, "face_model": models.identity()}
    with ExitStack() as stack:
        staged_files = {}
        if outcome.analysis:
            video, excerpt = outcome.analysis
            columns |= {"record": msgspec.json.encode(video).decode(), "appeal": video.appeal}
            contents = {files.clip(id): excerpt.mp4, files.poster(id): excerpt.poster}
            staged_files = {path: stack.enter_context(files.staged(data)) for path, data in contents.items()}
        with library.writing():
            library.videos.change(id, **columns)
            for path, staged_file in staged_files.items():
                staged_file.replace(path)
            # In the same transaction, so that an excluded period holds from the start.
            _settle(library, library.videos.get(id), cache(partial(_notes_of, library)), models)


def _settle(library: Library, video: Row, get_notes: Callable[[int], Notes], models: ModelFiles) -> None:
    """Store its time and rating, from its files' names and sidecars and from the photos around it."""
    own, files = record_of(video).metadata, library.video_files.of(video["id"])
    if not files:  # it is missing, and is settled again when a file returns
        library.videos.change(video["id"], unsettled=False)
        return
    # Such a file came before its export's list of posts. An upload is excluded, never deleted.
    leftovers = [f for f in files if get_notes(f["album"]).is_leftover(f["name"])]
    if leftovers == files and not video["was_leftover"]:
        is_hidden = video["hidden"] or not library.videos.identities.is_in_story(video["id"])
        library.videos.change(video["id"], was_leftover=True, hidden=is_hidden)
    forget_video_files(library, [f["id"] for f in leftovers if f["path"]])
    sidecars = [get_notes(file["album"]).about(file["name"]) for file in files]
    said = merged(
        [settled_video(own, f["name"], records) for f, records in zip(files, sidecars, strict=True)]
    )
    if video["rating"] == REJECTED != said.rating and not any(sidecars):
        library.videos.change(video["id"], hidden=True)  # it has lost the sidecar that rejected it
    around = library.videos.photos_around(wall_seconds(said.time), WITNESSES) if said.time else []
    local = localised([said, *map(decode_metadata, around)], zones_from(models.places))[0]
    with suppress(NotFound):  # its only files were watched leftovers
        library.videos.change(
            video["id"],
            unsettled=False,
            is_universal=said.precision == "utc",
            taken_at=local.taken_at,
            second=local.time and wall_seconds(local.time),
            rating=local.rating,
        )


def _notes_of(library: Library, album: int) -> Notes:
    if not (stored := decode_notes(library.notes.contents(album))):
        return Notes({}, [], RAW_SUFFIXES)
    videos = [*library.video_files.uploaded_in(album), *library.video_files.watched_in(album).values()]
    return Notes(stored, [*library.notes.file_names(album), *(file["name"] for file in videos)], RAW_SUFFIXES)
