"""Google Photos, which shows an app only what the user picks and what the app has made.

https://developers.google.com/photos/picker and https://developers.google.com/photos/library
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import batched
from typing import Any, ClassVar

from requests import Response

from photoplay.connectors.accounts.records import (
    App,
    Field,
    Limits,
    Picking,
    Picture,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.accounts.with_oauth import OAuthAccount
from photoplay.connectors.errors import GiveUp, RetryLater
from photoplay.connectors.file_kinds import size_limit
from photoplay.connectors.net.addresses import endpoint_of
from photoplay.connectors.net.http import Http, Ruling, Signer
from photoplay.connectors.net.oauth import Keyring

PICKER, LIBRARY = "https://photospicker.googleapis.com/v1", "https://photoslibrary.googleapis.com/v1"
USER = "https://openidconnect.googleapis.com/v1/userinfo"
SCOPES = (
    "photospicker.mediaitems.readonly",
    "photoslibrary.appendonly",
    "photoslibrary.readonly.appcreateddata",
    "userinfo.email",
)
AT_ONCE = 50
BUSY_SECONDS = 30


class GooglePhotos(OAuthAccount):
    NAME, TITLE, SIGN_IN = "google-photos", "Google Photos", "OAuth"
    ADVICE = (
        "Google shows Photoplay only the photos that you pick, each time. "
        "A story becomes an album that only you can see, until you share it there."
    )
    LIMITS = Limits(
        image_bytes=50 * 2**20,
        alt=0,
        album=True,
        upload_seconds=20 * 3600,
        captions=999,
    )
    VISIBILITIES = (Visibility("private", "Only you, until you share the album"),)
    APP = App(
        "google",
        "Google Photos",
        "https://console.cloud.google.com/apis/credentials",
        (
            "Make a project, and enable the Photos Picker API and the Photos Library API.",
            "Set up its consent screen, and publish it. While it is in testing, each link ends after a week.",
            "Create an OAuth client for a web application, with the redirect address below. "
            "Google takes only localhost, or https with a public name.",
        ),
        (Field("client_id", "Client ID"), Field("client_secret", "Client secret", secret=True)),
    )
    ENDPOINTS: ClassVar = {
        "authorization_endpoint": "https://accounts.google.com/o/oauth2/v2/auth",
        "token_endpoint": "https://oauth2.googleapis.com/token",
        "scope": " ".join(["openid", *(f"https://www.googleapis.com/auth/{scope}" for scope in SCOPES)]),
    }
    ASKING: ClassVar = {"access_type": "offline", "prompt": "consent"}

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http.judged(_judge), keyring)
        self._picker, self._library = self.at(PICKER), self.at(LIBRARY)

    @classmethod
    def identify(cls, http: Http, headers: Mapping[str, str]) -> tuple[str, str]:
        me = http.signed(Signer(USER, headers)).get(USER).json()
        return me["sub"], me["email"]

    def look(self) -> str:
        return f"Albums that Photoplay has made there: {sum(1 for _ in self._albums())}."

    def revoke(self) -> None:
        self.http.post(
            "https://oauth2.googleapis.com/revoke", data={"token": self.secrets["token"]["refresh_token"]}
        )

    def start_picking(self) -> Picking:
        session = self._picker.post(f"{PICKER}/sessions", json={}).json()
        seconds = float(session.get("pollingConfig", {}).get("timeoutIn", "1800s").removesuffix("s"))
        return Picking(session["id"], f"{session['pickerUri']}/autoclose", seconds)

    def picked(self, id: str) -> list[RemotePhoto] | None:
        """Their addresses last an hour, and are new each time that this is called."""
        if not self._picker.get(f"{PICKER}/sessions/{id}").json().get("mediaItemsSet"):
            return None
        items = _pages(self._picker, "GET", f"{PICKER}/mediaItems", "mediaItems", sessionId=id, pageSize=100)
        return [
            RemotePhoto(item["id"], "", item["mediaFile"]["filename"], f"{item['mediaFile']['baseUrl']}=d")
            for item in items
            if item["type"] == "PHOTO"
        ]

    def end_picking(self, id: str) -> None:
        self._picker.request("DELETE", f"{PICKER}/sessions/{id}", allow=[403, 404])

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        is_googles = endpoint_of(photo.original)[0].endswith(".googleusercontent.com")
        http = self.at(photo.original) if is_googles else self.http
        return http.get(photo.original, limit=size_limit(photo.name)).content

    def upload(self, post: Post, picture: Picture) -> str:
        headers = {"Content-Type": "application/octet-stream", "X-Goog-Upload-Protocol": "raw"}
        headers["X-Goog-Upload-Content-Type"] = "image/jpeg"
        token = self._library.post(f"{LIBRARY}/uploads", data=picture.jpeg(), headers=headers).text
        item = {"uploadToken": token, "fileName": f"{picture.number:03}-{post.key[:6]}.jpg"}
        return json.dumps(
            {"simpleMediaItem": item} | ({"description": picture.caption} if picture.caption else {})
        )

    def stage(self, post: Post, uploads: Sequence[str]) -> str:
        """The album. An empty one is never used again, since the user may have shared it."""
        for album in (album for album in self._albums() if album.get("title") == post.title):
            if any(name.endswith(f"-{post.key[:6]}.jpg") for name in self._names_in(album["id"])):
                return f"{album['id']} {album['productUrl']}"
        album = self._library.post(f"{LIBRARY}/albums", json={"album": {"title": post.title}}).json()
        return f"{album['id']} {album['productUrl']}"

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        """It adds what the album lacks."""
        album, url = post.staged.split()
        present = self._names_in(album)
        missing = [
            item for item in map(json.loads, uploads) if item["simpleMediaItem"]["fileName"] not in present
        ]
        for items in batched(missing, AT_ONCE, strict=False):
            body = {"albumId": album, "newMediaItems": items}
            for result in self._library.post(f"{LIBRARY}/mediaItems:batchCreate", json=body).json()[
                "newMediaItemResults"
            ]:
                if "mediaItem" not in result:
                    raise GiveUp(
                        f"Google Photos refused a photo: {result['status'].get('message', 'no reason')}."
                    )
        return Receipt(album, url)

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """There is no need to look, since `send` does."""
        return None

    def _albums(self) -> Iterator[Any]:
        return _pages(self._library, "GET", f"{LIBRARY}/albums", "albums", pageSize=50)

    def _names_in(self, album: str) -> set[str]:
        items = _pages(
            self._library, "POST", f"{LIBRARY}/mediaItems:search", "mediaItems", albumId=album, pageSize=100
        )
        return {item["filename"] for item in items}


def _pages(http: Http, method: str, url: str, key: str, **query: object) -> Iterator[Any]:
    """A page may be empty and still have a next."""
    while True:
        sent: dict[str, Any] = {"params" if method == "GET" else "json": query}
        page = http.request(method, url, repeatable=True, **sent).json()
        yield from page.get(key, [])
        if page.get("nextPageToken") in (None, "", query.get("pageToken")):
            return
        query["pageToken"] = page["nextPageToken"]


def _judge(response: Response) -> Ruling | None:
    if response.status_code == 429:
        return Ruling(RetryLater, "too many requests", after=BUSY_SECONDS)
    with suppress(ValueError, LookupError, TypeError):
        if response.status_code in (400, 403, 404):
            return Ruling(GiveUp, response.json()["error"]["message"])
    return None
