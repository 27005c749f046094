"""A file that the user asked for, which appears whole or not at all."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from photoplay.connectors.photos_library import refuse_photos_library

MAKER = "Photoplay"  # named in every PDF and film


@contextmanager
def whole_file(file: Path) -> Iterator[Path]:
    """Where to write. An earlier file is replaced only once the block has ended well."""
    refuse_photos_library(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".photoplay-{secrets.token_hex(4)}.part")
    try:
        partial.touch(exist_ok=False)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG) or str(partial) in str(error.filename):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(file)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)
