"""The service's side: workers on other machines, as a `Pool`."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from threading import Event
from typing import NamedTuple

from prometheus_client import Gauge

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.pool import JOBS_PER_WORKER, TICK_SECONDS, Finished, Job, Workers
from photoplay.service.analysing.worker import Analysed, analyse_for_library, digest_of
from photoplay.service.care.logs import fields
from photoplay.service.remote.broker import Broker, OutOfReach, create_ticket, edition_of

BYTES_IN_FLIGHT = 256 * 2**20
LARGEST = 64 * 2**20  # a larger file is analysed here
CHECK_SECONDS = 1
MAX_UNANSWERED_CLAIMS = 3  # of one job; all but the first are made with no other job in flight
BROKER_UP = Gauge("photoplay_broker_up", "Whether Valkey can be used")
PROCESSES = Gauge("photoplay_worker_processes", "Of the workers on other machines", ["state"])
log = logging.getLogger(__name__)


class Sent(NamedTuple):
    job: Job
    size: int
    is_isolated: bool  # a worker was lost while it held this job, so no other job may be in flight


class RemoteWorkers:
    """Without a worker or Valkey, a `run` ends early. Its jobs get no outcome, and so go on waiting."""

    def __init__(self, url: str, models: ModelFiles) -> None:
        self._broker, self._edition = Broker(url), edition_of(models)
        self._here = Workers(analyse_for_library, models, 1, polite=True)
        self._abandoned = Event()
        self._noted: tuple[object, ...] = ()

    def run(
        self, jobs: Iterable[Job], meanwhile: Callable[[], None] = lambda: None
    ) -> Iterator[Finished[Analysed | str]]:
        try:
            yield from self._run(iter(jobs), meanwhile)
        except OutOfReach as error:
            self._note(0, 0, str(error))
            self._abandoned.wait(CHECK_SECONDS)

    def close(self) -> None:
        self._here.close()

    def abandon(self) -> None:
        self._abandoned.set()
        self._here.abandon()

    def look(self) -> int:
        """How many processes are ready. The log and the metrics are told of any change."""
        try:
            workers = self._broker.workers()
        except OutOfReach as error:
            self._note(0, 0, str(error))
            return 0
        ready = sum(worker.processes for worker in workers if worker.edition == self._edition)
        self._note(ready, sum(worker.processes for worker in workers) - ready)
        return ready

    def _run(self, jobs: Iterator[Job], meanwhile: Callable[[], None]) -> Iterator[Finished[Analysed | str]]:
        sender, sent, again = secrets.token_hex(), dict[str, Sent](), deque[Job]()
        processes, check_at = self.look(), time.monotonic() + CHECK_SECONDS
        while processes:
            if self._abandoned.is_set():
                raise CancelledError
            while _has_room(sent, processes) and (job := again.popleft() if again else next(jobs, None)):
                ticket = create_ticket(digest_of(repr((job.digest, job.tag)).encode()))
                claim_count = self._broker.count_unanswered_claims(ticket)
                if claim_count >= MAX_UNANSWERED_CLAIMS:
                    self._broker.reset_unanswered_claims(ticket)
                    yield (
                        job,
                        UnreadableFile(f"a worker was lost in each of {claim_count} attempts to analyse it"),
                    )
                    continue
                if claim_count and sent:
                    again.appendleft(job)
                    break
                try:
                    picture = job.file.read()
                except UnreadableFile as error:
                    yield job, error
                    continue
                if len(picture) > LARGEST:
                    yield from self._here.run([job], meanwhile)
                else:
                    sent[ticket] = Sent(job, len(picture), is_isolated=claim_count > 0)
                    self._broker.send(self._edition, sender, ticket, picture, job.digest)
            if not sent:
                return
            lapsed = []
            if time.monotonic() > check_at:  # before the answers, since an answered ticket is gone too
                processes, lapsed = self.look(), self._broker.lapsed(sent)
                check_at = time.monotonic() + CHECK_SECONDS
            for ticket, outcome, may_pass in self._broker.answers(sender, TICK_SECONDS):
                if ticket in sent:
                    yield sent.pop(ticket).job, UnreadableFile(outcome) if may_pass else outcome
            if lost := [sent.pop(ticket).job for ticket in lapsed if ticket in sent]:
                log.warning("Photos that no worker holds are sent again.", extra=fields(photos=len(lost)))
                again += lost
            meanwhile()
        self._abandoned.wait(CHECK_SECONDS)

    def _note(self, ready: int, unlike: int, trouble: str = "") -> None:
        BROKER_UP.set(not trouble)
        PROCESSES.labels("ready").set(ready)
        PROCESSES.labels("unlike").set(unlike)
        if self._noted == (state := (ready, unlike, trouble)):
            return
        self._noted, counts = state, fields(ready=ready, unlike=unlike)
        if ready:
            log.info("Workers are ready.", extra=counts)
        else:
            log.warning("%s Photos wait.", trouble or "No worker is ready.", extra=counts)
        if unlike:
            log.warning("A worker with another version or other models gets no photos.", extra=counts)


def _has_room(sent: dict[str, Sent], processes: int) -> bool:
    if any(one.is_isolated for one in sent.values()):
        return False
    room = BYTES_IN_FLIGHT - sum(one.size for one in sent.values())
    return len(sent) < processes * JOBS_PER_WORKER and room >= LARGEST
