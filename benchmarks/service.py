"""From real files to a draft and a post, through the running service: python -m benchmarks.service ALBUM...

The other end of each link runs in this process, and so shares the cores.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import requests

from benchmarks.server import serving
from photoplay.service import accounts
from photoplay.storage.library import Library, Site
from tests.standins import running
from tests.standins.dav import PASSWORD, Dav
from tests.standins.fediverse import Fediverse
from tests.standins.immich import KEY, Immich

Api = Callable[..., Any]
CALLS_PER_SECOND = 40


@contextmanager
def service(furnish: Callable[[Library], object] = id) -> Iterator[Api]:
    with TemporaryDirectory() as home:
        with closing(Site(Path(home), prepare=True)) as site:
            user = site.users.create(name="ada", login="ada", password_hash="", is_owner=True)
            token = accounts.issue(site.library(user).tokens, "api")["secret"]
            furnish(site.library(user))
        with serving(Path(home)) as (address, _):

            def api(method: str, path: str, files: object = None, **body: object) -> Any:
                url, headers = f"{address}/api/v1{path}", {"Authorization": f"Bearer {token}"}
                url = path if path.startswith("http") else url
                response = requests.request(method, url, json=body or None, files=files, headers=headers)
                response.raise_for_status()
                return (
                    response.json()
                    if "json" in response.headers["Content-Type"] and response.content
                    else None
                )

            yield api


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.1)


def is_analysed(api: Api, count: int) -> bool:
    return bool(api("GET", "/progress") == {"photos": count, "waiting": 0, "grouping": False})


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    click.echo(f"  {label:34}{time.perf_counter() - start:6.2f} s")


def upload(api: Api, files: dict[str, bytes]) -> None:
    album = api("POST", "/albums", name="Album")["id"]
    parts = [("files", file) for file in files.items()]
    batches = [parts[start : start + 8] for start in range(0, len(parts), 8)]
    with ThreadPoolExecutor(2) as threads:  # as the page does
        list(threads.map(lambda batch: api("POST", f"/albums/{album}/photos", batch), batches))


def draft(api: Api, count: int) -> Any:
    wait_until(lambda: is_analysed(api, count))
    return api("POST", "/stories", album=1)


def by_upload(files: dict[str, bytes]) -> None:
    with service() as api, running(Fediverse()) as mastodon:
        with timed("upload to draft"):
            upload(api, files)
            draft(api, len(files))
        api(
            "GET", mastodon.agree(api("POST", "/links", service="mastodon", server=mastodon.url)["authorize"])
        )
        story = api("POST", "/stories", album=1, audience=1)
        with timed(f"a thread of {story['length']} photos"):
            seen = api("GET", f"/stories/{story['id']}/previews/1")["fingerprint"]
            api("POST", posts := f"/stories/{story['id']}/posts", link=1, fingerprint=seen, approve=True)
            wait_until(lambda: api("GET", posts)["items"][0]["state"] == "sent")


def by_link(server: Any, files: dict[str, bytes], **fields: str) -> None:
    server.put(files)
    with running(server), service() as api:
        with timed(f"link {fields['service']} to draft"):
            api("POST", "/links", server=server.url, **fields)
            draft(api, len(files))
        server.requests.clear()
        before = api("GET", "/links/1")["albums"][0]["scanned_at"]
        with timed("a sync with nothing new"):
            api("POST", "/links/1/sync")
            wait_until(lambda: api("GET", "/links/1")["albums"][0]["scanned_at"] > before)
        time.sleep(1)
        pictures = [request for request in server.asked("GET") if not request.path.endswith("/albums")]
        click.echo(f"    pictures downloaded by it: {len(pictures)}")


def webhooks(files: dict[str, bytes]) -> None:
    with service() as api, ThreadPoolExecutor() as threads:
        hook, times = api("POST", "/hooks", name="Benchmark"), []
        analysis = threads.submit(lambda: (upload(api, files), draft(api, len(files))))
        while not analysis.done():
            start = time.perf_counter()
            requests.post(
                hook["url"], json={}, headers={"X-Photoplay-Secret": hook["secret"]}
            ).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
            time.sleep(1 / CALLS_PER_SECOND)
        analysis.result()
    median, high = np.percentile(times, [50, 95])
    click.echo(
        f"  {len(times)} webhook calls meanwhile: median {median:.0f} ms, 95th percentile {high:.0f} ms"
    )


@click.command()
@click.argument("albums", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
def main(albums: list[Path]) -> None:
    for album in albums:
        files = {file.name: file.read_bytes() for file in sorted(album.iterdir())}
        click.echo(f"{album.name}: {len(files)} photos")
        by_upload(files)
        webhooks(files)
        with TemporaryDirectory() as scratch:
            by_link(Dav(Path(scratch, "dav")), files, service="webdav", name="ada", password=PASSWORD)
        by_link(Immich(), files, service="immich", password=KEY)


if __name__ == "__main__":
    main()
