"""What runs inside a worker process. Heavy imports are inside functions, to spare its parent."""

import faulthandler
import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from photoplay.analysis.memory import AllowanceExceededError, budget, decode_scope, reserve_for_file
from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.file_kinds import MAX_BYTES, UnreadableFile
from photoplay.connectors.sources import SourceFile

if TYPE_CHECKING:
    from photoplay.analysis.analyser import Analyser


MAX_MEMORY = 4 * 2**30


class Analysed(NamedTuple):
    """All that the library keeps of a picture."""

    record: bytes
    thumbnail: bytes
    portraits: dict[int, bytes]  # of the faces that can be recognised, by their position in the record


@dataclass(frozen=True)
class Received(SourceFile):
    """A picture from another machine, which came without its name."""

    file: Path = Path()
    content: bytes = field(default=b"", repr=False)

    def read(self) -> bytes:
        return self.content


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_exactly(picture: SourceFile, digest: str) -> bytes:
    """Inside a `decode_scope`, it waits for memory before it reads."""
    if picture.member is None and not isinstance(picture, Received):
        with suppress(OSError):  # `read` reports it
            reserve_for_file(min(picture.file.stat().st_size, MAX_BYTES))
    data = picture.read()
    if digest_of(data) != digest:
        raise UnreadableFile("it has changed since it was listed")
    return data


def start(polite: bool) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if polite and hasattr(os, "nice"):
        os.nice(10)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # it is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def run_job[Result](
    allowance: float, seconds: float, work: Callable[..., Result], *arguments: object
) -> Result:
    """Raises `AllowanceExceededError` rather than start a decode of more than `allowance` bytes."""
    budget.allowance = allowance
    with decode_scope():
        return within(seconds, work, *arguments)


def within[Result](seconds: float, work: Callable[..., Result], *arguments: object) -> Result:
    """Or else this process ends. The timer needs no interpreter, which a decoder may never give back."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return work(*arguments)
        finally:
            faulthandler.cancel_dump_traceback_later()


def analyse(picture: SourceFile, digest: str, models: ModelFiles) -> bytes:
    """The record to cache."""
    from photoplay.analysis.encoding import encode_features

    return encode_features(_attempt(picture, digest, _analyser(models, everyone=False)))


def analyse_for_library(picture: SourceFile, digest: str, models: ModelFiles) -> Analysed | str:
    from photoplay.analysis.encoding import encode_features
    from photoplay.analysis.picture.thumbnails import portrait_of, thumbnail_of

    if isinstance(seen := _attempt(picture, digest, _analyser(models, everyone=True).with_views), str):
        return seen
    features, views = seen
    faces = {index: face for index, face in enumerate(features.faces) if face.encoding is not None}
    portraits = {index: portrait_of(views, face.box) for index, face in faces.items()}
    return Analysed(encode_features(features), thumbnail_of(views), portraits)


def _attempt[Result](picture: SourceFile, digest: str, read: Callable[[bytes], Result]) -> Result | str:
    """Or why this content can never be read. Raises `UnreadableFile` for trouble that may pass."""
    from photoplay.analysis.picture.decode import UnreadablePicture

    try:
        return read(read_exactly(picture, digest))
    except UnreadableFile, AllowanceExceededError:
        raise
    except UnreadablePicture as error:
        return str(error)
    except MemoryError as error:
        raise UnreadableFile("there was not enough memory to decode it") from error
    except Exception as error:  # or this one picture would hold up all that wait behind it
        raise UnreadableFile(f"its analysis failed with {type(error).__name__}") from error


@cache
def _analyser(models: ModelFiles, everyone: bool) -> Analyser:
    from photoplay.analysis.analyser import Analyser
    from photoplay.service.models import loading

    with loading(models):
        return Analyser(models, everyone)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
