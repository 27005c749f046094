"""Fitting a story to an account. The preview shows a plan, and the same plan is sent."""

import hashlib
import re
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby
from math import ceil, inf
from statistics import median_low
from urllib.parse import urlsplit

import msgspec
import regex

from photoplay.analysis.arrays import Box
from photoplay.analysis.picture.crop import WHOLE, focus_of, frame_within
from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import KeepsDrafts
from photoplay.connectors.accounts.records import DRAFT, Limits, Visibility
from photoplay.connectors.net.addresses import LOOPBACK
from photoplay.service.errors import Problem
from photoplay.service.links.connection import limits_of
from photoplay.service.stories.approval import showing
from photoplay.service.stories.draft import Slot
from photoplay.service.stories.drafting import Story
from photoplay.service.stories.selecting import shortened
from photoplay.service.text import counted
from photoplay.storage.library.store import Row


class Item(msgspec.Struct, frozen=True, omit_defaults=True):
    photo: int
    number: int
    alt: str
    frame: Box
    focus: tuple[float, float]
    caption: str = ""


class Part(msgspec.Struct, frozen=True):
    """One post of a thread."""

    text: str
    items: tuple[Item, ...]


class Plan(msgspec.Struct, frozen=True):
    """It is stored as JSON, so a new field needs a default."""

    title: str
    visibility: Visibility
    parts: tuple[Part, ...]
    seal: str  # of the story that it was made from
    notes: tuple[str, ...]  # what had to give way

    @property
    def items(self) -> list[Item]:
        return [item for part in self.parts for item in part.items]

    @property
    def photos(self) -> list[int]:
        return [item.photo for item in self.items]

    def get_unsent_items(self, sent_part_count: int) -> list[Item]:
        return [item for part in self.parts[sent_part_count:] for item in part.items]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:32]


def decode_plan(stored: str) -> Plan:
    return msgspec.json.decode(stored, type=Plan)


def visibilities_of(link: Row) -> list[Visibility]:
    service = SERVICES[link["service"]]
    return [*service.VISIBILITIES, *[DRAFT] * issubclass(service, KeepsDrafts)]


def plan_for(story: Story, link: Row, visibility: str | None = None, thread: bool = True) -> Plan:
    if not (offered := visibilities_of(link)):
        raise Problem("No app can post to that account. Use “Share from this device”.")
    if not (seen_by := next((v for v in offered if visibility in (v.name, None)), None)):
        raise Problem(f"The visibility must be one of {', '.join(v.name for v in offered)}.")
    address = urlsplit(story.library.preferences.mine()["address"])
    if (limits := limits_of(link)).fetches and (address.scheme != "https" or address.hostname in LOOPBACK):
        raise Problem(
            "That service comes for the photos itself, so Photoplay needs a public "
            "https address in PHOTOPLAY_URL. "
            "Without one, use “Share from this device”."
        )
    return fit(story, limits, seen_by, thread)


def fit(story: Story, limits: Limits, seen_by: Visibility, thread: bool = True) -> Plan:
    """Without a `thread`, or where there can be none, the story is shortened to one post."""
    draft, material, notes = story.visible_draft, story.material(), []
    if draft.clips:
        notes.append("A post has only the photos. The clips are on the story’s page and in its slideshow.")
    if not story.draft.slots:
        raise Problem("An empty story cannot be posted.")
    if missing_ids := story.missing_photos:
        notes.append(f"Left out, because the file is missing: {counted(len(missing_ids), 'photo')}.")
    if not (slots := list(draft.slots)):
        raise Problem("The files of all this story's photos are missing, so it cannot be posted.")
    if limits.photos and len(slots) > limits.photos and not (thread and limits.threads):
        slots = list(shortened(draft, material, limits.photos).slots[: limits.photos])
        notes.append(
            f"One post holds {limits.photos} of the {len(draft.slots)} photos. Pin those that must stay."
        )
    if not limits.keeps_order:
        photos = story.library.photos.described(draft.photos)
        if slots != (slots := sorted(slots, key=lambda slot: photos[slot.photo]["second"] or inf)):
            notes.append("This service shows photos by date, whatever the story's order.")

    aspect = limits.aspect
    if aspect and limits.one_shape and (shown := material.photos(slot.photo for slot in slots)):
        usual = median_low(photo.features.width / photo.features.height for photo in shown)
        aspect = (min(max(usual, aspect[0]), aspect[1]),) * 2

    def item(slot: Slot) -> Item:
        frame, focus = WHOLE, (0.5, 0.5)
        for photo in material.photos([slot.photo]):
            frame = frame_within(photo.features, *aspect) if aspect else WHOLE
            focus = focus_of(photo.features, frame)
        alt = draft.alts.get(slot.photo, "") if limits.alt != 0 else ""
        if alt != (alt := _fitted(alt, "", Limits(text=limits.alt, counts_graphemes=False))):
            notes.append(f"The alt text of photo {slots.index(slot) + 1} is too long, and is cut short.")
        caption = draft.captions.get(slot.photo, "") if limits.captions else ""
        if caption != (caption := _fitted(caption, "", Limits(text=limits.captions, counts_utf16=True))):
            notes.append(f"The caption of photo {slots.index(slot) + 1} is too long, and is cut short.")
        return Item(slot.photo, slots.index(slot) + 1, alt, frame, focus, caption)

    title, groups, parts = showing(story).title, _by_acts(slots, limits.photos or len(slots)), []
    for number, group in enumerate(groups, start=1):
        items = tuple(map(item, group))
        paragraphs = [title * (number == 1 and not limits.album), _captions(draft.captions, items, limits)]
        if seen_by == DRAFT:
            paragraphs.append(
                f"Approve it at {story.library.preferences.mine()['address']}/stories/{story.id}"
            )
        words, counter = (
            "\n\n".join(filter(None, paragraphs)),
            f"\n\n{number}/{len(groups)}" * (len(groups) > 1),
        )
        if (text := _fitted(words, counter, limits)) != words + counter:
            notes.append(f"The words of post {number} are over {limits.text} characters, and are cut short.")
        for sign, most in limits.tags:
            if len(re.findall(rf"(?<!\w){sign}\w", text)) > most:
                raise Problem(
                    f"That service takes at most {most} words that start with {sign}. Take some out."
                )
        parts.append(Part(text.strip(), items))
    return Plan(title, seen_by, tuple(parts), story.draft.seal, tuple(notes))


def _by_acts(slots: Sequence[Slot], room: int) -> list[list[Slot]]:
    """A long act is cut evenly, and short ones share a post."""
    posts: list[list[Slot]] = []
    for act in (list(members) for _, members in groupby(slots, lambda slot: slot.act)):
        if posts and len(posts[-1]) + len(act) <= room:
            posts[-1] += act
        else:
            count = ceil(len(act) / room)
            posts += [act[len(act) * n // count : len(act) * (n + 1) // count] for n in range(count)]
    return posts


def _captions(captions: dict[int, str], items: Sequence[Item], limits: Limits) -> str:
    if limits.captions:  # each goes with its photo
        return ""
    numbered = limits.album and limits.keeps_order
    return "\n".join(f"{i.number}. " * numbered + captions[i.photo] for i in items if captions.get(i.photo))


def _fitted(words: str, ending: str, limits: Limits) -> str:
    """Cut between two graphemes, if it must be."""

    def is_over(text: str) -> bool:
        links = sum(max(0, limits.link_length - len(link)) for link in re.findall(r"https?://\S+", text))
        if limits.counts_utf16:
            length = len(text.encode("utf-16-le")) // 2 + links
        else:
            length = len(regex.findall(r"\X", text) if limits.counts_graphemes else text) + links
        return length > (limits.text or inf) or len(text.encode()) > (limits.text_bytes or inf)

    if not is_over(words + ending):
        return words + ending
    graphemes = regex.findall(r"\X", words)

    def cut(count: int) -> str:
        kept = re.sub(r"(@|#|https?:)\S*\Z", "", "".join(graphemes[:count]))  # half a name is someone else's
        return f"{kept.rstrip()}…{ending}"

    return cut(max(0, bisect(range(len(graphemes)), False, key=lambda count: is_over(cut(count))) - 1))
