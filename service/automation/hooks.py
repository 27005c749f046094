"""Webhooks that come in. A call only prompts Photoplay to look: nothing in its body is believed."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import cast

from photoplay.connectors import webhooks
from photoplay.connectors.accounts.protocols import Calls
from photoplay.connectors.errors import ServiceError
from photoplay.service.errors import Conflict, Forbidden, Problem
from photoplay.service.links.connection import connected
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row


def add_hook(library: Library, name: str, link: int | None = None) -> Row:
    """The only time that its secret is seen. With a `link`, it is registered at that account."""
    name = name or (library.links.get(link)["name"] if link else "Webhook")
    secret = webhooks.new_secret()
    id = library.hooks.create(name=name, secrets=library.site.vault.seal(secret))
    hook = _described(library, library.hooks.get(id))
    try:
        if link:
            with connected(library, link) as account:
                if not isinstance(account, Calls):
                    raise Problem("That service sends no webhooks.")
                remote_id = account.add_webhook(hook["url"], webhooks.SECRET_HEADER, secret)
            library.hooks.change(id, link=link, remote_id=remote_id)
    except Exception:
        library.hooks.delete(id)
        raise
    return hook | {"link": link, "secret": secret}


def remove_hook(library: Library, id: int) -> None:
    hook = library.hooks.get(id)
    library.hooks.delete(id)
    if hook["link"]:
        with suppress(ServiceError), connected(library, hook["link"]) as account:  # its calls will be refused
            cast(Calls, account).remove_webhook(hook["remote_id"])


def all_hooks(library: Library) -> list[Row]:
    return [_described(library, hook) for hook in library.hooks.all()]


def _described(library: Library, hook: Row) -> Row:
    return hook | {"url": f"{library.preferences.mine()['address']}/api/v1/hooks/{hook['id']}/call"}


def receive(site: Site, id: int, headers: Mapping[str, str], body: bytes) -> None:
    """A hook that does not exist gets the answer of a wrong secret."""
    try:
        if not (hook := site.hook(id)):
            raise webhooks.Forged
        message = webhooks.verify(site.vault.open(hook["secrets"]), headers, body)
    except webhooks.Forged as error:
        raise Forbidden("The signature or the secret is missing, wrong or too old.") from error
    library = site.library(hook["user"])
    with library.writing():
        if message and not library.hooks.is_new(id, message):
            raise Conflict("That message has been received before.")
        library.hooks.change(id, called_at=time.time())
        library.preferences.note_call()
