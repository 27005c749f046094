"""Webhooks in and out, signed as https://www.standardwebhooks.com says."""

import base64
import hmac
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime

from standardwebhooks import Webhook, WebhookVerificationError

from photoplay.connectors.net.http import Http

SECRET_HEADER = "X-Photoplay-Secret"  # for senders that cannot sign


class Forged(Exception):
    pass


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()


def check_secret(given: str | None, secret: str) -> None:
    if not (given and secret and hmac.compare_digest(given.encode(), secret.encode())):
        raise Forged


def check_digest(given: str | None, key: str, body: bytes) -> None:
    """Of HMAC-SHA256, in hex."""
    check_secret(given, hmac.digest(key.encode(), body, "sha256").hex() if key else "")


def verify(secret: str, headers: Mapping[str, str], body: bytes) -> str | None:
    """Returns a signed message's id, by which a replay is told."""
    named = {name.lower(): value for name, value in headers.items()}
    if (plain := named.get(SECRET_HEADER.lower())) is not None:
        check_secret(plain, secret)
        return None
    try:
        Webhook(secret).verify(body, named, json_parse=False)
    except WebhookVerificationError as error:
        raise Forged from error
    return named["webhook-id"]


def deliver(http: Http, url: str, secret: str, id: str, body: str) -> None:
    now = datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(id, now, body),
    }
    http.post(url, data=body.encode(), headers=headers, limit=2**20)
