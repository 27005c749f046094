"""Paused downloads and unfinished requests lock nobody out, even when all come from one address."""

import io
import json
import os
import socket
import time
import zipfile
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from threading import Event, Thread

import pytest
from flask import send_file

from photoplay.analysis.blocking import report_blocking
from photoplay.service.web import connections, guard
from photoplay.service.web.connections import CONNECTIONS, THREADS, create_http_server
from photoplay.service.web.server import raise_open_file_limit

TIMEOUT = 30
CONTENT = b"\xff\xd8\xff" + os.urandom(20 * 2**20)
EXPORT = "GET /api/v1/me/download HTTP/1.1\r\nHost: test\r\n{authorization}\r\n"
FILE = "GET /file HTTP/1.1\r\nHost: test\r\n\r\n"
FILE_RANGE = "GET /file HTTP/1.1\r\nHost: test\r\nRange: bytes=5-\r\n\r\n"
FORM = "POST /sign-in HTTP/1.1\r\nHost: test\r\nContent-Length: 100000\r\n\r\nname="
UPLOAD = (
    "POST /api/v1/albums/1/photos HTTP/1.1\r\nHost: test\r\n{authorization}"
    "Content-Type: multipart/form-data; boundary=end\r\nContent-Length: LENGTH\r\n\r\n"
)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def read_response(client):
    with closing(response := HTTPResponse(client)):
        response.begin()
        return response.status, response.read()


class Clients:
    def __init__(self, server, token, stack):
        self.server, self.token, self.stack = server, token, stack
        self.address = "127.0.0.1", int(server.effective_port)

    def send_request(self, text):
        """Return a socket that has sent `text` and reads nothing by itself."""
        client = self.stack.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        client.settimeout(TIMEOUT)
        client.connect(self.address)
        client.sendall(text.format(authorization=f"Authorization: {self.token}\r\n").encode())
        return client

    def start_download(self, text):
        client = self.send_request(text)
        assert client.recv(1, socket.MSG_PEEK) == b"H"
        return client

    def assert_owner_is_served(self):
        """Over six new connections that are opened before any is used, as a browser does."""
        browser = [HTTPConnection(*self.address, timeout=TIMEOUT) for _ in range(6)]
        for connection in browser:
            self.stack.enter_context(closing(connection)).connect()
        for connection in browser:
            connection.request("GET", "/api/v1/me", headers={"Authorization": self.token})
            assert json.load(connection.getresponse())["name"] == "ada"


@pytest.fixture
def unblock():
    yield (event := Event())
    event.set()


@pytest.fixture
def clients(app, ada, unblock, tmp_path, monkeypatch):
    """The app gets two public routes: a file that is sent as films and clips are, and a view that blocks."""

    def wait_for_event():
        report_blocking()
        unblock.wait(2 * TIMEOUT)
        return "done"

    (file := tmp_path / "film.mp4").write_bytes(CONTENT)
    app.add_url_rule("/file", "file", lambda: send_file(file))
    app.add_url_rule("/blocking", "blocking", wait_for_event)
    monkeypatch.setattr(guard, "PUBLIC", {*guard.PUBLIC, "file", "blocking"})
    raise_open_file_limit()
    server = create_http_server(app, socket.create_server(("127.0.0.1", 0)))
    (thread := Thread(target=server.run, daemon=True)).start()
    with ExitStack() as stack:
        yield Clients(server, ada.client.environ_base["HTTP_AUTHORIZATION"], stack)
    wait_until(lambda: not server.active_channels)
    server.trigger.pull_trigger(server.close)
    thread.join(TIMEOUT)
    server.task_dispatcher.shutdown()


@pytest.mark.parametrize(
    "text", [EXPORT, FILE, FILE_RANGE, FILE * 2], ids=["export", "file", "range", "pipelined"]
)
def test_paused_downloads_lock_nobody_out_and_can_continue(clients, ada, text):
    ada.upload({"large.jpg": CONTENT})
    paused = [clients.start_download(text) for _ in range(THREADS + 2)]
    clients.assert_owner_is_served()
    status, body = read_response(paused[0])
    if text == EXPORT:
        body = zipfile.ZipFile(io.BytesIO(body)).read("albums/1 Uploaded/large.jpg")
    assert (status, body) == ((206, CONTENT[5:]) if text == FILE_RANGE else (200, CONTENT))


def test_a_range_ends_at_its_last_byte_and_the_connection_is_reusable(clients):
    client = clients.send_request(FILE_RANGE.replace("5-", "100-199"))
    assert read_response(client) == (206, CONTENT[100:200])
    client.sendall(FILE_RANGE.replace("5-", "-7").encode())
    assert read_response(client) == (206, CONTENT[-7:])


def test_blocked_streams_are_limited_and_their_threads_end(clients, ada, monkeypatch):
    monkeypatch.setattr(connections, "MAX_BLOCKED_STREAMS", 3)
    ada.upload({"large.jpg": CONTENT})
    paused = [clients.start_download(EXPORT) for _ in range(8)]
    threads = clients.server.task_dispatcher.threads
    wait_until(lambda: (len(clients.server.active_channels), len(threads)) == (3, THREADS + 3))
    for client in paused:
        client.close()
    wait_until(lambda: len(threads) == THREADS)


def test_requests_that_report_blocking_leave_the_pool_to_others(clients, unblock):
    blocked = [clients.send_request(FILE.replace("file", "blocking")) for _ in range(3 * THREADS)]
    clients.assert_owner_is_served()
    unblock.set()
    assert {read_response(client) for client in blocked} == {(200, b"done")}
    wait_until(lambda: len(clients.server.task_dispatcher.threads) == THREADS)


@pytest.mark.parametrize(
    "text",
    ["", "GET / HTTP/1.1\r\nHost: te", FORM, UPLOAD.replace("LENGTH", "5000000"), FILE],
    ids=["idle", "partial headers", "partial form", "partial upload", "paused download"],
)
def test_a_flood_displaces_neither_the_owner_nor_transfers_in_progress(clients, ada, text):
    ada("POST /albums", name="Album")
    body = b'--end\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\n'
    body += CONTENT[: 2 * 2**20] + b"\r\n--end--\r\n"
    upload = clients.send_request(UPLOAD.replace("LENGTH", str(len(body))))
    (download := HTTPResponse(clients.start_download(FILE))).begin()
    unsent, downloaded = io.BytesIO(body), b""
    for index in range(CONNECTIONS + 50):
        if index % 50 == 0:
            upload.sendall(unsent.read(4096))
            downloaded += download.read(2**20)
        (clients.start_download if text == FILE else clients.send_request)(text)
    clients.assert_owner_is_served()
    wait_until(lambda: len(clients.server.active_channels) <= CONNECTIONS)
    upload.sendall(unsent.read())
    assert json.loads(read_response(upload)[1])["added"] == 1
    assert downloaded + download.read() == CONTENT
