"""Each connector's stand-in, behind one interface, for the contract that all connectors keep."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from standins import bluesky, dav, dropbox, fediverse, flickr, google, immich, meta, running, telegram
from standins.hosted import CLIENT, SECRET
from werkzeug import Response

from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import abilities_of
from photoplay.service.chat.hearing import listen

ADDRESS = "https://photos.example.org"
WAIT = 600


class Counterpart:
    """`seed` puts photos where Photoplay reads them. `posts` gives each post's words and pictures."""

    service, keys, can_expire, can_revoke = "", None, False, False
    busy = Response("{}", 429, {"Retry-After": str(WAIT)})

    def __init__(self, user, server):
        self.user, self.server, self.can = user, server, abilities_of(SERVICES[self.service])

    def register(self, **more):
        keys = self.keys or {"client_id": CLIENT, "client_secret": SECRET}
        self.user(f"PUT /apps/{SERVICES[self.service].APP.name}", gateway=self.server.url, **keys | more)

    def link(self, **fields):
        self.register()
        return self.user.link_by_oauth(self.service, self.server, **fields)

    def sync(self):
        self.user.work(impatient=True)

    def revoke(self):
        self.server.revoke()

    def has_access(self):
        return bool(self.server.tokens)

    def secrets(self):
        return [*self.server.tokens, SECRET]


class Mastodon(Counterpart):
    service, make, can_revoke = "mastodon", fediverse.Fediverse, True

    def link(self):
        return self.user.link_by_oauth("mastodon", self.server)

    def seed(self, files):
        for data in files.values():
            self.server.share(data)

    def revoke(self):
        self.server.tokens, self.server.refresh_token = set(), None

    def posts(self):
        media = self.server.media
        return [
            (s["content"], [media[m["id"]]["data"] for m in s["media_attachments"]])
            for s in self.server.statuses
        ]


class Pixelfed(Mastodon):
    can_expire = True

    def link(self):
        self.server.pixelfed = True
        return super().link()

    def expire(self):
        self.server.tokens = set()


class Expiring(Counterpart):
    can_expire = can_revoke = True

    def expire(self):
        self.server.expire()


class Bluesky(Expiring):
    service, make = "bluesky", bluesky.Bluesky

    def link(self):
        return self.user.link("bluesky", self.server, name="ada.test", password=bluesky.PASSWORD)

    def seed(self, files):
        for data in files.values():
            record = {"text": "", "embed": {"images": [{"image": self.server.keep(data)}]}}
            self.server.createRecord("", "app.bsky.feed.post", f"2{self.server.new_id()}", record)

    def posts(self):
        records, blobs = [record["value"] for record in self.server.records.values()], self.server.blobs
        return [
            (r["text"], [blobs[i["image"]["ref"]["$link"]] for i in r["embed"]["images"]]) for r in records
        ]


class Immich(Counterpart):
    service, make = "immich", immich.Immich

    def link(self):
        self.server.key = immich.KEY
        return self.user.link("immich", self.server, password=immich.KEY)

    def seed(self, files):
        self.server.put(files)

    def revoke(self):
        self.server.key = "another"

    def secrets(self):
        return [immich.KEY]

    def posts(self):
        server = self.server
        return [
            (a["albumName"], [server.files[id] for id in server.members[a["id"]]])
            for a in server.albums.values()
        ]


class WebDav(Counterpart):
    service, make = "webdav", dav.Dav

    def link(self):
        self.server.intercept = lambda request: None
        return self.user.link("webdav", self.server, name="ada", password=dav.PASSWORD)

    def seed(self, files):
        self.server.put(files)

    def revoke(self):
        self.server.intercept = lambda request: Response(status=401)

    def secrets(self):
        return [dav.PASSWORD, "app-password"]

    def posts(self):
        words = self.server.folder.glob("Photoplay/*/story.txt")
        return [
            (file.read_text(), [one.read_bytes() for one in sorted(file.parent.glob("*.jpg"))])
            for file in words
        ]


class Nextcloud(WebDav):
    service, make, can_revoke = "nextcloud", dav.Nextcloud, True

    def link(self):
        self.server.intercept, self.server.granted = lambda request: None, True
        self.user.link("nextcloud", self.server)
        self.user.work("link", impatient=True)
        return self.user.items("/links")[-1]["id"]

    def has_access(self):
        return bool(self.server.logins)


class Dropbox(Expiring):
    service, make, keys = "dropbox", dropbox.Dropbox, {"client_id": CLIENT, "hook_key": SECRET}
    busy = Response(f'{{"error": {{"reason": {{".tag": "too_many_requests"}}, "retry_after": {WAIT}}}}}', 429)

    def seed(self, files):
        self.server.put(files)

    def posts(self):
        files = self.server.files
        folders = [
            path.removesuffix("/story.txt")
            for path in files
            if path.startswith("/Photoplay/") and "story.txt" in path
        ]
        return [
            (
                files[f"{f}/story.txt"].decode(),
                [files[p] for p in sorted(self.server.inside(f)) if ".jpg" in p],
            )
            for f in folders
        ]


class Google(Expiring):
    service, make = "google-photos", google.Google

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.chosen = {}

    def seed(self, files):
        self.chosen |= files

    def sync(self):
        """As the user does it. Starting is refused where the service refuses."""
        [link] = self.user.items("/links")
        if self.user.client.post(f"/api/v1/links/{link['id']}/pickings", json={}).status_code == 201:
            self.server.pick(self.chosen)
        super().sync()

    def posts(self):
        return [
            (album["title"], [item["data"] for item in album["items"]])
            for album in self.server.albums.values()
            if album["items"]
        ]


class Flickr(Counterpart):
    service, make = "flickr", flickr.Flickr

    def seed(self, files):
        for name, data in files.items():
            self.server.add(data, name)

    def posts(self):
        photos = self.server.photos
        in_albums = [id for album in self.server.albums.values() for id in album["ids"]]
        assert sorted(in_albums) == sorted(
            id for id, photo in photos.items() if photo["tags"]
        )  # no stray upload
        shown = [a for a in self.server.albums.values() if all(any(photos[id]["privacy"]) for id in a["ids"])]
        return [(album["title"], [photos[id]["data"] for id in album["ids"]]) for album in shown]


class Facebook(Counterpart):
    service, make, can_revoke = "facebook", meta.Meta, True
    busy = Response('{"error": {"message": "Application request limit reached", "code": 4}}', 403)

    def seed(self, files):
        for pictures in (list(files.values())[:1], list(files.values())[1:]):
            self.server.album(pictures)

    def posts(self):
        return [
            (p["caption"], [self.server.photos[id]["data"] for id in p["ids"]]) for p in self.server.posts
        ]


class FacebookPage(Facebook):
    service = "facebook-page"

    def has_access(self):
        return self.server.subscribed


class Instagram(Facebook):
    service, can_revoke = "instagram", False

    def link(self):
        id, visitor = super().link(), self.user.client.application.test_client
        self.user.library.preferences.set(address=ADDRESS)
        self.server.fetch = lambda url: (
            (answer := visitor().get(urlsplit(url).path)).status_code == 200 and answer.data
        )
        return id

    def seed(self, files):
        ids = list(map(self.server.keep, files.values()))
        for some in (ids[:2], *([id] for id in ids[2:])):
            self.server.post(some)


class Telegram(Counterpart):
    service, make, keys = "telegram", telegram.Telegram, {"token": telegram.TOKEN}
    busy = Response(
        f'{{"ok": false, "error_code": 429, "description": "Wait", "parameters": {{"retry_after": {WAIT}}}}}',
        429,
    )
    cursor = None

    def code(self):
        return self.user("POST /links", service="telegram")["authorize"].partition("?start=")[2]

    def link(self):
        self.register()
        self.server.blocked.clear()
        self.server.write(f"/start {self.code()}")
        self.sync()
        return self.user.items("/links")[0]["id"]

    def seed(self, files):
        for name, data in files.items():
            self.server.send(data, name=name)

    def hear(self):
        self.cursor = listen(self.user.library.site, SERVICES["telegram"], self.cursor)

    def sync(self):
        if not self.server.intercept(None):
            self.hear()
        for _ in range(2):
            super().sync()

    def revoke(self):
        self.server.blocked.add(telegram.ADA)
        self.server.write("Hello")

    def secrets(self):
        return [telegram.TOKEN]

    def posts(self):
        posts = []
        for message in self.server.chats[telegram.ADA]:
            posts += [(message["caption"], [])] if message.get("caption") else []
            if posts and "photo" in message:
                posts[-1][1].append(message["photo"])
        return posts


ALL = (
    Mastodon,
    Pixelfed,
    Bluesky,
    Immich,
    WebDav,
    Nextcloud,
    Dropbox,
    Google,
    Flickr,
    Facebook,
    FacebookPage,
    Instagram,
    Telegram,
)


@contextmanager
def counterpart(kind, user, folder):
    with running(kind.make(folder) if issubclass(kind, WebDav) else kind.make()) as server:
        yield kind(user, server)
    assert getattr(server, "faults", []) == []
