"""Bodies that wait on disk. Without room for a request's, Waitress would hang up with no answer."""

import io
import shutil
from collections.abc import Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from flask import Response, request, send_file
from waitress.buffers import OverflowableBuffer

from photoplay.analysis.memory import decode_scope
from photoplay.service.errors import DiskFull
from photoplay.storage.disk import is_full

SPOOL_THRESHOLD_BYTES = 2**20


class Lost(io.RawIOBase):
    def readinto(self, _buffer: Any) -> int:
        raise DiskFull("The server's disk has no room for this upload. What arrived before it is kept.")


class Spool(OverflowableBuffer):
    """Once the disk is full, it gives the room back and drops the rest. Reading it then says so."""

    is_lost = False

    def append(self, s: bytes) -> None:
        try:
            if not self.is_lost:
                super().append(s)
        except OSError as error:
            if not is_full(error):
                raise
            self.is_lost = True
            with suppress(OSError):  # closing tries to write the rest
                self.close()

    def getfile(self) -> Any:
        return Lost() if self.is_lost else super().getfile()


def send_spooled(read: Callable[[], bytes], download_name: str) -> Response:
    """Send what `read` returns from a temporary file, so that a paused download holds no memory."""
    file: IO[bytes] = SpooledTemporaryFile(SPOOL_THRESHOLD_BYTES)  # noqa: SIM115 - the response closes it
    with decode_scope():
        size = len(data := read())
        try:
            shutil.copyfileobj(io.BytesIO(data), file)
            file.seek(0)
        except OSError as error:
            with suppress(OSError):  # closing tries to write the rest
                file.close()
            if not is_full(error):
                raise
            file = io.BytesIO(data)
        del data
    response = send_file(file, "application/octet-stream", True, download_name, conditional=False)
    response.content_length = size
    response.make_conditional(request, accept_ranges=True, complete_length=size)
    return response
