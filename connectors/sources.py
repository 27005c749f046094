"""Reading a file, on disk or inside a zip. Nothing here writes."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO
from weakref import finalize

from photoplay.connectors.archives import Archive
from photoplay.connectors.file_kinds import UnreadableFile, check_size

ZIP_END = re.compile(r"(?<=\.zip)/", re.IGNORECASE)


@dataclass(frozen=True)
class SourceFile:
    file: Path
    member: str | None = None  # the name inside `file`, where that is a zip
    problem: str | None = None  # it is listed only so that reading it names this

    @classmethod
    def at(cls, path: str) -> SourceFile:
        """The one with this `path`."""
        for end in ZIP_END.finditer(path):
            if (archive := Path(path[: end.start()])).is_file():
                return cls(archive, path[end.end() :])
        return cls(Path(path))

    @property
    def path(self) -> str:
        return str(self.file) if self.member is None else f"{self.file}/{self.member}"

    @property
    def name(self) -> str:
        return self.file.name if self.member is None else self.member.rpartition("/")[2]

    def fingerprint(self) -> str:
        """Changes whenever the content may have, and costs no read."""
        with reading():
            status = self.file.stat()
        stamps = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return ascii((str(self.file.absolute()), self.member, stamps))

    def read(self) -> bytes:
        if self.problem:
            raise UnreadableFile(self.problem)
        if self.member is not None:
            return archive_at(self.file).read(self.member)
        with reading():
            check_size(self.file.name, self.file.stat().st_size)
            return self.file.read_bytes()

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """For what is too large to read at once."""
        if self.problem:
            raise UnreadableFile(self.problem)
        if self.member is not None:
            return archive_at(self.file).open(self.member)
        with reading():
            return self.file.open("rb")


def archive_at(file: Path) -> Archive:
    return _open_archive(file, SourceFile(file).fingerprint())


@lru_cache(maxsize=8)
def _open_archive(file: Path, _fingerprint: str) -> Archive:
    """Kept open while unchanged: reading the index of a large zip costs more than reading a picture."""
    with reading():
        stream = file.open("rb")
    try:
        finalize(archive := Archive(stream), stream.close)
    except UnreadableFile:
        stream.close()
        raise
    return archive


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from error
