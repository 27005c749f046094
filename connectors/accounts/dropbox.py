"""Dropbox: https://www.dropbox.com/developers/documentation/http/documentation"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import unquote

from requests import Response

from photoplay.connectors.accounts.records import (
    App,
    Called,
    Field,
    Limits,
    Listing,
    Picture,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.accounts.story_folder import DRAFTS, STORIES, WORDS, file_name, folder_of, words_of
from photoplay.connectors.accounts.with_oauth import OAuthAccount
from photoplay.connectors.errors import GiveUp, RetryLater
from photoplay.connectors.file_kinds import is_clutter, is_note, is_picture, size_limit
from photoplay.connectors.net.http import Http, Ruling, Signer
from photoplay.connectors.net.oauth import Keyring, Secrets
from photoplay.connectors.webhooks import check_digest

API, CONTENT = "https://api.dropboxapi.com", "https://content.dropboxapi.com"
SCOPE = (
    "account_info.read files.metadata.read files.content.read files.content.write sharing.read sharing.write"
)
OWN_ERROR = 409
OURS = tuple(f"{unquote(folder).lower()}/" for folder in (STORIES, DRAFTS))


class Dropbox(OAuthAccount):
    NAME, TITLE, SIGN_IN = "dropbox", "Dropbox", "OAuth"
    ADVICE = "Photoplay reads your camera uploads, or the folder that you name, and writes only to its own."
    FIELDS = (Field("folder", "Folder with your photos", "Camera Uploads", required=False),)
    LIMITS = Limits(image_bytes=150 * 2**20, alt=0, album=True)
    VISIBILITIES = (
        Visibility("folder", "Whoever can open its Photoplay folder"),
        Visibility("link", "Anyone with the folder's link"),
    )
    APP = App(
        "dropbox",
        "Dropbox",
        "https://www.dropbox.com/developers/apps",
        (
            "Create an app with scoped access to the full Dropbox. An app folder cannot see camera uploads.",
            f"Under Permissions, tick {', '.join(SCOPE.split())}, and submit.",
            "Under Settings, add the redirect address below. Dropbox takes only https or localhost.",
            "For others in your household to link, enable additional users.",
            "To hear of new photos at once, give the app secret here, and then add "
            "the webhook address there.",
        ),
        (Field("client_id", "App key"), Field("hook_key", "App secret", required=False, secret=True)),
    )
    ENDPOINTS: ClassVar = {
        "authorization_endpoint": "https://www.dropbox.com/oauth2/authorize",
        "token_endpoint": f"{API}/oauth2/token",
        "scope": SCOPE,
    }
    ASKING: ClassVar = {"token_access_type": "offline"}

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http.judged(_judge), keyring)
        self._api, self._content = self.at(API), self.at(CONTENT)

    @classmethod
    def identify(cls, http: Http, headers: Mapping[str, str]) -> tuple[str, str]:
        me = http.signed(Signer(API, headers)).post(f"{API}/2/users/get_current_account").json()
        return me["account_id"], me["name"]["display_name"]

    def revoke(self) -> None:
        self._api.post(f"{API}/2/auth/token/revoke")

    @classmethod
    def handshake(cls, query: Mapping[str, str], secret: str) -> str:
        return query.get("challenge", "")

    @classmethod
    def called(cls, app: Secrets, secret: str, headers: Mapping[str, str], body: bytes) -> Called:
        check_digest(headers.get("x-dropbox-signature"), app.get("hook_key", ""), body)
        return Called(json.loads(body).get("list_folder", {}).get("accounts", []))

    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """Originals are read, since a listing has no capture time and a thumbnail no EXIF."""
        folder = self.secrets["typed"].get("folder", "").replace("\\", "/") or "Camera Uploads"
        page = self._call("files/list_folder/continue", "reset", cursor=cursor) if cursor else None
        page = page or self._call(
            "files/list_folder", "path/not_found", path=f"/{folder.strip('/')}".rstrip("/"), recursive=True
        )
        if not page:
            yield Listing([], unread="", problem=f"there is no folder “{folder}”.")
        while page:
            files = [_file(entry) for entry in page["entries"] if _is_theirs(entry)]
            notes = [file for file in files if is_note(file.path)]
            yield Listing([file for file in files if is_picture(file.name)], page["cursor"], notes=notes)
            page = (
                self._call("files/list_folder/continue", cursor=page["cursor"]) if page["has_more"] else None
            )

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        headers = {"Dropbox-API-Arg": json.dumps({"path": photo.original})}
        url, limit = f"{CONTENT}/2/files/download", size_limit(photo.name)
        return self._content.post(url, headers=headers, repeatable=True, limit=limit).content

    def upload(self, post: Post, picture: Picture) -> str:
        return self._put(f"{unquote(folder_of(post))}/{file_name(picture.number)}", picture.jpeg())

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        self._put(f"{(folder := unquote(folder_of(post)))}/{WORDS}", words_of(post))
        if post.visibility != "link":
            return Receipt(folder, f"https://www.dropbox.com/home{folder_of(post)}")
        link = self._call(
            "sharing/create_shared_link_with_settings", "shared_link_already_exists", path=folder
        )
        link = link or self._call("sharing/list_shared_links", path=folder, direct_only=True)["links"][0]
        return Receipt(folder, link["url"])

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """There is no need to look, since sending again only writes the same file."""
        return None

    def withdraw(self, post: Post, uploads: Sequence[str]) -> None:
        folder, ours = unquote(folder_of(post)), {WORDS, *map(file_name, post.numbers)}
        if listed := self._call("files/list_folder", "path/not_found", path=folder):
            names = {entry["name"] for entry in listed["entries"]}
            is_all_ours = names <= ours and not listed["has_more"]
            for path in [folder] if is_all_ours else [f"{folder}/{name}" for name in ours]:
                self._call("files/delete_v2", "path_lookup/not_found", path=path)

    def _put(self, path: str, content: bytes) -> str:
        argument = json.dumps({"path": path, "mode": "overwrite", "mute": True})
        headers = {"Dropbox-API-Arg": argument, "Content-Type": "application/octet-stream"}
        self._content.post(f"{CONTENT}/2/files/upload", headers=headers, data=content, repeatable=True)
        return path

    def _call(self, route: str, expected: str | None = None, /, **arguments: object) -> Any:
        """None for the `expected` error."""
        answer = self._api.post(f"{API}/2/{route}", json=arguments, repeatable=True, allow=[OWN_ERROR])
        if answer.ok:
            return answer.json()
        if not (summary := answer.json()["error_summary"]).startswith(expected or ()):
            raise GiveUp(f"Dropbox answered: {summary.rstrip('./')}.", OWN_ERROR)
        return None


def _judge(response: Response) -> Ruling | None:
    with suppress(ValueError, LookupError, TypeError):
        if response.status_code == 429:
            return Ruling(RetryLater, "too many requests", after=response.json()["error"]["retry_after"])
        if response.status_code == OWN_ERROR:
            return Ruling(GiveUp, response.json()["error_summary"].rstrip("./"))
    return None


def _is_theirs(entry: Mapping[str, Any]) -> bool:
    is_file = entry[".tag"] == "file" and entry.get("is_downloadable", True)
    return bool(
        is_file and not entry["path_lower"].startswith(OURS) and not is_clutter(entry["path_display"])
    )


def _file(entry: Mapping[str, Any]) -> RemotePhoto:
    folder = entry["path_display"].rpartition("/")[0] + "/"
    return RemotePhoto(
        entry["id"], entry.get("content_hash") or entry["rev"], entry["name"], entry["id"], folder=folder
    )
