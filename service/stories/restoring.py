"""Recording what an exclusion removes from a draft, and restoring it when the exclusion is lifted."""

from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from photoplay.service.stories.draft import MAX_CLIPS, MAX_LENGTH, Draft, ExcludedContent, Slot

MAX_SNAPSHOTS = 20  # of acts, and of approvals

Timestamps = Mapping[int, float]  # by photo; undated photos are absent


def exclude_content(
    draft: Draft, photos: Collection[int], clips: Collection[int], is_approved: bool, timestamps: Timestamps
) -> Draft:
    """Return `draft` with `photos` and `clips` moved into `draft.excluded`."""
    excluded = draft.excluded
    approved_hashes = [value for value in excluded.approved_hashes if value != draft.seal]
    if is_approved:
        approved_hashes.append(draft.seal)
    return replace(
        draft.with_slots(slot for slot in draft.slots if slot.photo not in photos),
        clips=tuple(clip for clip in draft.clips if clip not in clips),
        excluded=ExcludedContent(
            slots=(*excluded.slots, *(slot for slot in draft.slots if slot.photo in photos)),
            clips=(*excluded.clips, *(clip for clip in draft.clips if clip in clips)),
            order=tuple(slot.photo for slot in _merge_slots(draft, timestamps)),
            acts=(*excluded.acts, {slot.photo: slot.act for slot in draft.slots})[-MAX_SNAPSHOTS:],
            approved_hashes=tuple(approved_hashes[-MAX_SNAPSHOTS:]),
        ),
    )


def restore_content(
    draft: Draft, photos: Collection[int], clips: Collection[int], timestamps: Timestamps
) -> Draft:
    """Return `draft` with the excluded `photos` and `clips` back, and without their unpinned replacements.

    Those that would exceed `MAX_LENGTH` or `MAX_CLIPS` are discarded.
    """
    merged_slots = _merge_slots(draft, timestamps)
    superseded = _find_replacements(merged_slots, photos)
    retained = set(draft.photos) - superseded
    returning = [slot.photo for slot in merged_slots if slot.photo in photos and slot.photo not in superseded]
    retained.update(returning[: MAX_LENGTH - len(retained)])
    slots = [
        replace(slot, replaces=None) if slot.replaces in photos else slot
        for slot in merged_slots
        if slot.photo in retained
    ]
    restored = replace(
        draft.with_slots(_restore_acts(slots, draft.excluded.acts) if returning else slots),
        clips=tuple(sorted([*draft.clips, *clips][:MAX_CLIPS])),
        excluded=replace(draft.excluded, order=tuple(slot.photo for slot in merged_slots)),
    )
    return discard_excluded(restored, {*photos, *superseded}, clips)


def discard_excluded(draft: Draft, photos: Collection[int], clips: Collection[int]) -> Draft:
    """Return `draft` without `photos` and `clips` in `draft.excluded`, so that they are never restored."""
    excluded = replace(
        draft.excluded,
        slots=tuple(slot for slot in draft.excluded.slots if slot.photo not in photos),
        clips=tuple(clip for clip in draft.excluded.clips if clip not in clips),
    )
    return replace(draft, excluded=excluded if excluded.slots or excluded.clips else ExcludedContent())


def _merge_slots(draft: Draft, timestamps: Timestamps) -> list[Slot]:
    """Return the current slots in their order, with each excluded slot after its recorded predecessor."""
    order, slots = draft.excluded.order, list(draft.slots)
    excluded_slots = {slot.photo: slot for slot in draft.excluded.slots if slot.photo not in draft.photos}
    blocks = SequenceMatcher(None, order, draft.photos, autojunk=False).get_matching_blocks()
    anchors = {photo for block in blocks for photo in order[block.a : block.a + block.size]}

    def precedes(index: int, photo: int) -> bool:
        """Whether `slots[index]`, which was added or moved after the exclusion, stays before `photo`."""
        other = slots[index].photo
        if slots[index].moved:
            return any(not later.moved for later in slots[index:])
        return other in timestamps and photo in timestamps and timestamps[other] < timestamps[photo]

    index = 0
    for photo in order:
        if photo in anchors:
            index = max(index, [slot.photo for slot in slots].index(photo) + 1)
        elif photo in excluded_slots:
            while index < len(slots) and slots[index].photo not in anchors and precedes(index, photo):
                index += 1
            slots.insert(index, excluded_slots[photo])
            index += 1
    return slots


def _find_replacements(slots: Sequence[Slot], photos: Collection[int]) -> set[int]:
    """Return the unpinned photos in `slots` that replace one of `photos`, directly or transitively."""
    replacements: set[int] = set()
    while photos := {s.photo for s in slots if s.replaces in photos and not s.pinned} - replacements:
        replacements |= photos
    return replacements


def _restore_acts(slots: Sequence[Slot], snapshots: Sequence[Mapping[int, int]]) -> list[Slot]:
    """Apply the snapshot whose photos differ least from `slots`. Others join their predecessor's act."""
    photos = {slot.photo for slot in slots}
    acts = min(reversed(snapshots), key=lambda snapshot: len(snapshot.keys() ^ photos))
    restored: list[Slot] = []
    for slot in slots:
        restored.append(replace(slot, act=acts.get(slot.photo, restored[-1].act if restored else 1)))
    return restored
