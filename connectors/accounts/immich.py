"""Immich 2 and 3: https://api.immich.app"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import (
    DRAFT,
    Attempt,
    Field,
    Grant,
    Limits,
    Listing,
    Picture,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.errors import GiveUp
from photoplay.connectors.file_kinds import IMAGE_SUFFIXES
from photoplay.connectors.net.addresses import endpoint_of
from photoplay.connectors.net.http import Http, Signer
from photoplay.connectors.net.oauth import Keyring

TO_READ = ("user.read", "asset.read", "asset.view", "asset.download", "album.read")
TO_PUBLISH = ("album.create", "album.delete", "asset.upload", "sharedLink.create", "sharedLink.read")
TO_BE_CALLED = ("workflow.create", "workflow.delete")
OVERLAP = timedelta(minutes=5)  # a change can show later than its time says
Thing = Mapping[str, Any]


class Immich(Account):
    NAME, TITLE, SIGN_IN = "immich", "Immich", "API key"
    ADVICE = (
        f"Make a key under Account Settings, API Keys, with {', '.join(TO_READ)}. To publish, add "
        f"{', '.join(TO_PUBLISH)}; for the webhook, {' and '.join(TO_BE_CALLED)}."
    )
    FIELDS = (Field("server", "Server", "192.168.1.20:2283"), Field("password", "API key", secret=True))
    LIMITS = Limits(alt=0, album=True, keeps_order=False)
    VISIBILITIES = (
        Visibility("private", "Only you, until you share the album"),
        Visibility("link", "Anyone with the album's link"),
    )
    BY_HAND = "Delete its API key in Immich."

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._server, self._api = self.secrets["server"], f"{self.secrets['server']}/api"
        self.http = http.signed(Signer(self._server, {"x-api-key": self.secrets["key"]}))

    @classmethod
    def begin(cls, attempt: Attempt) -> Grant:
        server, key = attempt.server.removesuffix("/api").removesuffix("/photos"), attempt.typed["password"]
        if not (key.isascii() and key.isprintable()):
            raise GiveUp("That is not an API key.")
        http = attempt.http.signed(Signer(server, {"x-api-key": key}))
        granted = http.get(f"{server}/api/api-keys/me").json()["permissions"]
        if missing := [name for name in TO_READ if name not in granted and "all" not in granted]:
            raise GiveUp(f"That key also needs {', '.join(missing)}.")
        me = http.get(f"{server}/api/users/me").json()
        secrets = {"server": server, "key": key, "id": me["id"]}
        return Grant(me["id"], f"{me['name']} at {endpoint_of(server)[0]} (Immich)", secrets, cls.LIMITS)

    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """Only the user's own timeline: not the archive, the locked folder or a partner's photos."""
        since = {"updatedAfter": (datetime.fromisoformat(cursor) - OVERLAP).isoformat()} if cursor else {}
        for assets in self._search(visibility="timeline", **since):
            cursor = max([cursor or "", *(asset["updatedAt"] for asset in assets)])
            yield Listing(
                [self._photo(a) for a in assets if a["ownerId"] == self.secrets["id"]], cursor or None
            )

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        for album in sorted(self._albums(), key=lambda album: album["createdAt"], reverse=True):
            if album["shared"] or album["hasSharedLink"]:
                for assets in self._search(visibility="timeline", albumIds=[album["id"]]):
                    yield Listing([self._photo(asset) for asset in assets])

    def upload(self, post: Post, picture: Picture) -> str:
        """A photo from elsewhere goes to the archive, so that it does not come back as a new one."""
        if picture.key:
            return picture.key
        time = f"{(picture.time + 'T12:00:00')[:19]}Z" if picture.time else datetime.now(UTC).isoformat()
        form = {"fileCreatedAt": time, "fileModifiedAt": time, "visibility": "archive"}
        if self.http.get(f"{self._api}/server/version").json()["major"] < 3:
            form |= {"deviceId": "Photoplay", "deviceAssetId": f"{post.key}-{picture.number}"}
        file = {"assetData": (f"{picture.number:02}.jpg", picture.jpeg(), "image/jpeg")}
        return str(self.http.post(f"{self._api}/assets", data=form, files=file).json()["id"])

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        if not (album := self._album_of(post, uploads)):
            new = {"albumName": _name_of(post), "description": post.text, "assetIds": list(uploads)}
            album = self.http.post(f"{self._api}/albums", json=new).json()
            if album["assetCount"] < len(set(uploads)):  # it passes over what it cannot find
                self.http.request("DELETE", f"{self._api}/albums/{album['id']}")
                raise GiveUp("A photo of this story is no longer in Immich.")
        if receipt := self._receipt(post, album):
            return receipt
        # Metadata and downloads are on by default, and either would give the places away.
        link = {"type": "ALBUM", "albumId": album["id"], "showMetadata": False, "allowDownload": False}
        made = self.http.post(f"{self._api}/shared-links", json=link | {"allowUpload": False}).json()
        return Receipt(album["id"], f"{self._server}/share/{made['key']}")

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        return self._receipt(post, album) if (album := self._album_of(post, uploads)) else None

    def withdraw(self, post: Post, uploads: Sequence[str]) -> None:
        """An album that the user has changed or shared has become theirs."""
        if (album := self._album_of(post, uploads)) and not (album["shared"] or album["hasSharedLink"]):
            self.http.request("DELETE", f"{self._api}/albums/{album['id']}")
        elif album:
            raise GiveUp("The draft album has been shared at Immich, so it was not deleted.")

    def add_webhook(self, url: str, header: str, secret: str) -> str:
        config = {"url": url, "method": "POST", "headerName": header, "headerValue": secret}
        steps = [{"method": "immich-plugin-core#webhook", "config": config}]
        workflow = {
            "name": "Photoplay",
            "trigger": "AssetMetadataExtraction",
            "enabled": True,
            "steps": steps,
        }
        return str(self.http.post(f"{self._api}/workflows", json=workflow).json()["id"])

    def remove_webhook(self, id: str) -> None:
        self.http.request("DELETE", f"{self._api}/workflows/{id}", allow=[400, 404])

    def _search(self, **filters: object) -> Iterator[list[Thing]]:
        query, page = filters | {"type": "IMAGE", "withExif": True, "order": "desc", "size": 1000}, 1
        while True:
            response = self.http.post(
                f"{self._api}/search/metadata", json=query | {"page": page}, repeatable=True
            )
            found = response.json()["assets"]
            yield found["items"]
            if not found["items"] or int(found["nextPage"] or 0) <= page:
                return
            page = int(found["nextPage"])

    def _photo(self, asset: Thing) -> RemotePhoto:
        """As the user has cropped it. Of a RAW file, Immich's own rendering stands in for the original.

        Immich dates a photo that has no EXIF by its file. Where that may be so, the original is read.
        """
        exif, url, name = (
            asset.get("exifInfo") or {},
            f"{self._api}/assets/{asset['id']}",
            asset["originalFileName"],
        )
        time = asset["localDateTime"][:19]  # its zone is a pretence
        is_copy_date = asset["fileCreatedAt"][:19] == asset["fileModifiedAt"][:19] and not exif.get("make")
        gps = None if exif.get("latitude") is None else (exif["latitude"], exif["longitude"])
        edit = asset.get("isEdited") and asset["thumbhash"]
        is_image = name.lower().endswith(IMAGE_SUFFIXES)
        side = max(asset.get("width") or 0, asset.get("height") or 0) * is_image
        original = "original?" if is_image else "thumbnail?size=fullsize&"
        return RemotePhoto(
            key=asset["id"],
            version=f"{asset['checksum']} {edit} {time} {gps}",
            name=name,
            original=f"{url}/{original}edited=true",
            preview=None if is_copy_date and not gps else f"{url}/thumbnail?size=preview&edited=true",
            time=time,
            gps=gps,
            camera=f"{exif.get('make') or ''} {exif.get('model') or ''}".strip() or None,
            rating=5 if asset["isFavorite"] else exif.get("rating") or None,
            side=side or None,
        )

    def _albums(self) -> Iterator[Thing]:
        """The user's own. Version 2 names the owner in the album, and version 3 among its users."""
        for album in self.http.get(f"{self._api}/albums").json():
            owners = [member["user"]["id"] for member in album["albumUsers"] if member["role"] == "owner"]
            if self.secrets["id"] in (album.get("ownerId"), *owners):
                yield album

    def _album_of(self, post: Post, uploads: Sequence[str]) -> Thing | None:
        for album in self._albums():
            if (album["albumName"], album["description"] or "") == (_name_of(post), post.text):
                assets = {
                    asset["id"]
                    for visibility in ("timeline", "archive")
                    for page in self._search(visibility=visibility, albumIds=[album["id"]])
                    for asset in page
                }
                if assets == set(uploads) and album["assetCount"] == len(assets):
                    return album
        return None

    def _receipt(self, post: Post, album: Thing) -> Receipt | None:
        if post.visibility != "link":
            return Receipt(album["id"], f"{self._server}/albums/{album['id']}")
        for link in self.http.get(f"{self._api}/shared-links", params={"albumId": album["id"]}).json():
            if link["album"]["id"] == album["id"] and not (link["showMetadata"] or link["allowDownload"]):
                return Receipt(album["id"], f"{self._server}/share/{link['key']}")
        return None


def _name_of(post: Post) -> str:
    return f"Draft: {post.title}" if post.visibility == DRAFT.name else post.title
