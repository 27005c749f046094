"""Proofs that the sender holds the key that its token is bound to (RFC 9449). Authlib's client has none."""

import secrets
import time

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, derive_private_key
from joserfc import jwt
from joserfc.jwk import ECKey
from requests import Response

from photoplay.connectors.net.http import Signer
from photoplay.connectors.net.oauth import Bearer, Secrets


def new_key() -> Secrets:
    return key_from(secrets.token_bytes(32))


def key_from(seed: bytes) -> Secrets:
    """The same key for the same 32 random bytes."""
    key = ECKey.import_key(derive_private_key(int.from_bytes(seed[:31]) + 1, SECP256R1()))
    return dict(key.as_dict(private=True, kid=key.thumbprint()))


def public_part(key: Secrets) -> Secrets:
    return dict(ECKey.import_key(key).as_dict(private=False))


class Proving(Signer):
    """Without a `bearer`, for the authorisation server."""

    def __init__(self, server: str, key: Secrets, bearer: Bearer | None = None) -> None:
        super().__init__(server)
        self._key, self._bearer = key, bearer
        self._nonce: str | None = None

    def headers(self, method: str, url: str) -> dict[str, str]:
        claims = {"jti": secrets.token_hex(16), "htm": method, "htu": url.partition("?")[0]}
        headers = {}
        if self._nonce:
            claims["nonce"] = self._nonce
        if self._bearer:
            token = self._bearer.access_token()
            claims["ath"], headers["Authorization"] = create_s256_code_challenge(token), f"DPoP {token}"
        header = {"typ": "dpop+jwt", "alg": "ES256", "jwk": public_part(self._key)}
        proof = jwt.encode(header, claims | {"iat": int(time.time())}, ECKey.import_key(self._key))
        return headers | {"DPoP": proof}

    def recover(self, response: Response) -> bool:
        self._nonce = response.headers.get("DPoP-Nonce", self._nonce)
        if "use_dpop_nonce" in response.headers.get("WWW-Authenticate", "") + response.text:
            return True
        return bool(self._bearer and self._bearer.recover(response))
