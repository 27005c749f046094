"""The HTTP layer and its guard, against servers of the tests' own."""

import gzip
import socket
import time
from types import SimpleNamespace

import psutil
import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from photoplay.connectors.errors import GiveUp, RetryLater, SignInAgain
from photoplay.connectors.net import http as layer
from photoplay.connectors.net.addresses import Reach, Watch, endpoint_of, is_local, web_address
from photoplay.connectors.net.http import Http, Signer

SECRET = "a-very-secret-token"


@pytest.fixture
def http(listener):
    return Http(Reach(everything=True)).signed(Signer(listener.url, {"x-api-key": SECRET}))


def answers(server, *responses):
    waiting = list(responses)
    server.intercept = lambda request: waiting.pop(0) if waiting else None


def test_credentials_stay_with_their_origin(http, listener, fediverse):
    answers(listener, redirect("/moved"), redirect(f"{fediverse.url}/api/v2/instance"))
    assert http.get(listener.url).json()["version"]
    assert [request.headers.get("x-api-key") for request in listener.requests] == [SECRET, SECRET]
    assert "x-api-key" not in fediverse.requests[0].headers


def test_a_post_is_neither_redirected_nor_repeated(http, listener):
    answers(listener, redirect("/moved", 307), Response("<h1>Bad Gateway</h1>", 502))
    with pytest.raises(GiveUp, match="has moved"):
        http.post(listener.url, data={"token": SECRET})
    with pytest.raises(RetryLater, match=r"answered 502\.$"):
        http.post(listener.url)
    assert len(listener.requests) == 2


def test_a_short_wait_is_waited_and_a_long_one_is_the_callers(http, listener):
    answers(listener, Response(status=503, headers={"Retry-After": "1"}))
    start = time.monotonic()
    assert http.get(listener.url).ok
    assert time.monotonic() - start >= 1
    for headers in (
        {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"},
        {"X-RateLimit-Reset": "2100-01-01T00:00:00.0Z"},
    ):
        answers(listener, Response(status=429, headers=headers))
        with pytest.raises(RetryLater) as caught:
            http.get(listener.url)
        assert caught.value.after >= 3600


def test_errors_name_the_cause_and_no_secret(http, listener):
    answers(listener, Response(f'{{"error": "Bad key {SECRET}"}}', 401))
    with pytest.raises(SignInAgain, match=r"^127.0.0.1 answered 401: Bad key …\.$"):
        http.get(f"{listener.url}/?signature=hidden")


def test_a_reply_is_limited_in_size_and_time(http, listener, monkeypatch):
    answers(listener, Response(gzip.compress(bytes(2**22)), headers={"Content-Encoding": "gzip"}))
    with pytest.raises(GiveUp, match="limit of 1 MB"):
        http.get(listener.url, limit=2**20)
    monkeypatch.setattr(layer, "DEADLINE", 0.1)
    answers(listener, Response(time.sleep(0.02) or b"." for _ in range(50)))
    with pytest.raises(RetryLater, match="too slow"):
        http.post(listener.url)


def test_a_slow_upload_goes_on_while_it_makes_progress(http, listener, monkeypatch):
    monkeypatch.setattr(layer, "TIMEOUTS", (0.5, 30))

    def read_slowly(environ, start_response):
        size = sum(
            time.sleep(0.02) or len(block) for block in iter(lambda: environ["wsgi.input"].read(2**20), b"")
        )
        return Response(str(size))(environ, start_response)

    listener.intercept = lambda request: read_slowly
    assert http.post(listener.url, data=bytes(60 * 2**20)).json() == 60 * 2**20


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_the_own_network_is_closed_however_it_is_spelt(listener, host):
    with pytest.raises(GiveUp, match="own network"):
        Http(Reach()).get(listener.url.replace("127.0.0.1", host))
    assert listener.requests == []


def test_an_open_server_cannot_lead_to_a_closed_one(listener, fediverse):
    http = Http(Reach(servers=frozenset([endpoint_of(listener.url)])))
    assert http.get(listener.url).ok
    answers(listener, redirect(fediverse.url))
    with pytest.raises(GiveUp, match="own network"):
        http.get(listener.url)
    assert fediverse.requests == []


def test_which_addresses_are_local(monkeypatch):
    own = SimpleNamespace(family=socket.AF_INET6, address="2a00:1:2:3::5", netmask="ffff:ffff:ffff:ffff::")
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": [own]})
    local = ["10.1.2.3", "169.254.1.1", "100.64.0.9", "0.0.0.0", "fd00::1", "fe80::1%eth0", "64:ff9b::a00:1"]
    assert all(map(is_local, [*local, "2a00:1:2:3::77"]))
    assert not any(map(is_local, ["93.184.215.14", "2a00:1:2:4::77", "64:ff9b::5db8:d70e"]))
    assert "https" in Watch(Reach(everything=True), "example.org", unencrypted=True).objection(
        "93.184.215.14", 80
    )


def test_addresses_as_people_type_them():
    assert web_address("127.0.0.1:2283") == "http://127.0.0.1:2283"
    assert web_address("Example.org/dav") == "https://example.org/dav"
    assert web_address("127.0.0.1:8443") == "https://127.0.0.1:8443"
    for wrong in ("file:///photos", "https://me:secret@example.org", "http://", "https://a:b"):
        with pytest.raises(GiveUp, match="not a web address"):
            web_address(wrong)
