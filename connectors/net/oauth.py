"""OAuth 2 with PKCE, by Authlib over our HTTP layer, and tokens that are renewed when they run out."""

import time
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, Protocol
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.common.security import generate_token
from authlib.integrations.requests_client.oauth2_session import OAuth2ClientAuth
from authlib.oauth2 import OAuth2Client, OAuth2Error
from authlib.oauth2.auth import ClientAuth, encode_none
from authlib.oauth2.rfc7523 import PrivateKeyJWT
from requests import Response

from photoplay.connectors.errors import GiveUp, SignInAgain
from photoplay.connectors.net.http import Http, Signer

Secrets = dict[str, Any]
EARLY = 30  # seconds before a token's end


class Keyring(Protocol):
    """Where one link's secrets are kept."""

    def current(self) -> Secrets: ...

    def renew(self, stale: Secrets, refresh: Callable[[Secrets], Secrets]) -> Secrets:
        """Under a lock, and only if nobody else has: a refresh token may work just once."""


class NamedAssertion(PrivateKeyJWT):
    """Bluesky wants the `client_id` beside the signed assertion, where RFC 7521 leaves it optional."""

    def __call__(self, auth: ClientAuth, method: str, *request: Any) -> Any:
        return encode_none(auth, method, *super().__call__(auth, method, *request))


class OAuth(OAuth2Client[Any, Response]):
    """`client` has our `client_id`, `redirect_uri` and `scope`, the server's `issuer` and endpoints by their
    names in RFC 8414, and a `client_secret` or a private `client_key` if we have one.
    """

    client_auth_class = OAuth2ClientAuth

    def __init__(self, http: Http, client: Secrets) -> None:
        secret = client.get("client_secret") or client.get("client_key")
        method: Any = "client_secret_post" if secret else "none"
        if "client_key" in client:
            method = NamedAssertion(client["issuer"], alg="ES256", expires_in=60)
        super().__init__(
            http, client["client_id"], secret, method, method, redirect_uri=client["redirect_uri"]
        )
        self.code_challenge_method, self._client, self._method = "S256", client, method

    def start(self, state: str, **extra: str) -> tuple[str, str]:
        """Where to send the browser, and the verifier to keep."""
        verifier, page = generate_token(64), self._client["authorization_endpoint"]
        url, _ = self.create_authorization_url(page, state, verifier, scope=self._client["scope"], **extra)
        if push := self._client.get("pushed_authorization_request_endpoint"):  # RFC 9126
            request = dict(parse_qsl(urlsplit(url).query))
            del request["client_id"]  # each way of signing in adds it again
            pushed = self.session.post(push, data=request, auth=self.client_auth(self._method)).json()
            url = f"{page}?{urlencode({'client_id': self.client_id, 'request_uri': pushed['request_uri']})}"
        return url, verifier

    def finish(self, answer: Mapping[str, str], verifier: str) -> Secrets:
        """`answer` is the query that the browser came back with."""
        if "code" not in answer:
            raise GiveUp("The account was not linked, since access was not granted.")
        if "issuer" in self._client and answer.get("iss") != self._client["issuer"]:  # RFC 9207
            raise GiveUp("The answer came from another server than the one that was asked.")
        try:
            url = self._client["token_endpoint"]
            return dict(self.fetch_token(url, code=answer["code"], code_verifier=verifier))
        except OAuth2Error as error:
            raise GiveUp("The server did not accept its own code. Try again.") from error

    def refresh(self, secrets: Secrets) -> Secrets:
        if not (spent := secrets["token"].get("refresh_token")):
            raise SignInAgain("The server no longer accepts Photoplay's token.")
        try:
            return secrets | {"token": dict(self.refresh_token(self._client["token_endpoint"], spent))}
        except (GiveUp, OAuth2Error) as error:
            raise SignInAgain("The server has ended Photoplay's session.") from error

    def revoke(self, token: Secrets) -> None:
        for kind in ("refresh_token", "access_token"):
            if kind in token:
                self.revoke_token(self._client["revocation_endpoint"], token[kind], kind)


class Bearer(Signer):
    """Signs with the keyring's `token`."""

    def __init__(self, server: str, keyring: Keyring, refresh: Callable[[Secrets], Secrets]) -> None:
        super().__init__(server)
        self._keyring, self._refresh = keyring, refresh
        self._secrets, self._renewed = keyring.current(), False
        self._lock = Lock()

    def access_token(self) -> str:
        if (self._secrets["token"].get("expires_at") or float("inf")) < time.time() + EARLY:
            self._secrets = self._keyring.renew(self._secrets, self._refresh)
        return str(self._secrets["token"]["access_token"])

    def headers(self, method: str, url: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.access_token()}"}

    def recover(self, response: Response) -> bool:
        """Of several requests that are refused at once, one renews the token for all."""
        with self._lock:
            if not self.is_expired(response):
                return False
            if not response.request.headers["Authorization"].endswith(self._secrets["token"]["access_token"]):
                return True
            if self._renewed:
                return False
            self._secrets, self._renewed = self._keyring.renew(self._secrets, self._refresh), True
            return True

    def is_expired(self, response: Response) -> bool:
        return response.status_code == 401
