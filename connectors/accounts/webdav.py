"""Any WebDAV server (RFC 4918). Paths here are below the user's root, and percent-encoded."""

import re
from base64 import b64encode
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import ClassVar
from urllib.parse import quote, unquote, unquote_to_bytes
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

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
from photoplay.connectors.accounts.story_folder import DRAFTS, STORIES, WORDS, file_name, folder_of, words_of
from photoplay.connectors.errors import GiveUp, RetryLater
from photoplay.connectors.file_kinds import MAX_DEPTH, TOO_DEEP, is_clutter, is_note, is_picture
from photoplay.connectors.net.addresses import endpoint_of
from photoplay.connectors.net.http import Http, Signer
from photoplay.connectors.net.oauth import Keyring, Secrets
from photoplay.connectors.photos_library import EXPORT_ADVICE, find_photos_library

MULTI_STATUS = 207
PHOTO_FOLDER = Field("folder", "Folder with your photos", "Photos", required=False)


@dataclass(frozen=True)
class Entry:
    path: str
    properties: Element

    @property
    def name(self) -> str:
        return unquote(self.path.rpartition("/")[2])

    @property
    def is_folder(self) -> bool:
        return self.properties.find(".//{DAV:}collection") is not None

    @property
    def version(self) -> str:
        return self["getetag"] or f"{self['getlastmodified']} {self['getcontentlength']}"

    def __getitem__(self, name: str) -> str:
        """Empty where the server lacks that property."""
        return (self.properties.findtext(f".//{{*}}{name}") or "").strip()


def path_of(typed: str) -> str:
    return "".join(f"/{quote(part)}" for part in re.split(r"[/\\]", typed) if part.strip("."))


def with_login(http: Http, server: str, login: str, password: str) -> Http:
    basic = b64encode(f"{login}:{password}".encode()).decode()
    return http.signed(Signer(server, {"Authorization": f"Basic {basic}"}))


class WebDav(Account):
    NAME, TITLE, SIGN_IN = "webdav", "WebDAV", "password"
    TESTED = "WsgiDAV"
    ADVICE = "Photoplay reads the folders that you name, or else all. It writes only to folders of its own."
    FIELDS: ClassVar[tuple[Field, ...]] = (
        Field("server", "Address", "https://dav.example.org/me"),
        Field("name", "User name"),
        Field("password", "Password", secret=True),
        PHOTO_FOLDER,
        Field("shared_folder", "Folder with what you have shared", required=False),
    )
    LIMITS = Limits(alt=0, album=True)
    VISIBILITIES: ClassVar[tuple[Visibility, ...]] = (
        Visibility("folder", "Whoever can open its Photoplay folder"),
    )
    PROPERTIES = "<resourcetype/><getetag/><getlastmodified/><getcontentlength/>"

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self.root = self.secrets["root"]
        self.http = with_login(http, self.root, self.secrets["login"], self.secrets["password"])

    @classmethod
    def begin(cls, attempt: Attempt) -> Grant | Detour:
        typed = attempt.typed
        folders = {name: path_of(typed.get(name, "")) for name in ("folder", "shared_folder")}
        login = {"root": attempt.server, "login": typed["name"], "password": typed["password"]}
        return cls.grant(attempt.http, login | folders)

    @classmethod
    def grant(cls, http: Http, secrets: Secrets) -> Grant:
        root, login = secrets["root"], secrets["login"]
        http = with_login(http, root, login, secrets["password"])
        folders = secrets["folder"], secrets.get("shared_folder", "")
        for folder in set(folders):
            answer = http.request("PROPFIND", f"{root}{folder}/", headers={"Depth": "0"}, allow=[404, 405])
            if answer.status_code != MULTI_STATUS:
                raise GiveUp(f"There is no WebDAV folder {unquote(folder) or 'at that address'}.")
        # Other folders make another link: in the old one's place, they would take its photos away.
        name = f"{login} at {endpoint_of(root)[0]}{unquote(folders[0])} ({cls.TITLE})"
        return Grant(" ".join((root, login, *folders)), name, secrets, cls.LIMITS)

    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """Always all of them, since WebDAV cannot say what is new."""
        return self.walk(self.secrets["folder"], [self.secrets["shared_folder"]])

    def shared(self, cursor: str | None) -> Iterator[Listing]:
        return self.walk(folder) if (folder := self.secrets["shared_folder"]) else iter(())

    def walk(
        self, folder: str, apart_from: Collection[str] = (), versions: dict[str, str] | None = None
    ) -> Generator[Listing, None, bool]:
        """Returns whether all could be read. `versions` has those of the folders that have been."""
        if find_photos_library(unquote(folder)):
            yield Listing([], problem=f"{unquote(folder)}: {EXPORT_ADVICE}.")
            return True
        found, inside = self.entries(folder), f"{self.root}{folder}/"
        entries = sorted(found, key=lambda entry: entry.name, reverse=True)  # mostly the newest first
        for entry in entries:
            if find_photos_library(unquote(entry.path)):
                yield Listing([], problem=f"{unquote(entry.path)}: {EXPORT_ADVICE}.")
        entries = [
            e for e in entries if not is_clutter(e.name) and e.path not in (STORIES, DRAFTS, *apart_from)
        ]
        # An empty folder may be a disk that is not mounted.
        photos = [photo for entry in entries if (photo := self.photo(entry))]
        notes = [
            self.file(entry) for entry in entries if not entry.is_folder and is_note(unquote(entry.path))
        ]
        yield Listing(photos, unread=None if found else inside, notes=notes)
        is_whole = True
        for entry in entries:
            known = versions and versions.get(entry.path)
            if not entry.is_folder or entry.version == known:
                continue
            try:
                if entry.path.count("/") > MAX_DEPTH:
                    raise GiveUp(f"{TOO_DEEP}.", HTTPStatus.REQUEST_URI_TOO_LONG)
                was_read = yield from self.walk(entry.path, apart_from, versions)
            except (GiveUp, RetryLater) as error:
                if error.after or not error.status:  # it is the server, and not this folder
                    raise
                was_read = False
                yield Listing(
                    [], unread=f"{self.root}{entry.path}/", problem=f"{unquote(entry.path)}: {error}"
                )
            if was_read and versions is not None:
                versions[entry.path] = entry.version
            is_whole &= was_read
        return is_whole

    def entries(self, folder: str) -> list[Entry]:
        """Only the last part of each address is used: a proxy may have moved the rest."""
        responses = sorted(self.properties(f"{folder}/", depth=1), key=lambda found: len(found[0]))
        return [
            Entry(f"{folder}/{quote(unquote_to_bytes(href.rpartition('/')[2]))}", properties)
            for href, properties in responses[1:]  # the first is the folder itself
        ]

    def properties(self, path: str, depth: int) -> list[tuple[str, Element]]:
        asked = f'<?xml version="1.0"?><propfind xmlns="DAV:"><prop>{self.PROPERTIES}</prop></propfind>'
        headers = {"Depth": str(depth), "Content-Type": "application/xml"}
        answer = self.http.request("PROPFIND", self.root + path, data=asked, headers=headers, limit=2**28)
        responses = ElementTree.fromstring(answer.content).findall("{DAV:}response")
        if not responses:
            raise ValueError("a listing has at least the folder itself")
        return [(response.findtext("{DAV:}href").strip().rstrip("/"), response) for response in responses]

    def photo(self, entry: Entry) -> RemotePhoto | None:
        return self.file(entry) if not entry.is_folder and is_picture(entry.name) else None

    def file(self, entry: Entry) -> RemotePhoto:
        folder = unquote(entry.path.rpartition("/")[0]) + "/"
        return RemotePhoto(entry.path, entry.version, entry.name, self.root + entry.path, folder=folder)

    def upload(self, post: Post, picture: Picture) -> str:
        path, jpeg = f"{folder_of(post)}/{file_name(picture.number)}", picture.jpeg()
        if not self.http.request("PUT", self.root + path, data=jpeg, allow=[404, 409]).ok:
            for folder in (folder_of(post).rpartition("/")[0], folder_of(post)):
                self.http.request("MKCOL", f"{self.root}{folder}/", allow=[405])
            self.http.request("PUT", self.root + path, data=jpeg)
        return path

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        self.http.request("PUT", f"{self.root}{folder_of(post)}/{WORDS}", data=words_of(post))
        return Receipt(folder_of(post), f"{self.root}{folder_of(post)}/")

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """There is no need to look, since sending again only writes the same file."""
        return None

    def withdraw(self, post: Post, uploads: Sequence[str]) -> None:
        folder = folder_of(post)
        for name in (WORDS, *map(file_name, post.numbers)):
            self.http.request("DELETE", f"{self.root}{folder}/{name}", allow=[404])
        with suppress(GiveUp):  # it was never made
            if not self.entries(folder):
                self.http.request("DELETE", f"{self.root}{folder}/")
