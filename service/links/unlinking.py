"""Unlinking an account."""

from contextlib import closing, suppress
from threading import Event
from typing import cast

from photoplay.connectors.accounts.protocols import Publisher
from photoplay.connectors.errors import ServiceError, reading_replies
from photoplay.service.library.removal import delete_album
from photoplay.service.links.connection import account_of, revoke
from photoplay.service.posting.sending import Sending
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound

DRAFTS_REMAIN = "Photoplay could not remove its drafts from that account. Delete them there yourself."


def unlink(library: Library, link_id: int) -> str:
    """Delete the link and its synced albums. Albums of picked photos stay, since those exist only here.

    Returns what the user still has to do at the service, or an empty string.
    """
    drafts_remain = not _withdraw_drafts(library, link_id)
    manual_steps = revoke(library, link_id)
    library.links.change(link_id, signed_out=True)
    for album_id in library.links.list_synced_album_ids(link_id):
        with suppress(NotFound):
            delete_album(library, album_id)
    with library.writing():
        library.links.detach_picked_albums(link_id)
        library.links.delete(link_id)
    library.site.erase_deleted()
    return f"{DRAFTS_REMAIN} {manual_steps}".strip() if drafts_remain else manual_steps


def _withdraw_drafts(library: Library, link_id: int) -> bool:
    """Return whether all drafts were removed. After unlinking, no exclusion could reach them."""
    link = library.links.get(link_id)
    if not (drafts := [post for post in library.posts.of_link(link_id) if post["is_draft"]]):
        return True
    try:
        with closing(account_of(library, link)()) as account, reading_replies():
            for post in drafts:
                with suppress(NotFound):  # the post job has withdrawn it meanwhile
                    Sending(library, post, cast(Publisher, account), Event()).withdraw()
    except ServiceError:
        return False
    return True
