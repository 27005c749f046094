"""The key that signs cookies, derives share links and encrypts what has to be read again."""

import base64
import hmac
import json
import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

from photoplay.storage.disk import move_for_good

KEY = "secret.key"


class KeyChanged(Exception):
    pass


def secret_key(home: Path) -> bytes:
    """Raises `KeyChanged` if the file is missing or empty. Only `KeyRecord` creates it."""
    with suppress(FileNotFoundError):
        if key := (home / KEY).read_bytes():
            return key
    raise KeyChanged(f"Photoplay's {KEY} is missing or empty. Restore it from a backup.")


def create_key(home: Path) -> None:
    """Write a random key to a file that only its owner can read."""
    with NamedTemporaryFile("w", dir=home, delete=False) as new:
        new.write(secrets.token_hex(32))
        new.flush()
        os.fsync(new.fileno())
    move_for_good(Path(new.name), home / KEY)


def get_key_fingerprint(home: Path) -> str | None:
    """Return a value that identifies the key without revealing it, or None if there is no key."""
    with suppress(KeyChanged):
        return derived_key(home, "fingerprint").hex()
    return None


def derived_key(home: Path, purpose: str) -> bytes:
    return hmac.digest(secret_key(home), purpose.encode(), "sha256")


class Vault:
    def __init__(self, home: Path) -> None:
        self._home = home

    def seal(self, value: object) -> bytes:
        return self._cipher().encrypt(json.dumps(value).encode())

    def open(self, sealed: bytes) -> Any:
        try:
            return json.loads(self._cipher().decrypt(sealed))
        except InvalidToken as error:
            raise KeyChanged("Photoplay's secret.key has changed, so this has to be set up again.") from error

    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(derived_key(self._home, "vault")))
