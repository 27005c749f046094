"""Tracking the photos that drafts show outside the library, and finding those excluded since."""

import json

from photoplay.service.stories.draft import Slot
from photoplay.service.stories.material import off_limits
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def record_draft_photo(
    library: Library, link_id: int, slot: Slot, post_id: int | None = None, message_id: str | None = None
) -> None:
    """Record that the draft `post_id` or the chat message `message_id` shows the photo of `slot`.

    Its takes and duplicates are stored too: their exclusions apply to it after it has left the story.
    """
    library.posts.draft_photos.create(
        link=link_id,
        post=post_id,
        message=message_id,
        photo=slot.photo,
        takes=list(slot.takes),
        duplicates=list(slot.copies),
    )


def find_excluded_draft_photos(library: Library, link_id: int) -> list[Row]:
    """Return the `draft_photos` rows of `link_id` whose photo is now excluded or deleted."""
    rows = library.posts.draft_photos.list_for_link(link_id)
    photos = library.photos.described({row["photo"] for row in rows})
    excluded_ids = off_limits(library, [(row["photo"], *json.loads(row["takes"])) for row in rows])
    return [
        row
        for row in rows
        if row["photo"] not in photos
        or photos[row["photo"]]["barred"]
        or not excluded_ids.isdisjoint((row["photo"], *json.loads(row["duplicates"])))
    ]
