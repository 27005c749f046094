"""What is particular to Facebook, Instagram, Flickr, Dropbox and Google Photos."""

import hmac
import io
import json
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import counterparts
import pytest
from made import file_bytes
from PIL import Image
from skimage import data
from standins.hosted import CLIENT, SECRET, size_of


@pytest.fixture
def start(ada, tmp_path):
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(counterparts.counterpart(kind, ada, tmp_path))


@pytest.fixture
def story(ada, files):
    album, _ = ada.upload(files)
    ada.work()
    story = ada("POST /stories", album=album)
    return ada.edit(story, f"PATCH /photos/{story['photos'][0]['id']}", caption="Tea <b>& cake", alt="A cup")


def latest(user, story):
    return user.items(f"/stories/{story['id']}/posts")[0]


def call_hook(app, name, header, prefix, message, key=SECRET):
    body = json.dumps(message).encode()
    headers = {header: prefix + hmac.digest(key.encode(), body, "sha256").hex()}
    return app.test_client().post(f"/api/v1/apps/{name}/webhook", data=body, headers=headers).status_code


@pytest.mark.parametrize("kind", [counterparts.Facebook, counterparts.Flickr, counterparts.Google])
def test_only_the_owner_registers_an_app_and_only_one_that_works(ada, bob, start, kind):
    other = start(kind)
    name = other.service.removesuffix("-photos")
    assert "must first register" in bob("POST /links", 422, service=other.service)["message"]
    keys = {"gateway": other.server.url, "client_id": CLIENT}
    bob(f"PUT /apps/{name}", 403, client_secret=SECRET, **keys)
    bob("GET /apps", 403)
    ada(f"PUT /apps/{name}", 422, client_secret="wrong-secret", **keys)
    assert not any(app["registered"] for app in ada.items("/apps"))
    app = ada(f"PUT /apps/{name}", client_secret=SECRET, **keys)
    assert (app["redirect"], app["typed"]) == ("http://localhost/oauth/callback", {"client_id": CLIENT})
    assert SECRET not in ada.client.get("/settings/apps").text
    link = bob.link_by_oauth(other.service, other.server)
    ada(f"DELETE /apps/{name}", 409)
    bob(f"DELETE /links/{link}")
    ada(f"DELETE /apps/{name}")


def test_a_facebook_profile_is_context_and_cannot_be_posted_to(ada, app, start, files, story):
    other = start(counterparts.Facebook)
    other.server.album([files["astronaut.jpg"]], "self")
    link = other.link()
    ada.work()
    assert ada(f"GET /links/{link}")["albums"][0]["photos"] == 0
    assert ada("GET /preferences")["audience"] is None
    assert "Share from this device" in ada(f"GET /stories/{story['id']}/previews/{link}", 422)["message"]

    [token] = [one["verify_token"] for one in ada.items("/apps") if one["name"] == "facebook"]
    greet = "/api/v1/apps/facebook/webhook?hub.mode=subscribe&hub.challenge=<b>&hub.verify_token="
    assert app.test_client().get(greet + "wrong").status_code == 403
    assert ((answer := app.test_client().get(greet + token)).text, answer.mimetype) == ("<b>", "text/plain")
    other.server.album([files["cat.jpg"]])
    message = {"object": "user", "entry": [{"id": "11", "uid": "11", "changes": []}]}
    for key, status, photos in ("forged", 403, 0), (SECRET, 200, 1):
        assert call_hook(app, "facebook", "X-Hub-Signature-256", "sha256=", message, key) == status
        ada.work()
        assert ada(f"GET /links/{link}")["albums"][0]["photos"] == photos


def test_a_photo_whose_address_has_run_out_is_asked_for_again(ada, start, files):
    other = start(counterparts.Facebook)
    other.seed({"cat": files["cat.jpg"]})
    other.link()
    ada.work()
    other.server.signature = "later"
    assert ada("GET /photos/1/original") == files["cat.jpg"]


def test_one_of_several_pages_is_named(ada, start):
    other = start(counterparts.FacebookPage)
    other.server.pages = ["Choir", "Club", "School"]
    other.register()
    answer = ada.client.get(other.server.agree(ada("POST /links", service="facebook-page")["authorize"]))
    assert "Choir (22), Club (23), School (24)" in answer.text
    assert ada(f"GET /links/{other.link(name='choir')}")["name"] == "Choir (Facebook Page)"


def test_a_carousel_has_one_shape_and_its_pictures_are_open_only_meanwhile(ada, app, start, story):
    other = start(counterparts.Instagram)
    link, asked, fetch = other.link(), [], other.server.fetch
    other.server.fetch = lambda url: asked.append(url) or fetch(url)
    ada.post(story, link)
    ada.work("post")
    [(caption, pictures)] = other.posts()
    assert (caption, len(pictures)) == ("18–19 May 2024\n\nTea <b>& cake", story["length"])
    shapes = [width / height for width, height in map(size_of, pictures)]
    assert max(shapes) - min(shapes) < 0.01
    assert next(iter(other.server.photos.values()))["alt"] == "A cup"
    assert not fetch(asked[0])

    story = ada.edit(ada(f"GET /stories/{story['id']}"), "PATCH", title="Again")
    other.server.quota = 1
    ada.post(story, link, again=True)
    ada.work("post")
    assert "used up" in latest(ada, story)["problem"]
    assert fetch(asked[-1])
    assert not fetch(asked[-1].replace(urlsplit(asked[-1]).path.split("/")[4], "0" * 32))
    ada.edit(ada(f"GET /stories/{story['id']}"), "POST /reject")
    assert not fetch(asked[-1])


@pytest.mark.parametrize("error", [{"code": 4}, {"code": 4, "error_subcode": 2207051}, {"code": -1}])
def test_instagram_may_publish_and_still_answer_with_an_error(ada, start, story, error):
    other = start(counterparts.Instagram)
    publish = other.server.post_media_publish
    other.server.post_media_publish = lambda node: (
        publish(node) and ({"error": error | {"message": "No"}}, 403)
    )
    ada.post(story, other.link())
    ada.work("post")
    ada.work("post", impatient=True)
    assert (len(other.posts()), latest(ada, story)["state"]) == (1, "sent")


def test_what_instagram_would_refuse_is_refused_in_the_preview(ada, start, story):
    link = start(counterparts.Instagram).link()
    story = ada.edit(story, f"PATCH /photos/{story['photos'][1]['id']}", caption="#tag " * 31)
    assert "at most 30" in ada(f"GET /stories/{story['id']}/previews/{link}", 422)["message"]
    ada.library.preferences.set(address="http://127.0.0.1:8000")
    assert "public https address" in ada(f"GET /stories/{story['id']}/previews/{link}", 422)["message"]


def test_instagrams_token_is_renewed_before_it_runs_out(ada, start, monkeypatch):
    other = start(counterparts.Instagram)
    other.link()
    later = time.time() + 8 * 86400
    monkeypatch.setattr("photoplay.connectors.net.oauth.time", type("Clock", (), {"time": lambda: later}))
    ada.work("sync")
    assert other.server.asked("GET", "refresh_access_token")


def test_the_share_sheet_gets_only_an_approved_story(ada, story):
    path, first = f"/stories/{story['id']}/handover", story["photos"][0]["id"]
    assert ada(f"GET {path}")["parts"][0]["text"].endswith("Tea <b>& cake")
    ada(f"GET {path}/{first}", 409)
    ada.edit(story, "POST /approve")
    pictures = [Image.open(io.BytesIO(ada(f"GET {path}/{p['id']}?shape=instagram"))) for p in story["photos"]]
    assert len({round(picture.width / picture.height, 1) for picture in pictures}) == 1
    assert not any(picture.getexif() for picture in pictures)


def test_flickr_reads_dates_and_only_shared_albums_are_context(ada, start, files):
    other = start(counterparts.Flickr)
    dated = {
        "datetakenunknown": "0",
        "datetaken": "2020-02-03 04:05:06",
        "latitude": "48.85",
        "longitude": "2.29",
    }
    seen, private = (
        other.server.add(files["cat.jpg"], "Cat", (0, 0, 1), **dated),
        other.server.add(files["coffee.jpg"], "Coffee"),
    )
    other.server.add(b"", "A video", media="video")
    other.server.album([seen, private])
    link = other.link()
    ada.work()
    assert {p["name"]: p["taken_at"] and p["taken_at"][:19] for p in ada.items("/photos")} == {
        "Cat": "2020-02-03T04:05:06",
        "Coffee": None,
    }
    assert [album["photos"] for album in ada(f"GET /links/{link}")["albums"]] == [2, 1]
    assert ada("GET /photos/1/original") in (files["cat.jpg"], files["coffee.jpg"])


def test_a_flickr_draft_is_private_and_becomes_the_post(ada, start, story):
    other = start(counterparts.Flickr)
    server, link = other.server, other.link()
    ada.post(story, link, visibility="draft", approve=False)
    ada.work()
    [album] = server.albums.values()
    assert (other.posts(), "Approve it at" in album["description"]) == ([], True)
    drafted = list(server.photos)
    ada.post(story, link, visibility="family")
    ada.work()
    assert (list(server.photos), list(server.albums.values()), album["description"]) == (drafted, [album], "")
    assert {photo["privacy"] for photo in server.photos.values()} == {(0, 0, 1)}
    assert server.photos[drafted[0]]["description"] == "Tea &lt;b&gt;&amp; cake"


@pytest.mark.parametrize("kind", [counterparts.Flickr, counterparts.Dropbox])
def test_a_rejected_draft_is_removed_and_nothing_else(ada, start, story, files, kind):
    other = start(kind)
    other.seed({"mine.jpg": files["cat.jpg"]})
    stored = other.server.photos if kind is counterparts.Flickr else other.server.files
    ada.post(story, other.link(), visibility="draft", approve=False)
    ada.work()
    assert len(stored) > story["length"]
    ada.edit(ada(f"GET /stories/{story['id']}"), "POST /reject")
    ada.work()
    assert len(stored) == 1


def test_dropbox_goes_on_from_its_cursor_when_its_webhook_calls(ada, app, start, weekend):
    other = start(counterparts.Dropbox)
    other.link()
    ada.work()
    assert app.test_client().get("/api/v1/apps/dropbox/webhook?challenge=abc").text == "abc"
    other.seed(weekend)
    message = {"list_folder": {"accounts": ["dbid:ada"]}}
    for key, status, photos in ("forged", 403, 0), (SECRET, 200, len(weekend)):
        assert call_hook(app, "dropbox", "X-Dropbox-Signature", "", message, key) == status
        ada.work()
        assert len(ada.items("/photos")) == photos
    assert sum(request.path.endswith("list_folder") for request in other.server.requests) == 1
    ada.work(impatient=True)
    assert len(ada.items("/stories")) == 1
    other.server.oldest_cursor, fetched = 999, len(other.server.asked("POST", "download"))
    other.sync()
    assert (len(ada.items("/photos")), len(other.server.asked("POST", "download"))) == (
        len(weekend),
        fetched,
    )


def test_dropbox_names_a_missing_folder_and_makes_a_link_only_if_asked(ada, start, story):
    other = start(counterparts.Dropbox)
    link = other.link(folder="Fotos")
    ada.post(story, link)
    ada.work()
    assert "no folder “Fotos”" in ada(f"GET /links/{link}")["albums"][0]["problem"]
    assert other.server.links == {}
    ada.post(ada(f"GET /stories/{story['id']}"), link, visibility="link", again=True)
    ada.work()
    assert [latest(ada, story)["url"]] == [made["url"] for made in other.server.links.values()]


def test_picked_photos_are_kept_as_a_source_or_as_context(ada, start, weekend, files):
    other = start(counterparts.Google)
    link = other.link()
    assert ada(f"POST /links/{link}/pickings", shared=True)["url"].endswith("/autoclose")
    ada.work(impatient=True)
    assert ada(f"GET /links/{link}")["pickings"][0]["total"] is None
    other.server.pick({"us.jpg": file_bytes(data.astronaut()[:, ::-1]), "film.mp4": b"", "gone.jpg": b""})
    ada.work(impatient=True)
    assert "1 of the photos could not be fetched" in ada(f"GET /links/{link}")["pickings"][0]["problem"]
    assert (ada("GET /taste")["context_people_share"], ada.items("/stories")) == (1, [])
    other.seed(weekend)
    other.sync()
    assert (other.server.sessions, ada(f"GET /links/{link}")["pickings"]) == ({}, [])
    [story] = ada.items("/stories")
    story = ada(f"GET /stories/{story['id']}")
    ada.post(ada.edit(story, f"PATCH /photos/{story['photos'][1]['id']}", caption="Ours"), link)
    ada.work()
    assert latest(ada, story)["problem"] is None
    [album] = other.server.albums.values()
    assert [item["description"] for item in album["items"]][:3] == ["", "Ours", ""]


def test_the_command_checks_links_and_changes_nothing(ada, site, start, files, run):
    other = start(counterparts.Dropbox)
    other.link()
    other.seed({"cat.jpg": files["cat.jpg"]})
    [check] = run("check-links", "--json", home=site.home)
    assert check["found"] == [
        "Your photos: 1.",
        "One was fetched, of 451 × 300 pixels.",
        "Posting was not tried.",
    ]
    other.revoke()
    assert "DOES NOT WORK" in run("check-links", "--user", "ada", home=site.home, status=1).stdout
    assert (ada.items("/photos"), ada.items("/links")[0]["signed_out"]) == ([], False)
