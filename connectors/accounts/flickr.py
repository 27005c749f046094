"""Flickr: https://www.flickr.com/services/api/"""

import html
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from photoplay.connectors.accounts.flickr_calls import NOT_FOUND, OAUTH, Calls
from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import (
    App,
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

EXTRAS = "date_upload,date_taken,geo,tags,media,url_o,url_k,url_h,url_l,url_c,url_m"
SIZES = "khlcm"  # from 2048 pixels down; a free account has none above 1024
PUBLIC, SHARED = 1, (1, 2, 3, 4)  # privacy filters
TAG = "photoplay"
SEEN_BY = {"family": ("is_family",), "friends": ("is_friend", "is_family"), "public": ("is_public",)}


class Flickr(Account):
    NAME, TITLE, SIGN_IN = "flickr", "Flickr", "OAuth 1.0a"
    ADVICE = "Flickr will ask you to let Photoplay read, upload and delete. It deletes only its own drafts."
    BY_HAND = "Remove the app in Flickr's settings, under Sharing and extending."
    LIMITS = Limits(image_bytes=50 * 2**20, alt=0, album=True, captions=2000)
    VISIBILITIES = (
        Visibility("family", "Those you have marked as family"),
        Visibility("friends", "Your friends and family"),
        Visibility("public", "Anyone", public=True),
    )
    DRAFT_BECOMES_POST = True
    APP = App(
        "flickr",
        "Flickr",
        "https://www.flickr.com/services/apps/create/",
        (
            "Apply for a non-commercial key. Flickr gives new keys only to Pro accounts.",
            "In the app's authentication flow, choose a web application, with the redirect address below.",
        ),
        (Field("client_id", "Key"), Field("client_secret", "Secret", secret=True)),
    )

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._calls, self._me = (
            Calls(http, self.secrets["app"], self.secrets["token"]),
            self.secrets["token"]["user_nsid"],
        )

    @classmethod
    def try_app(cls, http: Http, app: Secrets, hook: tuple[str, str]) -> str:
        Calls(http, app, redirect_uri="oob").token("request_token")
        return "Flickr accepts the keys."

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        """OAuth 1.0a has no state, so that travels in the callback's address."""
        callback = f"{attempt.callback}?{urlencode({'state': attempt.state})}"
        token = Calls(attempt.http, attempt.app, redirect_uri=callback).token("request_token")
        return Detour(
            f"{OAUTH}/authorize?{urlencode({'oauth_token': token['oauth_token'], 'perms': 'delete'})}",
            {"token": token},
        )

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        if "oauth_verifier" not in answer or answer.get("oauth_token") != secrets["token"]["oauth_token"]:
            raise GiveUp("The account was not linked, since access was not granted.")
        token = Calls(http, secrets["app"], secrets["token"], verifier=answer["oauth_verifier"]).token(
            "access_token"
        )
        return Grant(token["user_nsid"], f"{token['username']} (Flickr)", {"token": token}, cls.LIMITS)

    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """The cursor is the time of the latest upload."""
        newest = int(cursor or 0)
        for page in self._stream(newest):
            newest = max([newest, *(int(photo["dateupload"]) for photo in page)])
            yield Listing(_theirs(page), str(newest))

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        """Of each album, the photos that others can see. The cursor is when an album last changed."""
        albums = sorted(self._albums(), key=lambda album: -int(album["date_update"]))
        for album in (album for album in albums if int(album["date_update"]) >= int(cursor or 0)):
            asked = {"photoset_id": album["id"], "user_id": self._me, "extras": EXTRAS, "media": "photos"}
            for privacy in SHARED:
                for page in self._calls.pages(
                    "photosets.getPhotos", "photoset", "photo", privacy_filter=privacy, **asked
                ):
                    yield Listing(_theirs(page, privacy == PUBLIC), str(albums[0]["date_update"]))

    def upload(self, post: Post, picture: Picture) -> str:
        """Private, whatever the account's default. Its tag finds it again if the answer is lost."""
        tag, hidden = _tag(post, picture.number), dict.fromkeys(("is_public", "is_friend", "is_family"), "0")
        words = {"title": f"{picture.number:02}", "description": html.escape(picture.caption, quote=False)}
        return self._ours.get(tag) or self._calls.upload(
            picture.jpeg(), tags=tag, hidden="2", **hidden, **words
        )

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        """Each step can be repeated. An album has no privacy of its own, so the photos are shown last."""
        words = {"title": post.title, "description": html.escape(post.text, quote=False)}
        if album := next(
            (album["id"] for album in self._albums() if str(album["primary"]) == uploads[0]), None
        ):
            self._calls.write("photosets.editMeta", photoset_id=album, **words)
        else:
            album = self._calls.write("photosets.create", primary_photo_id=uploads[0], **words)["photoset"][
                "id"
            ]
        self._calls.write(
            "photosets.editPhotos",
            photoset_id=album,
            primary_photo_id=uploads[0],
            photo_ids=",".join(uploads),
        )
        if seen_by := SEEN_BY.get(post.visibility):
            flags = {flag: int(flag in seen_by) for flag in ("is_public", "is_friend", "is_family")}
            for photo in uploads:
                self._calls.write("photos.setPerms", photo_id=photo, **flags)
        return Receipt(str(album), f"https://www.flickr.com/photos/{self._me}/sets/{album}")

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """There is no need to look, since `send` does."""
        return None

    def withdraw(self, post: Post, uploads: Sequence[str]) -> None:
        """An album goes with its last photo."""
        tagged = (self._ours.get(_tag(post, number)) for number in post.numbers)
        for photo in {*uploads, *filter(None, tagged)}:
            try:
                self._calls.write("photos.delete", photo_id=photo)
            except GiveUp as error:
                if error.status != NOT_FOUND:
                    raise

    @cached_property
    def _ours(self) -> dict[str, str]:
        """By their tags: the uploads of the last days, within which a post is given up."""
        recent = (photo for page in self._stream(int(time.time()) - 3 * 86400) for photo in page)
        return {tag: str(photo["id"]) for photo in recent for tag in photo.get("tags", "").split()}

    def _stream(self, since: int) -> Iterator[list[Any]]:
        return self._calls.pages(
            "people.getPhotos", "photos", "photo", user_id="me", min_upload_date=since, extras=EXTRAS
        )

    def _albums(self) -> list[Any]:
        return [
            album
            for page in self._calls.pages("photosets.getList", "photosets", "photoset")
            for album in page
        ]


def _tag(post: Post, number: int) -> str:
    """Flickr keeps only a tag's letters and digits."""
    return f"{TAG}{post.key[:12]}n{number}"


def _theirs(page: Sequence[Mapping[str, Any]], public: bool = False) -> list[RemotePhoto]:
    """Without videos, and without Photoplay's own uploads."""
    return [
        _photo(photo, sizes, public)
        for photo in page
        if (sizes := [photo[f"url_{size}"] for size in f"{SIZES}o" if photo.get(f"url_{size}")])
        and photo.get("media", "photo") == "photo"
        and not re.search(rf"\b{TAG}[0-9a-f]{{12}}n\d", photo.get("tags", ""))
    ]


def _photo(photo: Mapping[str, Any], sizes: Sequence[str], public: bool) -> RemotePhoto:
    is_dated = not int(photo.get("datetakenunknown", 0)) and not int(photo.get("datetakengranularity", 0))
    gps = float(photo.get("latitude", 0)), float(photo.get("longitude", 0))
    side = max(int(photo.get(f"{length}_o", 0)) for length in ("width", "height"))
    return RemotePhoto(
        key=str(photo["id"]),
        version=f"{photo['secret']} {photo.get('datetaken')}",
        name=str(photo["title"]) or str(photo["id"]),
        original=photo.get("url_o") or sizes[0],
        preview=sizes[0],
        time=photo.get("datetaken") if is_dated else None,
        gps=gps if any(gps) else None,
        public=public,
        side=side or None,
    )
