"""What the buttons do. Their data come from outside, so each press is checked as an API call would be."""

import re
import zlib
from collections.abc import Callable

from photoplay.connectors.accounts.records import Heard
from photoplay.service.chat import showing
from photoplay.service.chat.collecting import untold
from photoplay.service.chat.room import Room, button, compute_version
from photoplay.service.chat.tasks import Task
from photoplay.service.errors import Problem
from photoplay.service.posting.intent import post_preview, posts_of, request_post
from photoplay.service.posting.repeats import describe_repeats
from photoplay.service.stories import approval, editing
from photoplay.service.stories.drafting import MAX_LENGTH, Story, open_story
from photoplay.service.stories.views import story_summary

DATA = re.compile(r"([a-z-]+):(\d{1,15}):(\d{1,15})((?::\d{1,15})*)", re.ASCII)
STEP = 0.25  # of a story's length


def press(room: Room, heard: Heard) -> None:
    if heard.sender != room.row["owner"]:
        room.chat.acknowledge(heard.press, "Only the story's owner can do that.")
    elif heard.words == "story":
        room.chat.acknowledge(heard.press)
        room.change(draft_at=0)
    elif not (data := DATA.fullmatch(heard.words)) or (data[1], data[4].count(":")) not in ACTIONS:
        room.chat.acknowledge(heard.press, "That button does nothing.")
    elif compute_version(story := open_story(room.library, int(data[2]))) != int(data[3]):
        room.chat.acknowledge(heard.press, "The story has changed since. Here it is now.")
        if story.row["state"] != "rejected":
            showing.show_story(room, story)
    else:
        room.chat.acknowledge(heard.press)
        ACTIONS[data[1], data[4].count(":")](room, story, *map(int, data[4].split(":")[1:]))


def _editing(edit: Callable[..., Story]) -> Callable[..., None]:
    """The new story is shown by a task of its own, which is tried again without repeating the edit."""

    def act(room: Room, story: Story, *photos: int) -> None:
        if edit(story, *photos).row["revision"] == story.row["revision"]:
            raise Problem("That is as far as these photos go.")
        room.library.chats.add_task(room.id, Task(story=story.id).encoded())

    return act


def _resized(story: Story, direction: int) -> Story:
    length = len(story.draft.slots)
    return editing.adjust(story, min(MAX_LENGTH, max(1, length + direction * max(1, round(STEP * length)))))


def _name(room: Room, story: Story) -> None:
    showing.show_choices(room, editing.change_story(story, title=story_summary(story)["suggested_title"]))


def _approve(room: Room, story: Story) -> None:
    if story.id == room.row["story"] and untold(room):
        room.change(draft_at=0)
        raise Problem("More photos have arrived. Look at the story with those first.")
    showing.show_choices(room, approval.approve(story))


def _dismiss(room: Room, story: Story) -> None:
    approval.reject(story)
    room.note_shown(story.id, "photos", [])
    showing.ask(room, story, "Dismissed. Its photos stay in your library.", [])


def _link(room: Room, story: Story) -> None:
    shared = approval.share(story)
    showing.show_choices(
        room, shared, f"Anyone with this link can see it: {room.address}/s/{approval.link_token(shared)}"
    )


def _post(room: Room, story: Story, link: int, confirmed_checksum: int | None = None) -> None:
    """Only to a chat, which takes a story as it was shown. Other accounts crop, and so need their preview."""
    chat, preview = room.library.chats.get(link), post_preview(story, link)
    doubts = [*preview["notes"], *describe_repeats(preview["repeats"])]
    if preview["newcomers"] and chat["kind"] == "channel":
        doubts.append(
            f"People in it who have never been shown in that channel: {len(preview['newcomers'])}. "
            f"See them at {room.address}/stories/{story.id}/post/{link}"
        )
    earlier = (post for post in posts_of(story) if post["link"] == link and post["has_gone_out"])
    if any(post["fingerprint"] != preview["fingerprint"] for post in earlier):
        doubts.append("Another version of this story is there already, and stays.")
    checksum = zlib.crc32("\n".join(doubts).encode())  # a button confirms only the warnings shown with it
    if doubts and confirmed_checksum != checksum:
        choices = [button("Post it", "post", story, link, checksum), button("Back", "back", story)]
        showing.ask(room, story, "\n".join(doubts), [choices])
        return
    post = request_post(story, link, preview["fingerprint"], again=bool(doubts))
    if link != room.id or post["state"] == "sent":
        said = "It is already at" if post["state"] == "sent" else "It is on its way to"
        showing.show_choices(room, story, f"{said} {post['account']}.")


ACTIONS: dict[tuple[str, int], Callable[..., None]] = {  # by the verb, and how many numbers follow it
    ("approve", 0): _approve,
    ("dismiss", 0): _dismiss,
    ("back", 0): showing.show_choices,
    ("name", 0): _name,
    ("link", 0): _link,
    ("post", 1): _post,
    ("post", 2): _post,
    ("which-swap", 0): lambda room, story: showing.ask_which(
        room, story, "offer", "Which one should be swapped?"
    ),
    ("which-remove", 0): lambda room, story: showing.ask_which(room, story, "remove", "Which one should go?"),
    ("offer", 1): showing.offer_alternatives,
    ("swap", 2): _editing(editing.swap),
    ("remove", 1): _editing(editing.remove),
    ("shorter", 0): _editing(lambda story: _resized(story, -1)),
    ("longer", 0): _editing(lambda story: _resized(story, 1)),
}
