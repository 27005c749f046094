"""The connectors against real servers, with the service in this process."""

import io
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
import requests
from cuts import CUTS, post_with_every_cut
from integration import real
from PIL import Image

from photoplay.connectors.accounts import bluesky_session
from photoplay.connectors.errors import GiveUp, SignInAgain
from photoplay.connectors.net.addresses import Reach
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Bearer, OAuth
from photoplay.service.links.connection import StoredKeyring
from photoplay.service.settings import Settings


@pytest.fixture
def story(ada, files):
    album, _ = ada.upload(files)
    ada.work()
    return ada("POST /stories", album=album, length=5)


@pytest.fixture(params=["snac", "mastodon_mock", "bluesky"])
def account(request):
    return request.getfixturevalue(request.param)


def link_to(user, account):
    if not isinstance(account, real.BlueskyUser):
        return user.link_by_oauth("mastodon", account)
    password = account.call("server.createAppPassword", json={"name": "Photoplay"})["password"]
    return user.link("bluesky", account, name=f"@{account.handle}", password=password)


def shared(user, link):
    [album] = user(f"GET /links/{link}")["albums"]
    assert album["problem"] is None
    return album["photos"]


def change_token(user, link, **changes):
    keyring = StoredKeyring(user.library.site.home, user.library.links.get(link))
    keyring.renew(keyring.current(), lambda secrets: secrets | {"token": secrets["token"] | changes})
    return keyring


def test_context_a_thread_cut_at_every_step_and_unlinking(ada, story, account, files):
    account.share(files["astronaut.jpg"])
    link = link_to(ada, account)
    ada.work()
    account.share(files["cat.jpg"])
    ada.work(impatient=True)
    assert shared(ada, link) == 2
    checked = [*account.posts()]

    def check(title, preview):
        posts = account.posts(after=len(checked))
        assert not any(
            Image.open(io.BytesIO(data)).getexif() for _, pictures, _ in posts for data in pictures
        )
        assert [(len(pictures), is_reply) for _, pictures, is_reply in posts] == [
            (len(part["items"]), number > 0) for number, part in enumerate(preview["parts"])
        ]
        assert title in posts[0][0]
        checked.extend(posts)

    for how in CUTS:
        assert post_with_every_cut(ada, story, link, how, check, visibility="public") >= 7
    ada.work(impatient=True)
    assert shared(ada, link) == 2
    assert ada(f"DELETE /links/{link}") == {"by_hand": ""}


def test_a_followers_only_post_survives_a_lost_reply(ada, story, snac, tmp_path):
    link, story = link_to(ada, snac), ada.edit(story, "POST /adjust", length=1)

    def check(title, preview):
        notes = [file for file in tmp_path.glob("snac/object/*/*.json") if title in file.read_text()]
        assert len(notes) == 1

    assert post_with_every_cut(ada, story, link, "the reply is lost", check, visibility="private") == 2


def test_an_app_password_session_is_renewed_and_its_end_is_noticed(ada, bluesky, files):
    bluesky.share(files["cat.jpg"], gallery=True)
    link = link_to(ada, bluesky)
    keyring = change_token(ada, link, access_token="a.spent.token")
    ada.work()
    assert (shared(ada, link), keyring.current()["token"]["access_token"] != "a.spent.token") == (1, True)
    bluesky.call("server.revokeAppPassword", json={"name": "Photoplay"})
    change_token(ada, link, access_token="a.spent.token")
    ada.work(impatient=True)
    assert ada(f"GET /links/{link}")["signed_out"]


@pytest.mark.parametrize("address", ["http://127.0.0.1:8000", "https://photos.photoplay-tests.net"])
def test_bluesky_oauth_at_home_and_at_a_public_address(
    app, ada, story, bluesky, browser, public_site, address
):
    app.config["SETTINGS"], public_site.app = Settings(url=address), app
    page, back = browser.new_page(), []

    def stop_at_the_callback(route):
        back.append(dict(parse_qsl(urlsplit(route.request.url).query)))
        route.fulfill(body="Done")

    page.route("**/oauth/authorize/redirect*", stop_at_the_callback)
    page.goto(ada.link("bluesky", bluesky, name=bluesky.handle)["authorize"])
    bluesky.agree_in(page)
    page.get_by_text("Done").wait_for()
    assert back[0]["redirect_uri"] == f"{address}/oauth/callback"
    answer = ada.client.get("/oauth/callback", query_string=back[0])
    assert answer.status_code == 303, answer.text
    keyring = change_token(ada, 1, expires_at=1)
    ada.post(story, 1)
    ada.work()
    assert sum(len(pictures) for _, pictures, _ in bluesky.posts()) == 5
    secrets = keyring.current()
    assert secrets["token"]["expires_at"] > 1
    assert ada("DELETE /links/1") == {"by_hand": ""}
    with pytest.raises(SignInAgain):
        bluesky_session._oauth(Http(Reach(everything=True)), secrets).refresh(secrets)


def test_bluesky_asks_for_an_app_password_where_oauth_cannot_come_back(app, ada, bluesky):
    app.config["SETTINGS"] = Settings(url="http://nas.local:8000")
    assert "app password" in ada.link("bluesky", bluesky, 422, name=bluesky.handle)["message"]


def test_pkce_and_single_use_refresh_tokens_at_a_strict_server(ada, fediverse):
    callback, http = "http://127.0.0.1:8000/oauth/callback", Http(Reach(everything=True))
    with real.oidc_provider(callback) as url:
        about = requests.get(f"{url}/.well-known/openid-configuration").json()
        ours = {"client_id": "photoplay", "client_secret": "secret", "redirect_uri": callback}
        oauth = OAuth(http, about | ours | {"scope": "openid offline_access"})

        def sign_in():
            browser, (address, verifier) = requests.Session(), oauth.start("state", prompt="consent")
            forms = [{"prompt": "login", "login": "ada", "password": "x"}, {"prompt": "consent"}]
            while not address.startswith(callback):
                form = forms.pop(0) if "/interaction/" in address else None
                response = browser.request(
                    "POST" if form else "GET", address, data=form, allow_redirects=False
                )
                address = urljoin(address, response.headers["Location"])
            return dict(parse_qsl(urlsplit(address).query)), verifier

        answer, verifier = sign_in()
        with pytest.raises(GiveUp, match="another server"):
            oauth.finish(answer | {"iss": "http://127.0.0.1:1"}, verifier)
        with pytest.raises(GiveUp, match="400"):
            oauth.finish(answer, verifier[::-1])
        token = oauth.finish(*sign_in())
        keyring = change_token(ada, ada.link_by_oauth("mastodon", fediverse), **token | {"expires_at": 1})
        clients = [http.signed(Bearer(url, keyring, oauth.refresh)) for _ in range(8)]
        with ThreadPoolExecutor(8) as threads:
            assert set(threads.map(lambda client: client.get(f"{url}/me").json()["sub"], clients)) == {"ada"}
        oauth.revoke(keyring.current()["token"])
        with pytest.raises(SignInAgain):
            clients[0].get(f"{url}/me")
