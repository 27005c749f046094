"""An end to an exchange with a server that drips. A socket's own timeout starts again with each byte.

As in `addresses.py`, an audit hook sees the sockets of any library.
"""

import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any

from photoplay.connectors.errors import RetryLater


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds
        self._copies: dict[socket.socket, socket.socket] = {}  # since TLS takes the original's handle away
        self._over = Event()
        self.has_passed = False

    def extend(self, seconds: float) -> None:
        self._end += seconds

    def note(self, used: socket.socket) -> None:
        """The time starts again with each block that is sent, so a slow upload goes on."""
        if used not in self._copies:
            self._copies[used] = socket.fromfd(used.fileno(), used.family, used.type)
        if self.has_passed:
            raise TimeoutError
        self._end = max(self._end, time.monotonic() + self._seconds)

    @contextmanager
    def enforced(self) -> Iterator[None]:
        (watcher := Thread(target=self._watch, daemon=True)).start()
        try:
            yield
        finally:
            self._over.set()
            watcher.join()
            for copy in self._copies.values():
                copy.close()

    def _watch(self) -> None:
        while (left := self._end - time.monotonic()) > 0:
            if self._over.wait(left):
                return
        self.has_passed = True
        for copy in list(self._copies.values()):
            with suppress(OSError):  # it has ended already
                copy.shutdown(socket.SHUT_RDWR)


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def in_time(seconds: float, host: str) -> Iterator[Deadline]:
    """Cuts this thread's connections once that long has passed since it last connected or sent a request."""
    token = _deadline.set(deadline := Deadline(seconds))
    try:
        with deadline.enforced():
            yield deadline
    except Exception:
        if not deadline.has_passed:
            raise
    finally:
        _deadline.reset(token)
    if deadline.has_passed:  # even without an error, since a reply that is cut off can look whole
        raise RetryLater(f"{host} is too slow.", after=seconds)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "http.client.send") and (deadline := _deadline.get()):
        deadline.note(arguments[0] if event == "socket.connect" else arguments[0].sock)


sys.addaudithook(_audit)
