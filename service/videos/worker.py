"""What a worker process does with a video. Heavy imports are inside functions, to spare its parent."""

import faulthandler
import hashlib
import os
from collections.abc import Callable
from functools import cache
from io import BufferedIOBase, BytesIO
from typing import IO, TYPE_CHECKING, NamedTuple, cast

import msgspec

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.video.records import Excerpt, UnreadableVideo, Video
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile

if TYPE_CHECKING:
    from photoplay.analysis.faces.describe import FaceReader

STEP_SECONDS = 120  # a video takes as long as it must, so long as each step ends within this
STORED_SIDE = 1920  # of a library's excerpts, from which its films are made too

decode_video: Callable[[bytes | str], Video | str] = msgspec.json.Decoder(Video | str).decode


class StoredExcerpt(SourceFile):
    """The excerpt of a video that is analysed already, and only needs the face search."""


class VideoResult(NamedTuple):
    face_encodings: bytes  # concatenated, in the format of a photo's faces
    analysis: tuple[Video, Excerpt] | None = None  # None for a `StoredExcerpt`


def digest_in(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def digest_at(video: SourceFile) -> str:
    with video.open() as file:
        return digest_in(file)


def analyse(video: SourceFile, _digest: str, _models: ModelFiles) -> bytes:
    """The record to cache."""
    return msgspec.json.encode(_attempt(video, _analysed))


def analyse_for_library(video: SourceFile, _digest: str, models: ModelFiles) -> VideoResult | str:
    from photoplay.analysis.video.excerpt import cut_excerpt

    def work(file: IO[bytes]) -> VideoResult:
        if isinstance(video, StoredExcerpt):
            return VideoResult(_search_faces(file, models))
        record = _analysed(file)
        excerpt = cut_excerpt(file, record.best, STORED_SIDE)
        return VideoResult(_search_faces(BytesIO(excerpt.mp4), models), (record, excerpt))

    return _attempt(video, work)


def _search_faces(excerpt: IO[bytes], models: ModelFiles) -> bytes:
    from photoplay.analysis.video.sampling import FRAME_STEP, sample_frames

    face_reader, encodings = _load_face_reader(models), []
    for frame in sample_frames(excerpt, FRAME_STEP):
        _allow(STEP_SECONDS)
        encodings += face_reader.encode_faces(frame)
    return b"".join(encoding.tobytes() for encoding in encodings)


@cache
def _load_face_reader(models: ModelFiles) -> FaceReader:
    from photoplay.analysis.faces.describe import FaceReader
    from photoplay.service.models import loading

    with loading(models):
        return FaceReader(models)


def _allow(seconds: float) -> None:
    """Winds up again the timer of `analysing.worker.within`, which ends a worker that hangs."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _analysed(file: IO[bytes]) -> Video:
    import cv2

    from photoplay.analysis.video.analyser import analyse_video

    cv2.setNumThreads(1)  # the cores are the decoder's
    return analyse_video(file, lambda: _allow(STEP_SECONDS))


def _attempt[Result](video: SourceFile, work: Callable[[IO[bytes]], Result]) -> Result | str:
    """Or why this content can never be read. Raises `UnreadableFile` for trouble that may pass."""
    _allow(STEP_SECONDS * 10)  # one in a zip is unpacked first
    try:
        with video.open() as file:
            _allow(STEP_SECONDS)
            return work(file)
    except UnreadableVideo as error:
        return str(error)
    except MemoryError as error:
        raise UnreadableFile("there was not enough memory to decode it") from error
