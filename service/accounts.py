"""Who may come in. Passwords and tokens are stored only as hashes."""

import hashlib
import secrets
import time
import unicodedata
from functools import cache
from pathlib import Path

from werkzeug.security import check_password_hash, generate_password_hash

from photoplay.service.errors import Forbidden, Problem
from photoplay.service.library.removal import delete_photos
from photoplay.service.links.connection import lock_of, revoke
from photoplay.storage.library import Library, Site
from photoplay.storage.library.accounts import Tokens
from photoplay.storage.library.reconciliation import reconcile_library
from photoplay.storage.library.store import NotFound, Row

MIN_PASSWORD = 8
MAX_NAME = 60
DAY = 24 * 3600
LIFETIMES = {"setup": None, "invitation": 7 * DAY, "session": 90 * DAY, "api": None, "metrics": None}


def hash_of(token: str) -> str:
    """A token is random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def issue(tokens: Tokens, kind: str, name: str = "") -> Row:
    """The only time that the secret is seen."""
    secret, lifetime = secrets.token_urlsafe(32), LIFETIMES[kind]
    expires_at = lifetime and time.time() + lifetime
    id = tokens.create(kind=kind, name=name, hash=hash_of(secret), expires_at=expires_at)
    return tokens.get(id) | {"secret": secret}


def setup_token(site: Site) -> str | None:
    """For the first account, while there is none. It replaces any earlier one."""
    site.users.drop_setup_tokens()
    return None if site.users.all() else str(issue(site.setup_tokens(), "setup")["secret"])


def invite(library: Library, name: str) -> Row:
    require_owner(library)
    return issue(library.tokens, "invitation", name)


def create_api_token(library: Library, name: str, kind: str) -> Row:
    """`kind` is "api" for all that the user can do, or "metrics" for reading the metrics alone."""
    if kind == "metrics":
        require_owner(library)
    return issue(library.tokens, kind, name)


def require_owner(library: Library) -> None:
    if not library.site.users.get(library.user)["is_owner"]:
        raise Forbidden("Only the owner of this Photoplay can do that.")


def invitation(site: Site, secret: str) -> Row:
    if not (token := site.users.token(hash_of(secret), "setup", "invitation")):
        raise NotFound("This link has been used, or has expired. Ask for a new one.")
    return token


def join(site: Site, secret: str, name: str, password: str) -> int:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise Problem(f"Choose a name of 1 to {MAX_NAME} characters.")
    password_hash = _hash_password(password)
    with site.users.writing():
        token = invitation(site, secret)
        if site.users.with_login(login_of(name)):
            raise Problem("That name is taken.")
        site.users.drop_token(token["hash"])
        is_owner = token["kind"] == "setup"
        return site.users.create(
            name=name, login=login_of(name), password_hash=password_hash, is_owner=is_owner
        )


def authenticate(site: Site, name: str, password: str) -> int:
    """An unknown name takes as long as a wrong password, and gets the same answer."""
    user = site.users.with_login(login_of(name))
    if not _is_right(user["password_hash"] if user else _decoy(), password) or not user:
        raise Forbidden("That name and password do not match.")
    return int(user["id"])


def user_with(site: Site, secret: str, *kinds: str) -> Row | None:
    token = site.users.token(hash_of(secret), *kinds)
    return site.users.get(token["user"]) if token else None


def change_password(library: Library, current: str, new: str) -> None:
    _confirm(library, current)
    library.site.users.set_password(library.user, _hash_password(new))


def user_named(site: Site, name: str) -> Row:
    if not (user := site.users.with_login(login_of(name))):
        known = ", ".join(user["name"] for user in site.users.all()) or "none"
        raise Problem(f"There is no account named {name}. The accounts are: {known}.")
    return user


def reset_password(site: Site, user: int, password: str) -> None:
    site.users.set_password(user, _hash_password(password))


def delete_account(library: Library, user: int, password: str) -> list[str]:
    """One's own, or for the owner, anyone's. `password` is that of whoever asks."""
    if user != library.user:
        require_owner(library)
    _confirm(library, password)
    return erase(library.site.library(user))


def check_erasable(leaving: Library) -> None:
    users = leaving.site.users
    if users.get(leaving.user)["is_owner"] and len(users.all()) > 1:
        raise Problem("The owner's account can go only after all the others.")


def erase(leaving: Library) -> list[str]:
    """The account and all its data. Returns what is left to do by hand at the linked services."""
    check_erasable(leaving)
    site, owner = leaving.site, leaving.site.users.get_owner(leaving.user)
    reconcile_library(leaving)  # after a database was replaced, the directory may hold another user's files
    by_hand = [revoke(leaving, link["id"]) for link in leaving.links.all()]
    delete_photos(leaving, leaving.photos.ids())
    site.users.delete(leaving.user)
    leaving.pictures.delete_all()
    site.quarantine.delete_owner(owner)
    Path(lock_of(site.home, leaving.user).lock_file).unlink(missing_ok=True)
    site.erase_deleted()
    return list(dict.fromkeys(filter(None, by_hand)))


def _confirm(library: Library, password: str) -> None:
    if not _is_right(library.site.users.get(library.user)["password_hash"], password):
        raise Forbidden("That is not your password.")


def login_of(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def _hash_password(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise Problem(f"Choose a password of at least {MIN_PASSWORD} characters.")
    return generate_password_hash(unicodedata.normalize("NFKC", password))


def _is_right(password_hash: str, password: str) -> bool:
    """Keyboards differ in how they compose accents."""
    return check_password_hash(password_hash, unicodedata.normalize("NFKC", password))


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
