"""Gathering the photos that are sent to a chat, and telling their story."""

import io
import json
import time
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from photoplay.analysis.title import day_of
from photoplay.connectors.accounts.records import Button, RemotePhoto
from photoplay.service.chat.room import Room
from photoplay.service.chat.tasks import Task
from photoplay.service.errors import Problem
from photoplay.service.library.events import retitle
from photoplay.service.library.uploads import add_uploads
from photoplay.service.settings import Settings
from photoplay.service.stories.drafting import LENGTH, Story, new_story, open_story
from photoplay.service.stories.editing import adjust, catch_up, change_story
from photoplay.service.stories.material import Source
from photoplay.service.text import counted
from photoplay.storage.library.store import NotFound, Row

OPEN_FOR = {"private": 6 * 3600, "group": 7 * 86400}  # after its last photo, a batch takes more for that long
PAUSE = 0.25  # of an upload's quiet time; photos that come later still join
ONE_IN, SHORTEST = 4, 5  # photos
LONGEST = {"private": LENGTH, "group": 10}  # a group takes only twenty messages a minute


def collect(room: Room, file: RemotePhoto, data: bytes, settings: Settings) -> None:
    """A group's story waits for its owner's word, since its photos trickle in over days."""
    library, row = room.library, room.row
    story = story_of(room)
    is_over = not row["album"] or time.time() > row["photo_at"] + OPEN_FOR[row["kind"]]
    if is_over or (story and story.row["state"] != "draft"):
        _begin_batch(room)
    receipt = add_uploads(library, room.row["album"], [(file.name, io.BytesIO(data))])
    room.change(photo_at=time.time())
    if (receipt.added or receipt.already_there) and room.is_private:
        room.change(draft_at=time.time() + PAUSE * settings.quiet_seconds)
    if receipt.refused and room.is_private:
        raise Problem(" ".join(f"{one['name']}: {one['reason']}." for one in receipt.refused[:5]))


def _begin_batch(room: Room) -> None:
    """Saying so is a task of its own, which is tried again without fetching a photo twice."""
    library, when = room.library, "once you pause" if room.is_private else "when its owner asks for it"
    today = day_of(datetime.now(ZoneInfo(library.preferences.mine()["zone"])))
    text, tell_now = f"Collecting photos. I will tell their story {when}.", Button("Tell it now", "story")
    with library.writing():
        album = library.albums.create(name=f"Sent on {today} in {library.links.get(room.id)['name']}")
        albums = [*json.loads(room.row["albums"]), album]
        room.change(album=album, albums=albums, story=None, told=0, title="", photo_at=time.time())
        library.chats.add_task(room.id, Task(text=text, buttons=(tell_now,)).encoded())


def story_of(room: Room) -> Story | None:
    with suppress(NotFound):
        return open_story(room.library, room.row["story"])
    return None


def untold(room: Room) -> int:
    """How many photos have come since the batch's story was chosen."""
    return max(0, len(room.collected()) - int(room.row["told"]))


def tell(room: Room) -> bool:
    """False until its photos are analysed. Late ones join a draft, and every edit stays."""
    if any(photo["busy"] for photo in room.collected()):
        room.change(draft_at=time.time() + 0.5)
        return False
    photos, late = room.collected(), untold(room)
    try:
        story = _story(room, photos)
    except Problem:
        room.change(draft_at=None, told=len(photos))
        raise
    heading = f"Chosen again, with {counted(late, 'more photo')}." * bool(late and room.row["told"])
    with room.library.writing():
        room.change(story=story.id, told=len(photos), draft_at=None)
        room.library.chats.add_task(room.id, Task(text=heading, story=story.id).encoded())
    return True


def _story(room: Room, photos: list[Row]) -> Story:
    row, story = room.row, story_of(room)
    length, earlier = (
        min(LONGEST[row["kind"]], max(SHORTEST, n // ONE_IN)) for n in (len(photos), row["told"])
    )
    if not photos:
        raise Problem("Send me some photos first.")
    if not room.library.photos.memories(None, row["album"], None, ()):
        raise Problem("I found no photo in those, only screenshots, documents or files that cannot be read.")
    if not story or story.row["state"] == "rejected":
        story = new_story(room.library, _source(room, photos, story), length)
        return change_story(story, title=row["title"] or None)
    if story.row["state"] == "draft" and (late := untold(room)):
        _source(room, photos, story)
        story = catch_up(story, late)
        if earlier <= len(story.draft.slots) < length:  # and so the user has not shortened it
            return adjust(story, length)
    return story


def _source(room: Room, photos: list[Row], story: Story | None) -> Source:
    """They become an event, dated or not, unless some are in one that the user has acted on."""
    library, album = room.library, room.row["album"]
    if not (story.row["event"] if story else not any(photo["taken"] for photo in photos)):
        return Source(album=album)
    with library.writing():
        event = story.row["event"] if story else library.events.create(locked=True)
        library.events.assign([photo["id"] for photo in photos if not photo["taken"]], event)
        library.events.drop_empty()
        retitle(library, event, None, room.models)
    return Source(event)
