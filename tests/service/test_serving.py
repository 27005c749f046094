import mimetypes
import re

import pytest

from photoplay.service import accounts
from photoplay.service.errors import Forbidden, Problem
from photoplay.service.settings import Settings
from photoplay.service.web import create_app, guard


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("PHOTOPLAY_PROXY", "*", "one IP address"),
        ("PHOTOPLAY_PROXY", "localhost", "one IP address"),
        ("PHOTOPLAY_PROXY", "10.0.0.0/8", "one IP address"),
        ("PHOTOPLAY_URL", "https://example.org/photos", "no path"),
        ("PHOTOPLAY_URL", "example.org", "not a web address"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(Problem, match=f"{name}.*{message}"):
        Settings.from_environment()


def test_the_proxy_is_spelt_as_a_socket_reports_it(monkeypatch):
    monkeypatch.setenv("PHOTOPLAY_PROXY", " 0:0:0:0:0:0:0:1 ")
    assert Settings.from_environment().proxy == "::1"


@pytest.mark.parametrize(
    ("own", "opened", "secure"),
    [
        ("", "https://photos.example.org", True),
        (
            "https://photos.example.org",
            "http://photos.example.org",
            True,
        ),  # through a proxy that is not named
        ("https://photos.example.org", "http://192.168.1.2:8000", False),
        ("", "http://photos.example.org", False),
    ],
)
def test_the_cookie_is_secure_wherever_the_browser_uses_https(app, ada, own, opened, secure):
    app.config["SETTINGS"] = Settings(url=own)
    assert ("Secure" in app.test_client().get(f"{opened}/sign-in").headers["Set-Cookie"]) == secure


@pytest.mark.parametrize(
    ("guesser", "neighbour"), [("2001:db8::{}", "2001:db8:0:1::1"), ("::ffff:192.0.2.1", "::ffff:192.0.2.2")]
)
def test_an_ipv6_network_counts_as_one_guesser(app, monkeypatch, guesser, neighbour):
    def refuse(*_):
        raise Forbidden("Wrong.")

    def guess(number, address):
        form, origin = {"name": f"nobody {number}", "password": "wrong"}, {"REMOTE_ADDR": address}
        return app.test_client().post("/sign-in", data=form, environ_base=origin).status_code

    monkeypatch.setattr(accounts, "authenticate", refuse)  # which is slow on purpose
    monkeypatch.setattr(guard, "validate_csrf", id)
    assert [guess(n, guesser.format(n)) for n in range(31)] == [403] * 30 + [429]
    assert guess(0, neighbour) == 403


def test_scripts_keep_their_type_where_the_system_has_another(app):
    mimetypes.add_type("text/plain", ".js")
    with create_app(app.config["FOLDERS"]).test_client().get("/static/app.js") as response:
        assert response.mimetype == "text/javascript"


def test_a_browser_keeps_the_scripts_of_this_release_only(ada):
    [script] = re.findall(r'<script type="module" src="(.+?)"', ada.client.get("/").text)
    for path, kept in ((script, True), ("/static/earlier/app.js", False)):
        with ada.client.get(path) as response:
            assert (response.status_code, bool(response.cache_control.max_age)) == (200, kept)
