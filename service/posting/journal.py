"""How far a post has got. Each step is written down before the next begins."""

import msgspec

from photoplay.connectors.accounts.records import Receipt
from photoplay.storage.library import Library


class Journal(msgspec.Struct):
    """It is stored as JSON, so a new field needs a default."""

    uploads: dict[int, tuple[str, float]] = {}  # by the picture's number, each with its time
    receipts: list[Receipt] = []  # of the parts that have arrived
    tried_at: float | None = None  # when the next part was first sent; it may have arrived
    staged: str = ""  # for the next part
    in_doubt: bool = False  # only the user can say whether it has
    said_arrived: bool = False  # by them

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


def decode_journal(stored: str) -> Journal:
    return msgspec.json.decode(stored, type=Journal)


def posted_ids(library: Library, link: int) -> set[str]:
    """Return the remote ids of Photoplay's own posts at the account, including those of earlier links."""
    posts = (post for post in library.posts.of_link(link) if post["state"] in ("sending", "sent"))
    return {
        id
        for post in posts
        for sent in decode_journal(post["journal"]).receipts
        for id in (sent.id, *sent.photos)
    }.union(library.posts.history.list_remote_ids(link))
