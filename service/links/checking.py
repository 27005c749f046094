"""Checking a live link. Nothing is posted, changed or stored, apart from a token that is renewed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice

from photoplay.analysis.picture.decode import UnreadablePicture, open_picture, upright_size
from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import Account, Context, Publisher, Source
from photoplay.connectors.accounts.records import Listing
from photoplay.connectors.errors import ServiceError, SignInAgain, reading_replies
from photoplay.connectors.net.oauth import Secrets
from photoplay.service.links.connection import StoredKeyring, http_for, reach_of
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

PAGES = 5


class RenewalDue(Exception):
    pass


class FixedKeyring(StoredKeyring):
    """A renewal could not be thrown away, since it may spend the stored token."""

    def renew(self, stale: Secrets, refresh: Callable[[Secrets], Secrets]) -> Secrets:
        if stale["token"].get("refresh_token") or stale["token"].get("expires_at"):
            raise RenewalDue
        raise SignInAgain("The server no longer accepts Photoplay's token.")


def check_link(library: Library, id: int, may_renew: bool = True) -> Row:
    """Raises `RenewalDue` where a token that may not be renewed has to be."""
    link, found = library.links.get(id), list[str]()
    kind, works = SERVICES[link["service"]], True
    try:
        keyring = (StoredKeyring if may_renew else FixedKeyring)(library.site.home, link)
        http = http_for(reach_of(library, link["local"]), keyring.current()["app"])
        with closing(kind(http, keyring)) as account, reading_replies():
            for sentence in _findings(account):
                found.append(sentence)
    except (ServiceError, UnreadablePicture) as error:
        found.append(str(error) if isinstance(error, ServiceError) else f"A photo came, but it is {error}.")
        works = False
    if works and issubclass(kind, Publisher):
        found.append("Posting was not tried.")
    about = {"id": id, "name": link["name"], "service": kind.NAME, "tested_against": kind.TESTED}
    return about | {"works": works, "found": list(map(printable, found))}


def _findings(account: Account) -> Iterator[str]:
    if seen := account.look():
        yield seen
    if isinstance(account, Source):
        yield from _sample(account, "Your photos", account.photos(None))
    if isinstance(account, Context):
        yield from _sample(account, "What you shared", account.shared(None))


def _sample(account: Account, what: str, listings: Iterator[Listing]) -> Iterator[str]:
    pages = list(islice(listings, PAGES))
    photos = [photo for page in pages for photo in page.photos]
    yield f"{what}: {len(photos)}{' or more' * (len(pages) == PAGES)}."
    yield from (f"Not read: {page.problem}" for page in pages if page.problem)
    if photos:
        with open_picture(account.fetch(photos[0])) as image:
            yield "One was fetched, of {} × {} pixels.".format(*upright_size(image))
