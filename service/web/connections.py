"""Waitress's connections, with limits that it has no setting for."""

import shutil
import socket
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property, partial
from typing import Any

from flask import Flask
from waitress.buffers import ReadOnlyFileBasedBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from werkzeug.wsgi import _RangeWrapper

from photoplay.analysis.blocking import blocking_callback
from photoplay.service.library.uploads import KEEP_FREE
from photoplay.service.web import guard
from photoplay.service.web.api.albums import MAX_UPLOAD
from photoplay.service.web.eviction import TransferProgress, select_for_eviction
from photoplay.service.web.spooling import Spool
from photoplay.service.web.threads import ThreadPool

THREADS = 12
CONNECTIONS = 500  # a browser keeps six open, and Windows can watch 512 sockets
MAX_BLOCKED_STREAMS = 32  # generated responses that wait for their client, each in its own thread
MAX_DETACHED_REQUESTS = 100  # beyond this, a request that waits for memory keeps its thread in the pool
SEND_BYTES = 256 * 2**10


def create_http_server(app: Flask, listener: socket.socket, **adjustments: Any) -> Any:
    """Return a Waitress server for `app` on `listener`, in which slow clients cannot lock out others."""
    server: Any = create_server(
        partial(_call_app, app),
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS + 10,  # never reached: `Channel` evicts at CONNECTIONS
        asyncore_use_poll=True,
        recv_bytes=2**20,
        # These three bound the memory of each connection.
        max_request_header_size=64 * 2**10,
        inbuf_overflow=128 * 2**10,
        outbuf_high_watermark=2 * SEND_BYTES,
        ident="Photoplay",
        **adjustments,
    )
    server.channel_class = _create_channel_class(app, ThreadPool(server.task_dispatcher, THREADS))
    return server


def _call_app(app: Flask, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    """Unwrap a file's byte range, so that the event loop sends it up to Content-Length without a thread."""
    body = app(environ, start_response)
    if isinstance(body, _RangeWrapper) and isinstance(body.iterable, ReadOnlyFileBasedBuffer):
        body.iterable.file.seek(body.start_byte)
        return body.iterable
    return body


def _create_channel_class(app: Flask, thread_pool: ThreadPool) -> type[HTTPChannel]:
    small: int = app.config["MAX_CONTENT_LENGTH"]

    class Parser(HTTPRequestParser):
        @cached_property
        def user_id(self) -> int | None:
            environ = {f"HTTP_{name}": value for name, value in self.headers.items()}
            with app.test_request_context(environ_overrides=environ):
                return user["id"] if (user := guard.sender()) else None

        def _get_body_limit(self) -> int:
            """A whole body goes onto the disk before the app sees it, so a stranger's must be small."""
            room = shutil.disk_usage(app.config["FOLDERS"].home).free - KEEP_FREE if self.user_id else 0
            return max(small, min(room, MAX_UPLOAD))

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.chunked or self.content_length > small:
                self.adj = copy(self.adj)
                self.adj.max_request_body_size = (most := self._get_body_limit()) + 1
                if self.content_length > most:  # the app refuses it by its headers, and says why
                    self.body_rcv, self.content_length, self.connection_close = None, 0, True
            if self.body_rcv is not None:
                self.body_rcv.buf = Spool(self.adj.inbuf_overflow)

    class Channel(HTTPChannel):
        parser_class = Parser
        server: Any
        request: Any
        requests: list[Any]
        last_request: Parser | None = None
        is_stream_blocked = False  # whether the current response has had to wait for its client

        def __init__(self, server: Any, sock: socket.socket, *arguments: Any, **options: Any) -> None:
            self.progress = TransferProgress()
            super().__init__(server, sock, *arguments, **options)
            # With megabytes unsent in the kernel, a slow download would look idle for minutes.
            with suppress(AttributeError, OSError):  # Windows lacks the option
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, SEND_BYTES)
            self.sendbuf_len = SEND_BYTES
            if len(channels := server.active_channels.values()) > CONNECTIONS:
                waiting = [channel for channel in channels if channel.is_waiting_for_client()]
                select_for_eviction(waiting).handle_close()

        def is_waiting_for_client(self) -> bool:
            return not self.requests or self.is_stream_blocked

        def get_eviction_group(self) -> Hashable:
            if self.last_request and (self.total_outbufs_len or self.is_stream_blocked):
                return "response", self.last_request.user_id
            if (request := self.request) and request.headers_finished:
                return "body", request.user_id
            return "headers"

        def get_eviction_priority(self) -> float:
            """Between transfers there is no credit, or idle connections would outrank new ones."""
            if self.get_eviction_group() == "headers":
                return self.progress.start_time
            return self.progress.compute_priority()

        def received(self, data: bytes) -> bool:
            self.progress.record_bytes(len(data))
            return super().received(data)

        def send(self, data: bytes, do_close: bool = True) -> int:
            self.progress.record_bytes(byte_count := super().send(data, do_close))
            return byte_count

        def service(self) -> None:
            request = self.last_request = self.requests[0]
            self.progress = TransferProgress()
            try:
                with blocking_callback.set(partial(self._detach_request, request)):
                    super().service()
            finally:
                if self.last_request is request:  # or a pipelined request has started in another thread
                    self.is_stream_blocked = False
                thread_pool.finish_request(request)

        def _detach_request(self, request: Parser) -> None:
            if thread_pool.detached_count < MAX_DETACHED_REQUESTS:
                thread_pool.detach_request(request)

        def _flush_outbufs_below_high_watermark(self) -> None:
            """Waitress blocks here until the client has read enough."""
            if self.total_outbufs_len > self.adj.outbuf_high_watermark:
                thread_pool.detach_request(self.last_request)
                if not self.is_stream_blocked:
                    self.is_stream_blocked = True
                    self.server.trigger.pull_trigger(self._limit_blocked_streams)
            super()._flush_outbufs_below_high_watermark()  # type: ignore[misc]

        def _limit_blocked_streams(self) -> None:
            """Runs in the event loop, since no other thread may close a socket."""
            blocked = [
                channel for channel in self.server.active_channels.values() if channel.is_stream_blocked
            ]
            if len(blocked) > MAX_BLOCKED_STREAMS:
                select_for_eviction(blocked).handle_close()

        def handle_write(self) -> None:
            with self.outbuf_lock:  # or the loop would spin, and starve the very thread that is sending
                pass
            super().handle_write()

    return Channel
