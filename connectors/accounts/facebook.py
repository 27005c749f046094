"""Facebook: a profile, which an app can only read, and a Page, which it can post to."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from photoplay.connectors.accounts.meta import (
    CLOCK_ERROR,
    VERSION,
    Graph,
    MetaAccount,
    exchange_of,
    judge,
    seconds_of,
)
from photoplay.connectors.accounts.records import (
    App,
    Called,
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
from photoplay.connectors.accounts.with_oauth import keys_of
from photoplay.connectors.errors import GiveUp
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Keyring, Secrets
from photoplay.connectors.webhooks import check_digest, check_secret

SERVER = "https://graph.facebook.com"
TOKENS = f"{SERVER}/{VERSION}/oauth/access_token"
ONLY_ME = ("self", "only_me")


class FacebookAccount(MetaAccount):
    DIALOG = f"https://www.facebook.com/{VERSION}/dialog/oauth"
    APP = App(
        "facebook",
        "Facebook",
        "https://developers.facebook.com/apps",
        (
            "Create an app with Facebook Login, and add user_photos for profiles. "
            "For Pages, add pages_show_list, "
            "pages_read_engagement, pages_manage_posts, pages_manage_metadata and business_management.",
            "Under Facebook Login, Settings, add the redirect address below. Meta "
            "takes only https or localhost.",
            "Under App roles, add everyone who is to link. Without Meta's review, nobody else can.",
            "Until the app is live, what it posts is seen only by those people.",
            "To hear of new photos at once, add the webhook below, with the field "
            "photos of User and feed of Page.",
        ),
        (Field("client_id", "App ID"), Field("client_secret", "App secret", secret=True)),
        asks_token=True,
    )

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self.graph = Graph.with_token(http, SERVER, self.secrets["token"])

    @classmethod
    def try_app(cls, http: Http, app: Secrets, hook: tuple[str, str]) -> str:
        http.judged(judge).get(TOKENS, params=keys_of(app) | {"grant_type": "client_credentials"})
        return "Facebook accepts the keys."

    @classmethod
    def lasting_token(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> str:
        """For about sixty days."""
        http = http.judged(judge)
        brief = http.post(TOKENS, data=exchange_of(secrets, answer)).json()["access_token"]
        asked = keys_of(secrets["app"]) | {"grant_type": "fb_exchange_token", "fb_exchange_token": brief}
        return str(http.get(TOKENS, params=asked).json()["access_token"])

    @classmethod
    def handshake(cls, query: Mapping[str, str], secret: str) -> str:
        check_secret(query.get("hub.verify_token"), secret)
        return query.get("hub.challenge", "")

    @classmethod
    def called(cls, app: Secrets, secret: str, headers: Mapping[str, str], body: bytes) -> Called:
        check_digest(
            headers.get("x-hub-signature-256", "").removeprefix("sha256="), app["client_secret"], body
        )
        return Called([str(entry.get("uid") or entry["id"]) for entry in json.loads(body).get("entry", [])])

    def address_of(self, photo: str) -> str:
        return _largest(self.graph.get(photo, fields="images"))


class Facebook(FacebookAccount):
    NAME, TITLE, SIGN_IN = "facebook", "Facebook profile", "OAuth"
    ADVICE = (
        "Your albums teach Photoplay your taste. No app can post to a profile: "
        "use “Share from this device” in a story. Facebook asks you to sign in again every two months."
    )
    BY_HAND = (
        "Remove the app in Facebook's settings, under Apps and websites, once no Page of yours needs it."
    )
    SCOPE = "user_photos"

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        token = cls.lasting_token(http, secrets, answer)
        me = Graph.with_token(http, SERVER, token).get("me", fields="id,name")
        return Grant(me["id"], f"{me['name']} (Facebook)", {"token": token}, cls.LIMITS)

    def revoke(self) -> None:
        """Only this permission, since the user's Pages depend on the others."""
        self.graph.delete(f"me/permissions/{self.SCOPE}")

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        """The cursor is when an album last changed."""
        pages = self.graph.pages("me/albums", fields="id,privacy,updated_time")
        albums = sorted(
            (album for page in pages for album in page), key=lambda album: -seconds_of(album["updated_time"])
        )
        for album in albums:
            if (
                seconds_of(album["updated_time"]) >= float(cursor or 0)
                and album.get("privacy") not in ONLY_ME
            ):
                for page in self.graph.pages(f"{album['id']}/photos", fields="id,created_time,images"):
                    photos = [_photo(photo, public=album.get("privacy") == "everyone") for photo in page]
                    yield Listing(photos, str(seconds_of(albums[0]["updated_time"])))


class FacebookPage(FacebookAccount):
    NAME, TITLE, SIGN_IN = "facebook-page", "Facebook Page", "OAuth"
    ADVICE = "Facebook will ask which of your Pages Photoplay may read and post to."
    FIELDS = (Field("name", "The Page's name, if you have several", required=False),)
    BY_HAND = "Remove the app in Facebook's settings, under Business integrations."
    # No count is documented, and older pages say 4 MB.
    LIMITS = Limits(
        10, False, 4 * 10**6, 2048, text=60_000, counts_graphemes=False, alt=1000, upload_seconds=20 * 3600
    )
    VISIBILITIES = (Visibility("public", "Anyone", public=True),)
    SCOPE = (  # without the last, a Page that a business owns is not listed
        "pages_show_list,pages_read_engagement,pages_manage_posts,pages_manage_metadata,business_management"
    )

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        """Only the Page's own token is kept, which does not run out."""
        graph = Graph.with_token(http, SERVER, cls.lasting_token(http, secrets, answer))
        pages = [one for page in graph.pages("me/accounts", fields="id,name,access_token") for one in page]
        wanted = secrets["typed"].get("name", "").casefold()
        if len(found := [page for page in pages if wanted in ("", page["name"].casefold(), page["id"])]) != 1:
            names = ", ".join(f"{page['name']} ({page['id']})" for page in pages)
            raise GiveUp(
                f"Link again, and name one of these Pages: {names}."
                if pages
                else "Facebook named no Page of yours."
            )
        id, token = found[0]["id"], found[0]["access_token"]
        with suppress(GiveUp):  # the app may have no webhook, and then the Page is only polled
            Graph.with_token(http, SERVER, token).post(f"{id}/subscribed_apps", {"subscribed_fields": "feed"})
        return Grant(id, f"{found[0]['name']} (Facebook Page)", {"token": token, "id": id}, cls.LIMITS)

    def revoke(self) -> None:
        with suppress(GiveUp):
            self.graph.delete(f"{self.secrets['id']}/subscribed_apps")

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        newest = since = float(cursor or 0)
        fields = "id,created_time,images"
        for page in self.graph.pages(f"{self.secrets['id']}/photos", type="uploaded", fields=fields):
            times = [seconds_of(photo["created_time"]) for photo in page]
            yield Listing(
                [_photo(photo, public=True) for photo in page], str(newest := max([newest, *times]))
            )
            if times and min(times) < since:
                return

    def upload(self, post: Post, picture: Picture) -> str:
        """Unpublished, and gone after a day unless a post takes it."""
        form = {"published": "false"} | ({"alt_text_custom": picture.alt} if picture.alt else {})
        files = {"source": (f"{picture.number}.jpg", picture.jpeg(), "image/jpeg")}
        return str(self.graph.post(f"{self.secrets['id']}/photos", form, files=files)["id"])

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        form = {f"attached_media[{n}]": json.dumps({"media_fbid": id}) for n, id in enumerate(uploads)}
        return _receipt(
            self.graph.post(f"{self.secrets['id']}/feed", form | {"message": post.text})["id"], uploads
        )

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """By its first photo, which no other post can have."""
        fields = "id,created_time,attachments{target,subattachments{target}}"
        for page in self.graph.pages(f"{self.secrets['id']}/published_posts", fields=fields):
            for found in page:
                for outer in found.get("attachments", {}).get("data", []):
                    parts = [outer, *outer.get("subattachments", {}).get("data", [])]
                    if uploads[0] in (part.get("target", {}).get("id") for part in parts):
                        return _receipt(found["id"], uploads)
            # Only after a whole page, since `post.time` is from the system clock, which may have been ahead.
            if page and seconds_of(page[-1]["created_time"]) < post.time - CLOCK_ERROR:
                break
        return None


def _receipt(id: str, uploads: Sequence[str]) -> Receipt:
    return Receipt(id, f"https://www.facebook.com/{id}", photos=tuple(uploads))


def _photo(photo: Mapping[str, Any], public: bool) -> RemotePhoto:
    name = f"Facebook {photo['id'][-4:]}"
    return RemotePhoto(photo["id"], "", name, _largest(photo), post=photo["id"], public=public)


def _largest(photo: Mapping[str, Any]) -> str:
    return str(max(photo["images"], key=lambda image: image["width"])["source"])
