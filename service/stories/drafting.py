"""Making a draft, reading a story, and saving a change to one."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached
from msgspec.structs import replace

from photoplay.analysis.selection.methods import Method
from photoplay.connectors.accounts.records import Limits
from photoplay.service.automation.messages import announce
from photoplay.service.errors import Conflict, Problem
from photoplay.service.library.describing import shifts_of
from photoplay.service.links.connection import limits_of
from photoplay.service.stories.changes import (
    NOT_RESTORED_NOTICE,
    RESTORED_NOTICE,
    LibraryChanges,
    describe_removal,
    describe_shortfall,
)
from photoplay.service.stories.draft import MAX_LENGTH as MAX_LENGTH
from photoplay.service.stories.draft import Draft, decode_draft
from photoplay.service.stories.material import (
    Finds,
    Material,
    Memories,
    Source,
    material_of,
    off_limits,
    people_shift,
)
from photoplay.service.stories.remembering import remembered
from photoplay.service.stories.restoring import discard_excluded, exclude_content, restore_content
from photoplay.service.stories.selecting import refill_draft, reselected
from photoplay.service.stories.uncertain_photos import find_uncertain_photos
from photoplay.service.videos.exclusions import list_videos
from photoplay.service.videos.views import showable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

LENGTH = 20
THREAD = 3  # posts


@dataclass(frozen=True)
class Story:
    library: Library
    row: Row
    draft: Draft

    @property
    def id(self) -> int:
        return int(self.row["id"])

    @property
    def source(self) -> Source:
        row = self.row
        period = None if row["first_second"] is None else (row["first_second"], row["last_second"])
        finds = None if row["search"] is None else _finds(self.library, self.id, row["search"])
        return Source(row["event"], row["album"], self.id, row["link"], period, finds)

    @property
    def is_approved(self) -> bool:
        return self.row["state"] in ("approved", "published")

    @property
    def is_posted(self) -> bool:
        posts = self.library.posts.of_story(self.id)
        return any(post["state"] == "sent" and not post["is_draft"] for post in posts)

    def get_approved_state(self) -> str:
        """Return the state that the story has while it is approved."""
        return "published" if self.row["link_hash"] or self.is_posted else "approved"

    @cached_property
    def missing_photos(self) -> set[int]:
        return self.library.stories.find_missing_photos(self.draft.photos)

    @cached_property
    def visible_draft(self) -> Draft:
        """The draft without missing photos and missing or unsearched clips, for any output to others."""
        videos = list_videos(self.library, self.draft.clips)
        clips = sorted(video["id"] for video in videos if not (video["missing"] or video["unsearched"]))
        draft = self.draft.with_slots(s for s in self.draft.slots if s.photo not in self.missing_photos)
        return replace(draft, clips=tuple(clips))

    @cached_property
    def uncertain_photos(self) -> set[int]:
        """Those of its photos that may show an excluded person who was not recognised in them."""
        shots = [slot.takes for slot in self.draft.slots]
        return find_uncertain_photos(self.library, shots).intersection(self.draft.photos)

    def photos(self) -> list[int]:
        """All that it is chosen from."""
        return [id for id, _ in self.source.memories(self.library, self.draft.photos)]

    def cameras(self) -> list[Row]:
        memories = self.source.memories(self.library, self.draft.photos)
        return _cameras(self.library, memories, frozenset(shifts_of(self.library).values()))

    def material(self, include_missing: bool = False) -> Material:
        """Edits set `include_missing`, so that a missing photo keeps its shot and its order in time."""
        return material_of(self.library, self.source, self.draft.photos, include_missing)


def new_story(
    library: Library,
    source: Source,
    length: int | None = None,
    untold: bool = False,
    method: Method = "social",
) -> Story:
    """If there is an open draft of it for this audience, that one: a double tap makes no second."""
    if (source.event, source.album, source.period, source.finds).count(None) != 3:
        raise Problem("Name either an event or an album.")
    title = library.events.get(source.event)["name"] if source.event is not None else ""
    if source.album is not None:
        library.albums.get(source.album)
    usual = _usual_length(limits_of(library.links.get(source.link))) if source.link else LENGTH
    if existing := _open_draft(library, source):
        return open_story(library, existing)
    material, length = material_of(library, source), length or usual
    draft = reselected(Draft(title=title, method=method), material, length)
    notice = describe_shortfall(draft, material, length)
    if not draft.slots:
        waiting = " Some are still being analysed." * bool(library.queue.progress()["waiting"])
        raise Problem(f"There is no photo here that could be shown.{waiting} {notice}".rstrip())
    unlearned = people_share(library, draft) - people_shift(library)
    draft = replace(draft, unlearned_share=unlearned, shortfall=length - len(draft.slots))
    with library.writing():
        if not (id := _open_draft(library, source)):
            if source.event:
                library.events.change(source.event, locked=True)
            first, last = source.period or (None, None)
            told = {"event": source.event, "album": source.album, "first_second": first, "last_second": last}
            id = library.stories.create(link=source.link, content=draft.encoded(), untold=untold, **told)
            if finds := source.finds:
                library.stories.change(id, search=finds.search)
                library.stories.add_finds(id, finds.photos, matches=True)
                library.stories.add_finds(id, finds.beside, matches=False)
            library.stories.change(id, notice=notice)
            library.stories.set_verdicts(id, draft.verdicts)
            announce(library, "draft.ready", id, len(draft.slots))
    return open_story(library, id)


def _open_draft(library: Library, source: Source) -> int | None:
    stories = library.stories.telling(source.event, source.album, source.period and source.period[0])
    if finds := source.finds:
        stories = [
            s
            for s in library.stories.of_search(finds.search)
            if _finds(library, s["id"], finds.search) == finds
        ]
    return next((s["id"] for s in stories if (s["state"], s["link"]) == ("draft", source.link)), None)


def _finds(library: Library, story: int, search: str) -> Finds:
    return Finds(
        search, library.stories.finds(story, matches=True), library.stories.finds(story, matches=False)
    )


@remembered(lambda cameras: sum(camera["photos"] for camera in cameras))
def _cameras(library: Library, memories: Memories, _shifts: object) -> list[Row]:
    return library.shifts.cameras([id for id, _ in memories])


def _usual_length(limits: Limits) -> int:
    return min(LENGTH, (limits.photos or LENGTH) * (THREAD if limits.threads else 1))


def open_story(library: Library, id: int, revision: int | None = None) -> Story:
    """Every read passes here, so a deletion, an exclusion or its lifting reaches a story in every case.

    With a `revision`, the story must be the one that the caller saw.
    """
    while True:
        changes = _find_changes(story := _stored(library, id))
        with suppress(Conflict):  # another request has just done the same
            if changes.unavailable_photos or changes.unavailable_clips:
                _remove_unavailable(story, changes)
            elif changes.restorable_photos or changes.restorable_clips:
                _restore_available(story, changes)
            else:
                break
    if revision is not None:
        check_revision(story.row, revision)
    return story


def check_revision(row: Row, revision: int) -> None:
    if row["revision"] != revision:
        raise Conflict("This story was changed elsewhere, so that was not saved. Look at it, and try again.")


def save(
    story: Story, draft: Draft, undoable: bool = True, notice: str = "", restore_approval: bool = False
) -> Story:
    """A change to the photos or the words takes an approval away.

    With `restore_approval`, it is approved if `draft` is an approved version that an exclusion changed.
    """
    library, row = story.library, story.row
    draft = discard_excluded(draft, draft.photos, ())  # an uncertain photo that the user has added again
    if draft == story.draft:
        return story
    with library.writing():
        check_revision(current := library.stories.get(story.id), row["revision"])
        state = current["state"] if draft.shown == story.draft.shown else "draft"
        if undoable:
            library.stories.remember(story.id, row["content"])
        elif current["state"] == "rejected":
            state = "rejected"
        elif restore_approval and draft.seal in story.draft.excluded.approved_hashes:
            state = story.get_approved_state()
        library.stories.change(
            story.id, content=draft.encoded(), revision=row["revision"] + 1, state=state, notice=notice
        )
        library.stories.set_verdicts(story.id, draft.verdicts)
        return _stored(library, story.id)


def people_share(library: Library, draft: Draft) -> float:
    photos = library.photos.described(draft.photos).values()
    return float(sum(photo["has_people"] for photo in photos) / max(1, len(photos)))


def _stored(library: Library, id: int) -> Story:
    row = library.stories.get(id)
    return Story(library, row, decode_draft(row["content"]))


def _find_changes(story: Story) -> LibraryChanges:
    library, draft = story.library, story.draft
    slots, clips = (*draft.slots, *draft.excluded.slots), {*draft.clips, *draft.excluded.clips}
    photos = frozenset(slot.photo for slot in slots)
    rows = library.photos.described(photos)
    barred = off_limits(library, [slot.takes for slot in slots])
    excluded = {slot.photo for slot in slots if not barred.isdisjoint((slot.photo, *slot.copies))}
    excluded |= {id for id, row in rows.items() if row["barred"]}
    if library.photos.bars([id for slot in slots for id in slot.takes])[1]:
        # An excluded person was recognised in this story, so they are probably in its uncertain photos too.
        pinned = {slot.photo for slot in slots if slot.pinned}
        excluded |= find_uncertain_photos(library, [slot.takes for slot in slots]) & photos - pinned
    if (finds := story.source.finds) and (bars := library.photos.bars(finds.beside))[0]:
        excluded |= _vetoed_from_beside(story, photos, *map(frozenset, bars))
    videos = {video["id"] for video in library.videos.among(clips)}
    return LibraryChanges(
        draft,
        deleted_photos=set(photos - rows.keys()),
        excluded_photos=excluded & rows.keys(),
        deleted_clips=clips - videos,
        excluded_clips=videos - {clip["id"] for clip in showable(library, videos)},
        timestamps={id: row["second"] for id, row in rows.items() if row["second"] is not None},
    )


@cached(LRUCache(1000), key=lambda story, *sets: (story.library.site.home, story.id, sets), lock=Lock())
def _vetoed_from_beside(story: Story, photos: frozenset[int], *_bars: frozenset[int]) -> frozenset[int]:
    """A slot lists only the takes that its search found, so this asks the material, which is slow."""
    return photos - material_of(story.library, story.source, photos, include_missing=True).shot_of.keys()


def _remove_unavailable(story: Story, changes: LibraryChanges) -> None:
    """Remove the deleted and excluded photos and clips, and replace the photos where that is safe."""
    photos, clips = changes.unavailable_photos, changes.unavailable_clips
    draft = exclude_content(story.draft, photos, clips, story.is_approved, changes.timestamps)
    draft = discard_excluded(draft, changes.deleted_photos, changes.deleted_clips)
    if photos:
        draft = refill_draft(story.library, draft, story.material(include_missing=True), photos)
    notice = describe_removal(changes, len(story.draft.slots) - len(draft.slots), story.is_approved)
    save(story, draft, undoable=False, notice=notice)


def _restore_available(story: Story, changes: LibraryChanges) -> None:
    """Restore what is no longer excluded, unless that would withdraw an approval given in the meantime."""
    photos, clips = changes.restorable_photos, changes.restorable_clips
    draft, notice = restore_content(story.draft, photos, clips, changes.timestamps), RESTORED_NOTICE
    if story.is_approved and draft.seal not in story.draft.excluded.approved_hashes:
        draft, notice = discard_excluded(story.draft, photos, clips), NOT_RESTORED_NOTICE
    save(story, draft, undoable=False, notice=notice, restore_approval=True)
