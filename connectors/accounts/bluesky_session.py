"""Signing in to the AT Protocol, by OAuth or an app password: https://atproto.com/specs/oauth"""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

from requests import Response

from photoplay.connectors.accounts.records import Attempt, Detour
from photoplay.connectors.errors import GiveUp, SignInAgain
from photoplay.connectors.net.addresses import LOOPBACK, origin_of
from photoplay.connectors.net.dpop import Proving, new_key, public_part
from photoplay.connectors.net.http import Http, Signer
from photoplay.connectors.net.oauth import Bearer, Keyring, OAuth, Secrets

SCOPE = "atproto repo:app.bsky.feed.post?action=create blob:image/*"
CLIENT_DOCUMENT = "client-metadata.json"  # beside the callback
ENDPOINTS = ("authorization", "pushed_authorization_request", "token", "revocation")


def identity(http: Http, server: str, handle: str) -> Secrets:
    """An entryway such as bsky.social knows the server that really holds the account."""
    did = http.get(f"{server}/xrpc/com.atproto.identity.resolveHandle", params={"handle": handle}).json()[
        "did"
    ]
    who = {"did": did, "handle": handle, "pds": server, "server": server}
    repo = http.get(f"{server}/xrpc/com.atproto.repo.describeRepo", params={"repo": did}, allow=[400]).json()
    if "didDoc" not in repo:  # a server that cannot reach the directory still has its own accounts
        if repo["error"].startswith("Repo"):
            raise GiveUp(f"{handle} has no active account at {server}. Name the server that holds it.")
        return who
    [pds] = [s["serviceEndpoint"] for s in repo["didDoc"]["service"] if s["id"].endswith("#atproto_pds")]
    return who | {"pds": pds.rstrip("/")}


def client_document(callback: str, client_key: Secrets) -> dict[str, Any]:
    """What an install with a public address serves about itself."""
    return {
        "client_id": urljoin(callback, CLIENT_DOCUMENT),
        "client_name": "Photoplay",
        "redirect_uris": [callback],
        "scope": SCOPE,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "dpop_bound_access_tokens": True,
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_signing_alg": "ES256",
        "jwks": {"keys": [public_part(client_key)]},
    }


def start_oauth(attempt: Attempt, who: Secrets) -> Detour:
    client, http = _client(attempt), attempt.http
    issuer = http.get(f"{who['pds']}/.well-known/oauth-protected-resource").json()["authorization_servers"][0]
    about = http.get(f"{issuer}/.well-known/oauth-authorization-server").json()
    endpoints = {f"{name}_endpoint": about[f"{name}_endpoint"] for name in ENDPOINTS}
    if {origin_of(url) for url in (about["issuer"], *endpoints.values())} != {origin_of(issuer)}:
        raise GiveUp("That account's server describes another server as its own.")
    secrets = who | {"client": client | endpoints | {"issuer": about["issuer"]}, "dpop_key": new_key()}
    url, verifier = _oauth(http, secrets).start(attempt.state, login_hint=who["handle"])
    return Detour(url, secrets | {"verifier": verifier})


def finish_oauth(http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Secrets:
    token = _oauth(http, secrets).finish(answer, secrets["verifier"])
    if token["sub"] != secrets["did"] or "atproto" not in token["scope"].split():
        raise GiveUp(f"You signed in as another account than {secrets['handle']}.")
    return secrets | {"token": token}


def password_session(http: Http, who: Secrets, password: str) -> Secrets:
    """The password itself is not kept."""
    login = {"identifier": who["did"], "password": password}
    return _with_tokens(who, http.post(f"{who['server']}/xrpc/com.atproto.server.createSession", json=login))


def signer_for(http: Http, keyring: Keyring) -> Signer:
    secrets = keyring.current()
    if "client" not in secrets:
        return SessionBearer(secrets["pds"], keyring, partial(_refresh_session, http))
    return Proving(
        secrets["pds"], secrets["dpop_key"], Bearer(secrets["pds"], keyring, _oauth(http, secrets).refresh)
    )


def sign_out(http: Http, secrets: Secrets) -> None:
    if "client" in secrets:
        _oauth(http, secrets).revoke(secrets["token"])
    else:
        _with_refresh_token(http, secrets, "deleteSession")


class SessionBearer(Bearer):
    def is_expired(self, response: Response) -> bool:
        refused = response.status_code == 400 and any(
            e in response.text for e in ("ExpiredToken", "InvalidToken")
        )
        return refused or super().is_expired(response)


def _client(attempt: Attempt) -> Secrets:
    callback = urlsplit(attempt.callback)
    if callback.scheme == "http" and callback.hostname in LOOPBACK:
        client = {"redirect_uri": attempt.callback.replace("//localhost", "//127.0.0.1"), "scope": SCOPE}
        return client | {"client_id": f"http://localhost?{urlencode(client)}"}
    if callback.scheme == "https" and not callback.port:
        client = {"redirect_uri": attempt.callback, "scope": SCOPE}
        return client | {
            "client_id": urljoin(attempt.callback, CLIENT_DOCUMENT),
            "client_key": attempt.client_key,
        }
    raise GiveUp("Bluesky cannot send you back to Photoplay at this address. Use an app password instead.")


def _oauth(http: Http, secrets: Secrets) -> OAuth:
    return OAuth(http.signed(Proving(secrets["client"]["issuer"], secrets["dpop_key"])), secrets["client"])


def _refresh_session(http: Http, secrets: Secrets) -> Secrets:
    try:
        return _with_tokens(secrets, _with_refresh_token(http, secrets, "refreshSession"))
    except GiveUp as error:
        raise SignInAgain("The server has ended Photoplay's session.") from error


def _with_refresh_token(http: Http, secrets: Secrets, call: str) -> Response:
    signer = Signer(secrets["server"], {"Authorization": f"Bearer {secrets['token']['refresh_token']}"})
    return http.signed(signer).post(f"{secrets['server']}/xrpc/com.atproto.server.{call}")


def _with_tokens(secrets: Secrets, response: Response) -> Secrets:
    session = response.json()
    return secrets | {"token": {"access_token": session["accessJwt"], "refresh_token": session["refreshJwt"]}}
