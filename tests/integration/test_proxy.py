"""The real service behind the real Caddy, with the Caddyfile in deploy/, on loopback."""

import io
import json
import os
import random
import ssl
import subprocess
import zipfile
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from integration.real import INSTALLED, eventually
from integration.steps import join, press, setup_link
from made import written
from playwright.sync_api import expect
from standins import free_port
from visitor import PASSWORD, Visitor

from benchmarks.server import serving

CADDY = os.environ.get("CADDY") or INSTALLED / "caddy/usr/bin/caddy"
CADDYFILE = Path(__file__).parents[2] / "deploy/Caddyfile"
GUESSES = 30  # wrong passwords that one address may send


@contextmanager
def proxied(folder):
    certificate, key, log = folder / "certificate.pem", folder / "key.pem", folder / "caddy.log"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    url = f"https://localhost:{free_port()}"
    with ExitStack() as stack:
        direct, service = stack.enter_context(
            serving(
                folder / "home", PHOTOPLAY_URL=url, PHOTOPLAY_PROXY="127.0.0.1", PHOTOPLAY_QUIET_SECONDS="2"
            )
        )
        settings = {
            "HOME": str(folder),
            "PHOTOPLAY_URL": url,
            "PHOTOPLAY_UPSTREAM": urlsplit(direct).netloc,
            "CADDY_TLS": f"tls {certificate} {key}",
            "CADDY_BIND": "bind 127.0.0.1",
            "CADDY_HTTP_PORT": str(plain_port := free_port()),
        }
        command, output = [CADDY, "run", "--config", CADDYFILE], stack.enter_context(log.open("w"))
        caddy = stack.enter_context(subprocess.Popen(command, env=settings, stdout=output, stderr=output))
        stack.callback(caddy.kill)

        def visitor(source="127.0.0.1", address=url):
            return stack.enter_context(Visitor(address, str(certificate), source))

        eventually(lambda: visitor().get("/healthz").ok)
        plain, trust = f"http://localhost:{plain_port}", ssl.create_default_context(cafile=certificate)
        yield SimpleNamespace(
            url=url, plain=plain, direct=direct, service=service, log=log, trust=trust, visitor=visitor
        )


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, model_files):
    with proxied(tmp_path_factory.mktemp("proxy")) as proxy:
        yield proxy


@pytest.fixture
def new_proxy(tmp_path, model_files):
    with proxied(tmp_path) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def owner(proxy):
    (owner := proxy.visitor()).join(proxy.service)
    return owner


def guess(visitor, number):
    """For another name and with another claimed address each time, so that only the true address counts."""
    visitor.headers["X-Forwarded-For"] = f"192.0.2.{number}"
    return visitor.submit("/sign-in", name=f"nobody {number}", password="wrong").status_code


def test_an_address_alone_is_enough_to_configure_it():
    """Only read, since running it would ask for a public certificate."""
    command, settings = (
        [CADDY, "adapt", "--config", CADDYFILE],
        {"PHOTOPLAY_URL": "https://photos.example.org"},
    )
    [server] = json.loads(subprocess.check_output(command, env=settings))["apps"]["http"]["servers"].values()
    assert server["listen"] == [":443"]


def test_redirects_lead_to_https_and_stay_there(proxy, owner):
    answer = proxy.visitor().get(f"{proxy.plain}/albums?page=2", allow_redirects=False)
    assert answer.headers["Location"] == f"{proxy.url}/albums?page=2"
    stranger = proxy.visitor()
    assert (sign_in := stranger.get("/albums").url) == f"{proxy.url}/sign-in?next=/albums"
    assert stranger.submit(sign_in, name="Ada", password=PASSWORD).headers["Location"] == "/albums"
    answer = owner.get("/settings//accounts", allow_redirects=False)  # Werkzeug's own, which names the scheme
    assert answer.headers["Location"] == f"{proxy.url}/settings/accounts"
    assert "max-age" in answer.headers["Strict-Transport-Security"]


def test_the_cookie_is_secure_except_where_that_would_lock_the_owner_out(proxy, owner):
    assert [cookie.secure for cookie in owner.cookies] == [True]
    local = proxy.visitor("127.0.0.2", proxy.direct)
    local.headers["X-Forwarded-Proto"] = "https"
    assert local.submit("/sign-in", name="Ada", password=PASSWORD).status_code == 303
    assert [cookie.secure for cookie in local.cookies] == [False]


def test_wrong_passwords_count_for_each_client_whatever_it_claims(proxy, owner):
    guesser = proxy.visitor("127.0.0.3")
    assert [guess(guesser, n) for n in range(GUESSES + 1)] == [403] * GUESSES + [429]
    assert proxy.visitor("127.0.0.4").submit("/sign-in", name="Ada", password=PASSWORD).status_code == 303
    assert guess(proxy.visitor("127.0.0.3", proxy.direct), GUESSES + 2) == 429  # round the proxy


def test_an_oauth_callback_comes_back_through_it(proxy, owner, fediverse):
    authorize = owner.call("POST", "/links", json={"service": "mastodon", "server": fediverse.url})[
        "authorize"
    ]
    assert parse_qs(urlsplit(authorize).query)["redirect_uri"] == [f"{proxy.url}/oauth/callback"]
    assert owner.get(fediverse.agree(authorize)).url == f"{proxy.url}/settings/accounts"
    assert [link["service"] for link in owner.call("GET", "/links")["items"]] == ["mastodon"]


def test_a_large_upload_arrives_whole(owner, files):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("padding.bin", random.randbytes(2**20) * 200)
        for name, content in files.items():
            zipped.writestr(name, content)
    album = owner.call("POST", "/albums", json={"name": "Large"})["id"]
    receipt = owner.call("POST", f"/albums/{album}/photos", files={"files": ("all.zip", archive.getvalue())})
    assert (receipt["added"], receipt["refused"]) == (len(files), [])


@pytest.mark.parametrize(
    ("path", "sent", "refusals"),
    [("/api/v1/albums/1/photos", 0, {401}), ("/sign-in", 2 * 2**20 + 1, {413, 502})],  # Caddy 2.6 says 502
)
def test_a_stranger_is_turned_away_before_the_end_of_a_large_request(proxy, path, sent, refusals):
    with closing(HTTPSConnection(urlsplit(proxy.url).netloc, timeout=20, context=proxy.trust)) as connection:
        connection.request("POST", path, bytes(sent), {"Content-Length": str(10**10)})
        assert connection.getresponse().status in refusals


def test_its_log_holds_no_secret_even_when_the_service_is_down(new_proxy):
    visitor = new_proxy.visitor()
    visitor.headers["Referer"] = f"{new_proxy.url}/join/hush"
    paths = "/s/hush", "/oauth/callback?code=hush&state=hush"
    assert [visitor.get(path).status_code for path in paths] == [404, 200]
    new_proxy.service.terminate()
    new_proxy.service.wait()
    assert [visitor.get(path).status_code for path in paths] == [502, 502]
    eventually(lambda: new_proxy.log.read_text().count('"status":502') == len(paths))
    assert "hush" not in new_proxy.log.read_text()


class TestInABrowser:
    @pytest.fixture
    def server(self, new_proxy):
        return new_proxy.url, new_proxy.service

    def test_from_joining_to_a_story(self, new_page, server, tmp_path, weekend, check):
        page = join(new_page(ignore_https_errors=True), setup_link(server[1]), "Ada")
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        page.locator("input[type=file]").set_input_files(sorted(written(tmp_path / "in", weekend).iterdir()))
        expect(page.get_by_text(f"{len(weekend)} photos added")).to_be_visible()
        page.locator("#suggested").get_by_text("Make the story").wait_for(timeout=120_000)  # after analysis
        press(page, "Make the story")
        page.wait_for_url(f"{server[0]}/stories/1")
        check(page, "behind-the-proxy")
