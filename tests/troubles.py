"""A disk without room, and servers that never finish an answer."""

import os
import resource
import shutil
import socket
from contextlib import contextmanager, suppress
from threading import Event, Thread

SMALL_DISK = 2**30
STALLS = {
    "silence": b"",
    "a header that drips": b"HTTP/1.1 200 OK\r\nX-Slow: ",
    "a chunk's size that drips": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n",
    "a body that drips": b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n",
}


@contextmanager
def no_room(folder, left=0):
    """With pytest's --basetemp on a small disk, that is really filled, but for `left` bytes.

    Elsewhere, this process and those that it starts can write no file beyond that size.
    """
    if shutil.disk_usage(folder).total < SMALL_DISK:
        with suppress(OSError), (filler := folder / "filler").open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        os.truncate(filler, filler.stat().st_size - left)
        try:
            yield
        finally:
            filler.unlink()
    else:
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (left, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@contextmanager
def stalling(opening, first=b""):
    """The port of a server that sends `opening`, then a byte now and then. `first` is a whole answer."""
    ended = Event()

    def serve(connection):
        with connection, suppress(OSError):
            if first:
                connection.recv(2**16)
                connection.sendall(first)
                connection.recv(2**16)
            connection.sendall(opening)
            while not ended.wait(0.02):
                connection.sendall(b"0" if opening else b"")

    def accept():
        with suppress(OSError):
            while True:
                Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            ended.set()
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
