"""Running Valkey and `photoplay worker`, for the benchmarks and the tests."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from benchmarks.command import PHOTOPLAY, environment
from photoplay.service.remote.broker import Broker, OutOfReach

VALKEY = Path(__file__).parents[1] / ".servers/valkey/bin/valkey-server"  # `make integration` installs it


@contextmanager
def valkey(url: str, *options: object) -> Iterator[subprocess.Popen[bytes]]:
    """The options must make it answer at that address."""
    command = [VALKEY, "--bind", "127.0.0.1", "--save", "", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, closing(Broker(url)) as broker:
        try:
            for _ in range(300):
                with suppress(OutOfReach):
                    broker.workers()
                    break
                time.sleep(0.1)
            yield server
        finally:
            server.kill()


@contextmanager
def working(
    url: str, home: Path, log: IO[str] | None = None, **settings: str
) -> Iterator[subprocess.Popen[bytes]]:
    """A worker with one process."""
    settings = environment(home) | {"PHOTOPLAY_BROKER": url} | settings
    command = [PHOTOPLAY, "worker", "--processes", "1"]
    with subprocess.Popen(command, env=settings, stdout=log or subprocess.DEVNULL, stderr=log) as worker:
        try:
            yield worker
        finally:
            worker.terminate()
