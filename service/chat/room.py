"""One chat while its tasks are worked through."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.accounts.protocols import Chats
from photoplay.connectors.accounts.records import Button
from photoplay.service.stories.drafting import Story
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

REMEMBERED_STORIES = 10


@dataclass(frozen=True)
class Room:
    library: Library
    id: int
    chat: Chats
    models: ModelFiles

    @property
    def row(self) -> Row:
        return self.library.chats.get(self.id)

    @property
    def is_private(self) -> bool:
        return bool(self.row["kind"] == "private")

    @property
    def address(self) -> str:
        return str(self.library.preferences.mine()["address"])

    @property
    def last_story(self) -> int | None:
        """The one that was shown or asked about last."""
        return next((int(key.split()[0]) for key in reversed(json.loads(self.row["shown"]))), None)

    def change(self, **columns: object) -> None:
        self.library.chats.change(self.id, **columns)

    def collected(self) -> list[Row]:
        """The photos of the present batch."""
        return self.library.chats.photos_in([self.row["album"]])

    def may_show(self, photos: Sequence[int]) -> list[int]:
        """A group sees nothing unapproved but what was sent to it."""
        if self.is_private:
            return list(photos)
        own = {photo["id"] for photo in self.library.chats.photos_in(json.loads(self.row["albums"]))}
        return [photo for photo in photos if photo in own]

    def note_shown(self, story: int, part: str, messages: Sequence[str]) -> None:
        """They take the place of those that were that part of the story's showing, which are removed."""
        shown = json.loads(self.row["shown"])
        earlier = shown.pop(key := f"{story} {part}", [])
        kept = list(shown.items())[-2 * REMEMBERED_STORIES :]
        self.change(shown=json.dumps(dict(kept) | {key: list(messages)}))
        refused_ids = self.chat.unsay(earlier)
        self.library.posts.draft_photos.delete_for_messages(self.id, set(earlier).difference(refused_ids))


def button(label: str, verb: str, story: Story, *arguments: int) -> Button:
    """It names the revision that was shown, so it does nothing once the story has changed."""
    return Button(label, ":".join(map(str, (verb, story.id, compute_version(story), *arguments))))


def compute_version(story: Story) -> int:
    """Return the revision, combined with the set of missing photos, which changes without a revision."""
    missing_ids = ",".join(map(str, sorted(story.missing_photos)))
    return int(story.row["revision"]) + (zlib.crc32(missing_ids.encode()) << 16)
