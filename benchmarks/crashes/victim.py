"""The real `photoplay serve`, to be killed and started again."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

import psutil
import requests

from benchmarks.command import PHOTOPLAY, environment

PATIENCE = 180  # seconds, for a machine that is busy
NO_DRAFTS = {"PHOTOPLAY_QUIET_SECONDS": "86400"}


class Victim:
    def __init__(self, home: Path, authorization: str) -> None:
        self.home, self.log, self._authorization = home, home.with_name("log"), authorization
        self.killed = Event()
        self.killed.set()
        self.unanswered = 0  # requests that were begun before the last kill

    def start(self) -> None:
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                [PHOTOPLAY, "serve", "--port", "0"],
                env=environment(self.home) | NO_DRAFTS,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                process_group=0,
            )
        self.killed.clear()
        self.unanswered = 0
        with self._process.stdout as said:
            line = said.readline()
            assert line, f"It did not start: {self.log.read_text()[-2000:]}"
        self._address = re.findall(r"http\S+", line)[0]

    def kill(self) -> None:
        """Every process stops at one moment. Only Python's tracker is spared, to free the semaphores."""
        if self.killed.is_set():
            return
        self.killed.set()
        os.killpg(self._process.pid, signal.SIGSTOP)
        for child in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.resume() if "resource_tracker" in " ".join(child.cmdline()) else child.kill()
        self._process.kill()

    def wait(self) -> None:
        self._process.wait(PATIENCE)

    def stop(self) -> None:
        self._process.terminate()
        assert self._process.wait(PATIENCE) == 0, "It did not stop cleanly."
        self.killed.set()

    def __call__(self, request: str, status: int | None = None, files: object = None, **body: object) -> Any:
        method, path = request.split()
        self.unanswered += (is_alive := not self.killed.is_set())
        response = requests.request(
            method,
            f"{self._address}/api/v1{path}",
            json=body or None,
            files=files,
            headers={"Authorization": self._authorization},
            timeout=PATIENCE,
        )
        self.unanswered -= is_alive
        assert response.status_code == status if status else response.ok, f"{request}: {response.text}"
        is_json = response.content and "json" in response.headers["Content-Type"]
        return response.json() if is_json else response.content


def wait_until(condition: Callable[[], object], failure: str) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, failure
        time.sleep(0.05)
