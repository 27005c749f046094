"""The real server, with many users at once and with requests that are too large."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from visitor import PASSWORD, Visitor

from benchmarks.crowd import gather, populate
from benchmarks.server import serving

USERS = 50
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def address(tmp_path_factory, model_files):
    populate(home := tmp_path_factory.mktemp("crowd"), USERS + 1, photos=20)
    with serving(home) as (address, _):
        yield address


@pytest.fixture
def connection(address):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        yield connection


@pytest.fixture(scope="module")
def credentials(address):
    """The headers of a signed-in browser, and those of a script."""
    with Visitor(address) as visitor:
        visitor.submit("/sign-in", name="user 1", password=PASSWORD)
        csrf = {"X-CSRFToken": visitor.get("/").text.partition('data-csrf="')[2].partition('"')[0]}
        token = visitor.call("POST", "/tokens", json={"name": "test"}, headers=csrf)["secret"]
        return {
            "browser": csrf | {"Cookie": f"photoplay={visitor.cookies['photoplay']}"},
            "script": {"Authorization": f"Bearer {token}"},
        }


def test_fifty_users_get_no_error_during_an_import(address, staged):
    tally = gather(address, USERS, sorted(staged.iterdir()), seconds=4, think=1)
    assert tally.errors == []
    assert len(tally.times["page"]) >= USERS
    assert tally.times["edit"] and tally.times["picture"] and tally.imported


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/v1/albums/1/photos", {}, 401),
        ("/api/v1/albums/1/photos", {"Authorization": "Bearer wrong", "Cookie": "photoplay=wrong"}, 401),
        ("/sign-in", {"Content-Type": "application/x-www-form-urlencoded"}, 413),
        ("/api/v1/hooks/1/call", {}, 413),
    ],
)
def test_a_stranger_is_refused_before_any_of_a_large_body_has_come(connection, path, headers, status):
    connection.request("POST", path, b"", headers | {"Content-Length": str(MEGABYTE + 1)})
    assert (answer := connection.getresponse()).status == status
    assert answer.will_close


def test_a_stranger_who_names_no_length_is_cut_off(connection):
    start = b"%x\r\n" % 10**9
    connection.request("POST", "/sign-in", start.ljust(MEGABYTE + 1), {"Transfer-Encoding": "chunked"})
    assert connection.getresponse().status == 413


@pytest.mark.parametrize("who", ["browser", "script"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_user_may_send_more(connection, credentials, who, chunked):
    start = b'--end\r\nContent-Disposition: form-data; name="files"; filename="notes.txt"\r\n\r\n'
    parts = [start, bytes(3 * MEGABYTE), b"\r\n--end--\r\n"]
    headers = credentials[who] | {"Content-Type": "multipart/form-data; boundary=end"}
    connection.request("POST", "/api/v1/albums/1/photos", parts if chunked else b"".join(parts), headers)
    assert [file["name"] for file in json.load(connection.getresponse())["refused"]] == ["notes.txt"]


def test_a_user_is_told_at_once_of_an_upload_that_is_too_large(connection, credentials):
    headers = {"Content-Type": "multipart/form-data; boundary=end", "Content-Length": str(10**12)}
    connection.request("POST", "/api/v1/albums/1/photos", b"", credentials["script"] | headers)
    assert json.load(connection.getresponse())["status"] == 413
