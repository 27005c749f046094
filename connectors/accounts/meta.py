"""What Facebook and Instagram share: https://developers.facebook.com/docs/graph-api"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, ClassVar
from urllib.parse import urlencode

from requests import Response

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import Attempt, Detour, RemotePhoto
from photoplay.connectors.accounts.with_oauth import keys_of
from photoplay.connectors.errors import GiveUp, RetryLater, SignInAgain
from photoplay.connectors.file_kinds import size_limit
from photoplay.connectors.net.http import Http, Ruling, Signer
from photoplay.connectors.net.oauth import Secrets

VERSION = "v25.0"
SIGNED_OUT, PASSING, THROTTLED = {102, 190}, {-2, -1, 1, 2, 9004, 9007}, {4, 17, 32, 613, 80001, 80002}
THROTTLED_SECONDS = 900
BLOCKED = 2207051  # as spam, under the code for throttling
CLOCK_ERROR = 3600


class Graph:
    def __init__(self, http: Http, server: str, signer: Signer) -> None:
        self._http, self._base = http.judged(judge).signed(signer), f"{server}/{VERSION}"

    @classmethod
    def with_token(cls, http: Http, server: str, token: str) -> Graph:
        return cls(http, server, Signer(server, {"Authorization": f"Bearer {token}"}))

    def get(self, path: str, **query: object) -> Any:
        return self._http.get(f"{self._base}/{path}", params=query).json()

    def post(self, path: str, form: Mapping[str, object], **options: Any) -> Any:
        return self._http.post(f"{self._base}/{path}", data=form, **options).json()

    def delete(self, path: str) -> None:
        self._http.request("DELETE", f"{self._base}/{path}")

    def pages(self, path: str, **query: object) -> Iterator[list[Any]]:
        """By cursor, since the address of the next page holds the token."""
        while True:
            page = self.get(path, limit=100, **query)
            yield page["data"]
            if "next" not in (paging := page.get("paging", {})) or paging["cursors"]["after"] == query.get(
                "after"
            ):
                return
            query["after"] = paging["cursors"]["after"]


class MetaAccount(Account):
    DIALOG: ClassVar[str]
    SCOPE: ClassVar[str]

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        asked = {"client_id": attempt.app["client_id"], "redirect_uri": attempt.callback, "scope": cls.SCOPE}
        url = f"{cls.DIALOG}?{urlencode(asked | {'response_type': 'code', 'state': attempt.state})}"
        return Detour(url, {"callback": attempt.callback, "typed": dict(attempt.typed)})

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        """A photo's address is signed, and runs out."""
        with suppress(GiveUp):
            return super().fetch(photo)
        return self.http.get(self.address_of(photo.key), limit=size_limit(photo.name)).content

    @abstractmethod
    def address_of(self, photo: str) -> str: ...


def exchange_of(secrets: Secrets, answer: Mapping[str, str]) -> dict[str, str]:
    """What gets a token for the code that the browser came back with."""
    if "code" not in answer:
        raise GiveUp("The account was not linked, since access was not granted.")
    return keys_of(secrets["app"]) | {"redirect_uri": secrets["callback"], "code": answer["code"]}


def seconds_of(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def judge(response: Response) -> Ruling | None:
    """Throttling and ended sessions mostly come with the status 400."""
    with suppress(ValueError, LookupError, TypeError):
        if not response.ok:
            error = response.json()["error"]
            code, said = error["code"], error.get("error_user_msg") or error["message"]
            if error.get("error_subcode") == BLOCKED:
                return Ruling(GiveUp, said)
            if code in THROTTLED:  # not as a 429, since Instagram has been seen to publish all the same
                return Ruling(RetryLater, said, after=THROTTLED_SECONDS)
            is_passing = code in PASSING or error.get("is_transient")
            return Ruling(SignInAgain if code in SIGNED_OUT else RetryLater if is_passing else GiveUp, said)
    return None
