"""The pictures, videos and notes in an uploaded file, which may be a zip."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import IO

from photoplay.connectors.archives import Archive
from photoplay.connectors.file_kinds import UnreadableFile, check_size, is_clutter, is_wanted, is_zip
from photoplay.connectors.photos_library import EXPORT_ADVICE, find_photos_library


@dataclass(frozen=True)
class Reader:
    """Calling it gives the content. A video is opened instead, being too large for that."""

    read: Callable[[], bytes]
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int = 0  # in bytes; 0 if reading it will be refused

    def __call__(self) -> bytes:
        return self.read()


def unpack(path: str, stream: IO[bytes]) -> dict[str, Reader]:
    """How to read each, by its path. This and each reader may raise `UnreadableFile`."""
    if find_photos_library(path):
        raise UnreadableFile(EXPORT_ADVICE)
    if is_clutter(path):
        return {}
    if not is_wanted(path):
        raise UnreadableFile("neither a picture nor a zip, nor a video")
    if not is_zip(path):
        check_size(path, size := stream.seek(0, io.SEEK_END))
        stream.seek(0)
        return {path: Reader(stream.read, lambda: nullcontext(stream), size)}
    if not (archive := Archive(stream)).names:
        raise UnreadableFile("there are no pictures in it")
    return {
        f"{path}/{name}": Reader(
            partial(archive.read, name), partial(archive.open, name), archive.get_size(name)
        )
        for name in archive.names
    }
