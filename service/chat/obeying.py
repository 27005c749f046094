"""What the commands do."""

from contextlib import suppress

from photoplay.connectors.accounts.records import Heard
from photoplay.service.chat import collecting, showing
from photoplay.service.chat.room import Room
from photoplay.service.chat.tasks import Task
from photoplay.service.errors import Problem
from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.editing import change_story
from photoplay.service.text import printable

TITLE = 200
HELP = """Send me the photos of an event, and I will tell its story.

/story tells it now, or shows it again.
/title Our weekend gives it a name.
/new starts on another event.

I read photos and zips of them, but no videos."""


class Waiting(Exception):
    """For analysis. The task stays due."""


def obey(room: Room, heard: Heard) -> None:
    if heard.bot and not room.chat.is_named(heard.bot):
        return
    if heard.command == "story":
        room.change(draft_at=0)
    elif heard.command == "new":
        _start_anew(room)
    elif heard.command == "title":
        _entitle(room, printable(" ".join(heard.words.split()))[:TITLE])
    elif room.is_private or heard.command == "help":
        room.chat.say(HELP)


def _start_anew(room: Room) -> None:
    """A story that is owed is told first."""
    with suppress(Problem):
        if room.row["draft_at"] is not None and not collecting.tell(room):
            raise Waiting
    room.change(album=None, story=None, draft_at=None)
    room.library.chats.add_task(room.id, Task(text="The next photos start a new story.").encoded())


def _entitle(room: Room, title: str) -> None:
    if title and room.row["album"] and not room.row["story"]:
        room.change(title=title)
        room.chat.say("That will be the name of these photos' story.")
    elif title and (id := room.last_story):
        showing.show_story(room, change_story(open_story(room.library, id), title=title))
    else:
        raise Problem("Send some photos, and then write their story's name as in: /title Our weekend")
