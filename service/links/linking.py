"""Linking an account, and signing in to it again."""

import json
import secrets
import time
from collections.abc import Mapping
from contextlib import closing, suppress

import msgspec

from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import Context, KeepsDrafts, Publisher, Source, abilities_of
from photoplay.connectors.accounts.records import Attempt, Grant
from photoplay.connectors.errors import GiveUp, RetryLater, ServiceError, SignInAgain, reading_replies
from photoplay.connectors.net.addresses import endpoint_of, is_local_host, web_address
from photoplay.connectors.net.dpop import key_from
from photoplay.connectors.net.oauth import Secrets
from photoplay.service.accounts import hash_of, require_owner
from photoplay.service.errors import Problem
from photoplay.service.links.connection import app_of, http_for, limits_of, lock_of, reach_of, sealed
from photoplay.service.links.picking import picking_details
from photoplay.service.text import printable
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row
from photoplay.storage.secret import derived_key

PATIENCE = 20 * 60  # for the user to agree at the service
POLL_PAUSE = 2
NOT_THERE = 404, 405
ROLES: dict[str, tuple[type, str]] = {"photos": (Source, "{}"), "shared": (Context, "Shared by {}")}


def client_key(site: Site) -> Secrets:
    return key_from(derived_key(site.home, "oauth client"))


def begin_link(library: Library, service: str, typed: Mapping[str, str], callback: str) -> Row:
    """Either the new `link`, or where the user has to `authorize` it."""
    if not (kind := SERVICES.get(service)):
        raise Problem(f"The services are {', '.join(SERVICES)}.")
    if missing := [field.label for field in kind.FIELDS if field.required and not typed.get(field.name)]:
        raise Problem(f"Fill in: {', '.join(missing)}.")
    server = "" if kind.APP else web_address(kind.server_in(typed)).partition("?")[0].rstrip("/")
    # A public server gets no way into the local network, even for the owner: its replies name addresses too.
    app, is_owner = app_of(library.site, kind), library.site.users.get(library.user)["is_owner"]
    local = not kind.APP and bool(is_owner) and is_local_host(endpoint_of(server)[0])
    plain = {field.name: typed.get(field.name, "") for field in kind.FIELDS if not field.secret}
    where, state = {"service": service, "typed": json.dumps(plain), "local": local}, secrets.token_urlsafe(32)
    with closing(http_for(reach_of(library, local), app)) as http, reading_replies():
        try:
            outcome = kind.begin(Attempt(http, server, typed, callback, state, client_key(library.site), app))
        except SignInAgain as error:
            raise Problem(f"Those details were not accepted. {error}") from error
        except GiveUp as error:
            if error.status not in NOT_THERE:
                raise
            raise Problem(f"{error} Is that the server's own address?") from error
    if isinstance(outcome, Grant):
        return {"link": link_details(library, _save(library, where, outcome))}
    library.link_requests.drop_expired()
    library.link_requests.create(
        secrets=library.site.vault.seal(outcome.secrets | {"authorize": outcome.url}),
        state_hash=hash_of(state),
        polled=outcome.polled,
        expires_at=time.time() + PATIENCE,
        **where,
    )
    return {"authorize": outcome.url, "returns": not outcome.polled}


def finish_link(library: Library, answer: Mapping[str, str]) -> None:
    """The browser is back. The state must be this user's, or anyone could slip their own account in."""
    if not (request := library.link_requests.take(hash_of(answer.get("state", "")))):
        raise Problem("That sign-in is too old, or was not started here. Start again from Settings.")
    _finish(library, request, answer)


def poll_request(library: Library, id: int) -> None:
    request = library.link_requests.get(id)
    library.link_requests.change(id, due_at=time.time() + POLL_PAUSE)
    try:
        with suppress(RetryLater):
            if request["expires_at"] < time.time() or _finish(library, request, {}):
                library.link_requests.delete(id)
    except ServiceError as error:
        library.link_requests.change(id, problem=printable(str(error)))


def waiting_requests(library: Library) -> list[Row]:
    return [
        request | {"authorize": library.site.vault.open(request["secrets"])["authorize"]}
        for request in library.link_requests.polled()
        if request["expires_at"] > time.time()
    ]


def all_links(library: Library) -> list[Row]:
    return [link_details(library, link["id"]) for link in library.links.all()]


def link_details(library: Library, id: int) -> Row:
    link = library.links.get(id)
    kind = SERVICES[link["service"]]
    return {key: link[key] for key in ("id", "service", "name", "signed_out", "post_drafts")} | {
        "typed": json.loads(link["typed"]),
        "can": abilities_of(kind),
        "limits": msgspec.to_builtins(limits_of(link)),
        "visibilities": msgspec.to_builtins(kind.VISIBILITIES),
        "albums": library.links.albums(id),
        "pickings": [picking_details(row) for row in library.pickings.of_link(id) if row["expires_at"]],
    }


def change_link(library: Library, id: int, post_drafts: bool) -> Row:
    if not issubclass(SERVICES[library.links.get(id)["service"]], KeepsDrafts):
        raise Problem("That service has no private place for a draft.")
    library.links.change(id, post_drafts=post_drafts)
    return link_details(library, id)


def open_server(library: Library, address: str) -> Row:
    require_owner(library)
    host, port = endpoint_of(web_address(address))
    return library.open_servers.get(library.open_servers.create(host=host, port=port))


def grant_link(library: Library, where: Row, kept: Secrets, answer: Mapping[str, str]) -> int | None:
    """The link, once the service has granted it."""
    app = app_of(library.site, kind := SERVICES[where["service"]])
    with closing(http_for(reach_of(library, where["local"]), app)) as http, reading_replies():
        grant = kind.finish(http, kept | {"app": app}, answer)
    return _save(library, where, grant) if grant else None


def _finish(library: Library, request: Row, answer: Mapping[str, str]) -> bool:
    where = {key: request[key] for key in ("service", "typed", "local")}
    return bool(grant_link(library, where, library.site.vault.open(request["secrets"]), answer))


def _save(library: Library, where: Row, grant: Grant) -> int:
    """An account that is linked already gets the new secrets, and keeps its photos."""
    name, kind = printable(grant.name)[:200], SERVICES[where["service"]]
    columns = where | {"account": grant.account, "name": name, "signed_out": False}
    columns |= {
        "secrets": sealed(library.site, grant.secrets),
        "limits": msgspec.json.encode(grant.limits),
    }
    with lock_of(library.site.home, library.user), library.writing():
        same = (
            link
            for link in library.links.all()
            if (link["service"], link["account"]) == (kind.NAME, grant.account)
        )
        if earlier := next(same, None):
            library.links.change(id := earlier["id"], sign_ins=earlier["sign_ins"] + 1, **columns)
        else:
            id = library.links.create(**columns)
            is_audience = (
                issubclass(kind, Context) and issubclass(kind, Publisher) and not issubclass(kind, Source)
            )
            if is_audience and not library.preferences.mine()["audience"]:
                library.preferences.set(audience=id)
        present = {album["role"] for album in library.links.albums(id)}
        for role, (ability, title) in ROLES.items():
            if issubclass(kind, ability) and role not in present:
                library.albums.create(name=title.format(name), link=id, role=role, shared=role == "shared")
        library.links.sync_soon(id)
    return int(id)
