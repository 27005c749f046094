"""Zips, read in place. An entry's name is only ever a label: nothing is written under it."""

import errno
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

from photoplay.connectors.file_kinds import UnreadableFile, check_size, is_clutter, is_wanted, is_zip
from photoplay.connectors.out_folder import LEDGER, names_in
from photoplay.connectors.photos_library import EXPORT_ADVICE, find_photos_library

MAX_ENTRIES = 500_000
MAX_INDEX_BYTES = 300 * MAX_ENTRIES  # the stated number of entries may be a lie
MAX_EXPANSION = 100  # photos barely compress, and even bitmaps by far less than this
ALWAYS_FITS = 64 * 2**20
PASSWORD_FLAG, UTF8_FLAG = 0x1, 0x800
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # Python inflates the others without a bound


class Archive:
    """`names` are of the entries worth reading. Opening it and reading from it raise `UnreadableFile`."""

    def __init__(self, stream: IO[bytes]) -> None:
        with _reading("not a complete zip file"):
            _check_index(stream)
            self._zip = zipfile.ZipFile(stream)
        self._entries = {
            _name_of(entry): entry
            for entry in self._zip.infolist()
            if is_wanted(entry.filename) and not is_clutter(entry.filename)
        }
        unpacked = sum(entry.file_size for entry in self._entries.values())
        _check_expansion(unpacked, stream.seek(0, io.SEEK_END))
        ours = set(self._written_earlier())
        self.names = [name for name in self._entries if name not in ours] or list(self._entries)
        # Each bundle is listed once, so that reading it gives the advice.
        self.names += dict.fromkeys(filter(None, map(find_photos_library, self._zip.namelist())))

    @property
    def is_story(self) -> bool:
        """Photoplay made it."""
        return {"contact-sheet.jpg", "index.html"} <= set(self._zip.namelist()[-2:])

    def get_size(self, name: str) -> int:
        """Return the entry's unpacked size in bytes, or 0 if `name` is no readable entry."""
        try:
            return self._entry(name).file_size
        except UnreadableFile:
            return 0

    def read(self, name: str) -> bytes:
        return self._read(self._entry(name))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """A temporary copy, since each step back in a deflated entry would inflate it from its start."""
        with TemporaryFile() as copy:
            with self._opened(self._entry(name)) as stream:
                shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy

    def _entry(self, name: str) -> zipfile.ZipInfo:
        if find_photos_library(name):
            raise UnreadableFile(EXPORT_ADVICE)
        if not (entry := self._entries.get(name)):
            raise UnreadableFile("it is no longer in its zip")
        if is_zip(name):
            raise UnreadableFile("a zip inside a zip is not read; unpack the outer one")
        return entry

    def _read(self, entry: zipfile.ZipInfo) -> bytes:
        with self._opened(entry) as stream:
            return stream.read(entry.file_size + 1)  # without a number, a false size would not stop it

    @contextmanager
    def _opened(self, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        if entry.flag_bits & PASSWORD_FLAG:
            raise UnreadableFile("its zip has a password")
        if entry.compress_type not in METHODS:
            raise UnreadableFile("its zip is compressed in an unusual way; unpack it first")
        check_size(entry.filename, entry.file_size)
        _check_expansion(entry.file_size, entry.compress_size)
        with _reading("damaged inside its zip"), self._zip.open(entry) as stream:
            yield stream

    def _written_earlier(self) -> Iterator[str]:
        """The files of stories that were zipped along with their photos."""
        for entry in self._zip.infolist():
            if entry.filename.rpartition("/")[2] == LEDGER:
                with suppress(UnreadableFile):
                    lines = self._read(entry).decode(errors="replace").splitlines()
                    yield from (_name_of(entry).removesuffix(LEDGER) + name for name in names_in(lines))


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so, which Python then takes for code page 437."""
    if entry.filename.isascii() or entry.flag_bits & UTF8_FLAG:
        return entry.filename
    from ftfy import fix_encoding

    return fix_encoding(entry.filename)


def _check_index(stream: IO[bytes]) -> None:
    """Before `ZipFile` reads all of it. Python has no public way to ask."""
    if end := zipfile._EndRecData(stream):  # type: ignore[attr-defined]
        entries, size = end[4:6]
        if entries > MAX_ENTRIES or size > MAX_INDEX_BYTES:
            raise UnreadableFile(f"it has more than {MAX_ENTRIES:,} entries")


def _check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_FITS, MAX_EXPANSION * packed):
        raise UnreadableFile(f"it would unpack to more than {MAX_EXPANSION} times its size")


@contextmanager
def _reading(reason: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        OverflowError,
        RuntimeError,
        ValueError,
    ) as error:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        raise UnreadableFile("there is no room to unpack it" if is_full else reason) from error
