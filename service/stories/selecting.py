"""Choosing photos around what the user has already decided."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from msgspec import structs

from photoplay.analysis.picture.crop import focus_of
from photoplay.analysis.selection.allure import allure_of
from photoplay.analysis.story import compose
from photoplay.service.stories.draft import Draft, Slot
from photoplay.service.stories.material import Material, id_of, without
from photoplay.service.stories.uncertain_photos import find_unsafe_replacements
from photoplay.storage.library import Library


def reselected(
    draft: Draft,
    material: Material,
    length: int,
    fixed: Collection[int] = (),
    kept: Collection[int] = (),
    withheld: Collection[int] = (),
) -> Draft:
    """Pinned, missing and `fixed` photos stay, and `kept` ones stay if they fit. The user's order is kept.

    Shots that were posted to the audience are used only to reach `length`, their other takes first.
    """
    posted_shots = {material.shot_of[id] for id in material.posted_photos}
    posted_takes = {id for id, shot in material.shot_of.items() if shot in posted_shots}
    protected = {*fixed, *kept, *(slot.photo for slot in draft.slots if slot.pinned)}
    for avoided in (posted_takes, set(material.posted_photos)):
        if avoided := avoided.difference(protected, material.missing_photos, withheld):
            draft = _select_slots(draft, material, length, fixed, kept, {*withheld, *avoided})
            if len(draft.slots) >= length:
                return draft
            fixed = draft.photos
    return _select_slots(draft, material, length, fixed, kept, withheld)


def _select_slots(
    draft: Draft,
    material: Material,
    length: int,
    fixed: Collection[int],
    kept: Collection[int],
    withheld: Collection[int],
) -> Draft:
    staying = {*fixed, *(s.photo for s in draft.slots if s.pinned or s.photo in material.missing_photos)}
    withheld = {*withheld, *(material.missing_photos | material.uncertain_photos).difference(staying, kept)}
    present = {material.shot_of.get(photo) for photo in (*staying, *kept)}
    refused = {material.shot_of.get(photo) for photo in draft.removed} - present
    picks = {}
    if shots := without((shot for shot in material.event.shots if shot not in refused), withheld):
        taste = material.taste
        if draft.people_share is not None:
            taste = replace(taste, face_ratio=draft.people_share)
        length -= len(staying - material.shot_of.keys())
        event = replace(material.event, shots=shots)
        given = material.photos(staying), material.photos(kept)
        story = compose(event, taste, max(1, length), *given, draft.method)
        picks = {id_of(pick.photo): pick for pick in story.picks}

    slots = []
    for slot in draft.slots:
        if pick := picks.pop(slot.photo, None):
            reason = slot.reason if slot.photo in staying or slot.photo in kept else pick.reason
            slots.append(structs.replace(slot, act=slot.act if slot.moved else pick.act, reason=reason))
        elif slot.photo in staying:
            slots.append(structs.replace(slot, moved=True))
    retained = {slot.photo for slot in slots}
    inherited = (slot.replaces for slot in draft.slots if slot.replaces and slot.photo not in retained)
    for photo, pick in picks.items():
        slot = structs.replace(
            slot_for(photo, pick.act, pick.reason, material), replaces=next(inherited, None)
        )
        slots.insert(place_in_time(slots, photo, material), slot)
    return draft.with_slots(slots)


def refill_draft(library: Library, draft: Draft, material: Material, removed_photos: Sequence[int]) -> Draft:
    """Return `draft` with at most one new photo for each of `removed_photos`, marked as its replacement."""
    withheld = {*removed_photos, *(slot.photo for slot in draft.excluded.slots)}
    withheld |= find_unsafe_replacements(library, [shot.takes for shot in material.event.shots])
    withheld.difference_update(draft.photos)
    length = len(draft.slots) + len(removed_photos)
    refilled = reselected(draft, material, length, fixed=draft.photos, withheld=withheld)
    replaced = iter(removed_photos)
    return refilled.with_slots(
        slot if slot.photo in draft.photos else structs.replace(slot, replaces=next(replaced))
        for slot in refilled.slots
    )


def shortened(draft: Draft, material: Material, length: int) -> Draft:
    """It gains no photo."""
    return reselected(
        draft, material, length, kept=draft.photos, withheld=material.shot_of.keys() - draft.photos
    )


def slot_for(id: int, act: int, reason: str, material: Material) -> Slot:
    [photo] = material.photos([id])
    features = photo.features
    takes, copies = material.files(material.shot_of[id].takes), material.files([photo])
    return Slot(id, act, reason, takes, allure_of(features), focus=focus_of(features)[1], copies=copies)


def place_in_time(slots: Sequence[Slot], photo: int, material: Material) -> int:
    """Among the slots that the user has not moved, so that their opening and their finale stay."""
    numbers = {
        index: material.shot_of[slot.photo].number
        for index, slot in enumerate(slots)
        if not slot.moved and slot.photo in material.shot_of
    }
    earlier = [index for index, number in numbers.items() if number <= material.shot_of[photo].number]
    return earlier[-1] + 1 if earlier else min(numbers, default=len(slots))
