"""The deletions and exclusions in the library that concern one draft, and the notices about them."""

from dataclasses import dataclass

from photoplay.service.stories.draft import Draft
from photoplay.service.stories.material import Material
from photoplay.service.stories.restoring import Timestamps
from photoplay.service.text import counted

RESTORED_NOTICE = "What had been taken out may be shown again, and is back."
NOT_RESTORED_NOTICE = (
    "What had been taken out may be shown again. The story stays as you have approved it since. "
    "A photo that you add again has its caption."
)


@dataclass(frozen=True)
class LibraryChanges:
    """The sets cover the current content of `draft` and that in `draft.excluded`."""

    draft: Draft
    deleted_photos: set[int]
    excluded_photos: set[int]
    deleted_clips: set[int]
    excluded_clips: set[int]
    timestamps: Timestamps

    @property
    def unavailable_photos(self) -> list[int]:
        return [id for id in self.draft.photos if id in self.deleted_photos or id in self.excluded_photos]

    @property
    def unavailable_clips(self) -> set[int]:
        return (self.deleted_clips | self.excluded_clips).intersection(self.draft.clips)

    @property
    def restorable_photos(self) -> set[int]:
        return {slot.photo for slot in self.draft.excluded.slots} - self.deleted_photos - self.excluded_photos

    @property
    def restorable_clips(self) -> set[int]:
        return set(self.draft.excluded.clips) - self.deleted_clips - self.excluded_clips


def describe_removal(changes: LibraryChanges, unfilled_count: int, was_approved: bool) -> str:
    """Return the notice for a story that lost content and is `unfilled_count` photos shorter."""
    sentences = []
    if subject := _describe_content(changes.draft, changes.deleted_photos, changes.deleted_clips):
        sentences.append(
            f"{subject} taken out, being deleted from the library, alone or with an album or an account."
        )
    if subject := _describe_content(changes.draft, changes.excluded_photos, changes.excluded_clips):
        sentences.append(
            f"{subject} taken out, being rejected, set to “never show” or likely to show someone who is. "
            "Lifting that restores the story."
        )
    if replacement_count := len(changes.unavailable_photos) - unfilled_count:
        sentences.append(f"Look at the {counted(replacement_count, 'marked replacement')}.")
    if unfilled_count:
        sentences.append(
            f"The story is {counted(unfilled_count, 'photo')} shorter, since no other photo is safe to use."
        )
    if was_approved:
        sentences.append("The story needs approving again.")
    return " ".join(sentences)


def describe_shortfall(draft: Draft, material: Material, requested_length: int) -> str:
    """Return the notice for a `draft` that an exclusion keeps below `requested_length`, or else ""."""
    omitted = material.uncertain_photos.difference(draft.photos)
    if not omitted or len(draft.slots) >= requested_length:
        return ""
    return (
        f"Left out, since they may show someone who is set to “never show”: {counted(len(omitted), 'photo')}."
    )


def _describe_content(draft: Draft, photos: set[int], clips: set[int]) -> str:
    """Return a phrase such as "2 photos and 1 clip were" for those in `draft`, or "" if there are none."""
    counts = {"photo": len(photos.intersection(draft.photos)), "clip": len(clips.intersection(draft.clips))}
    subject = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return subject and f"{subject} {'was' if sum(counts.values()) == 1 else 'were'}"
