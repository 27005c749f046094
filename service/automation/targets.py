"""Where messages go, and getting them there."""

import json
import secrets
import time
from contextlib import closing, suppress

from photoplay.connectors import notifications, webhooks
from photoplay.connectors.errors import GiveUp, ServiceError
from photoplay.connectors.net.addresses import Reach, check_address, endpoint_of, web_address
from photoplay.connectors.net.http import Http
from photoplay.service.automation.messages import event
from photoplay.service.errors import Problem
from photoplay.service.links.connection import pause_after, reach_of
from photoplay.service.stories.drafting import open_story
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row
from photoplay.storage.secret import KeyChanged

TRIES = 14  # about two days
GONE = 410


def add_notification(library: Library, url: str, pictures: bool, locations: bool) -> Row:
    label, sealed = notifications.describe(url, _reach(library)), library.site.vault.seal({"url": url})
    options = {"pictures": pictures, "locations": locations}
    return library.targets.get(
        library.targets.create(kind="notification", label=label, secrets=sealed, **options)
    )


def update_notification(library: Library, target_id: int, **options: bool) -> Row:
    """Set `pictures` or `locations`. They also apply to messages that are already queued."""
    if library.targets.get(target_id)["kind"] != "notification":
        raise Problem("A webhook carries no cover or place name, so it has no such options.")
    library.targets.change(target_id, **options)
    return library.targets.get(target_id)


def add_webhook(library: Library, url: str) -> Row:
    """The only time that its secret is seen."""
    url, secret = web_address(url), webhooks.new_secret()
    check_address(url, _reach(library))
    sealed = library.site.vault.seal({"url": url, "secret": secret})
    id = library.targets.create(kind="webhook", label=endpoint_of(url)[0], secrets=sealed)
    return library.targets.get(id) | {"secret": secret}


def try_target(library: Library, id: int) -> Row:
    """A target that was given up works again if this message arrives."""
    target = library.targets.get(id)
    greeting = {
        "title": "Photoplay",
        "text": "Drafts and weekly suggestions will arrive here.",
        "story": None,
    }
    content = event("test", {}) if target["kind"] == "webhook" else json.dumps(greeting)
    _send(library, target, f"msg_{secrets.token_hex(16)}", content)
    library.targets.change(id, enabled=True, problem=None)
    return library.targets.get(id)


def deliver_due(library: Library, id: int) -> None:
    for message in library.outbox.due(id):
        target = library.targets.get(id)  # an option may have been turned off since the last message
        library.site.upkeep.try_writing()
        try:
            _send(library, target, message["key"], message["content"])
        except (ServiceError, KeyChanged) as error:
            tries, problem = message["tries"], printable(str(error))
            if tries + 1 >= TRIES or (isinstance(error, GiveUp) and error.status == GONE):
                library.outbox.delete(message["id"])
                library.targets.change(
                    id, enabled=False, problem=f"{problem} It is off until a test arrives."
                )
            else:
                library.outbox.change(
                    message["id"], tries=tries + 1, due_at=time.time() + pause_after(tries, error)
                )
                library.targets.change(id, problem=problem)
            return
        library.outbox.delete(message["id"])
        library.targets.change(id, problem=None)


def _send(library: Library, target: Row, key: str, content: str) -> None:
    address = library.site.vault.open(target["secrets"])
    if target["kind"] == "webhook":
        with closing(Http(_reach(library))) as http:
            webhooks.deliver(http, address["url"], address["secret"], key, content)
    else:
        message = json.loads(content)
        picture = _cover(library, message["story"]) if target["pictures"] else None
        text = message.get("detailed_text", message["text"]) if target["locations"] else message["text"]
        notifications.notify(address["url"], _reach(library), message["title"], text, picture)


def _cover(library: Library, story: int | None) -> bytes | None:
    """As it is now, so that a veto reaches a message that has had to wait."""
    with suppress(NotFound):
        if story and (cover := open_story(library, story).visible_draft.cover):
            return library.photos.thumbnail(cover)
    return None


def _reach(library: Library) -> Reach:
    return reach_of(library, library.site.users.get(library.user)["is_owner"])
