"""From a stored link to a live account."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import Account, Calls
from photoplay.connectors.accounts.records import Limits
from photoplay.connectors.errors import GiveUp, ServiceError, SignInAgain, reading_replies
from photoplay.connectors.net.addresses import Reach, endpoint_of
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Secrets
from photoplay.service.automation.messages import tell
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row
from photoplay.storage.secret import KeyChanged

FIRST_PAUSE, LONGEST_PAUSE = 5, 6 * 3600


class StoredKeyring:
    """For any thread, so it has connections of its own."""

    def __init__(self, home: Path, link: Row) -> None:
        self._home, self._user, self._link = home, link["user"], link["id"]
        self._kind = SERVICES[link["service"]]

    def current(self) -> Secrets:
        with closing(Site(self._home)) as site:
            try:
                own = dict(site.vault.open(site.library(self._user).links.get(self._link)["secrets"]))
            except KeyChanged as error:
                raise SignInAgain(str(error)) from error
            return own | {"app": app_of(site, self._kind)}

    def renew(self, stale: Secrets, refresh: Callable[[Secrets], Secrets]) -> Secrets:
        with lock_of(self._home, self._user):
            if (secrets := self.current()) == stale:
                with closing(Site(self._home)) as site:
                    site.upkeep.try_writing()
                    secrets = refresh(secrets)
                    site.library(self._user).links.change(self._link, secrets=sealed(site, secrets))
            return secrets


def sealed(site: Site, secrets: Secrets) -> bytes:
    """Without the app's keys, which are stored once and can be changed."""
    return site.vault.seal({name: value for name, value in secrets.items() if name != "app"})


def stored_app(site: Site, name: str) -> Secrets:
    """Empty if there is none that can be read."""
    with suppress(KeyChanged):
        if row := site.apps.named(name):
            return dict(site.vault.open(row["secrets"]))
    return {}


def app_of(site: Site, kind: type[Account]) -> Secrets:
    if not kind.APP:
        return {}
    if keys := stored_app(site, kind.APP.name):
        return keys
    raise GiveUp(f"The owner must first register an app with {kind.APP.title}, in Settings, Apps.")


def http_for(reach: Reach, app: Secrets) -> Http:
    """Everything goes through the app's gateway, if the owner has given it one."""
    gateway = app.get("gateway", "")
    return Http(Reach(servers=frozenset([endpoint_of(gateway)])) if gateway else reach, gateway=gateway)


def lock_of(home: Path, user: int) -> FileLock:
    """Held while the user's tokens are replaced."""
    (folder := home / "locks").mkdir(mode=0o700, exist_ok=True)
    return FileLock(folder / str(user), mode=0o600)


def reach_of(library: Library, local: bool) -> Reach:
    return Reach(local, frozenset((server["host"], server["port"]) for server in library.open_servers.all()))


def limits_of(link: Row) -> Limits:
    return msgspec.json.decode(link["limits"], type=Limits)


def account_of(library: Library, link: Row) -> Callable[[], Account]:
    """To be called on any thread."""
    reach, keyring = reach_of(library, link["local"]), StoredKeyring(library.site.home, link)
    kind = SERVICES[link["service"]]
    return lambda: kind(http_for(reach, keyring.current()["app"]), keyring)


@contextmanager
def connected(library: Library, id: int) -> Iterator[Account]:
    """If the service ends the session, the link asks the user to sign in again."""
    link = library.links.get(id)
    try:
        with closing(account_of(library, link)()) as account, reading_replies():
            yield account
    except SignInAgain:
        with library.writing():
            if (
                library.links.get(id)["sign_ins"] == link["sign_ins"]
                and not library.links.get(id)["signed_out"]
            ):
                library.links.change(id, signed_out=True)
                path = "/settings/accounts"
                tell(
                    library,
                    "Sign in again",
                    [(f"{SERVICES[link['service']].TITLE} no longer lets Photoplay in.", path)],
                    detailed_lines=[(f"{link['name']} no longer lets Photoplay in.", path)],
                )
        raise


def revoke(library: Library, id: int) -> str:
    """Ends Photoplay's access at the service. Returns what is left for the user to do."""
    link = library.links.get(id)
    try:
        with closing(account_of(library, link)()) as account, reading_replies():
            for hook in library.hooks.all():
                if hook["link"] == id and isinstance(account, Calls):
                    with suppress(ServiceError):  # its calls will be refused
                        account.remove_webhook(hook["remote_id"])
            account.revoke()
    except ServiceError as error:
        if not link["signed_out"]:
            return f"{error} Remove Photoplay's access there yourself."
    return SERVICES[link["service"]].BY_HAND


def pause_after(failures: int, error: Exception) -> float:
    """In seconds: longer each time, and never less than the service asks for."""
    return float(max(min(FIRST_PAUSE * 3 ** min(failures, 20), LONGEST_PAUSE), getattr(error, "after", 0)))
