"""A post's pictures, and the address at which a service that takes no bytes comes for them."""

import hmac
from contextlib import suppress

from photoplay.analysis.memory import decode_scope
from photoplay.analysis.picture.decode import UnreadablePicture
from photoplay.connectors.accounts.records import Picture, decode_photo
from photoplay.connectors.errors import RetryLater
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.export.pictures import fitted
from photoplay.service.library.originals import original_reader
from photoplay.service.links.connection import limits_of
from photoplay.service.posting.plan import Item, decode_plan
from photoplay.service.stories.drafting import open_story
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound, Row
from photoplay.storage.secret import derived_key


class OriginalUnavailableError(RetryLater):
    """A photo's original is missing or unreadable. The message names the file."""


def picture_of(library: Library, post: Row, item: Item) -> Picture:
    limits = limits_of(library.links.get(post["link"]))
    photo, read = library.photos.get(item.photo), original_reader(library, item.photo)

    @decode_scope()
    def jpeg() -> bytes:
        try:
            return fitted(read(), item.frame, limits.image_side, limits.image_bytes)
        except (UnreadableFile, UnreadablePicture) as error:
            raise OriginalUnavailableError(f"Cannot read {photo['name']}: {error}.") from error

    there = [file for file in library.remote.of_photo(item.photo) if file["link"] == post["link"]]
    key = decode_photo(there[0]["remote"]).key if there else None
    path = f"/p/{library.user}/{post['id']}/{_token(library.site, post)}/{item.number}.jpg"
    url = library.preferences.mine()["address"] + path if limits.fetches else ""
    return Picture(item.number, item.alt, photo["taken_at"], item.focus, key, jpeg, item.caption, url)


def is_as_approved(library: Library, post: Row) -> bool:
    """Its story has had no edit, veto or rejection since."""
    with suppress(NotFound):
        story = open_story(library, post["story"])
        return story.draft.seal == decode_plan(post["plan"]).seal and bool(
            story.is_approved or post["is_draft"]
        )
    return False


def fetched_picture(site: Site, user: int, id: int, token: str, number: int) -> bytes:
    """Only while that post is on its way. Every other request gets the same answer."""
    with suppress(NotFound, OriginalUnavailableError):
        post = (library := site.library(user)).posts.get(id)
        is_open = post["state"] == "sending" and not post["cancelled"]
        if (
            is_open
            and hmac.compare_digest(token.encode(), _token(site, post).encode())
            and is_as_approved(library, post)
        ):
            for item in decode_plan(post["plan"]).items:
                if item.number != number or library.photos.get(item.photo)["missing"]:
                    continue
                if (picture := picture_of(library, post, item)).url:
                    return picture.jpeg()
    raise NotFound("There is nothing at this address.")


def _token(site: Site, post: Row) -> str:
    return derived_key(site.home, f"pictures {post['key']}").hex()[:32]
