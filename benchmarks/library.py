"""A large made-up library, and timing calls to a server that holds it."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
import requests

from benchmarks.made_up import DAY, Photographer
from photoplay.service import accounts
from photoplay.service.library.events import regroup
from photoplay.storage.library import Library, Site
from tests.made import THUMBNAIL, stock
from training.common import model_files

ROUNDS = 40
LISBON = 38.72, -9.14


def build(library: Library, count: int) -> None:
    """Albums and events 1 and 2 have a 25th and two fifths of the photos. The rest are a camera roll."""
    models, photographer = model_files(), Photographer(np.random.default_rng(0))
    filling = {"model": models.identity(), "thumbnail": THUMBNAIL.ljust(6000, b"\0")}
    began = time.process_time()
    for day, size in ((-45, count // 25), (-400, count * 2 // 5)):
        _, ids = stock(library, photographer.shoot(day * DAY, size, LISBON), **filling)
        library.events.assign(ids, library.events.create(locked=True))
    roll = photographer.years(count - library.queue.progress()["photos"])
    stock(library, roll, **filling)
    stock(library, roll[::25], shared=True, **filling)
    regroup(library, models)
    click.echo(f"made up and filed {count} photos in {time.process_time() - began:.0f} s of CPU")


class Stopwatch:
    """Calls the server, and keeps the times by their labels."""

    def __init__(self, address: str, token: str, clock: Callable[[], float] = time.perf_counter) -> None:
        self.address, self.clock, self.session = address, clock, requests.Session()
        self.times: dict[str, list[float]] = defaultdict(list)
        self.session.headers["Authorization"] = f"Bearer {token}"

    def __call__(self, label: str, method: str, path: str, **body: object) -> Any:
        began = self.clock()
        response = self.session.request(method, self.address + path, json=body or None)
        self.times[label].append(self.clock() - began)
        response.raise_for_status()
        return response.json() if path.startswith("/api") and response.content else None


def fresh_copy(work: Path, photos: int) -> tuple[Path, str]:
    """A home to use up, and a token for it. The library is built only the first time."""
    built, home = work / f"library-{photos}", work / "library-in-use"
    if not built.exists():
        with closing(Site(built, prepare=True)) as site:
            build(site.library(accounts.join(site, accounts.setup_token(site), "Ada", "benchmark")), photos)
    shutil.rmtree(home, ignore_errors=True)
    with closing(Site(shutil.copytree(built, home), prepare=True)) as site:
        return home, accounts.issue(site.library(1).tokens, "api")["secret"]


def report(times: dict[str, list[float]], server: int) -> None:
    width = max(map(len, times))
    for label, seconds in times.items():
        median, high = np.percentile(seconds, [50, 95]) * 1000
        click.echo(f"{label:{width}} median {median:5.0f} ms, 95th percentile {high:5.0f} ms")
    click.echo(f"the server holds {psutil.Process(server).memory_info().rss / 1e6:.0f} MB")
