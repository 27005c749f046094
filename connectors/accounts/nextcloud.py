"""What Nextcloud adds to WebDAV: https://docs.nextcloud.com/server/latest/developer_manual/client_apis/"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

from msgspec.structs import replace

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import (
    Attempt,
    Detour,
    Field,
    Grant,
    Listing,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.accounts.story_folder import DRAFTS, STORIES, folder_of
from photoplay.connectors.accounts.webdav import (
    PHOTO_FOLDER,
    Entry,
    WebDav,
    path_of,
    with_login,
)
from photoplay.connectors.errors import GiveUp
from photoplay.connectors.file_kinds import MAX_BYTES
from photoplay.connectors.net.addresses import origin_of
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Secrets

SHARES = "apps/files_sharing/api/v1/shares"
WEBHOOKS = "apps/webhook_listeners/api/v1/webhooks"
PUBLIC_LINK, READ_ONLY = 3, 1
EXTRA = (
    "has-preview",
    "metadata-photos-exif",
    "metadata-photos-gps",
    "metadata-photos-ifd0",
    "metadata-photos-size",
)
HEAD = 96 * 2**10  # XMP follows the EXIF, which has at most 64 kB
RATED = re.compile(rb""":(Rating|PickLabel|pick)(=["']|>)-?[1-5]""")


class Nextcloud(WebDav):
    NAME, TITLE, SIGN_IN = "nextcloud", "Nextcloud", "Nextcloud's login"
    TESTED = Account.TESTED
    ADVICE = (
        "Your Nextcloud will ask you to grant access. Without a folder, Photoplay reads all your pictures."
    )
    FIELDS = (Field("server", "Server", "cloud.example.org"), PHOTO_FOLDER)
    VISIBILITIES = (*WebDav.VISIBILITIES, Visibility("link", "Anyone with the folder's link"))
    PROPERTIES = (
        WebDav.PROPERTIES
        + '<fileid xmlns="http://owncloud.org/ns"/><favorite xmlns="http://owncloud.org/ns"/>'
        + "".join(f'<{name} xmlns="http://nextcloud.org/ns"/>' for name in EXTRA)
    )

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        server = attempt.server.partition("/index.php")[0].partition("/apps/")[0]
        flow = attempt.http.post(f"{server}/index.php/login/v2", headers={"User-Agent": "Photoplay"}).json()
        if origin_of(flow["login"]) != origin_of(server):
            raise GiveUp(f"That Nextcloud calls itself {origin_of(flow['login'])}. Use that address.")
        folder = path_of(attempt.typed.get("folder", ""))
        return Detour(
            flow["login"], {"server": server, "folder": folder, "poll": flow["poll"]["token"]}, True
        )

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant | None:
        server = secrets["server"]
        polled = http.post(f"{server}/index.php/login/v2/poll", data={"token": secrets["poll"]}, allow=[404])
        if not polled.ok:
            return None
        login = {"login": polled.json()["loginName"], "password": polled.json()["appPassword"]}
        user = _ocs(with_login(http, server, **login), server, "GET", "cloud/user")["id"]
        return cls.grant(
            http, secrets | login | {"user": user, "root": f"{server}/remote.php/dav/files/{quote(user)}"}
        )

    def revoke(self) -> None:
        self._ocs("DELETE", "core/apppassword")

    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """A folder's version changes with anything below it, so the cursor is every folder's version."""
        versions, folder = json.loads(cursor or "{}"), self.secrets["folder"]
        version = self._entry(folder).version
        if version != versions.get(folder) and (yield from self.walk(folder, versions=versions)):
            versions[folder] = version
        yield Listing([], json.dumps(versions))

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        shares = sorted(self._ocs("GET", SHARES), key=lambda share: -share["stime"])
        for path, kind in {path_of(share["path"]): share["item_type"] for share in shares}.items():
            if f"{path}/".startswith((f"{STORIES}/", f"{DRAFTS}/")):
                continue
            if kind == "folder":
                yield from self.walk(path)
            elif photo := self.photo(self._entry(path)):
                yield Listing([photo])

    def photo(self, entry: Entry) -> RemotePhoto | None:
        """A preview serves only if Nextcloud has read the EXIF: its other dates may be the upload's."""
        if not (photo := super().photo(entry)):
            return None
        photo = replace(
            photo, key=entry["fileid"] or photo.key, rating=5 if entry["favorite"] == "1" else None
        )
        if entry["has-preview"] != "true" or not entry["DateTimeOriginal"]:
            return photo
        place = entry["latitude"], entry["longitude"]
        return replace(
            photo,
            preview=f"{self.secrets['server']}/index.php/core/preview?fileId={photo.key}&x=2048&y=2048&a=1&forceIcon=0",
            time=entry["DateTimeOriginal"],
            gps=(float(place[0]), float(place[1])) if all(place) else None,
            camera=f"{entry['Make']} {entry['Model']}".strip() or None,
            side=max(
                (int(entry[name]) for name in ("width", "height") if entry[name].isdecimal()), default=None
            ),
        )

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        """Nextcloud does not tell the stars in a file, so one whose start shows any is read whole."""
        if photo.preview and not original:
            start = self.http.get(photo.original, headers={"Range": f"bytes=0-{HEAD}"}, limit=MAX_BYTES)
            original = bool(RATED.search(start.content[:HEAD]))
        return super().fetch(photo, original)

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        path = unquote(super().send(post, uploads, earlier).id)
        if post.visibility != "link":
            return Receipt(path, f"{self.secrets['server']}/index.php/apps/files/?dir={quote(path)}")
        link = {"path": path, "shareType": PUBLIC_LINK, "permissions": READ_ONLY}
        return self.find(post, uploads, earlier) or Receipt(path, self._ocs("POST", SHARES, data=link)["url"])

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        path = unquote(folder_of(post))
        shares = self._ocs("GET", SHARES, params={"path": path})
        return next(
            (Receipt(path, share["url"]) for share in shares if share["share_type"] == PUBLIC_LINK), None
        )

    def add_webhook(self, url: str, header: str, secret: str) -> str:
        hook = {"httpMethod": "POST", "uri": url, "event": r"OCP\Files\Events\Node\NodeWrittenEvent"}
        proof = {"userIdFilter": self.secrets["user"], "authMethod": "header", "authData": {header: secret}}
        return str(self._ocs("POST", WEBHOOKS, json=hook | proof)["id"])

    def remove_webhook(self, id: str) -> None:
        self._ocs("DELETE", f"{WEBHOOKS}/{id}")

    def _entry(self, path: str) -> Entry:
        return Entry(path, self.properties(path, depth=0)[0][1])

    def _ocs(self, method: str, path: str, **options: Any) -> Any:
        return _ocs(self.http, self.secrets["server"], method, path, **options)


def _ocs(http: Http, server: str, method: str, path: str, **options: Any) -> Any:
    headers = {"OCS-APIRequest": "true", "Accept": "application/json"}
    return http.request(method, f"{server}/ocs/v2.php/{path}", headers=headers, **options).json()["ocs"][
        "data"
    ]
