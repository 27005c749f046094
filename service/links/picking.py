"""Photos that the user picks at a service. They cannot be fetched again later, so they are kept."""

import json
import time
from contextlib import closing, suppress
from threading import Event
from typing import cast

from photoplay.connectors.accounts.protocols import Account, Picks
from photoplay.connectors.errors import GiveUp, RetryLater, ServiceError
from photoplay.service.errors import DiskFull, Problem
from photoplay.service.library.uploads import store_picture
from photoplay.service.links.connection import connected
from photoplay.service.links.downloads import downloads
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

POLL_PAUSE, RETRY_PAUSE = 3, 30
FETCHING = 6 * 3600  # seconds for which a choice is tried


def start_picking(library: Library, link: int, shared: bool = False) -> Row:
    """`shared` photos are context, and others are to be told."""
    with connected(library, link) as account:
        if not isinstance(account, Picks):
            raise Problem("That service has no picker.")
        picking = account.start_picking()
    for earlier in library.pickings.of_link(link):
        if earlier["total"] is None or earlier["problem"]:
            library.pickings.change(earlier["id"], expires_at=0, due_at=0, problem=None)
    where = {"remote_id": picking.id, "url": picking.url, "expires_at": time.time() + picking.seconds}
    return picking_details(library.pickings.get(library.pickings.create(link=link, shared=shared, **where)))


def picking_details(row: Row) -> Row:
    return row | {"fetched": len(json.loads(row["fetched"]))}


def tend_picking(library: Library, id: int, stop: Event) -> None:
    """A choice that has ended in trouble stays, with its reason, until the next is begun."""
    row = library.pickings.get(id)
    try:
        with connected(library, row["link"]) as account:
            if row["expires_at"] > time.time() and not _fetch(library, row, account, stop):
                library.pickings.change(id, due_at=time.time() + POLL_PAUSE)
                return
            with suppress(ServiceError):
                cast(Picks, account).end_picking(row["remote_id"])
    except RetryLater as error:
        library.pickings.change(id, due_at=time.time() + max(RETRY_PAUSE, error.after))
    except (ServiceError, DiskFull) as error:
        library.pickings.change(id, problem=printable(str(error)))
    else:
        row = library.pickings.get(id)
        if row["expires_at"] and (missing := (row["total"] or 0) - len(json.loads(row["fetched"]))):
            library.pickings.change(
                id, problem=f"{missing} of the photos could not be fetched. Pick them again."
            )
        else:
            library.pickings.delete(id)


def _fetch(library: Library, row: Row, account: Account, stop: Event) -> bool:
    """Whether the user has chosen."""
    if (photos := cast(Picks, account).picked(row["remote_id"])) is None:
        return False
    if row["total"] is None:
        library.pickings.change(row["id"], total=len(photos), expires_at=time.time() + FETCHING)
    fetched, album = json.loads(row["fetched"]), _album(library, row)
    with closing(downloads(account, ((p, p) for p in photos if p.key not in set(fetched)))) as results:
        for photo, download in results:
            if stop.is_set():
                raise RetryLater("Photoplay was stopped.")
            with suppress(GiveUp):
                stored, is_new = store_picture(library, album, printable(photo.name), download.result())
                if is_new and not row["shared"]:
                    library.arrivals.note(stored)
                library.pickings.change(row["id"], fetched=(fetched := [*fetched, photo.key]))
    return True


def _album(library: Library, row: Row) -> int:
    role, title = ("picked-shared", "Shared, picked at {}") if row["shared"] else ("picked", "Picked at {}")
    with library.writing():
        if own := [album["id"] for album in library.links.albums(row["link"]) if album["role"] == role]:
            return int(own[0])
        name = title.format(library.links.get(row["link"])["name"])
        return library.albums.create(name=name, link=row["link"], role=role, shared=row["shared"])
