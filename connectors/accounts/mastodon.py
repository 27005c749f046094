"""Mastodon, and the servers that speak its API: https://docs.joinmastodon.org/methods/"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any

from msgspec.structs import replace

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import (
    Attempt,
    Detour,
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
from photoplay.connectors.errors import GiveUp, RetryLater
from photoplay.connectors.net.addresses import endpoint_of
from photoplay.connectors.net.http import Http, Signer
from photoplay.connectors.net.oauth import Bearer, Keyring, OAuth, Secrets

SCOPE = "read:accounts read:statuses write:media write:statuses"
COARSE_SCOPE = "read write"  # Pixelfed has no finer ones
PROCESSING_PAUSES = 0.25, 0.5, 1, 2, 4, 8, 16
CLOCK_ERROR = 3600
Status = dict[str, Any]


class Mastodon(Account):
    NAME, TITLE, SIGN_IN = "mastodon", "Mastodon, Pixelfed, GoToSocial", "OAuth"
    TESTED = "snac2; the three named, a stand-in only"
    ADVICE = "Your server will ask you to let Photoplay read your posts and post for you."
    FIELDS = (Field("server", "Server", "mastodon.social"),)
    # Larger pictures are shrunk to 8.3 megapixels, and uploads are dropped after a day.
    LIMITS = Limits(4, True, 8 * 2**20, 2880, text=500, link_length=23, alt=1500, upload_seconds=20 * 3600)
    VISIBILITIES = (
        Visibility("private", "Your followers, and anyone you mention"),
        Visibility("unlisted", "Anyone, but not in public timelines", public=True),
        Visibility("public", "Anyone", public=True),
    )

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._server, self._oauth = self.secrets["server"], OAuth(http, self.secrets["client"])
        self._api = http.signed(Bearer(self._server, keyring, self._oauth.refresh))

    @classmethod
    def server_in(cls, typed: Mapping[str, str]) -> str:
        """People also paste their handle, or their profile's address."""
        server = typed["server"].partition("/@")[0]
        return server if "/" in server else server.rpartition("@")[2]

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        http, server = attempt.http, attempt.server
        scope = COARSE_SCOPE if _is_pixelfed(_instance(http, server)) else SCOPE
        app = {"client_name": "Photoplay", "redirect_uris": attempt.callback, "scopes": scope}
        registered = http.post(f"{server}/api/v1/apps", data=app).json()
        client = {
            "client_id": str(registered["client_id"]),
            "client_secret": registered["client_secret"],
            "redirect_uri": attempt.callback,
            "scope": scope,
            "authorization_endpoint": f"{server}/oauth/authorize",
            "token_endpoint": f"{server}/oauth/token",
            "revocation_endpoint": f"{server}/oauth/revoke",
        }
        url, verifier = OAuth(http, client).start(attempt.state)
        return Detour(url, {"server": server, "client": client, "verifier": verifier})

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        server, token = secrets["server"], OAuth(http, secrets["client"]).finish(answer, secrets["verifier"])
        api = http.signed(Signer(server, {"Authorization": f"Bearer {token['access_token']}"}))
        me = api.get(f"{server}/api/v1/accounts/verify_credentials").json()
        name, limits = f"@{me['username']}@{endpoint_of(server)[0]}", _limits(_instance(api, server))
        return Grant(f"{server} {me['id']}", name, secrets | {"token": token, "id": me["id"]}, limits)

    def revoke(self) -> None:
        self._oauth.revoke(self.secrets["token"])

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        """The cursor is a time, since ids are opaque and the post that one names may be deleted."""
        newest = since = float(cursor or 0)
        for page in self._pages(since, only_media="true"):
            newest = max(newest, *map(_time_of, page))
            yield Listing([photo for status in page for photo in _photos_in(status)], str(newest))

    def upload(self, post: Post, picture: Picture) -> str:
        """Returns its id and its address, since some servers show only the latter in a post."""
        file = f"{post.key}-{picture.number}.jpg", picture.jpeg(), "image/jpeg"
        focus = f"{2 * picture.focus[0] - 1:.2f},{1 - 2 * picture.focus[1]:.2f}"
        described = {"description": picture.alt, "focus": focus}
        media = self._api.post(f"{self._server}/api/v2/media", data=described, files={"file": file}).json()
        for pause in PROCESSING_PAUSES:
            if media.get("url"):
                return f"{media['id']} {media['url']}"
            time.sleep(pause)
            media = self._api.get(f"{self._server}/api/v1/media/{media['id']}").json()
        raise RetryLater("The server is taking long over a photo.")

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        status = {"status": post.text, "visibility": post.visibility}
        status |= {"in_reply_to_id": earlier[-1].id} if earlier else {}
        url, body = f"{self._server}/api/v1/statuses", status | {"media_ids": [u.split()[0] for u in uploads]}
        try:
            return _receipt(self._api.post(url, json=body, headers={"Idempotency-Key": post.key}).json())
        except GiveUp as error:
            if error.status != 400:  # Pixelfed's answer to a key that it has seen, whatever came of that
                raise
        return self.find(post, uploads, earlier) or _receipt(self._api.post(url, json=body).json())

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """By its first photo, which no other post can have."""
        ours = set(uploads[0].split(maxsplit=1))
        for page in chain(self._pages(post.time - CLOCK_ERROR), self._home()):
            for status in page:
                if any(ours & {str(media["id"]), media.get("url")} for media in status["media_attachments"]):
                    return _receipt(status)
        return None

    def _home(self) -> Iterator[list[Status]]:
        """The only place where snac shows a post for followers."""
        with suppress(GiveUp):
            yield self._api.get(f"{self._server}/api/v1/timelines/home", params={"limit": 40}).json()

    def _pages(self, since: float, **filters: str) -> Iterator[list[Status]]:
        """The newest first. Some servers ignore every parameter, and so repeat their one page."""
        url, seen = f"{self._server}/api/v1/accounts/{self.secrets['id']}/statuses", set[str]()
        query = filters | {"limit": "40", "exclude_reblogs": "true"}
        while page := [s for s in self._api.get(url, params=query).json() if s["id"] not in seen]:
            yield page
            if _time_of(page[-1]) < since:
                return
            seen |= {status["id"] for status in page}
            query["max_id"] = page[-1]["id"]


def _instance(http: Http, server: str) -> dict[str, Any]:
    newer = http.get(f"{server}/api/v2/instance", allow=[401, 404])
    if newer.status_code == 401:  # a server that federates with few tells only its own users
        return {}
    return dict((newer if newer.ok else http.get(f"{server}/api/v1/instance")).json())


def _is_pixelfed(instance: Mapping[str, Any]) -> bool:
    return "pixelfed" in instance.get("version", "").lower()


def _limits(instance: Mapping[str, Any]) -> Limits:
    limits, stated = Mastodon.LIMITS, instance.get("configuration") or {}
    if _is_pixelfed(instance):  # a reply is a comment there, and its frames run from 4:5 to 16:9
        limits = replace(limits, threads=False, aspect=(4 / 5, 16 / 9), alt=1000, counts_graphemes=False)
    statuses, media = stated.get("statuses") or {}, stated.get("media_attachments") or {}
    own = {
        "photos": statuses.get("max_media_attachments"),
        "text": statuses.get("max_characters"),
        "image_bytes": media.get("image_size_limit"),
        "alt": media.get("description_limit"),
    }
    return replace(limits, **{name: int(value) for name, value in own.items() if value and int(value) > 0})


def _photos_in(status: Status) -> Iterator[RemotePhoto]:
    """A direct message is not sharing. The previews, at 640 px, are too small to tell faces apart."""
    if status["visibility"] != "direct" and not status.get("reblog"):
        public = status["visibility"] in ("public", "unlisted")
        for number, media in enumerate(status["media_attachments"], start=1):
            if media["type"] == "image" and media.get("url"):
                name = f"{status['created_at'][:10]} {number}"
                yield RemotePhoto(str(media["id"]), "", name, media["url"], post=status["id"], public=public)


def _time_of(status: Status) -> float:
    return datetime.fromisoformat(status["created_at"]).timestamp()


def _receipt(status: Status) -> Receipt:
    return Receipt(str(status["id"]), status.get("url") or status["uri"])
