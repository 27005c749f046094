"""What a film shows, and for how long."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate, groupby
from typing import Literal

import numpy as np
import regex

from photoplay.analysis.chapters import headings_of
from photoplay.analysis.film.formats import FADE, RATE
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.allure import allure_of
from photoplay.analysis.selection.scalable import Order, Ranked, Tier
from photoplay.analysis.video.placing import woven

LENGTHS = {"title": 4.0, "chapter": 2.2, "photo": 3.6}  # seconds, before they are stretched to the film's
READING = 1 / 30  # more seconds for each letter of a caption
LONGEST_CAPTION = 150
STAR = 0.5
PHOTOS_PER_CARD = 4
CLIPS_SHARE = 0.5  # of a film of a given length, at most


@dataclass(frozen=True)
class Scene:
    kind: Literal["title", "chapter", "photo", "clip"]
    photo: str  # a card has one behind its words, and a clip has its video here
    words: str = ""
    subtitle: str = ""
    frames: int = 0


@dataclass(frozen=True)
class Footage:
    """A video's best seconds."""

    name: str
    when: date | None
    seconds: float

    @property
    def frames(self) -> int:
        """Its end plays while the next scene fades in."""
        return max(RATE, round(self.seconds * RATE) - FADE)


@dataclass(frozen=True)
class Wording:
    title: str
    subtitle: str
    captions: Mapping[str, str]  # by photo
    cover: str | None = None


def write_script(
    order: Order,
    photos: Mapping[str, Photo],
    wording: Wording,
    seconds: int | None = None,
    clips: Sequence[Footage] = (),
) -> list[Scene]:
    """As many of the good photos as suit that length. Without one, the given photos, at their own pace.

    Clips play at their own speed. They come best first, and those that a length has no room for are left out.
    """
    ends = accumulate(clip.frames / RATE for clip in clips)
    clips = [
        clip for clip, end in zip(clips, ends, strict=True) if not seconds or end <= CLIPS_SHARE * seconds
    ]
    moving = sum(clip.frames for clip in clips)
    if seconds is None:
        scenes = _scenes(order.ranked[: order.count(Tier.FAVOURITE)], photos, wording, clips)
        seconds = round(sum(length for _, length in scenes) + moving / RATE)
    else:
        left = seconds - moving / RATE
        count = max(1, min(order.count(Tier.UNWANTED), int(left / LENGTHS["photo"])))
        scenes = _scenes(order.ranked[:count], photos, wording, clips)
        while count > 1 and sum(length for _, length in scenes) > left + LENGTHS["photo"] / 2:
            scenes = _scenes(order.ranked[: (count := count - 1)], photos, wording, clips)
    stills = np.cumsum([0, *(length for _, length in scenes)])
    frames = np.diff(np.round(stills / stills[-1] * (seconds * RATE - moving))).astype(int).tolist()
    return [replace(s, frames=s.frames + count) for (s, _), count in zip(scenes, frames, strict=True)]


def _scenes(
    chosen: Sequence[Ranked], photos: Mapping[str, Photo], wording: Wording, clips: Sequence[Footage]
) -> list[tuple[Scene, float]]:
    """Each with the natural length that is to be stretched. A clip has none, and has its frames already."""

    def when(item: Ranked | Footage) -> date | None:
        return item.when if isinstance(item, Footage) else photos[item.photo].metadata.when

    chapters = _chapters(sorted(chosen, key=lambda ranked: ranked.position), photos)
    headings = headings_of({n: [photos[r.photo] for r in chapter] for n, chapter in enumerate(chapters)})
    rivals = [ranked.photo for ranked in chosen if ranked is not chapters[0][0]] or [chosen[0].photo]
    cover = wording.cover or max(rivals, key=lambda name: allure_of(photos[name].features))
    scenes = [(Scene("title", cover, wording.title, wording.subtitle), LENGTHS["title"])]
    with_clips: list[list[Ranked | Footage]] = woven(chapters, clips, when)
    for number, chapter in enumerate(with_clips):
        if number in headings:
            scenes.append((Scene("chapter", chapters[number][0].photo, headings[number]), LENGTHS["chapter"]))
        for item in chapter:
            if isinstance(item, Footage):
                scenes.append((Scene("clip", item.name, frames=item.frames), 0))
                continue
            caption = _brief(wording.captions.get(item.photo, ""))
            length = LENGTHS["photo"] + STAR * item.is_star + READING * len(caption)
            scenes.append((Scene("photo", item.photo, caption), length))
    return scenes


def _brief(caption: str) -> str:
    """As much as can be read in the time."""
    signs = regex.findall(r"\X", " ".join(caption.split()))
    return "".join(signs[:LONGEST_CAPTION]).rstrip() + "…" * (len(signs) > LONGEST_CAPTION)


def _chapters(in_story: Sequence[Ranked], photos: Mapping[str, Photo]) -> list[list[Ranked]]:
    """Joined until cards no longer crowd the photos: those that share a day, then the shortest."""

    def reluctance(first: list[Ranked], second: list[Ranked]) -> tuple[bool, int]:
        days = {time and time.date() for time in (photos[one.photo].time for one in (first[-1], second[0]))}
        return len(days) > 1, len(first) * len(second)

    chapters = [list(group) for _, group in groupby(in_story, key=lambda ranked: ranked.chapter)]
    while len(chapters) > max(1, len(in_story) // PHOTOS_PER_CARD):
        at = min(range(len(chapters) - 1), key=lambda i: reluctance(*chapters[i : i + 2]))
        chapters[at : at + 2] = [chapters[at] + chapters[at + 1]]
    return chapters
