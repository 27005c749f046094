"""Fifty users at once, while another imports photos: python -m benchmarks.crowd ALBUM

ALBUM is a folder of JPEGs. The users run in this process, and so share the cores.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import batched, count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode, urljoin

import click
import numpy as np
import psutil
import urllib3

from benchmarks.library import report
from benchmarks.made_up import Photographer
from benchmarks.server import serving
from photoplay.service import accounts
from photoplay.service.library.events import regroup
from photoplay.service.stories.drafting import new_story
from photoplay.service.stories.material import Source
from photoplay.service.web import static_files
from photoplay.storage.library import Site
from tests.made import THUMBNAIL, stock
from tests.visitor import PASSWORD
from training.common import model_files

CONNECTIONS = 6  # as a browser keeps
IN_VIEW = 30  # of a page's pictures, which load lazily
PAGES = ("/", "/albums", "/albums/{}", "/photos", "/events", "/people", "/search?q=album", "/stories/{}")
EDITING = 0.2  # of the visits


@dataclass
class Tally:
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    imported: int = 0


class Browser:
    """User n, whose album and story are also number n. It caches as far as the answers allow."""

    def __init__(self, address: str, user: int, tally: Tally) -> None:
        self.user, self.tally, self.random = user, tally, Random(user)
        self.pool = urllib3.connection_from_url(address, maxsize=CONNECTIONS, retries=False, timeout=60)
        self.headers: dict[str, str] = {}
        self.tags: dict[str, str] = {}
        self.fresh: set[str] = set()

    def ask(self, label: str, method: str, path: str, headers: Any = (), **options: Any) -> bytes:
        began, headers = time.perf_counter(), self.headers | dict(headers)
        if path in self.tags:
            headers["If-None-Match"] = self.tags[path]
        answer = self.pool.request(method, path, headers=headers, redirect=False, **options)
        self.tally.times[label].append(time.perf_counter() - began)
        if answer.status >= 400 or answer.headers.get("Location", "").startswith("/sign-in"):
            self.tally.errors.append(f"{method} {path}: {answer.status} {answer.data[:200]!r}")
        if cookie := answer.headers.get("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        if "max-age" in answer.headers["Cache-Control"]:
            self.fresh.add(path)
        elif tag := answer.headers.get("ETag"):
            self.tags[path] = tag
        return answer.data

    def sign_in(self) -> None:
        [token] = re.findall(
            'name="csrf_token" value="(.+?)"', self.ask("sign in", "GET", "/sign-in").decode()
        )
        form = urlencode({"csrf_token": token, "name": f"user {self.user}", "password": PASSWORD})
        self.ask(
            "sign in", "POST", "/sign-in", {"Content-Type": "application/x-www-form-urlencoded"}, body=form
        )
        [self.headers["X-CSRFToken"]] = re.findall(
            'data-csrf="(.+?)"', self.ask("sign in", "GET", "/").decode()
        )

    def browse(self, until: float, think: float) -> None:
        """It thinks for a random time up to twice `think`, and makes one visit at least."""
        with ThreadPoolExecutor(CONNECTIONS) as threads:
            while True:
                time.sleep(self.random.uniform(0, 2 * think))
                if self.random.random() < EDITING:
                    self.edit()
                    self.visit(PAGES[-1], threads)
                else:
                    self.visit(self.random.choice(PAGES), threads)
                if time.monotonic() > until:
                    return

    def visit(self, page: str, threads: ThreadPoolExecutor) -> None:
        def load(path: str) -> None:
            self.ask("picture" if path.startswith("/api") else "style or script", "GET", path)

        began = time.perf_counter()
        html = self.ask("page", "GET", page.format(self.user)).decode()
        files = re.findall('"(/static/[^"#]+)', html)
        files += [urljoin(files[0], script.name) for script in static_files.FOLDER.glob("*.js")]
        files += re.findall('<img src="(.+?)"', html)[:IN_VIEW]
        list(threads.map(load, [path for path in dict.fromkeys(files) if path not in self.fresh]))
        self.tally.times["page with all in view"].append(time.perf_counter() - began)
        self.ask("progress", "GET", "/api/v1/progress")

    def edit(self) -> None:
        story = json.loads(self.ask("story", "GET", path := f"/api/v1/stories/{self.user}"))
        photo = self.random.choice(story["photos"])["id"]
        method, ending, body = self.random.choice([
            ("PATCH", f"/photos/{photo}", {"caption": "Look"}),
            ("POST", f"/photos/{photo}/remove", {}),
            ("POST", "/adjust", {"length": self.random.randint(10, 30)}),
        ])  # fmt: skip
        self.ask("edit", method, path + ending, json=body | {"revision": story["revision"]})

    def keep_importing(self, files: Sequence[Path], until: float) -> None:
        """Round after round, each to the end of its analysis. Bytes after a JPEG's end make it a new file."""
        for turn in count():
            album = json.loads(self.ask("import", "POST", "/api/v1/albums", json={"name": "Import"}))["id"]
            for batch in batched(files, 8, strict=False):
                parts = [("files", (file.name, file.read_bytes() + bytes(turn))) for file in batch]
                self.ask("import", "POST", f"/api/v1/albums/{album}/photos", fields=parts)
            while (now := json.loads(self.ask("progress", "GET", "/api/v1/progress")))["waiting"] or now[
                "grouping"
            ]:
                time.sleep(0.7)
            self.tally.imported += len(files)
            if time.monotonic() > until:
                return


def populate(home: Path, users: int, photos: int) -> None:
    models, photographer = model_files(), Photographer(np.random.default_rng(0))
    filling = {"model": models.identity(), "thumbnail": THUMBNAIL.ljust(30_000, b"\0")}
    with closing(Site(home, prepare=True)) as site:
        first = accounts.join(site, accounts.setup_token(site), "user 1", PASSWORD)
        password_hash = site.users.get(first)["password_hash"]
        for name in (f"user {user}" for user in range(2, users + 1)):
            site.users.create(name=name, login=name, password_hash=password_hash, is_owner=False)
        for library in site.libraries():
            album, _ = stock(library, photographer.shoot(0, photos), **filling)
            regroup(library, models)
            new_story(library, Source(album=album))


def gather(address: str, users: int, files: Sequence[Path], seconds: float, think: float) -> Tally:
    """One more user imports. A connection that fails or hangs raises its error."""
    tally = Tally()
    importer, *browsers = (Browser(address, user, tally) for user in range(1, users + 2))
    with ThreadPoolExecutor(users + 1) as threads:
        list(threads.map(Browser.sign_in, [importer, *browsers]))
        del tally.times["sign in"]
        until = time.monotonic() + seconds
        importing = threads.submit(importer.keep_importing, files, until)
        list(threads.map(lambda browser: browser.browse(until, think), browsers))
        importing.result()
    for browser in (importer, *browsers):
        browser.pool.close()
    return tally


@click.command()
@click.argument("album", type=click.Path(path_type=Path, exists=True))
@click.option("--users", default=50)
@click.option("--photos", default=300, help="In each user's library.")
@click.option("--seconds", default=60)
@click.option("--think", default=5.0, help="Seconds between two pages, on average.")
def main(album: Path, users: int, photos: int, seconds: int, think: float) -> None:
    with TemporaryDirectory() as scratch:
        populate(home := Path(scratch), users + 1, photos)
        with serving(home) as (address, server):
            tally = gather(address, users, sorted(album.iterdir()), seconds, think)
            report(tally.times, server.pid)
            click.echo(f"the server took {sum(psutil.Process(server.pid).cpu_times()[:2]):.0f} s of CPU")
    requests = sum(map(len, tally.times.values())) - len(tally.times["page with all in view"])
    click.echo(f"{len(tally.times['page'])} pages, {requests} requests, {tally.imported} photos imported")
    click.echo("\n".join([f"{len(tally.errors)} errors", *tally.errors[:10]]))


if __name__ == "__main__":
    main()
