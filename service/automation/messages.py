"""Putting messages into the outbox. In the transaction of what they tell, each is queued exactly once."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

from photoplay.connectors.net.addresses import LOOPBACK
from photoplay.service.chat.tasks import Task
from photoplay.storage.library import Library

WORD = re.compile(r"[^\W\d_]{2,}")


def note_address(library: Library, address: str) -> None:
    """One that works only on this machine does not replace another."""
    addresses = address, library.preferences.mine()["address"] or address
    if [urlsplit(one).hostname in LOOPBACK for one in addresses] != [True, False]:
        library.preferences.set(address=address)


def tell(
    library: Library,
    title: str,
    lines: Sequence[tuple[str, str]],
    stories: Sequence[int] = (),
    detailed_lines: Sequence[tuple[str, str]] = (),
) -> None:
    """Enqueue a notification. Each line is a text and a path in the web app; a chat gets `stories` whole.

    `title` and `lines` must name no location. `detailed_lines` may, and replace `lines` at the targets that
    have `locations` on.
    """
    address = library.preferences.mine()["address"]
    text, detailed_text = (
        "\n\n".join(f"{words}\n{address}{path}" for words, path in variant)
        for variant in (lines, detailed_lines or lines)
    )
    content = {"title": title, "text": text, "detailed_text": detailed_text}
    library.outbox.add("notification", json.dumps(content | {"story": next(iter(stories), None)}))
    for task in [Task(text=title, story=story) for story in stories] or [Task(text=f"{title}\n{text}")]:
        library.chats.add_private_task(task.encoded())


def redact_words(text: str, private_text: str) -> str:
    """Return `text` with an ellipsis for each word of `private_text`, also inside a percent-encoded path."""
    private_words = set(WORD.findall(private_text.casefold()))
    return WORD.sub(lambda word: "…" if word[0].casefold() in private_words else word[0], unquote(text))


def announce(library: Library, type: str, story: int | None, photos: int, url: str | None = None) -> None:
    """To the user's programs."""
    url = url or f"/stories/{story}"
    url = library.preferences.mine()["address"] + url if url.startswith("/") else url
    library.outbox.add("webhook", event(type, {"story": story, "photos": photos, "url": url}))


def event(type: str, data: object) -> str:
    return json.dumps(
        {"type": type, "timestamp": datetime.now(UTC).isoformat(timespec="seconds"), "data": data}
    )
