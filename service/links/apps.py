"""The apps that the owner registers at services, and the webhook that each service has for its app."""

import time
from collections.abc import Mapping
from contextlib import closing, suppress

import msgspec

from photoplay.connectors.accounts import APPS, SERVICES
from photoplay.connectors.accounts.protocols import Account, CallsApp
from photoplay.connectors.accounts.records import App
from photoplay.connectors.errors import reading_replies
from photoplay.connectors.net.addresses import Reach, check_address, web_address
from photoplay.connectors.net.oauth import Secrets
from photoplay.connectors.webhooks import Forged
from photoplay.service.accounts import require_owner
from photoplay.service.chat.hearing import hear
from photoplay.service.errors import Conflict, Forbidden, Problem
from photoplay.service.links.connection import app_of, http_for, stored_app
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound, Row
from photoplay.storage.secret import derived_key


def all_apps(library: Library, address: str) -> list[Row]:
    require_owner(library)
    return [_details(library.site, name, address) for name in APPS]


def save_app(library: Library, name: str, typed: Mapping[str, object], address: str) -> Row:
    """Only if the service accepts it. A secret that is left empty stays as it was."""
    require_owner(library)
    (kind, app), site = _named(name), library.site
    earlier = stored_app(site, name)
    keys = {f.name: typed.get(f.name) or (earlier.get(f.name, "") if f.secret else "") for f in app.fields}
    if missing := [field.label for field in app.fields if field.required and not keys[field.name]]:
        raise Problem(f"Fill in: {', '.join(missing)}.")
    if gateway := str(typed.get("gateway", earlier.get("gateway", ""))).rstrip("/"):
        check_address(gateway := web_address(gateway).rstrip("/"), Reach(everything=True))
        keys["gateway"] = gateway
    said = _try(site, kind, name, keys, address)
    site.apps.save(name, site.vault.seal(keys))
    return _details(site, name, address) | {"said": said}


def try_app(library: Library, name: str, address: str) -> Row:
    require_owner(library)
    kind, site = _named(name)[0], library.site
    return _details(site, name, address) | {"said": _try(site, kind, name, app_of(site, kind), address)}


def remove_app(library: Library, name: str) -> None:
    require_owner(library)
    if library.site.apps.links(_services(_named(name)[1].name)):
        raise Conflict("Accounts are linked through it. They have to be unlinked first.")
    library.site.apps.remove(name)
    library.site.erase_deleted()


def handshake(site: Site, name: str, query: Mapping[str, str]) -> str:
    with suppress(Forged):
        if stored_app(site, name) and issubclass(kind := APPS[name], CallsApp):
            return kind.handshake(query, _hook_secret(site, name))
    raise Forbidden("The token is missing or wrong.")


def receive(site: Site, name: str, headers: Mapping[str, str], body: bytes) -> None:
    """Apart from a chat's messages, a call only prompts Photoplay to look."""
    try:
        if not ((keys := stored_app(site, name)) and issubclass(kind := APPS[name], CallsApp)):
            raise Forged
        lowered = {header.lower(): value for header, value in headers.items()}
        with reading_replies():
            called = kind.called(keys, _hook_secret(site, name), lowered, body)
    except Forged as error:
        raise Forbidden("The signature or the secret is missing or wrong.") from error
    for heard in called.heard:
        hear(site, APPS[name], heard)
    for link in site.apps.links(_services(name)):
        if link["account"] in called.accounts:
            with (library := site.library(link["user"])).writing():
                for album in library.links.albums(link["id"]):
                    library.albums.change(album["id"], next_scan=min(album["next_scan"], time.time()))


def _try(site: Site, kind: type[Account], name: str, keys: Secrets, address: str) -> str:
    with closing(http_for(Reach(), keys)) as http, reading_replies():
        return kind.try_app(http, keys, (_hook_address(name, address), _hook_secret(site, name)))


def _details(site: Site, name: str, address: str) -> Row:
    (kind, app), keys = _named(name), stored_app(site, name)
    has_hook, row = issubclass(kind, CallsApp), site.apps.named(name)
    return dict(msgspec.to_builtins(app)) | {
        "registered": bool(keys),
        "typed": {field.name: keys.get(field.name, "") for field in app.fields if not field.secret},
        "redirect": f"{address}/oauth/callback" if kind.SIGN_IN.startswith("OAuth") else None,
        "webhook": _hook_address(name, address) if has_hook else None,
        "verify_token": _hook_secret(site, name) if has_hook and app.asks_token else None,
        "problem": row and row["problem"],
        "tested_against": kind.TESTED,
    }


def _named(name: str) -> tuple[type[Account], App]:
    if not (kind := APPS.get(name)) or not kind.APP:
        raise NotFound(f"The apps are {', '.join(APPS)}.")
    return kind, kind.APP


def _services(app: str) -> list[str]:
    return [name for name, kind in SERVICES.items() if kind.APP and kind.APP.name == app]


def _hook_address(name: str, address: str) -> str:
    return f"{address}/api/v1/apps/{name}/webhook"


def _hook_secret(site: Site, name: str) -> str:
    return derived_key(site.home, f"webhook {name}").hex()[:40]
