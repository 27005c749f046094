"""What the service and its workers say to each other.

Celery carries a ticket. The picture lies under that ticket in Valkey, until a worker swaps it for a
claim, which it renews. Both expire within seconds. A ticket with neither is sent again, and that one rule
covers a killed worker, a lost message and a Valkey that restarts. Celery's own redelivery would take minutes.

Valkey also counts each job's claims that got no answer, so that a file that kills its worker is given up.
"""

import secrets
import ssl
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import msgspec
from celery import Celery
from kombu.exceptions import OperationalError
from redis import AuthenticationError, Redis, RedisError, ResponseError

from photoplay.analysis.models.files import ModelFiles
from photoplay.service.analysing.worker import Analysed, digest_of

TASK = "photoplay.analyse"
LEASE_SECONDS = 10  # of a picture that waits, of a claim, and of a worker's presence
ANSWER_SECONDS = 60  # for which answers wait for the service
SECONDS, PICTURE_SECONDS = 5, 60  # for one call to Valkey
PICTURE, WORKER, ANSWERS = "photoplay:picture:", "photoplay:worker:", "photoplay:answers:"
UNANSWERED_CLAIMS = "photoplay:claims:"
UNANSWERED_CLAIMS_SECONDS = 7 * 86400  # a killed worker may be down for days
CLAIM = b"photoplay:claim"  # not empty, since a file can be


class OutOfReach(Exception):
    """The message is one sentence, with nothing of the address."""


class Edition(NamedTuple):
    """All that a picture's features depend on. Each has a queue of its own."""

    version: str
    models: str

    @property
    def queue(self) -> str:
        return f"photoplay:queue:{self.version}:{self.models}"


class Worker(NamedTuple):
    host: str
    edition: Edition
    processes: int


class Answer(NamedTuple):
    ticket: str
    outcome: Analysed | str
    may_pass: bool = False  # the reason lies not in the content


def edition_of(models: ModelFiles) -> Edition:
    """By the networks' bytes, since here their names cannot stand for them."""
    networks = (digest_of(file.read_bytes()) for file in (models.content, models.face_encoder))
    digest = digest_of(" ".join([models.identity(), *networks]).encode())
    return Edition(version("photoplay"), digest[:16])


def create_ticket(job_key: str) -> str:
    """Return a unique ticket for one attempt. `job_key` is the same for all attempts at a job."""
    return f"{job_key}:{secrets.token_hex()}"


def _get_claim_counter(ticket: str) -> str:
    return UNANSWERED_CLAIMS + ticket.partition(":")[0]


def celery_at(url: str) -> Celery:
    address, _, options = url.partition("?")
    # Celery's default is to believe any certificate.
    tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, **dict(parse_qsl(options))}
    app = Celery("photoplay", broker=address, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        broker_use_ssl=tls if url.startswith("rediss:") else None,
        broker_connection_max_retries=None,
        broker_transport_options={
            "ack_emulation": False,  # or a worker that fails to acknowledge a ticket takes no other
            "socket_timeout": SECONDS,
            "socket_connect_timeout": SECONDS,
        },
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return app


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except AuthenticationError as error:
        raise OutOfReach("Valkey refuses the password in PHOTOPLAY_BROKER.") from error
    except ResponseError as error:
        raise OutOfReach("Valkey refuses a command. It may be full or read-only.") from error
    except (RedisError, OperationalError, OSError) as error:
        if isinstance(error.__context__, ssl.SSLCertVerificationError):
            raise OutOfReach(
                f"Valkey's certificate is refused: {error.__context__.verify_message}."
            ) from error
        raise OutOfReach("Valkey does not answer at PHOTOPLAY_BROKER.") from error


class Broker:
    """For any thread. Its methods raise `OutOfReach`."""

    def __init__(self, url: str) -> None:
        def client(seconds: float) -> Any:
            return Redis.from_url(url, socket_timeout=seconds, socket_connect_timeout=SECONDS)

        self._valkey, self._for_pictures = client(SECONDS), client(PICTURE_SECONDS)
        self.celery = celery_at(url)

    def close(self) -> None:
        self._valkey.close()
        self._for_pictures.close()
        self.celery.close()

    @_reaching()
    def workers(self) -> list[Worker]:
        names = set(self._valkey.scan_iter(f"{WORKER}*", count=1000))
        return [msgspec.json.decode(said, type=Worker) for said in self._valkey.mget(names) if said]

    @_reaching()
    def persists(self) -> bool:
        with suppress(ResponseError):  # a hosted one may not say
            settings = self._valkey.config_get("save", "appendonly")
            return bool(settings["save"] or settings["appendonly"] == "yes")
        return False

    @_reaching()
    def send(self, edition: Edition, sender: str, ticket: str, picture: bytes, digest: str) -> None:
        self._for_pictures.set(PICTURE + ticket, picture, ex=LEASE_SECONDS)
        self.celery.send_task(TASK, (sender, ticket, digest), queue=edition.queue, retry=False)

    @_reaching()
    def answers(self, sender: str, seconds: float) -> list[Answer]:
        """Waits that long for the first."""
        popped = self._valkey.blmpop(seconds, 1, ANSWERS + sender, direction="LEFT", count=1000)
        answers = popped[1] if popped else []
        return [msgspec.msgpack.decode(answer, type=Answer) for answer in answers]

    @_reaching()
    def lapsed(self, tickets: Collection[str]) -> list[str]:
        calls = self._valkey.pipeline(transaction=False)
        for ticket in tickets:
            calls.exists(PICTURE + ticket)
        return [ticket for ticket, is_there in zip(tickets, calls.execute(), strict=True) if not is_there]

    @_reaching()
    def claim(self, ticket: str) -> bytes | None:
        """The picture, unless it has expired or another worker has it."""
        said = self._for_pictures.set(PICTURE + ticket, CLAIM, xx=True, get=True, ex=LEASE_SECONDS)
        if said in (None, CLAIM):
            return None
        counter = _get_claim_counter(ticket)
        self._valkey.pipeline().incr(counter).expire(counter, UNANSWERED_CLAIMS_SECONDS).execute()
        return bytes(said)

    @_reaching()
    def count_unanswered_claims(self, ticket: str) -> int:
        """Return the number of claims, on any ticket of the same job, since its last answer or reset."""
        return int(self._valkey.get(_get_claim_counter(ticket)) or 0)

    @_reaching()
    def reset_unanswered_claims(self, ticket: str) -> None:
        self._valkey.delete(_get_claim_counter(ticket))

    @_reaching()
    def renew(self, name: str, worker: Worker, tickets: Collection[str]) -> None:
        calls = self._valkey.pipeline(transaction=False)
        calls.set(WORKER + name, msgspec.json.encode(worker), ex=LEASE_SECONDS)
        for ticket in tickets:
            calls.expire(PICTURE + ticket, LEASE_SECONDS)
        calls.execute()

    @_reaching()
    def answer(self, sender: str, answer: Answer) -> None:
        calls = self._valkey.pipeline()
        calls.rpush(ANSWERS + sender, msgspec.msgpack.encode(answer))
        calls.expire(ANSWERS + sender, ANSWER_SECONDS)
        calls.delete(PICTURE + answer.ticket, _get_claim_counter(answer.ticket)).execute()

    @_reaching()
    def leave(self, name: str) -> None:
        self._valkey.delete(WORKER + name)
