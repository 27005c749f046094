"""Signed calls to Flickr: https://www.flickr.com/services/api/auth.oauth.html"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlencode

from authlib.oauth1 import ClientAuth
from defusedxml import ElementTree
from requests import Response

from photoplay.connectors.errors import GiveUp, RetryLater, SignInAgain
from photoplay.connectors.net.http import Http, Ruling, Signer
from photoplay.connectors.net.oauth import Secrets

REST, UPLOAD = "https://api.flickr.com/services/rest", "https://up.flickr.com/services/upload"
OAUTH = "https://www.flickr.com/services/oauth"
SIGNED_OUT, PASSING = {98, 99}, {0, 105, 106, 201}
NOT_FOUND = 404


class Signing(Signer):
    """For one request, whose form or query is part of the signature. Each try gets a new nonce."""

    def __init__(self, url: str, client: ClientAuth, fields: Mapping[str, str]) -> None:
        super().__init__(url)
        self._client, self._fields = client, fields

    def headers(self, method: str, url: str) -> dict[str, str]:
        return dict(self._client.sign(method, f"{url}?{urlencode(self._fields)}", {}, b"")[1])


class Calls:
    def __init__(self, http: Http, app: Secrets, token: Mapping[str, str] = {}, **extra: Any) -> None:
        self._http = http.judged(_judge)
        own = token.get("oauth_token"), token.get("oauth_token_secret")
        self._client = ClientAuth(app["client_id"], app["client_secret"], *own, **extra)

    def token(self, step: str) -> dict[str, str]:
        try:
            return dict(parse_qsl(self._send("GET", f"{OAUTH}/{step}", {}).text))
        except SignInAgain as error:
            raise GiveUp("Flickr did not accept the app's keys, or this machine's clock is wrong.") from error

    def read(self, method: str, **arguments: object) -> Any:
        return self._rest("GET", method, arguments)

    def write(self, method: str, **arguments: object) -> Any:
        return self._rest("POST", method, arguments)

    def pages(self, method: str, outer: str, inner: str, **arguments: object) -> Iterator[list[Any]]:
        for page in count(1):
            try:
                found = self.read(method, page=page, per_page=500, **arguments)[outer]
            except GiveUp as error:
                if error.status != NOT_FOUND or "photoset_id" not in arguments:  # it has no such photos
                    raise
                return
            yield found.get(inner, [])
            if page >= int(found["pages"]):
                return

    def upload(self, jpeg: bytes, **fields: str) -> str:
        reply = self._send("POST", UPLOAD, fields, files={"photo": ("photo.jpg", jpeg, "image/jpeg")})
        return str(ElementTree.fromstring(reply.content).findtext("photoid").strip())

    def _rest(self, verb: str, method: str, arguments: Mapping[str, object]) -> Any:
        fields = {"method": f"flickr.{method}", "format": "json", "nojsoncallback": "1"}
        return self._send(verb, REST, fields | {name: str(value) for name, value in arguments.items()}).json()

    def _send(self, verb: str, url: str, fields: Mapping[str, str], **options: Any) -> Response:
        options["params" if verb == "GET" else "data"] = fields
        return self._http.signed(Signing(url, self._client, fields)).request(verb, url, **options)


def _judge(response: Response) -> Ruling | None:
    """A failure comes with the status 200: as JSON, or for an upload as XML."""
    with suppress(ValueError, LookupError, SyntaxError, AttributeError):
        is_xml = response.content.lstrip().startswith(b"<")
        error = ElementTree.fromstring(response.content).find("err").attrib if is_xml else response.json()
        code, said = int(error["code"]), error.get("message") or error["msg"]
        kind = SignInAgain if code in SIGNED_OUT else RetryLater if code in PASSING else GiveUp
        return Ruling(kind, said, NOT_FOUND if code == 1 else None)
    return None
