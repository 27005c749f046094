"""A story as messages: its photos, numbered, and under them its words and buttons."""

from collections.abc import Mapping, Sequence
from itertools import batched
from string import ascii_uppercase

from PIL import Image, ImageDraw, ImageFont, ImageOps

from photoplay.analysis.picture.decode import decode, open_picture
from photoplay.connectors.accounts.records import Button
from photoplay.service.chat.room import Room, button
from photoplay.service.export.pictures import jpeg
from photoplay.service.library.originals import preview
from photoplay.service.posting.exclusions import record_draft_photo
from photoplay.service.stories.approval import showing
from photoplay.service.stories.draft import Slot
from photoplay.service.stories.drafting import Story
from photoplay.service.stories.editing import alternatives
from photoplay.service.stories.selecting import slot_for
from photoplay.service.stories.views import story_summary
from photoplay.service.text import counted
from photoplay.service.threads import worked_ahead

SIDE = 1280
ALTERNATIVES, IN_A_ROW = 4, 5


def show_story(room: Room, story: Story, heading: str = "") -> None:
    photos = story.visible_draft.photos
    if room.may_show(photos) != photos:
        room.chat.say(f"This story now has photos from elsewhere. Go on at {room.address}/stories/{story.id}")
        return
    slots = {str(number): slot for number, slot in enumerate(story.visible_draft.slots, start=1)}
    room.note_shown(story.id, "photos", _send_photos(room, slots) if slots else [])
    show_choices(room, story, heading)


def show_choices(room: Room, story: Story, heading: str = "") -> None:
    """With every word that an approval binds."""
    draft = story.visible_draft
    lines = [heading, f"“{showing(story).title}”, in {counted(len(draft.slots), 'photo')}"]
    for words, label in (draft.captions, ""), (draft.alts, " (alt text)"):
        lines += [
            f"{n}{label}: {words[photo]}" for n, photo in enumerate(draft.photos, start=1) if words.get(photo)
        ]
    if not story.is_approved:
        lines += _describe_marks(room, story)
    buttons: list[list[Button]]
    if story.missing_photos:
        lines.append(
            f"Not shown, because the file is missing: {counted(len(story.missing_photos), 'photo')}."
        )
    if story.missing_photos and not story.is_approved:  # an approval would bind photos that are not shown
        text, buttons = f"Review and approve it at {room.address}/stories/{story.id}", []
    elif not story.draft.slots:
        text, buttons = "It has no photos left.", [[button("Dismiss", "dismiss", story)]]
    elif story.is_approved:
        text, buttons = "Approved. Where should it go?", _outlets(room, story)
        text += f" For other accounts: {room.address}/stories/{story.id}" * room.is_private
    else:
        text, buttons = "Nothing goes out until you approve. /title gives it a name.", _edits(room, story)
        text += " Its link is paused until then." * bool(story.row["link_hash"])
    ask(room, story, "\n".join(filter(None, [*lines, "\n" + text])), buttons)


def ask(
    room: Room, story: Story, text: str, buttons: Sequence[Sequence[Button]], album: Sequence[str] = ()
) -> None:
    """In place of the last question about this story."""
    room.note_shown(story.id, "question", [*album, *room.chat.say(text, buttons)])


def ask_which(room: Room, story: Story, verb: str, question: str) -> None:
    photos = story.visible_draft.photos
    numbers = [button(str(n), verb, story, photo) for n, photo in enumerate(photos, start=1)]
    ask(room, story, question, [*batched(numbers, IN_A_ROW, strict=False), [button("Back", "back", story)]])


def offer_alternatives(room: Room, story: Story, photo: int) -> None:
    number, related = story.visible_draft.index_of(photo) + 1, alternatives(story, photo)
    ranked = [
        *related.get("take", [])[:2],
        *(id for kind, ids in related.items() if kind != "take" for id in ids),
    ]
    if not (offered := dict(zip(ascii_uppercase[:ALTERNATIVES], room.may_show(ranked), strict=False))):
        ask(
            room,
            story,
            f"No unused photo is like number {number}.",
            [[button("Remove it", "remove", story, photo), button("Back", "back", story)]],
        )
        return
    material = story.material()
    album = _send_photos(room, {letter: slot_for(id, 1, "", material) for letter, id in offered.items()})
    letters = [button(letter, "swap", story, photo, other) for letter, other in offered.items()]
    ask(room, story, f"Which in place of number {number}?", [letters, [button("Back", "back", story)]], album)


def retract_messages(room: Room, message_ids: Sequence[str]) -> None:
    """Delete `message_ids`. A message that is too old for that gets a blank image in place of its photo."""
    for message_id in room.chat.unsay(message_ids):
        room.chat.replace_photo(message_id, jpeg(Image.new("RGB", (320, 240), "gray"), 85))


def _describe_marks(room: Room, story: Story) -> list[str]:
    """Return the editor's marks, by photo number. A group is not told that someone is excluded."""
    slots = dict(enumerate(story.visible_draft.slots, start=1))
    marks = {"Replacements": [number for number, slot in slots.items() if slot.replaces is not None]}
    if room.is_private:
        marks["Could show someone who is set to “never show”"] = [
            number for number, slot in slots.items() if slot.photo in story.uncertain_photos
        ]
    return [f"{label}: {', '.join(map(str, numbers))}." for label, numbers in marks.items() if numbers]


def _send_photos(room: Room, slots_by_label: Mapping[str, Slot]) -> list[str]:
    """Return the message ids. Each is recorded on arrival, so that an exclusion can retract its message."""
    jpegs = _labelled(room, {label: slot.photo for label, slot in slots_by_label.items()})
    message_ids = []
    for message_id, slot in zip(room.chat.show(jpegs), slots_by_label.values(), strict=True):
        record_draft_photo(room.library, room.id, slot, message_id=message_id)
        message_ids.append(message_id)
    return message_ids


def _edits(room: Room, story: Story) -> list[list[Button]]:
    rows = [
        [button("Approve", "approve", story)],
        [button("Swap a photo", "which-swap", story), button("Remove one", "which-remove", story)],
        [
            button("Shorter", "shorter", story),
            button("Longer", "longer", story),
            button("Dismiss", "dismiss", story),
        ],
    ]
    summary = story_summary(story)
    if room.is_private and not summary["title"] and summary["suggested_title"]:  # it may name a place
        rows.append([button(f"Call it “{summary['suggested_title']}”", "name", story)])
    return rows


def _outlets(room: Room, story: Story) -> list[list[Button]]:
    """A group is not told of the owner's other chats."""
    chats = [chat for chat in room.library.chats.all() if not chat["signed_out"]]
    others = [chat for chat in chats if room.is_private and chat["kind"] != "private"]
    return [
        [button("Send it here", "post", story, room.id), button("Get a link", "link", story)],
        *([button(f"Post to {chat['name']}", "post", story, chat["id"])] for chat in others),
    ]


def _labelled(room: Room, photos: Mapping[str, int]) -> list[bytes]:
    previews = ((preview(room.library, photo), label) for label, photo in photos.items())
    return list(worked_ahead(lambda pair: _with_label(*pair), previews))


def _with_label(data: bytes, label: str) -> bytes:
    """In the middle of its top edge, which an album's tiles crop least."""
    with open_picture(data) as image:
        picture = decode(image, at_least=SIDE // 2)
    picture.thumbnail((SIDE, SIDE))
    if max(picture.size) > 10 * min(picture.size):  # a chat takes no slivers
        picture = ImageOps.pad(picture, (SIDE, SIDE))
    radius, pen = min(picture.size) / 14, ImageDraw.Draw(picture)
    centre = picture.width / 2, 1.3 * radius
    pen.circle(centre, radius, "#111111", "white", max(1, round(radius / 12)))
    pen.text(centre, label, "white", ImageFont.load_default(max(1, 1.15 * radius)), anchor="mm")
    return jpeg(picture, 85)
