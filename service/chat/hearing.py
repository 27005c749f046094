"""Taking in what a chat service says. Nothing of a stranger's is stored or answered."""

import logging
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import cast

from photoplay.connectors.accounts.protocols import Account, Chats
from photoplay.connectors.accounts.records import BOT, Heard
from photoplay.connectors.errors import ServiceError, reading_replies
from photoplay.connectors.net.addresses import Reach
from photoplay.service.accounts import hash_of
from photoplay.service.chat.tasks import Task
from photoplay.service.links.connection import app_of, http_for, pause_after
from photoplay.service.links.linking import grant_link
from photoplay.service.text import printable
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row

LONGEST_PAUSE = 60
GREETINGS = {
    "private": "This chat is paired. Send me the photos of an event, and I will tell its story. "
    "Those that you send as files keep their dates and their full size.",
    "group": "I will collect the photos that anyone sends here. Whoever added me can then say /story, "
    "and only they can edit and approve it.",
}
log = logging.getLogger(__name__)


def keep_listening(home: Path, kind: type[Account], stop: Event) -> None:
    cursor, failures = None, 0
    while not stop.wait(0 if cursor else 1):
        try:
            with closing(Site(home)) as site:
                cursor, failures = listen(site, kind, cursor), 0
        except Exception as error:
            if not isinstance(error, ServiceError):
                log.exception("Listening to %s failed, and will be tried again.", kind.TITLE)
            stop.wait(min(LONGEST_PAUSE, pause_after(failures, error)))
            failures += 1


def listen(site: Site, kind: type[Account], cursor: str | None) -> str | None:
    """Once. News is stored before its cursor is returned, and so before the service is told to forget it."""
    if not (kind.APP and site.apps.named(kind.APP.name)):
        return None
    try:
        app = app_of(site, kind)
        with closing(http_for(Reach(), app)) as http, reading_replies():
            news, cursor = cast(type[Chats], kind).listen(http, app, cursor)
    except ServiceError as error:
        site.apps.note_problem(kind.APP.name, printable(str(error)))
        raise
    site.apps.note_problem(kind.APP.name, None)
    for heard in news:
        hear(site, kind, heard)
    return cursor


def hear(site: Site, kind: type[Account], heard: Heard) -> None:
    chat = site.chats.of_anyone(kind.NAME, heard.chat)
    if library := _claimant(site, kind, heard, chat):
        link = _save(library, kind, heard, heard.chat)
        library.chats.pair(link, heard.chat_kind, heard.sender)
        if chat and chat["signed_out"]:
            _hold_back(library, link)
        if greeting := GREETINGS.get(heard.chat_kind):
            library.chats.add_task(link, Task(text=greeting).encoded(), heard.id)
    elif chat and heard.moved_to:
        _move(site.library(chat["user"]), kind, heard, chat)
    elif chat and heard.left in (BOT, chat["owner"]):
        part_from(site.library(chat["user"]), chat["id"])
    elif (
        chat
        and not (heard.joined or heard.left)
        and (heard.sender == chat["owner"] or not chat["signed_out"])
    ):
        with (library := site.library(chat["user"])).writing():
            library.links.change(chat["id"], signed_out=False)  # the owner is there, or there again
            library.chats.add_task(chat["id"], Task(heard).encoded(), heard.id)


def part_from(library: Library, link: int) -> None:
    """The bot or the chat's owner is no longer in it."""
    library.links.change(link, signed_out=True)
    _hold_back(library, link)


def _hold_back(library: Library, link: int) -> None:
    """What waited for a chat must not go out whenever that is linked again."""
    for post in library.posts.of_link(link):
        if post["state"] == "sending":
            library.posts.change(post["id"], cancelled=True)


def _move(library: Library, kind: type[Account], heard: Heard, chat: Row) -> None:
    """The bot may have heard of joining the chat under its new id first."""
    if twin := library.site.chats.of_anyone(kind.NAME, heard.moved_to):
        if twin["user"] != chat["user"] or twin["album"]:
            return
        library.links.delete(twin["id"])
    library.links.change(chat["id"], account=heard.moved_to)
    _save(library, kind, heard, heard.moved_to)


def _claimant(site: Site, kind: type[Account], heard: Heard, chat: Row | None) -> Library | None:
    """Whose chat this now is: theirs whose code was sent in it, or who is paired and has added the bot.

    A chat that is another account's stays theirs.
    """
    user = None
    if heard.sender and heard.command == "start" and heard.words:
        user = site.link_requests.claim(kind.NAME, hash_of(heard.words), chat["user"] if chat else None)
    elif (
        heard.joined
        and heard.chat_kind != "private"
        and (own := site.chats.of_anyone(kind.NAME, heard.sender))
    ):
        user = own["user"] if not chat or chat["user"] == own["user"] else None
    return site.library(user) if user else None


def _save(library: Library, kind: type[Account], heard: Heard, chat: str) -> int:
    answer = {"chat": chat, "chat_name": heard.chat_name, "chat_kind": heard.chat_kind}
    return cast(int, grant_link(library, {"service": kind.NAME, "typed": "{}", "local": False}, {}, answer))
