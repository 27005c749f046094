"""Sidecars beside the user's pictures: the one thing that Photoplay writes among them."""

import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from photoplay.connectors.out_file import whole_file
from photoplay.connectors.sources import SourceFile


class OffLimits(Exception):
    """No sidecar may be written there. The message says why."""


class Sidecars:
    def __init__(self, sources: Iterable[Path]) -> None:
        self._folders = {(source if source.is_dir() else source.parent).resolve() for source in sources}

    def folder_of(self, picture: SourceFile) -> Path:
        if picture.member is not None:
            raise OffLimits("it is inside a zip")
        real = picture.file.parent.resolve()
        if self._folders.isdisjoint([real, *real.parents]):
            raise OffLimits("a link leads to it, out of the folder")
        return picture.file.parent

    def read(self, sidecar: Path) -> bytes | None:
        """None if there is none yet. Raises `OffLimits` for one that must not be replaced."""
        try:
            mode = sidecar.lstat().st_mode
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(mode):
            raise OffLimits("its sidecar is a link, or no plain file")
        if not mode & stat.S_IWUSR:
            raise OffLimits("its sidecar is read-only")
        return SourceFile(sidecar).read()

    def replace(self, sidecar: Path, old: bytes | None, new: bytes) -> None:
        """Whole or not at all, and only while it holds what was read."""
        with whole_file(sidecar) as partial:
            partial.write_bytes(new)
            if self.read(sidecar) != old:
                raise OffLimits("another program has just changed its sidecar")
            if old is not None:
                shutil.copymode(sidecar, partial)
