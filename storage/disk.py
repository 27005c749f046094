"""A disk that is full, or that loses its power."""

import errno
import hashlib
import os
import shutil
import sqlite3
from pathlib import Path

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
NO_ROOM_FOR_SQLITE = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE}


def is_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in NO_ROOM
    return getattr(error, "sqlite_errorcode", None) in NO_ROOM_FOR_SQLITE


def move_for_good(file: Path, target: Path) -> None:
    """Its new name is on the disk before any row that relies on it. Windows cannot open a folder."""
    file.replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def move_across_devices(file: Path, target: Path) -> None:
    """Like `move_for_good`, but on another file system `file` is deleted only once its copy is durable."""
    try:
        move_for_good(file, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        partial = target.with_name(f"{target.name}.part")
        try:
            shutil.copy2(file, partial)
            with partial.open("rb+") as stream:
                os.fsync(stream.fileno())
            move_for_good(partial, target)
        finally:
            partial.unlink(missing_ok=True)
        file.unlink()


def compute_file_hash(file: Path) -> str:
    """Return the SHA-256 of `file` in hexadecimal."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
