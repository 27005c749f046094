"""Approving and rejecting a story, and the two ways out for an approved one: a link and a zip."""

import base64
import secrets
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import IO

from msgspec.structs import replace

from photoplay.analysis.title import span_of
from photoplay.analysis.video.placing import later
from photoplay.analysis.video.records import Excerpt
from photoplay.service.accounts import hash_of
from photoplay.service.automation.messages import announce
from photoplay.service.errors import Conflict, Problem
from photoplay.service.export.files import Original, story_files
from photoplay.service.export.page import Frame
from photoplay.service.library.originals import original_reader
from photoplay.service.stories.clips import clips_of
from photoplay.service.stories.drafting import Story, check_revision, open_story, people_share
from photoplay.storage.access import is_suspended
from photoplay.storage.library import Site
from photoplay.storage.library.store import NotFound, Row
from photoplay.storage.secret import KeyChanged, derived_key


@dataclass(frozen=True)
class Showing:
    """All that leaves the library. It has no place, person or file name that the user did not write."""

    title: str
    frames: list[Frame]  # each with its number as its source
    cover: int | None


def showing(story: Story) -> Showing:
    draft = story.visible_draft
    photos = story.library.photos.described(draft.photos)
    frames = []
    for number, slot in enumerate(draft.slots, start=1):
        photo, caption = photos[slot.photo], draft.captions.get(slot.photo, "")
        description = draft.alts.get(slot.photo) or f"Photo {number}"
        aspect = photo["width"] / photo["height"]
        frames.append(Frame(str(number), aspect, slot.act, local_time(photo), description, caption))
    days = [date.fromordinal(frame.time.toordinal()) for frame in frames if frame.time]
    title = draft.title or (span_of(min(days), max(days)) if days else "A story")
    return Showing(title, frames, draft.index_of(draft.cover) if draft.cover else None)


def shown_clips(story: Story) -> dict[int, Frame]:
    """By video, in time order. Their addresses are the caller's to fill in."""
    return {
        clip["id"]: Frame("", clip["width"] / clip["height"], 0, clip_time(clip), f"Clip {number}")
        for number, clip in enumerate(clips_of(story), start=1)
    }


def clip_time(clip: Row) -> date | None:
    return later(local_time(clip), clip["best_start"])


def local_time(photo: Row) -> date | None:
    """Without its offset, which hints at the place."""
    if not (text := photo["taken_at"]):
        return None
    return datetime.fromisoformat(text).replace(tzinfo=None) if "T" in text else date.fromisoformat(text)


def approve(story: Story) -> Story:
    """A link that an edit had paused works again."""
    if not story.draft.slots:
        raise Problem("An empty story cannot be approved.")
    shift = people_share(story.library, story.draft) - story.draft.unlearned_share
    return _decide(story, state=story.get_approved_state(), people_shift=shift)


def reject(story: Story) -> Story:
    draft = replace(story.draft, excluded=replace(story.draft.excluded, approved_hashes=()))
    return _decide(story, state="rejected", content=draft.encoded(), link_seed=None, link_hash=None)


def share(story: Story) -> Story:
    _require_approval(story)
    seed = story.row["link_seed"] if link_token(story) else secrets.token_hex(16)
    token = _token(story, seed)
    with story.library.writing():
        if seed != story.row["link_seed"]:
            announce(story.library, "story.published", story.id, len(story.draft.slots), f"/s/{token}")
        return _decide(story, state="published", link_seed=seed, link_hash=hash_of(token))


def revoke_link(story: Story) -> Story:
    """For good: sharing again makes another link."""
    state = "approved" if story.is_approved and not story.is_posted else story.row["state"]
    story = _decide(story, state=state, link_seed=None, link_hash=None)
    story.library.site.checkpoint_log()
    return story


def link_token(story: Story) -> str | None:
    """Return None unless the derived token matches `link_hash`, since any other token answers 404."""
    with suppress(KeyChanged):
        if (seed := story.row["link_seed"]) and hash_of(token := _token(story, seed)) == story.row[
            "link_hash"
        ]:
            return token
    return None


def get_link_problem(story: Story) -> str | None:
    """Return why the share link of `story` cannot be displayed, or None if it can or does not exist."""
    if not story.row["link_hash"] or link_token(story):
        return None
    return "suspended" if is_suspended(story.row["link_hash"]) else "key_changed"


def linked_story(site: Site, token: str) -> Story:
    """A revoked, paused or unknown link, and one whose photos are all missing, get the same answer."""
    try:
        story = open_story(*site.link_owner(hash_of(token)))
        if story.is_approved and story.visible_draft.slots:
            return story
    except NotFound:
        pass
    raise NotFound("This story is not available. It may have been withdrawn, or be in the middle of an edit.")


def write_zip(story: Story, target: IO[bytes]) -> None:
    _require_approval(story)
    if not story.visible_draft.slots:
        raise Conflict("The files of all of this story’s photos are missing.")
    library, shown = story.library, showing(story)
    originals = [
        Original(frame, original_reader(library, id))
        for id, frame in zip(story.visible_draft.photos, shown.frames, strict=True)
    ]
    clips = [
        (frame, Excerpt(library.pictures.clip(id).read_bytes(), library.pictures.poster(id).read_bytes()))
        for id, frame in shown_clips(story).items()
    ]
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in story_files(shown.title, originals, shown.cover, clips):
            archive.writestr(name, content)


def _require_approval(story: Story) -> None:
    if not story.is_approved:
        raise Conflict("Approve the story first.")


def _decide(story: Story, **columns: object) -> Story:
    library, revision = story.library, story.row["revision"]
    with library.writing():
        check_revision(library.stories.get(story.id), revision)
        library.stories.change(story.id, revision=revision + 1, notice="", **columns)
    return open_story(library, story.id)


def _token(story: Story, seed: str) -> str:
    """Derived with the secret key, so that the link can be shown again although the database lacks it."""
    digest = derived_key(story.library.site.home, f"link {seed}")
    return base64.urlsafe_b64encode(digest[:18]).decode()
