"""Recording the photos that a post sends, and finding those that it would send a second time."""

from collections.abc import Sequence

from photoplay.service.posting.history import get_post_statuses, select_strongest_status
from photoplay.service.posting.journal import Journal
from photoplay.service.posting.plan import Item, Plan
from photoplay.service.stories.draft import decode_draft
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

STATUS_LABELS = {
    "posted": "Already posted there",
    "sending": "Already on the way there",
    "in_doubt": "Perhaps already posted there",
}


def find_repeats(
    library: Library, link_id: int, story_id: int | None, items: Sequence[Item], except_post_id: int | None
) -> list[Row]:
    """Return the photo id, number and status of each of `items` that the account may already have."""
    duplicate_ids = _get_duplicate_ids(library, story_id)
    groups = {item: {item.photo, *duplicate_ids.get(item.photo, ())} for item in items}
    statuses = get_post_statuses(library, link_id, set[int]().union(*groups.values()), except_post_id)
    return [
        {"photo": item.photo, "number": item.number, "status": status}
        for item, group in groups.items()
        if (status := select_strongest_status(statuses[id] for id in group if id in statuses))
    ]


def describe_repeats(repeats: Sequence[Row]) -> list[str]:
    """Return one sentence for each status in `repeats`, such as "Already posted there: photos 1, 4."."""
    sentences = []
    for status, label in STATUS_LABELS.items():
        if numbers := [str(repeat["number"]) for repeat in repeats if repeat["status"] == status]:
            sentences.append(f"{label}: {'photo' if len(numbers) == 1 else 'photos'} {', '.join(numbers)}.")
    return sentences


def record_progress(library: Library, post: Row, plan: Plan, journal: Journal, is_album: bool) -> None:
    """Update the history of the post's account from `journal`, in the transaction that stores `journal`.

    The part being sent is in doubt. With `is_album`, so is each upload, which can be visible at once.
    """
    history, sent_count = library.posts.history, len(journal.receipts)
    attempted_count = sent_count + 1 if journal.tried_at or journal.said_arrived else sent_count
    exposed = {item.number: item.photo for part in plan.parts[:attempted_count] for item in part.items}
    if is_album:
        exposed |= {item.number: item.photo for item in plan.items if item.number in journal.uploads}
    recorded_numbers = history.list_numbers(post["id"])
    history.delete_items(post["id"], recorded_numbers - exposed.keys())
    duplicate_ids = _get_duplicate_ids(library, library.posts.get(post["id"])["story"])
    for number in exposed.keys() - recorded_numbers:
        history.add_item(post, number, exposed[number], duplicate_ids.get(exposed[number], ()))
    for part, receipt in zip(plan.parts, journal.receipts, strict=False):
        # An id that is a directory path contains the story's title, and no listing refers to it.
        remote_ids = [id for id in (receipt.id, *receipt.photos) if not id.startswith("/")]
        history.mark_posted(post["id"], [item.number for item in part.items], remote_ids)


def _get_duplicate_ids(library: Library, story_id: int | None) -> dict[int, tuple[int, ...]]:
    """Return the duplicates that selection found within the event, by photo id."""
    if story_id is None:
        return {}
    return {slot.photo: slot.copies for slot in decode_draft(library.stories.get(story_id)["content"]).slots}
