"""A folder that Photoplay writes into, and may share with the user's own files."""

import errno
import hashlib
import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from photoplay.connectors.photos_library import refuse_photos_library

LEDGER = ".photoplay"  # one line for each file written here: its SHA-256, a space, its name
LEDGER_START = re.compile(rb"[0-9a-f]{64} |$")


def written_earlier(folder: Path) -> set[Path]:
    """The files here that Photoplay wrote and nobody has changed since."""
    ledger = folder / LEDGER
    if not ledger.is_file():
        return set()
    lines = set(ledger.read_text(encoding="utf-8", errors="replace").splitlines())
    names = names_in(lines)
    files = (file for file in folder.iterdir() if file.name in names and file.is_file())
    return {file for file in files if not file.is_symlink() and _line(file, file.read_bytes()) in lines}


def names_in(ledger: Collection[str]) -> set[str]:
    return {line.partition(" ")[2] for line in ledger}


class OutFolder:
    """Opening it removes the earlier story, except for the files in `spare`."""

    def __init__(self, folder: Path, spare: Collection[Path] = ()) -> None:
        refuse_photos_library(folder)
        _check_ledger(folder / LEDGER)
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if earlier := written_earlier(folder):
            for file in {file.resolve() for file in earlier} - {file.resolve() for file in spare}:
                file.unlink()
            (folder / LEDGER).unlink()

    def write(self, name: str, data: bytes) -> Path:
        """Under another name, such as index-2.html, where this one is taken."""
        wanted = self._folder / name
        names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
        file = next(path for path in names if not (path.exists() or path.is_symlink()))
        with (self._folder / LEDGER).open("a", encoding="utf-8") as ledger:
            ledger.write(_line(file, data) + "\n")
        with file.open("xb") as stream:
            stream.write(data)
        return file


def _check_ledger(ledger: Path) -> None:
    """Raise `FileExistsError` if `ledger` is a symbolic link or a file that Photoplay did not write."""
    if not ledger.exists(follow_symlinks=False):
        return
    if not (ledger.is_file(follow_symlinks=False) and LEDGER_START.match(ledger.read_bytes())):
        raise FileExistsError(errno.EEXIST, "Photoplay did not write it, and needs that name", str(ledger))


def _line(file: Path, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()} {file.name}"
