"""Linking by OAuth 2 with PKCE, at a service where the owner has registered an app."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import Attempt, Detour, Grant
from photoplay.connectors.errors import GiveUp
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Bearer, Keyring, OAuth, Secrets


class OAuthAccount(Account):
    ENDPOINTS: ClassVar[Mapping[str, str]]  # with the scope, by their names in RFC 8414
    ASKING: ClassVar[Mapping[str, str]]  # what else it takes to get a refresh token

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._keyring, self.oauth = keyring, self._oauth(http, self.secrets)

    def at(self, server: str) -> Http:
        """With the token, which then goes to that server alone."""
        return self.http.signed(Bearer(server, self._keyring, self.oauth.refresh))

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        secrets = {"callback": attempt.callback, "typed": dict(attempt.typed)}
        url, verifier = cls._oauth(attempt.http, secrets | {"app": attempt.app}).start(
            attempt.state, **cls.ASKING
        )
        return Detour(url, secrets | {"verifier": verifier})

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant:
        token = cls._oauth(http, secrets).finish(answer, secrets["verifier"])
        if "scope" in token and not set(token["scope"].split()) >= set(cls.ENDPOINTS["scope"].split()):
            raise GiveUp("The account was not linked, since only some of the access was granted.")
        account, name = cls.identify(http, {"Authorization": f"Bearer {token['access_token']}"})
        return Grant(account, f"{name} ({cls.TITLE})", secrets | {"token": token}, cls.LIMITS)

    @classmethod
    @abstractmethod
    def identify(cls, http: Http, headers: Mapping[str, str]) -> tuple[str, str]:
        """The account's id and its name."""

    @classmethod
    def try_app(cls, http: Http, app: Secrets, hook: tuple[str, str]) -> str:
        """A made-up code is refused for itself only once the app is accepted (RFC 6749, 5.2)."""
        form = {"grant_type": "authorization_code", "code": "test", "code_verifier": "x" * 43} | keys_of(app)
        answer = http.post(cls.ENDPOINTS["token_endpoint"], data=form, allow=[400, 401])
        if "invalid_client" in answer.text:
            raise GiveUp(f"{cls.TITLE} does not know those keys.")
        return f"{cls.TITLE} raised no objection to the keys."

    @classmethod
    def _oauth(cls, http: Http, secrets: Secrets) -> OAuth:
        return OAuth(http, {**cls.ENDPOINTS, **keys_of(secrets["app"]), "redirect_uri": secrets["callback"]})


def keys_of(app: Secrets) -> dict[str, str]:
    return {name: app[name] for name in ("client_id", "client_secret") if app.get(name)}
