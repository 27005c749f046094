"""The user's edits. Each is one step that can be undone, and each survives a new selection."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from photoplay.analysis.selection.alternatives import Relation, related_rows
from photoplay.analysis.selection.board import Board
from photoplay.analysis.selection.methods import Method
from photoplay.service.cameras import parse_shift
from photoplay.service.errors import Conflict, Problem
from photoplay.service.library.albums import change_photo
from photoplay.service.library.clocks import set_shift
from photoplay.service.stories.changes import describe_shortfall
from photoplay.service.stories.draft import Draft, Slot, decode_draft
from photoplay.service.stories.drafting import LENGTH, MAX_LENGTH, Story, check_revision, open_story, save
from photoplay.service.stories.material import Material, id_of, material_of
from photoplay.service.stories.selecting import place_in_time, refill_draft, reselected, shortened, slot_for
from photoplay.storage.library.store import NotFound

ALTERNATIVES = 12  # of each relation


def alternatives(story: Story, photo: int) -> dict[Relation, list[int]]:
    story.draft.index_of(photo)
    material = story.material(include_missing=True)
    return related_photos(material, story.draft.photos, photo, ALTERNATIVES, len(story.draft.slots))


def related_photos(
    material: Material, present: Sequence[int], photo: int, most: int, length: int
) -> dict[Relation, list[int]]:
    """`length` is that of a story whose acts count as related."""
    if photo not in material.shot_of:
        return {}
    board = Board(material.event, material.taste, length, material.photos(present))
    related = related_rows(board, board.photos.index(material.photos([photo])[0]))
    return {
        name: [id for row in rows if (id := id_of(board.photos[row])) not in material.uncertain_photos][:most]
        for name, rows in related.items()
    }


def swap(story: Story, photo: int, replacement: int) -> Story:
    """The new photo takes the old one's place, caption and role as cover. Alt text goes only to a retake."""
    draft, slots, old, new = story.draft, list(story.draft.slots), photo, replacement
    index = draft.index_of(old)
    slot, _ = _chosen(story, new)
    is_retake = old in slot.takes
    slots[index] = replace(slot, act=slots[index].act, moved=slots[index].moved or not is_retake)
    draft = replace(
        draft.with_slots(slots),
        removed=(*(other for other in draft.removed if other != new), old),
        chosen_cover=new if draft.chosen_cover == old else draft.chosen_cover,
        captions=_passed_on(draft.captions, old, new),
        alts=_passed_on(draft.alts, old, new) if is_retake else draft.alts,
    )
    return save(story, draft)


def add(story: Story, photo: int) -> Story:
    """At its place in time, in the act of the nearer neighbour."""
    draft, slots = story.draft, list(story.draft.slots)
    if len(slots) >= MAX_LENGTH:
        raise Problem(f"A story holds at most {MAX_LENGTH} photos.")
    slot, material = _chosen(story, photo)
    index = place_in_time(slots, photo, material)

    def distance(neighbour: Slot) -> float:
        theirs = material.shot_of.get(neighbour.photo)
        return abs(theirs.second - material.shot_of[photo].second) if theirs else float("inf")

    nearest = min(slots[max(0, index - 1) : index + 1], key=distance, default=slot)
    slots.insert(index, replace(slot, act=nearest.act))
    return save(
        story, replace(draft.with_slots(slots), removed=tuple(p for p in draft.removed if p != photo))
    )


def remove(story: Story, photo: int) -> Story:
    draft = story.draft
    draft.index_of(photo)
    rest = draft.with_slots(slot for slot in draft.slots if slot.photo != photo)
    return save(story, replace(rest, removed=(*draft.removed, photo)))


def change_slot(
    story: Story,
    photo: int,
    pinned: bool | None = None,
    caption: str | None = None,
    alt: str | None = None,
    position: int | None = None,
) -> Story:
    """Writing about a photo or moving it pins it. `position` counts from 1."""
    draft = story.draft
    index = draft.index_of(photo)
    if caption is not None:
        draft = replace(draft, captions=draft.captions | {photo: caption})
    if alt is not None:
        draft = replace(draft, alts=draft.alts | {photo: alt})
    if position is not None and (target := min(position, len(draft.slots)) - 1) != index:
        slots = list(draft.slots)
        act = slots[target].act
        slots.insert(target, replace(slots.pop(index), act=act, moved=True))
        draft = draft.with_slots(slots)
    if pinned is not None or draft.shown != story.draft.shown:
        draft = draft.with_slot(photo, pinned=pinned is not False)
    return save(story, draft)


def change_story(story: Story, title: str | None = None, cover: int | None = None) -> Story:
    draft = story.draft if title is None else replace(story.draft, title=title)
    if cover is not None:
        draft = replace(draft.with_slot(cover, pinned=True), chosen_cover=cover)
    return save(story, draft)


def adjust(story: Story, length: int | None = None, people_share: float | None = None) -> Story:
    """The sliders. A longer story keeps every photo, and a shorter one gains none."""
    draft, photos = story.draft, story.draft.photos
    draft = replace(draft, shortfall=0) if length else draft
    length = length or len(photos) or LENGTH
    material = story.material(include_missing=True)
    if people_share is not None:
        if draft.method == "salient":
            raise Problem("The salient method has no share of people photos. Choose another method first.")
        draft = reselected(replace(draft, people_share=people_share), material, length, kept=photos)
    elif length >= len(photos):
        draft = reselected(draft, material, length, fixed=photos)
    else:
        draft = shortened(draft, material, length)
    return save(story, draft, notice=describe_shortfall(draft, material, length))


def regenerate(story: Story, method: Method | None = None) -> Story:
    """Choose afresh from the event as it is now, and with the taste as it is now."""
    draft, notice = _afresh(story, replace(story.draft, method=method or story.draft.method))
    return save(story, draft, notice=notice)


def replace_uncertain_photos(story: Story) -> Story:
    """Replace the unpinned photos that may show an excluded person, or else shorten the story."""
    draft, material = story.draft, story.material(include_missing=True)
    photos = [slot.photo for slot in draft.slots if slot.photo in story.uncertain_photos and not slot.pinned]
    if not photos:
        return story
    remaining = draft.with_slots(slot for slot in draft.slots if slot.photo not in photos)
    refilled = refill_draft(story.library, remaining, material, photos)
    return save(story, refilled, notice=describe_shortfall(refilled, material, len(draft.slots)))


def set_clock(story: Story, camera: str, shift: str) -> Story:
    """The story is put in its new order, and chosen afresh."""
    set_shift(story.library, story.photos(), camera, parse_shift(shift))
    draft, shot_of = story.draft, story.material(include_missing=True).shot_of
    slots = list(draft.slots)
    places = [index for index, slot in enumerate(slots) if not slot.moved and slot.photo in shot_of]
    for index, slot in zip(
        places, sorted((slots[i] for i in places), key=lambda s: shot_of[s.photo].number), strict=True
    ):
        slots[index] = slot
    draft, notice = _afresh(story, draft.with_slots(slots))
    return save(story, draft, undoable=False, notice=notice)


def catch_up(story: Story, arrived: int) -> Story:
    """Late photos get their chance, and every edit stays."""
    length = min(MAX_LENGTH, len(story.draft.slots) + story.draft.shortfall)
    draft = reselected(story.draft, story.material(include_missing=True), length)
    if draft.photos == story.draft.photos:
        return story
    notice = f"Updated, since {arrived} more {'photo has' if arrived == 1 else 'photos have'} arrived."
    return save(story, replace(draft, shortfall=max(0, length - len(draft.slots))), notice=notice)


def exclude_photo(story: Story, photo: int) -> Story:
    """Exclude `photo` from every story, as a step that `undo` reverts in this one."""
    library = story.library
    story.draft.index_of(photo)
    with library.writing():
        check_revision(library.stories.get(story.id), story.row["revision"])
        library.stories.remember(story.id, story.row["content"], excluded_photo=photo)
        change_photo(library, photo, hidden=True)
    return open_story(library, story.id)


def undo(story: Story) -> Story:
    library = story.library
    with library.writing():
        if not (version := library.stories.last_version(story.id)):
            raise Conflict("There is nothing to undo.")
        library.stories.forget_version(version["id"])
        if photo := version["excluded_photo"]:
            with suppress(NotFound):  # deleted since
                change_photo(library, photo, hidden=False)
        notice = "The photo is back, and is no longer set to “never show”." if photo else ""
        draft = decode_draft(version["content"])
        save(story, draft, undoable=False, notice=notice, restore_approval=bool(photo))
    return open_story(library, story.id)


def _afresh(story: Story, draft: Draft) -> tuple[Draft, str]:
    """Return the new draft and its notice."""
    retained = [slot.photo for slot in draft.slots if slot.pinned or slot.photo in story.missing_photos]
    material = material_of(story.library, story.source, also=retained, include_missing=True)
    if material.shot_of.keys() <= material.missing_photos:
        raise Problem("There are no other photos to choose from.")
    draft = reselected(draft, material, length := len(draft.slots) or LENGTH)
    return draft, describe_shortfall(draft, material, length)


def _chosen(story: Story, id: int) -> tuple[Slot, Material]:
    """Any photo of the library. Choosing a document brings it back."""
    library = story.library
    photo = library.photos.get(id)
    if id in story.draft.photos:
        raise Conflict("That photo is in the story already.")
    if not photo["kind"]:
        raise Problem("That photo has not been analysed.")
    if photo["missing"]:
        raise Problem("That photo’s file is missing. It can be added when the file is back.")
    if photo["kind"] != "photo":
        library.photos.change(id, kept=True)
    material = material_of(library, story.source, also=[*story.draft.photos, id], include_missing=True)
    if id not in material.shot_of:
        raise Problem("That photo is marked as rejected, or it or someone in it is set to “never show”.")
    return replace(slot_for(id, 1, "You chose this one.", material), chosen=True, pinned=True), material


def _passed_on(words: Mapping[int, str], old: int, new: int) -> dict[int, str]:
    return {**words, new: words[old]} if words.get(old) and not words.get(new) else dict(words)
