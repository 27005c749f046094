"""Bluesky, through the account's own server alone: https://docs.bsky.app/docs/advanced-guides/posts"""

import io
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from PIL import Image

from photoplay.connectors.accounts import bluesky_session as session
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
from photoplay.connectors.errors import GiveUp
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Keyring, Secrets

POSTS = "app.bsky.feed.post"
PAGES = 100  # of 100 posts, most of them without a photo
TID_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"


class Bluesky(Account):
    NAME, TITLE, SIGN_IN = "bluesky", "Bluesky", "OAuth or app password"
    TESTED = "the official server, self-hosted"
    ADVICE = (
        "Leave the app password empty to sign in at Bluesky. That works where you open Photoplay at "
        "127.0.0.1 or at a public https address. Elsewhere, make an app password in Bluesky's settings."
    )
    FIELDS = (
        Field("name", "Handle", "you.bsky.social"),
        Field("password", "App password", required=False, secret=True),
        Field("server", "Server, if not Bluesky's", "bsky.social", required=False),
    )
    # Galleries hold more, and newer servers take 2 MB, but every app and server knows these.
    LIMITS = Limits(4, True, 1_000_000, 2000, text=300, text_bytes=3000, alt=2000, upload_seconds=1800)
    VISIBILITIES = (Visibility("public", "Anyone", public=True),)

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._api = http.signed(session.signer_for(http, keyring))
        self._xrpc = f"{self.secrets['pds']}/xrpc/com.atproto"
        self._posts = {"repo": self.secrets["did"], "collection": POSTS}

    @classmethod
    def server_in(cls, typed: Mapping[str, str]) -> str:
        return typed.get("server") or "https://bsky.social"

    @classmethod
    def begin(cls, attempt: Attempt) -> Grant | Detour:
        handle = attempt.typed["name"].removeprefix("@").lower()
        who = session.identity(
            attempt.http, attempt.server, handle if "." in handle else f"{handle}.bsky.social"
        )
        if password := attempt.typed.get("password"):
            return cls._grant(session.password_session(attempt.http, who, password))
        return session.start_oauth(attempt, who)

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        return cls._grant(session.finish_oauth(http, secrets, answer))

    @classmethod
    def _grant(cls, secrets: Secrets) -> Grant:
        return Grant(secrets["did"], f"@{secrets['handle']} (Bluesky)", secrets, cls.LIMITS)

    def revoke(self) -> None:
        session.sign_out(self.http, self.secrets)

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        """The cursor is a post's address, which sorts by time."""
        self._api.get(
            f"{self._xrpc}.server.getSession"
        )  # posts are public, so only this notices a revocation
        query, newest = self._posts | {"limit": 100}, cursor or ""
        for _ in range(PAGES):
            page = self.http.get(f"{self._xrpc}.repo.listRecords", params=query).json()
            records = [record for record in page["records"] if record["uri"] > (cursor or "")]
            newest = max([newest, *(record["uri"] for record in records)])
            yield Listing([photo for record in records for photo in self._photos_in(record)], newest)
            if len(records) < len(page["records"]) or page.get("cursor") in (None, query.get("cursor")):
                return
            query["cursor"] = page["cursor"]

    def upload(self, post: Post, picture: Picture) -> str:
        jpeg, kind = picture.jpeg(), {"Content-Type": "image/jpeg"}
        blob = self._api.post(f"{self._xrpc}.repo.uploadBlob", data=jpeg, headers=kind).json()["blob"]
        width, height = Image.open(io.BytesIO(jpeg)).size
        return json.dumps(
            {"image": blob, "alt": picture.alt, "aspectRatio": {"width": width, "height": height}}
        )

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        """Under a key of our choosing, which the server takes only once."""
        record = {
            "$type": POSTS,
            "text": post.text,
            "createdAt": datetime.fromtimestamp(post.time, UTC).isoformat().replace("+00:00", "Z"),
            "embed": {"$type": "app.bsky.embed.images", "images": [json.loads(upload) for upload in uploads]},
        }
        if earlier:
            root, parent = ({"uri": sent.id, "cid": sent.version} for sent in (earlier[0], earlier[-1]))
            record["reply"] = {"root": root, "parent": parent}
        body = self._posts | {"rkey": _record_key(post), "record": record}
        return self._receipt(self._api.post(f"{self._xrpc}.repo.createRecord", json=body).json())

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        query = self._posts | {"rkey": _record_key(post)}
        response = self.http.get(f"{self._xrpc}.repo.getRecord", params=query, allow=[400])
        if not response.ok and response.json()["error"] != "RecordNotFound":
            raise GiveUp("The server does not show this account's posts.")
        return self._receipt(response.json()) if response.ok else None

    def _receipt(self, record: Mapping[str, str]) -> Receipt:
        page = f"https://bsky.app/profile/{self.secrets['did']}/post/{record['uri'].rpartition('/')[2]}"
        return Receipt(record["uri"], page, record["cid"])

    def _photos_in(self, record: Mapping[str, Any]) -> Iterator[RemotePhoto]:
        """From a set of images or a gallery, either of which may stand beside a quoted post."""
        embed = record["value"].get("embed") or {}
        embed = embed.get("media") or embed
        for number, item in enumerate(embed.get("images") or embed.get("items") or [], start=1):
            blob = item.get("image") or {}
            if cid := blob.get("ref", {}).get("$link") or blob.get("cid"):
                url = f"{self._xrpc}.sync.getBlob?{urlencode({'did': self.secrets['did'], 'cid': cid})}"
                name = f"{record['value'].get('createdAt', '')[:10]} {number}"
                yield RemotePhoto(
                    f"{record['uri']} {number}", cid, name, url, post=record["uri"], public=True
                )


def _record_key(post: Post) -> str:
    """https://atproto.com/specs/tid"""
    value = int(post.time * 10**6) << 10 | zlib.crc32(post.key.encode()) % 2**10
    return "".join(TID_DIGITS[value >> shift & 31] for shift in range(60, -1, -5))
