"""A data folder that holds one of everything, with made-up pictures.

To keep a release's format: PYTHONPATH=tests python -m furniture tests/service/released/home-N.tar.xz
`check_furniture` runs on every such folder, so what it asks of an earlier one must never be changed.
"""

import hashlib
import io
import sys
import tarfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from types import SimpleNamespace

import numpy as np
from counterparts import Google, Immich, Mastodon, Telegram, counterpart
from filmed import frames_in, pan, video_bytes
from made import THUMBNAIL, file_bytes, noise, photo, tune, written
from PIL import Image
from users import User

from photoplay.analysis.book.sizes import LEAST_DPI
from photoplay.analysis.encoding import encode_features
from photoplay.service import accounts
from photoplay.service.analysing.pool import Workers
from photoplay.service.analysing.worker import Analysed, analyse_for_library
from photoplay.service.folders import Folders
from photoplay.service.library.analysing import save_outcomes
from photoplay.service.links.connection import StoredKeyring
from photoplay.service.models import ensure_models
from photoplay.service.videos import worker as video_worker
from photoplay.service.videos.tending import tend_videos
from photoplay.service.web import create_app
from photoplay.storage.feature_cache import FeatureCache
from photoplay.storage.library import Site

PASSWORD = "correct horse"
PARIS = 48.8584, 2.2945
SIDECAR = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"/></RDF></x:xmpmeta>"""


def picture(name):
    blots = Image.fromarray((128 + 60 * noise(name, 3, 4, 3)).clip(0, 255).astype(np.uint8))
    return blots.resize((160, 120), Image.BICUBIC)


def jpeg(name):
    return file_bytes(picture(name), quality=60)


@contextmanager
def furnished(folder, models, workers):
    """Ada, the owner, has one of everything, and Bob has a photo. The stand-ins run until the block ends."""
    app = create_app(Folders(home := folder / "home", models.folder))
    with ExitStack() as stack:
        site = stack.enter_context(closing(Site(home)))
        ada, bob = (User(app, site, models, workers, name, name == "ada") for name in ("ada", "bob"))
        services = [
            stack.enter_context(counterpart(kind, ada, folder))
            for kind in (Mastodon, Immich, Google, Telegram)
        ]
        bob.upload({"bob's.jpg": jpeg("bob")})
        _add_library(ada, folder / "watched")
        _add_story(ada)
        _add_links(ada, *services)
        accounts.reset_password(site, 1, PASSWORD)
        for kind in ("session", "invitation", "api"):
            accounts.issue(ada.library.tokens, kind, f"Ada's {kind}")
        with closing(FeatureCache(home, "made up")) as cache:
            cache.save_features("digest", b"record")
            cache.save_digest("fingerprint", "digest")
        assert not (tables := empty_tables(site)), f"The sample library has no row in {tables}."
        site.close()
        yield SimpleNamespace(home=home, services=services)


def _add_library(ada, watched):
    album, _ = ada.upload({f"{n}.jpg": jpeg(n) for n in range(12)} | {"0.jpg.xmp": SIDECAR})
    made_up = [photo(20 * n, ["ann", "ben"][n % 2], gps=PARIS).features for n in range(12)]
    outcomes = {
        2 + n: Analysed(encode_features(one), THUMBNAIL, {0: THUMBNAIL}) for n, one in enumerate(made_up)
    }
    save_outcomes(ada.library, outcomes, ada.models.identity())
    frames = pan(1, np.asarray(picture("video")), size=(160, 96))
    ada.upload({"walk.mp4": video_bytes(frames, preset="medium")}, album)
    ada("POST /allowed-folders", path=str(written(watched, {"seen.jpg": jpeg("watched")})), user=1)
    ada("POST /albums", name="Watched", folder=str(watched))
    ada.work()
    with closing(Workers(video_worker.analyse_for_library, ada.models, 1)) as workers:
        tend_videos(ada.library.site, workers, ada.models, Event())
    ada("PATCH /people/1", name="Ann Unmistakable")
    [face] = ada("GET /photos/13")["faces"]
    split = ada(f"POST /people/{face['person']}/split", faces=[face["id"]])
    ada("POST /people/merge", ids=[face["person"], split["id"]])
    ada(f"PATCH /people/{face['person']}", name="Ben")  # so that the face outlives its photo
    ada("PATCH /photos/13", hidden=True)
    ada("DELETE /photos/13")
    ada("POST /hidden-periods", first_day="2001-01-01", last_day="2001-01-02")
    ada.library.shifts.create(camera="Canon EOS 6D", seconds=3600, first=0, last=1, given=True)


def _add_story(ada):
    story = ada.edit(ada("POST /stories", album=2, length=3), "PATCH", title="Été 🌻")
    story = ada.edit(story, f"PATCH /photos/{story['photos'][0]['id']}", caption="First")
    story = ada.edit(ada.edit(story, "PATCH", title="Été"), "POST /clips", video=1)
    ada.edit(story, "POST /approve")
    ada.client.get(f"{ada('POST /stories/1/link')['link']}/1.jpg")
    book = ada("POST /stories/1/book", afresh=False)
    book = ada("PATCH /stories/1/book", revision=book["revision"], size="10x10", dpi=LEAST_DPI)
    ada("POST /stories/1/book/extent", revision=book["revision"], pages=2)  # for a small PDF
    ada("POST /stories/1/book/pdf")
    ada.client.put("/api/v1/stories/1/slideshow/music", data={"file": (io.BytesIO(tune(0.3)), "tune.mp3")})
    ada("POST /stories/1/slideshow", seconds=1)
    ada.work("render")
    ada.library.site._database.execute("update renders set expires_at = 1e11")
    ada("POST /search/story", q="Ann Unmistakable", length=2)


def _add_links(ada, mastodon, immich, google, telegram):
    ada.post(ada("GET /stories/1"), mastodon.link())
    ada.work("post")
    ada.library.posts.draft_photos.create(link=1, post=1, photo=2, takes="[]", duplicates="[]")
    immich.link()
    picker = google.link()
    telegram.link()
    telegram.code()
    ada(f"POST /links/{picker}/pickings", shared=False)
    ada("POST /open-servers", address=immich.server.url)
    ada.library.hooks.is_new(ada("POST /hooks", name="Camera")["id"], "msg_1")
    ada("POST /targets", kind="webhook", url=f"{telegram.server.url}/hook")
    ada.library.outbox.add("webhook", "{}")
    ada.library.site._database.execute("update outbox set due_at = 1e11")
    immich.seed({"far.jpg": jpeg("far")})  # which is left fetched, and not yet analysed
    ada.library.links.sync_soon(2)
    ada.work("sync")
    ada.library.remote.want(ada.library.links.albums(2)[0]["id"], "later", "{}", False)
    ada.library.site._database.execute("update wanted set due_at = 1e11")
    ada.library.site._database.execute("insert into date_repairs (photo) values (2)")  # as an upgrade does


def tables_of(site):
    """Without SQLite's own, and the search index's."""
    names = site._database.table_names()
    return [name for name in names if not name.startswith(("sqlite", "_")) and "_index" not in name]


def empty_tables(site):
    return [name for name in tables_of(site) if not site._database.table(name).count]


def signed_in(home, models, user=1):
    """An API client."""
    client = create_app(Folders(home, models.folder)).test_client()
    with closing(Site(home)) as site:
        token = accounts.issue(site.library(user).tokens, "api", "test")["secret"]
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def check_furniture(home, models):
    """It asks nothing of any linked service."""
    client = signed_in(home, models)

    def get(path):
        response = client.get(f"/api/v1{path}")
        assert response.status_code == 200, (path, response.text)
        return response.json if response.is_json else response.data

    def listed(path, key):
        return [item[key] for item in get(path)["items"]]

    with closing(Site(home)) as site:
        ada = site.library(accounts.authenticate(site, "ada", PASSWORD))
        for id in range(2, 13):
            assert hashlib.sha256(get(f"/photos/{id}/original")).hexdigest() == ada.photos.get(id)["digest"]
        assert hashlib.sha256(ada.pictures.video(1).read_bytes()).hexdigest() == ada.videos.get(1)["digest"]
        assert all(StoredKeyring(home, link).current() for link in ada.links.all())
        assert site.vault.open(ada.targets.get(1)["secrets"])["url"].endswith("/hook")

    story = get("/stories/1")
    assert (story["state"], story["title"], story["length"]) == ("published", "Été", 3)
    assert (story["photos"][0]["caption"], story["can_undo"]) == ("First", True)
    stranger = client.application.test_client()
    assert "Été" in stranger.get(story["link"]).text
    assert Image.open(io.BytesIO(stranger.get(f"{story['link']}/2.jpg").data)).size == (160, 120)
    assert next(frames_in(stranger.get(f"{story['link']}/clip-1.mp4").data)).any()
    assert get("/stories/1/book")["title"] == "Été"
    assert get("/stories/1/slideshow")["music"] == "tune.mp3"
    assert get("/stories/1/slideshow/download")[4:8] == b"ftyp"
    assert listed("/stories/1/posts", "state") == ["sent"]
    assert get("/stories/2")["state"] == "draft"
    assert (get("/people/1")["name"], get("/people/1")["photos"]) == ("Ann Unmistakable", 6)
    assert get("/search?q=Unmistakable in Paris")["total"] == 6
    assert get("/photos/2")["rating"] == 5
    assert listed("/videos", "name") == ["walk.mp4"]
    assert listed("/hidden-periods", "first_day") == ["2001-01-01"]
    assert listed("/links", "service") == ["mastodon", "immich", "google-photos", "telegram"]
    assert listed("/hooks", "name") == ["Camera"]
    assert listed("/users", "name") == ["ada", "bob"]
    assert signed_in(home, models, 2).get("/api/v1/photos/1/original").data[:2] == b"\xff\xd8"
    return client


def keep(target):
    models = ensure_models(Folders.from_environment().models)
    with (
        TemporaryDirectory() as scratch,
        closing(Workers(analyse_for_library, models, 1)) as workers,
        furnished(folder := Path(scratch).resolve(), models, workers) as made,
    ):
        with closing(Site(made.home)) as site:  # so that it names no folder of this machine
            for place in (
                "allowed_folders.path",
                "albums.folder",
                "files.name",
                "files.fingerprint",
                "files.path",
            ):
                table, column = place.split(".")
                kind = "blob" if place == "files.path" else "text"
                moved = f"cast(replace({column}, :folder, '/nowhere') as {kind})"
                site._database.execute(f"update {table} set {column} = {moved}", {"folder": str(folder)})
            site._database.execute("vacuum")
        assert str(folder).encode() not in (made.home / "library.db").read_bytes()
        with tarfile.open(target, "x:xz") as archive:
            archive.add(
                made.home,
                ".",
                filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False),
            )


if __name__ == "__main__":
    keep(sys.argv[1])
