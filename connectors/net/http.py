"""The one way to an outside server: timeouts, retries, size limits, and credentials that stay at home."""

import io
import os
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import urljoin

from requests import PreparedRequest, Request, RequestException, Response
from requests.adapters import HTTPAdapter
from requests.exceptions import SSLError
from urllib3.exceptions import ConnectTimeoutError, HTTPError, InvalidHeader
from urllib3.util import Retry

from photoplay.connectors.errors import GiveUp, RetryLater, ServiceError, SignInAgain
from photoplay.connectors.net.addresses import Reach, endpoint_of, origin_of, within
from photoplay.connectors.net.deadline import Deadline, in_time

TIMEOUTS = 10, 30  # seconds to connect, and of silence
DEADLINE = 60  # seconds for a reply, and one more for each…
SLOWEST = 20_000  # …so many bytes
MAX_REPLY = 64 * 2**20
SENDINGS = 8  # of one request, with its redirects and new credentials
PAUSES = 0.3, 1.5  # before the retries. A longer wait is the caller's.
REPEATABLE = {"GET", "PROPFIND", "PUT", "DELETE", "MKCOL"}
PASSING = {408, 423, 429, 500, 502, 503, 504}
AGENT = {"User-Agent": f"Photoplay/{version('photoplay')}", "Accept-Encoding": "gzip"}


class Signer:
    """Credentials that go to one origin, and never to another."""

    def __init__(self, server: str, headers: Mapping[str, str] | None = None) -> None:
        self.origin, self._headers = origin_of(server), dict(headers or {})

    def headers(self, method: str, url: str) -> dict[str, str]:
        return self._headers

    def recover(self, response: Response) -> bool:
        """Whether a refused request would now be signed better."""
        return False


class Ruling(NamedTuple):
    """What a reply means, at a service that does not say so by its status."""

    kind: type[ServiceError]
    said: str
    status: int | None = None  # the one that it stands for
    after: float = 0


@dataclass(frozen=True)
class Http:
    """It has no session, and so no cookies, proxies or .netrc that a user's address could borrow."""

    reach: Reach
    signer: Signer | None = None
    pool: HTTPAdapter = field(default_factory=HTTPAdapter)
    judge: Callable[[Response], Ruling | None] = lambda _: None
    gateway: str = ""  # https://host/path is then asked for as gateway/host/path

    def judged(self, judge: Callable[[Response], Ruling | None]) -> Http:
        return replace(self, judge=judge)

    def signed(self, signer: Signer) -> Http:
        return replace(self, signer=signer)

    def get(self, url: str, **options: Any) -> Response:
        return self.request("GET", url, **options)

    def post(self, url: str, **options: Any) -> Response:
        return self.request("POST", url, **options)

    def request(
        self,
        method: str,
        url: str,
        *,
        allow: Collection[int] = (),
        repeatable: bool = False,
        limit: int = MAX_REPLY,
        **options: Any,
    ) -> Response:
        """Raises a `ServiceError` for all but 2xx and the statuses to `allow`. `options` go to requests.

        Only a request that can do no harm twice is retried, and only a GET follows redirects.
        """
        repeatable = repeatable or method in REPEATABLE
        pauses = list(PAUSES if repeatable else ())
        for _ in range(SENDINGS):
            signer = self.signer if self.signer and self.signer.origin == origin_of(url) else None
            headers = AGENT | (options.get("headers") or {}) | (signer.headers(method, url) if signer else {})
            try:
                way = f"{self.gateway}/{url.partition('://')[2]}" if self.gateway else url
                with within(self.reach, endpoint_of(way)[0], _is_exposed(method, way, signer)):
                    response = self._send(
                        Request(method, way, **options | {"headers": headers}), repeatable, limit
                    )
                response.url = url if self.gateway else response.url
                if response.status_code in allow:
                    return response
                if not (ruling := self.judge(response)) and response.status_code < 300:
                    return response
                if response.is_redirect and method == "GET":
                    url, options = urljoin(response.url, response.headers["Location"]), {}
                elif not (signer and signer.recover(response)):
                    sent = [
                        headers,
                        *map(options.get, ("data", "json", "params")),
                        dict(enumerate(url.split("/")[3:])),
                    ]
                    raise _failure(response, signer, sent, ruling)
            except RetryLater as error:
                if not pauses or error.after > max(PAUSES):
                    raise
                time.sleep(max(pauses.pop(0), error.after))
        raise GiveUp(f"{endpoint_of(url)[0]} keeps sending Photoplay elsewhere.")

    def close(self) -> None:
        self.pool.close()

    def _send(self, request: Request, repeatable: bool, limit: int) -> Response:
        """What must not be repeated gets a new connection, since a kept one may have been closed."""
        host, verify = endpoint_of(request.url)[0], os.environ.get("REQUESTS_CA_BUNDLE") or True
        try:
            with in_time(DEADLINE, host) as deadline, closing(HTTPAdapter()) as fresh:
                prepared: PreparedRequest = request.prepare()
                if isinstance(prepared.body, bytes):  # so that the timeout is for each block, not for all
                    prepared.body = io.BytesIO(prepared.body)  # type: ignore[assignment]
                pool = self.pool if repeatable else fresh
                with pool.send(prepared, stream=True, timeout=TIMEOUTS, verify=verify) as response:
                    response._content = _body(response, host, limit, deadline)
                    return response
        except SSLError as error:
            raise RetryLater(f"{host} has no https certificate that this machine trusts.") from error
        except (RequestException, HTTPError) as error:
            failure = RetryLater(f"{host} cannot be reached, or did not answer.")
            reasons = (getattr(argument, "reason", None) for argument in error.args)
            failure.had_no_effect = any(
                isinstance(reason, ConnectTimeoutError) for reason in reasons
            )  # or refused
            raise failure from None  # the error may quote a header or the address


def _is_exposed(method: str, url: str, signer: Signer | None) -> bool:
    return origin_of(url).startswith("http:") and (method != "GET" or signer is not None)


def _body(response: Response, host: str, limit: int, deadline: Deadline) -> bytes:
    body = bytearray()
    while chunk := response.raw.read1(2**18, decode_content=True):
        body += chunk
        if len(body) > limit:
            raise GiveUp(f"{host} sent more than the limit of {limit // 2**20} MB.")
        deadline.extend(len(chunk) / SLOWEST)
    return bytes(body)


def _failure(
    response: Response, signer: Signer | None, sent: list[Any], ruling: Ruling | None
) -> ServiceError:
    status, said = response.status_code, " ".join(ruling.said.split()) if ruling else _complaint(response)
    values = [str(value) for part in sent if isinstance(part, Mapping) for value in part.values()]
    for secret in (word for value in values for word in value.split() if len(word) >= 8):
        said = said.replace(secret, "…")
    if response.is_redirect:
        said = f"it has moved to {endpoint_of(urljoin(response.url, response.headers['Location']))[0]}"
    message = f"{endpoint_of(response.url)[0]} answered {status}{': ' * bool(said)}{said[:200].rstrip('.')}."
    if ruling:
        return ruling.kind(
            message.replace(" 200:", ":"), ruling.status or status, ruling.after or _wait(response)
        )
    if status == 401 and signer:
        return SignInAgain(message)
    if status in PASSING or status > 511:  # such as Cloudflare's own
        return RetryLater(message, status, _wait(response))
    return GiveUp(message, status)


def _complaint(response: Response) -> str:
    """Only from JSON: any other body is a page for a browser."""
    with suppress(ValueError, AttributeError):
        reply = response.json()
        said = reply.get("error_description") or reply.get("message") or reply.get("error") or ""
        return " ".join(str(said).split())
    return ""


def _wait(response: Response) -> float:
    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(response.headers["Retry-After"])
    with suppress(KeyError, ValueError):
        if response.status_code == 429:  # Mastodon names only this
            return datetime.fromisoformat(response.headers["X-RateLimit-Reset"]).timestamp() - time.time()
    return 0
