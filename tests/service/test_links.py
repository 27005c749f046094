"""Linking, syncing and unlinking."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from made import file_bytes
from PIL import Image
from standins.dav import PASSWORD
from standins.immich import KEY
from werkzeug import Response

from photoplay.service.links import syncing
from photoplay.service.links.connection import account_of


def names(user, album=""):
    return sorted(photo["name"] for photo in user.items(f"/photos?{album and f'album={album}'}"))


def albums(user, link):
    return {album["role"]: album for album in user(f"GET /links/{link}")["albums"]}


def some(files, *stems):
    return {f"{stem}.jpg": files[f"{stem}.jpg"] for stem in stems}


def test_posts_become_context_page_by_page_and_only_once(ada, fediverse, listener, files):
    link = ada.link_by_oauth("mastodon", fediverse)
    ada.work()
    assert albums(ada, link)["shared"]["photos"] == 0
    fediverse.share(files["cat.jpg"], visibility="direct")
    for stem in ("astronaut", "coffee", "rocket", "motorcycle"):
        fediverse.share(files[f"{stem}.jpg"])
    ada.work(impatient=True)
    assert (albums(ada, link)["shared"]["photos"], ada("GET /taste")["context_people_share"]) == (4, 0.25)
    assert not any("Authorization" in request.headers for request in fediverse.asked("GET", "/media/"))
    fediverse.requests.clear()
    ada.work(impatient=True)
    ada(f"POST /links/{link}/sync")
    del fediverse.statuses[1]
    ada.work()
    assert fediverse.asked("GET", "/statuses") != fediverse.asked("GET", "/media/") == []
    assert (ada("GET /taste")["context_people_share"], ada.items("/people")) == (0, [])


def test_a_sign_in_works_once_and_only_for_who_began_it(ada, bob, fediverse):
    back = fediverse.agree(ada.link("mastodon", fediverse)["authorize"])
    assert [user.client.get(back).status_code for user in (bob, ada, ada)] == [422, 303, 422]
    refused = fediverse.agree(ada.link("mastodon", fediverse)["authorize"]).replace(
        "code=code", "error=denied"
    )
    assert "not granted" in ada.client.get(refused).text


def test_a_revoked_link_asks_to_sign_in_again_and_keeps_its_photos(ada, fediverse, files, mailbox):
    fediverse.share(files["cat.jpg"])
    link = ada.link_by_oauth("mastodon", fediverse)
    ada("POST /targets", kind="notification", url=mailbox.url)
    ada.work()
    fediverse.tokens.clear()
    for _ in range(2):
        ada.work(impatient=True)
    assert ada(f"GET /links/{link}")["signed_out"]
    assert [mail["Subject"] for mail in mailbox] == ["Sign in again"]
    assert "Sign in again" in ada.client.get("/").text
    assert ada.link_by_oauth("mastodon", fediverse) == link
    assert (ada(f"GET /links/{link}")["signed_out"], albums(ada, link)["shared"]["photos"]) == (False, 1)


def test_an_expired_token_is_renewed_once_by_many_threads(ada, fediverse):
    fediverse.pixelfed = True
    connect = account_of(ada.library, ada.library.links.get(ada.link_by_oauth("mastodon", fediverse)))
    accounts = [connect() for _ in range(6)]
    fediverse.tokens.clear()
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(lambda account: list(account.shared(None)), accounts)) == [[]] * 6
    assert len(fediverse.asked("POST", "/oauth/token")) == 2


def test_unlinking_revokes_and_forgets_and_no_secret_is_stored_plainly(ada, site, fediverse, immich, files):
    fediverse.share(files["astronaut.jpg"])
    link, other = ada.link_by_oauth("mastodon", fediverse), ada.link("immich", immich, password=KEY)
    ada.work()
    stored = b"".join(
        file.read_bytes()
        for file in site.home.rglob("*")
        if file.is_file() and "library.db-shm" not in file.name
    )
    assert not any(secret.encode() in stored for secret in (*fediverse.tokens, KEY, "client-secret"))
    assert len(ada.items("/people")) == 1
    assert ada(f"DELETE /links/{link}") == {"by_hand": ""}
    assert "API key" in ada(f"DELETE /links/{other}")["by_hand"]
    assert fediverse.tokens == set()
    assert ada.items("/photos") == ada.items("/people") == ada.items("/albums") == []
    assert ada("GET /preferences")["audience"] is None


def test_an_invited_user_reaches_only_what_the_owner_has_opened(ada, bob, immich, listener, mailbox):
    assert "own network" in bob.link("immich", immich, 422, password=KEY)["message"]
    for kind, url in (
        ("notification", mailbox.url),
        ("notification", f"ntfy{listener.url[4:]}/t?mode=private"),
    ):
        target = bob("POST /targets", kind=kind, url=url)
        assert "own network" in bob(f"POST /targets/{target['id']}/test", 422)["message"]
    assert "own network" in bob("POST /targets", 422, kind="webhook", url=listener.url)["message"]
    for url in ("syslog://", f"{mailbox.url}&pgppub=key.asc"):
        assert "Only the owner" in bob("POST /targets", 422, kind="notification", url=url)["message"]
    assert immich.requests == listener.requests == mailbox == []
    server = ada("POST /open-servers", address=immich.url.removeprefix("http://"))
    link, target = (
        bob.link("immich", immich, password=KEY),
        bob("POST /targets", kind="webhook", url=immich.url),
    )
    ada(f"DELETE /open-servers/{server['id']}")
    bob.work()
    assert "own network" in bob(f"POST /targets/{target['id']}/test", 422)["message"]
    assert "own network" in albums(bob, link)["photos"]["problem"]


def test_wrong_details_get_a_clear_answer(ada, immich, dav, listener):
    assert "Invalid API key" in ada.link("immich", immich, 422, password="wrong")["message"]
    immich.permissions = ["asset.read", "asset.view", "user.read"]
    assert "asset.download, album.read" in ada.link("immich", immich, 422, password=KEY)["message"]
    refusal = ada.link("webdav", dav, 422, name="ada", password="wrong")["message"]
    assert "not accepted" in refusal
    assert "401" in refusal
    assert (
        "no WebDAV folder /Fotos"
        in ada.link("webdav", dav, 422, name="ada", password=PASSWORD, folder="Fotos")["message"]
    )
    assert "Fill in: User name" in ada.link("webdav", dav, 422, password="x")["message"]
    listener.intercept = lambda request: Response(status=404)
    assert "own address" in ada.link("mastodon", listener, 422)["message"]
    listener.intercept = lambda request: Response("<html>Welcome to nginx</html>")
    for service in ("mastodon", "bluesky", "immich", "nextcloud"):
        assert "address right" in ada.link(service, listener, 502, name="a.test", password="x")["message"]
    assert "no WebDAV folder" in ada.link("webdav", listener, 422, name="a", password="x")["message"]
    assert ada.items("/links") == []


def test_a_bluesky_server_that_cannot_reach_the_directory_still_links(ada, listener):
    replies = {
        "resolveHandle": ({"did": "did:plc:ada"}, 200),
        "describeRepo": ({"error": "InvalidRequest", "message": "Could not resolve DID"}, 400),
        "createSession": ({"accessJwt": "access", "refreshJwt": "refresh"}, 200),
    }

    def reply(request):
        body, status = replies[request.path.rpartition(".")[2]]
        return Response(json.dumps(body), status)

    listener.intercept = reply
    assert ada.link("bluesky", listener, name="ada.test", password="x") == 1
    replies["describeRepo"] = {"error": "RepoNotFound"}, 400
    assert "no active account" in ada.link("bluesky", listener, 422, name="ada.test", password="x")["message"]


def test_immich_gives_previews_with_its_own_time_and_place(ada, site, immich, weekend):
    ids = immich.put(weekend)
    immich.put(some(weekend, "cat"), visibility="archive", originalFileName="archived.jpg")
    immich.put(some(weekend, "coffee"), ownerId=ids["cat.jpg"], originalFileName="a partner's.jpg")
    immich.album("Friends", [ids["astronaut.jpg"]], shared=True)
    immich.album("Private", [ids["rocket.jpg"]])
    link = ada.link("immich", immich, password=KEY)
    ada.work()
    assert (names(ada), names(ada, albums(ada, link)["shared"]["id"])) == (sorted(weekend), ["astronaut.jpg"])
    assert len(immich.asked("GET", "/thumbnail")) == len(weekend)
    assert list(site.home.glob("users/*/fetched/*")) == ada.items("/stories") == []
    [event] = ada.items("/events")
    assert (event["title"], event["first_day"]) == ("A weekend in Cape Canaveral", "2024-05-18")

    story = ada.edit(ada("POST /stories", event=event["id"], length=3), "POST /approve")
    ada(f"GET /photos/{story['cover']}/preview")
    assert (len(immich.asked("GET", "/thumbnail")), immich.asked("GET", "/original")) == (
        len(weekend) + 1,
        [],
    )
    ada.upload(some(weekend, "cat"), albums(ada, link)["photos"]["id"], status=422)
    assert len(zipfile.ZipFile(io.BytesIO(ada(f"GET /stories/{story['id']}/download"))).namelist()) == 5
    assert len(immich.asked("GET", "/original")) == 3

    immich.requests.clear()
    ada.work(impatient=True)
    assert immich.asked("GET", "/assets") == []
    immich.assets[ids["page.jpg"]]["visibility"] = "locked"
    immich.assets[ids["rocket.jpg"]]["localDateTime"] = "2024-05-19T20:00:00.000Z"
    ada(f"POST /links/{link}/sync")
    ada.work()
    assert "page.jpg" not in names(ada)
    assert (
        next(p for p in ada.items("/photos") if p["name"] == "rocket.jpg")["taken_at"]
        == "2024-05-19T20:00:00"
    )


def test_a_sync_resumes_and_one_missing_preview_costs_only_itself(ada, immich, weekend, monkeypatch):
    monkeypatch.setattr(syncing, "TURN", 4)
    late = immich.put(weekend)["cat.jpg"]
    preview, link = immich.previews.pop(late), ada.link("immich", immich, password=KEY)
    busy = Response("Slow down", 429, {"Retry-After": "600"})
    immich.intercept = lambda request: busy if len(immich.asked("GET", "/thumbnail")) > 6 else None
    ada.work()
    assert "429" in albums(ada, link)["photos"]["problem"]
    arrived = len(names(ada))
    assert 4 <= arrived <= 6
    immich.intercept = lambda request: None
    immich.requests.clear()
    ada.work(impatient=True)
    assert len(immich.asked("GET", "/thumbnail")) == len(weekend) - arrived
    assert "cat.jpg" in albums(ada, link)["photos"]["problem"]
    immich.previews[late] = preview
    ada.work(impatient=True)
    assert (names(ada), albums(ada, link)["photos"]["problem"]) == (sorted(weekend), None)


def test_webdav_follows_its_folders(ada, dav, files):
    odd = "Été #1 100%?.JPG"
    dav.put(
        {
            odd: files["cat.jpg"],
            "a b/deep/rocket.jpg": files["rocket.jpg"],
            "notes.txt": b"",
            ".thumbs/x.jpg": b"x",
        }
    )
    dav.put(some(files, "astronaut"), "Family")
    link = ada.link("webdav", dav, name="ada", password=PASSWORD, shared_folder="/Family/")
    ada.work()
    both = albums(ada, link)
    assert (names(ada, both["photos"]["id"]), names(ada, both["shared"]["id"])) == (
        ["rocket.jpg", odd],
        ["astronaut.jpg"],
    )
    by_name = {photo["name"]: photo["id"] for photo in ada.items("/photos")}
    ada(f"DELETE /photos/{by_name[odd]}")
    dav.requests.clear()
    ada.work(impatient=True)
    assert dav.asked("GET") == []
    (dav.folder / "a b").rename(dav.folder / "moved")
    ada.work(impatient=True)
    assert {photo["name"]: photo["id"] for photo in ada.items("/photos")} == {
        k: v for k, v in by_name.items() if k != odd
    }
    dav.intercept = lambda request: Response("<html>Maintenance</html>")
    ada.work(impatient=True)
    assert len(names(ada)) == 2


def test_another_folder_of_a_linked_account_takes_no_photo_away(ada, dav, files):
    dav.put(some(files, "cat"), "May")
    dav.put(some(files, "coffee"), "June")
    links = []
    for folder in ("May", "June", "/May/"):
        links.append(ada.link("webdav", dav, name="ada", password=PASSWORD, folder=folder))
        ada.work(impatient=True)
    assert (links, names(ada)) == ([1, 2, 1], ["cat.jpg", "coffee.jpg"])
    assert ada("GET /links/2")["name"] == "ada at 127.0.0.1/June (WebDAV)"


def test_photos_without_exif_are_suggested_at_first_and_drafted_later(ada, immich, files):
    pictures = [Image.open(io.BytesIO(data)) for data in files.values()]
    immich.put({"first.jpg": file_bytes(pictures[0])})
    ada.link("immich", immich, password=KEY)
    ada.work()
    assert "Make the story" in ada.client.get("/").text
    immich.put({f"{n}.jpg": file_bytes(picture, quality=80) for n, picture in enumerate(pictures)})
    ada.work(impatient=True)
    ada.work(impatient=True)
    assert [story["suggested_title"][:8] for story in ada.items("/stories")] == ["Added on"]


@pytest.mark.parametrize("status", [403, 503, None])
def test_a_folder_that_is_out_of_reach_loses_and_blocks_nothing(ada, dav, files, status, monkeypatch):
    monkeypatch.setattr("photoplay.connectors.net.http.PAUSES", [0])
    dav.put(some(files, "cat"), "nas")
    link = ada.link("webdav", dav, name="ada", password=PASSWORD)
    ada.work()
    dav.put(some(files, "coffee"), "here")
    if status:
        dav.intercept = lambda request: Response(status=status) if "/nas" in request.path else None
    else:
        (dav.folder / "nas/cat.jpg").unlink()
    ada.work(impatient=True)
    assert names(ada) == ["cat.jpg", "coffee.jpg"]
    assert ("/nas" in (albums(ada, link)["photos"]["problem"] or "")) == bool(status)


def test_a_veto_outlasts_a_photos_absence(ada, immich, files):
    asset = immich.put(some(files, "cat", "coffee"))["cat.jpg"]
    link = ada.link("immich", immich, password=KEY)
    ada.work()
    ada(f"PATCH /photos/{next(p['id'] for p in ada.items('/photos') if p['name'] == 'cat.jpg')}", hidden=True)
    for visibility, hidden in (("archive", []), ("timeline", ["cat.jpg"])):
        immich.assets[asset]["visibility"] = visibility
        ada(f"POST /links/{link}/sync")
        ada.work()
        assert [photo["name"] for photo in ada.items("/photos?hidden=true")] == hidden


def test_a_file_that_was_replaced_is_never_shown_in_its_place(ada, dav, files):
    dav.put(some(files, "cat"))
    ada.link("webdav", dav, name="ada", password=PASSWORD)
    ada.work()
    dav.put({"cat.jpg": files["astronaut.jpg"]})
    assert ada("GET /photos/1/preview") == ada("GET /photos/1/thumbnail")
    assert "has changed" in ada("GET /photos/1/original", 422)["message"]


def test_nextcloud_logs_in_reads_previews_and_skips_unchanged_folders(ada, nextcloud, files):
    nextcloud.put(some(files, "cat", "coffee"), "Photos/May")
    nextcloud.put(
        {"Photos/April/no preview.jpeg": files["rocket.jpg"], "Friends/us.jpg": files["astronaut.jpg"]}
    )
    nextcloud.share("/Friends", kind=0)
    link = ada.link_nextcloud(nextcloud, folder="Photos")
    ada("POST /hooks", link=link)
    ada.work()
    assert {p["name"]: p["taken_at"][:16] for p in ada.items("/photos")} == {
        "coffee.jpg": "2024-05-18T09:30",
        "cat.jpg": "2024-05-18T09:48",
        "us.jpg": "2024-05-19T09:30",
        "no preview.jpeg": "2024-05-19T19:30",
    }
    whole = [request for request in nextcloud.asked("GET", "/dav/") if not request.range]
    assert [request.path.rpartition("/")[2] for request in whole] == ["no preview.jpeg"]
    nextcloud.put(some(files, "motorcycle"), "Photos/May")
    nextcloud.requests.clear()
    ada.work(impatient=True)
    assert (
        len(names(ada)),
        nextcloud.asked("PROPFIND", "April"),
        len(nextcloud.asked("GET", "preview")),
    ) == (5, [], 1)
    assert nextcloud.hooks[1]["userIdFilter"] == "ada"
    ada(f"DELETE /links/{link}")
    assert nextcloud.logins == nextcloud.hooks == {}


def test_the_command_lists_what_each_service_can_do(run):
    services = {service["name"]: service for service in run("connectors", "--json")}
    assert (services["bluesky"]["can"], services["bluesky"]["limits"]["text"]) == (
        ["context", "publish"],
        300,
    )
    assert services["immich"]["can"] == ["context", "source", "publish", "draft", "webhook"]
    manual = (Path(__file__).parents[2] / "docs/accounts.md").read_text(encoding="utf-8")
    table = run("connectors").stdout
    assert all(s["title"] in table and f"## {s['title']}" in manual for s in services.values())
