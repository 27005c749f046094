"""One draft for each upload, once it has gone quiet."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import structs

from photoplay.analysis.title import day_of
from photoplay.service.automation.messages import tell
from photoplay.service.errors import Problem
from photoplay.service.library.originals import preview
from photoplay.service.posting.intent import post_draft
from photoplay.service.settings import Settings
from photoplay.service.stories.approval import showing
from photoplay.service.stories.drafting import Story, new_story, open_story
from photoplay.service.stories.editing import catch_up
from photoplay.service.stories.material import Source
from photoplay.service.stories.views import story_summary
from photoplay.service.text import counted
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

DRAFTS_AT_ONCE = 3  # the other events of an imported archive stay suggestions
UPLOAD_SECONDS = 3600  # a call also speaks for what was uploaded this long before it
UNDATED_EVENT = 10  # photos
LOOKS = 4  # at each source during the quiet time


def tend_arrivals(library: Library, settings: Settings) -> None:
    waiting, quiet = library.preferences.mine(), settings.quiet_seconds
    if waiting["active_at"] is None:
        return
    over_at = waiting["active_at"] + quiet
    if not caught_up(library, over_at, quiet / LOOKS) or time.time() < over_at:
        return
    if called_at := waiting["called_at"]:
        library.arrivals.note_uploads(called_at - UPLOAD_SECONDS)
    photos = library.arrivals.all()
    ready, changed = _draft(library, photos)
    with library.writing():
        tell_of(library, "Your draft is ready" if len(ready) == 1 else "Your drafts are ready", ready)
        library.arrivals.clear([photo["id"] for photo in photos])
        if library.preferences.mine()["active_at"] == waiting["active_at"]:
            library.preferences.set(active_at=None, called_at=None)
    prepare([*ready, *changed])


def caught_up(library: Library, since: float, pause: float = 0) -> bool:
    """Whether every source has been looked at since then, and all that was found is analysed and grouped.

    Until then, the sources are looked at with no more than that pause.
    """
    sources = library.arrivals.sources()
    for album in (behind := [album for album in sources if album["scanned_at"] < since]):
        if (sooner := min(album["scanned_at"] + pause, since)) < album["next_scan"]:
            library.albums.change(album["id"], next_scan=sooner)
    if behind or any(album["fetching"] for album in sources):
        return False
    progress = library.queue.progress()
    return not progress["waiting"] and not progress["grouping"]


def automatic_draft(library: Library, source: Source, length: int | None = None) -> Story | None:
    """For the user's chosen audience."""
    with suppress(Problem):  # nothing in it may be shown
        return new_story(library, replace(source, link=library.preferences.mine()["audience"]), length, True)
    return None


def tell_of(library: Library, heading: str, stories: Sequence[Story]) -> None:
    if stories:
        lines, detailed_lines = [], []
        for story in stories:
            summary, dates = story_summary(story), _format_dates(story)
            suffix, path = f", in {counted(summary['length'], 'photo')}", f"/stories/{story.id}"
            lines.append((dates + suffix, path))
            detailed_lines.append(((summary["title"] or summary["suggested_title"] or dates) + suffix, path))
        tell(library, heading, lines, [story.id for story in stories], detailed_lines)
    for story in stories:
        library.stories.change(story.id, untold=False)


def _format_dates(story: Story) -> str:
    """Return the title that `story` would have without its own, which may name a location."""
    return showing(replace(story, draft=structs.replace(story.draft, title=""))).title


def prepare(stories: Sequence[Story]) -> None:
    """So that the pictures are there when the user comes to look."""
    for story in stories:
        if story.row["state"] == "draft":
            with suppress(Problem):  # the user is editing it, or it has no photo to post
                post_draft(story)
        for photo in story.draft.photos:
            preview(story.library, photo)


def _draft(library: Library, photos: Sequence[Row]) -> tuple[list[Story], list[Story]]:
    """The new drafts, and those that late photos have changed. Everyday strays make neither."""
    arrived = Counter(photo["event"] for photo in photos if photo["event"])
    undated = [p["id"] for p in photos if p["kind"] == "photo" and not p["event"] and not p["is_timed"]]
    if len(undated) >= UNDATED_EVENT:  # with no dates, arriving together is all the evidence there is
        title = f"Added on {day_of(datetime.now(ZoneInfo(library.preferences.mine()['zone'])))}"
        with library.writing():
            library.events.assign(undated, event := library.events.create(locked=True, found_title=title))
        arrived[event] = len(undated)
    ready: list[Story] = []
    changed: list[Story] = []
    for event in library.events.worth_telling(list(arrived)):
        stories = library.stories.telling(event)
        for row in stories:
            if row["state"] == "draft":
                story = catch_up(open_story(library, row["id"]), arrived[event])
                (ready if story.row["untold"] else changed).append(story)
        if not stories and len(ready) < DRAFTS_AT_ONCE and (new := automatic_draft(library, Source(event))):
            ready.append(new)
    return ready, changed
