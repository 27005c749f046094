"""Professional Instagram accounts, by Instagram Login: https://developers.facebook.com/docs/instagram-platform"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from photoplay.connectors.accounts.meta import CLOCK_ERROR, Graph, MetaAccount, exchange_of, judge, seconds_of
from photoplay.connectors.accounts.records import (
    App,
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
from photoplay.connectors.errors import GiveUp, RetryLater, ServiceError
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Bearer, Keyring, Secrets

SERVER = "https://graph.instagram.com"
RENEWED_AFTER = 7 * 86400  # a token lasts sixty days, and can be renewed from its second
PROCESSING_PAUSES = 0.5, 1, 2, 4, 8


class Instagram(MetaAccount):
    NAME, TITLE, SIGN_IN = "instagram", "Instagram, professional", "OAuth"
    ADVICE = (
        "Only business and creator accounts can be linked. For a personal one, add "
        "its export as an album, and use "
        "“Share from this device” in a story. To post, Instagram must reach "
        "Photoplay at a public https address."
    )
    BY_HAND = "Remove the app in Instagram's settings, under Apps and websites."
    LIMITS = Limits(
        photos=10,
        image_bytes=8 * 10**6,
        image_side=1440,
        aspect=(0.803, 1.9),  # just within 4:5 and 1.91:1, whatever the rounding
        one_shape=True,
        text=2200,
        counts_utf16=True,
        tags=(("#", 30), ("@", 20)),
        alt=1000,
        upload_seconds=20 * 3600,
        fetches=True,
    )
    VISIBILITIES = (Visibility("public", "Anyone", public=True),)
    APP = App(
        "instagram",
        "Instagram",
        "https://developers.facebook.com/apps",
        (
            "Create an app, add Instagram to it, and choose the setup with Instagram login.",
            "In its business login settings, add the redirect address below. Meta takes only https.",
            "Under App roles, add each account as an Instagram tester, and accept that in Instagram.",
            "Copy the Instagram app's ID and secret, which are not those of the Meta app around it.",
        ),
        (Field("client_id", "Instagram app ID"), Field("client_secret", "Instagram app secret", secret=True)),
    )
    DIALOG = "https://www.instagram.com/oauth/authorize"
    SCOPE = "instagram_business_basic,instagram_business_content_publish"

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._graph, self._id = (
            Graph(http, SERVER, Bearer(SERVER, keyring, self._renewed)),
            self.secrets["id"],
        )

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        form = exchange_of(secrets, answer) | {"grant_type": "authorization_code"}
        brief = http.judged(judge).post("https://api.instagram.com/oauth/access_token", data=form).json()
        token = _token(
            http,
            "access_token",
            grant_type="ig_exchange_token",
            client_secret=form["client_secret"],
            access_token=brief.get("data", [brief])[0]["access_token"],
        )
        me = Graph.with_token(http, SERVER, token["access_token"]).get("me", fields="user_id,username")
        id = str(me["user_id"])
        return Grant(id, f"@{me['username']} (Instagram)", {"token": token, "id": id}, cls.LIMITS)

    def _renewed(self, secrets: Secrets) -> Secrets:
        old = secrets["token"]["access_token"]
        return secrets | {
            "token": _token(
                self.http, "refresh_access_token", grant_type="ig_refresh_token", access_token=old
            )
        }

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        newest = float(cursor or 0)
        for page in self._posts(newest, "media_type,media_url,children{id,media_type,media_url}"):
            photos = [
                RemotePhoto(
                    item["id"],
                    "",
                    f"Instagram {item['id'][-4:]}",
                    item["media_url"],
                    post=post["id"],
                    public=True,
                )
                for post in page
                for item in post.get("children", {}).get("data", [post])
                if item["media_type"] == "IMAGE" and item.get("media_url")
            ]
            yield Listing(
                photos, str(newest := max([newest, *(seconds_of(post["timestamp"]) for post in page)]))
            )

    def address_of(self, photo: str) -> str:
        return str(self._graph.get(photo, fields="media_url")["media_url"])

    def upload(self, post: Post, picture: Picture) -> str:
        """A container, which nobody sees. A lone photo's is the post itself."""
        form = {"image_url": picture.url} | ({"alt_text": picture.alt} if picture.alt else {})
        form |= {"is_carousel_item": "true"} if len(post.numbers) > 1 else {"caption": post.text}
        return str(self._graph.post(f"{self._id}/media", form)["id"])

    def stage(self, post: Post, uploads: Sequence[str]) -> str:
        [quota] = self._graph.get(f"{self._id}/content_publishing_limit", fields="quota_usage,config")["data"]
        if quota["quota_usage"] >= quota["config"]["quota_total"]:
            raise RetryLater("This account has used up Instagram's posts for today.", after=3 * 3600)
        for container in uploads:
            self._wait_for(container)
        if len(uploads) == 1:
            return uploads[0]
        form = {"media_type": "CAROUSEL", "children": ",".join(uploads), "caption": post.text}
        self._wait_for(container := self._graph.post(f"{self._id}/media", form)["id"])
        return str(container)

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        id = self._graph.post(f"{self._id}/media_publish", {"creation_id": post.staged})["id"]
        with suppress(ServiceError):  # it is out, whatever becomes of this
            return Receipt(id, self._graph.get(id, fields="permalink")["permalink"])
        return Receipt(id, "https://www.instagram.com/")

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """The container says whether it went out, but not as which post."""
        if not post.staged or self._status(post.staged) != "PUBLISHED":
            return None
        recent = (
            found for page in self._posts(post.time - CLOCK_ERROR, "caption,permalink") for found in page
        )
        same = (Receipt(one["id"], one["permalink"]) for one in recent if one.get("caption", "") == post.text)
        return next(same, Receipt(post.staged, "https://www.instagram.com/"))

    def _posts(self, since: float, fields: str) -> Iterator[list[Any]]:
        for page in self._graph.pages(f"{self._id}/media", fields=f"id,timestamp,{fields}"):
            yield page
            if page and seconds_of(page[-1]["timestamp"]) < since:
                return

    def _status(self, container: str) -> str:
        return str(self._graph.get(container, fields="status_code")["status_code"])

    def _wait_for(self, container: str) -> None:
        for pause in PROCESSING_PAUSES:
            if (status := self._status(container)) == "FINISHED":
                return
            if status != "IN_PROGRESS":
                raise GiveUp("Instagram could not take a photo. Can it reach Photoplay's address?")
            time.sleep(pause)
        raise RetryLater("Instagram is taking long over a photo.", after=60)


def _token(http: Http, path: str, **query: str) -> Secrets:
    token = http.judged(judge).get(f"{SERVER}/{path}", params=query).json()["access_token"]
    return {"access_token": token, "expires_at": time.time() + RENEWED_AFTER}
