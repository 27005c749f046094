"""A worker's side. Each of Celery's threads hands its picture to a process of its own, as the service does.

So a crash, a hang and the limit on memory are met by the same code on both routes.
"""

import logging
import secrets
import signal
import socket
from contextlib import suppress
from queue import LifoQueue
from threading import Event, Thread

from celery import signals

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.pool import Job, Workers
from photoplay.service.analysing.worker import Analysed, Received, analyse_for_library
from photoplay.service.care.logs import fields
from photoplay.service.errors import Problem
from photoplay.service.remote.broker import TASK, Answer, Broker, OutOfReach, Worker, edition_of

RENEW_SECONDS = 2
log = logging.getLogger(__name__)


class CeleryWorker:
    def __init__(self, url: str, models: ModelFiles, processes: int) -> None:
        self._broker, self._name = Broker(url), secrets.token_hex()
        self._worker = Worker(socket.gethostname(), edition_of(models), processes)
        self._idle = LifoQueue[Workers[Analysed | str]]()
        for _ in range(processes):
            self._idle.put(Workers(analyse_for_library, models, 1, polite=True))
        self._held: set[str] = set()
        self._stop = Event()
        self._problem: Problem | None = None

    def work(self) -> None:
        """Until Ctrl-C or SIGTERM, and then to the end of the pictures in hand."""
        signals.setup_logging.connect(lambda **_: None, weak=False)  # so that Celery leaves ours alone
        (app := self._broker.celery).task(name=TASK)(self._analyse)
        (renewing := Thread(target=self._keep_renewing, daemon=True)).start()
        try:
            app.Worker(
                queues=[self._worker.edition.queue],
                pool="threads",
                concurrency=self._worker.processes,
                quiet=True,
                redirect_stdouts=False,
                without_gossip=True,
                without_heartbeat=True,
                without_mingle=True,
            ).start()
        finally:
            self._stop.set()
            renewing.join()
            log.info("Stopped.")
        if self._problem:
            raise self._problem

    def _analyse(self, sender: str, ticket: str, digest: str) -> None:
        workers = self._idle.get()
        self._held.add(ticket)
        try:
            with suppress(OutOfReach):  # the service will send it again
                if (picture := self._broker.claim(ticket)) is not None:
                    [(_, outcome)] = workers.run([Job(Received(content=picture), digest)])
                    if isinstance(outcome, UnreadableFile):
                        self._broker.answer(sender, Answer(ticket, str(outcome), may_pass=True))
                    else:
                        self._broker.answer(sender, Answer(ticket, outcome))
        except Problem as problem:  # with its models: it would go on taking photos, and finish none
            self._problem = problem
            with suppress(OutOfReach):  # the file is not the cause
                self._broker.reset_unanswered_claims(ticket)
            signal.raise_signal(signal.SIGTERM)
        finally:
            self._held.discard(ticket)
            self._idle.put(workers)

    def _keep_renewing(self) -> None:
        about, noted = fields(version=self._worker.edition.version, processes=self._worker.processes), None
        while not self._stop.is_set():
            try:
                self._broker.renew(self._name, self._worker, self._held.copy())
                state = logging.INFO, "Ready."
            except OutOfReach as error:
                state = logging.WARNING, str(error)
            if state != noted:
                log.log(*(noted := state), extra=about)
            self._stop.wait(RENEW_SECONDS)
        with suppress(OutOfReach):
            self._broker.leave(self._name)
