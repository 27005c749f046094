"""Running `photoplay serve` on a free port."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.command import PHOTOPLAY, environment


@contextmanager
def serving(home: Path, port: int = 0, **settings: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Its address, and the process, whose next lines hold the setup link if there is one."""
    command = [PHOTOPLAY, "serve", "--port", str(port)]
    with subprocess.Popen(
        command,
        env=environment(home) | {"PHOTOPLAY_LOG_LEVEL": "warning"} | settings,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield re.findall(r"http\S+", server.stdout.readline())[0], server
        finally:
            server.terminate()
