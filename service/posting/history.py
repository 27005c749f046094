"""Which photos a remote account has already received."""

from collections.abc import Collection, Iterable
from typing import Literal, cast

from photoplay.service.library.describing import embeddings
from photoplay.service.library.duplicates import match_duplicates
from photoplay.service.stories.remembering import remembered
from photoplay.storage.library import Library

Status = Literal["posted", "sending", "in_doubt"]
STATUS_PRECEDENCE: tuple[Status, ...] = ("posted", "sending", "in_doubt")


def find_posted_photos(library: Library, link_id: int, photo_ids: Collection[int]) -> frozenset[int]:
    """Return those of `photo_ids` that would be repeats at the account of `link_id`."""
    return frozenset(get_post_statuses(library, link_id, photo_ids))


def get_post_statuses(
    library: Library, link_id: int, photo_ids: Collection[int], except_post_id: int | None = None
) -> dict[int, Status]:
    """Return the status at the account of `link_id` of each of `photo_ids` that has one.

    A duplicate has the status of the photo that it duplicates. The post `except_post_id` is ignored.
    """
    rows = cast(list[tuple[int, Status]], library.posts.history.list_statuses(link_id, except_post_id))
    statuses = dict(sorted(rows, key=lambda row: STATUS_PRECEDENCE.index(row[1]), reverse=True))
    if not statuses:
        return {}
    matches = _match_posted(library, frozenset(photo_ids), frozenset(statuses), library.photos.version())
    return {id: statuses[matches.get(id, id)] for id in photo_ids if id in statuses or id in matches}


def select_strongest_status(statuses: Iterable[Status]) -> Status | None:
    return min(statuses, key=STATUS_PRECEDENCE.index, default=None)


@remembered(len)
def _match_posted(
    library: Library, photo_ids: frozenset[int], posted_ids: frozenset[int], _version: int
) -> dict[int, int]:
    reference_ids = sorted(posted_ids)
    return match_duplicates(library, photo_ids, reference_ids, embeddings(library, reference_ids))
