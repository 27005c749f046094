"""Where one database becomes the limit, and who waits for whom: python -m benchmarks.capacity DATA WORK"""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event

import click
import numpy as np
import requests

from benchmarks.made_up import Photographer
from benchmarks.remote import valkey, working
from benchmarks.server import serving
from photoplay.analysis.encoding import encode_features
from photoplay.service import accounts
from photoplay.service.analysing.pool import Job
from photoplay.service.analysing.worker import Analysed, Received, analyse_for_library, digest_of
from photoplay.service.library.albums import photo_for
from photoplay.service.library.analysing import analyse_waiting
from photoplay.service.remote.broker import Answer, Broker, Edition
from photoplay.storage.library import Library, Site
from tests.standins import free_port
from training.common import model_files

THUMBNAIL, PORTRAIT = bytes(30_000), bytes(3000)  # as of the sample albums
SLICE = 10_000
CROWD, CROWD_PHOTOS = 1000, 8000
SENT = 300
SMALL, QUEUED = 50, 50_000
REACHED = 500  # of a queued import's photos, which alone need a file
_numbers = count()


class ReadyMade:
    """Workers that take no time, and then stop the service before it seeks events."""

    def __init__(self, results: list[Analysed]) -> None:
        self.results, self.stop = results, Event()

    def run(self, jobs: Iterable[Job], _: Callable[[], None]) -> Iterator[tuple[Job, Analysed]]:
        for result, job in zip(self.results, jobs, strict=False):
            if result is self.results[-1]:
                self.stop.set()
            yield job, result


def results_of(photos: int) -> list[Analysed]:
    return [
        Analysed(
            encode_features(photo.features),
            THUMBNAIL,
            dict.fromkeys(range(len(photo.features.faces)), PORTRAIT),
        )
        for photo in Photographer(np.random.default_rng(0)).years(photos)
    ]


def new_user(site: Site, waiting: int = 0, contents: Iterable[bytes] = ()) -> Library:
    name, contents = f"user {next(_numbers)}", iter(contents)
    library = site.library(site.users.create(name=name, login=name, password_hash="", is_owner=False))
    with library.writing():
        album = library.albums.create(name="Import")
        for number in range(waiting):
            digest = digest_of((content := next(contents, None)) or b"%d" % number)
            library.files.add_upload(
                album, id := photo_for(library, f"{number}.jpg", digest), digest, f"{number}.jpg"
            )
            if content:
                library.pictures.make_folders()
                library.pictures.original(id).write_bytes(content)
    return library


def feed(site: Site, results: list[Analysed], label: str) -> None:
    workers, began, cpu = ReadyMade(results), time.perf_counter(), time.thread_time()
    analyse_waiting(site, workers, model_files(), workers.stop)
    seconds, cpu = time.perf_counter() - began, time.thread_time() - cpu
    click.echo(
        f"{label}: {len(results) / seconds:,.0f} a second, {cpu / len(results) * 1000:.1f} ms of CPU each"
    )


def measure_database(work: Path, photos: int) -> None:
    """Leaves a library whose photos are all analysed, and whose events have yet to be sought."""
    results = results_of(photos)
    with closing(Site(work / "analysed", prepare=True)) as site:
        new_user(site, photos)
        for start in range(0, photos, SLICE):
            feed(site, results[start : start + SLICE], f"one user, from {start:,} photos on")
    with closing(Site(work / "crowd", prepare=True)) as site:
        for _ in range(CROWD):
            new_user(site, CROWD_PHOTOS // CROWD + 1)
        feed(site, results[:CROWD_PHOTOS], f"{CROWD:,} users at once")


def measure_analysis(pictures: list[bytes]) -> None:
    def analyse_all() -> float:
        began = time.thread_time()
        for picture in pictures:
            analyse_for_library(Received(content=picture), digest_of(picture), model_files())
        return (time.thread_time() - began) / len(pictures)

    analyse_all()  # the models load
    click.echo(f"a worker's analysis of a full-size photo: {analyse_all() * 1000:.0f} ms of CPU")


def measure_sending(picture: bytes) -> None:
    """The service's own part in a photo's way to a worker and back."""
    url, cpu = f"redis://127.0.0.1:{(port := free_port())}", 0.0
    with valkey(url, "--port", port), closing(Broker(url)) as broker:
        for ticket in map(str, range(SENT)):
            began = time.thread_time()
            broker.send(Edition("0", "0"), "sender", ticket, picture, "digest")
            broker.answers("sender", 0.01)  # the one before
            cpu += time.thread_time() - began
            broker.answer("sender", Answer(ticket, Analysed(bytes(5000), THUMBNAIL, {})))
    click.echo(f"sending {len(picture) / 1e6:.1f} MB to a worker: {cpu / SENT * 1000:.1f} ms of CPU")


@contextmanager
def service(home: Path, remote: bool) -> Iterator[str]:
    with ExitStack() as stack:
        url = f"redis://127.0.0.1:{(port := free_port())}" if remote else ""
        if remote:
            stack.enter_context(valkey(url, "--port", port))
            for _ in range(2):
                stack.enter_context(working(url, home / "unused", PHOTOPLAY_LOG_LEVEL="error"))
        yield stack.enter_context(serving(home, PHOTOPLAY_BROKER=url, PHOTOPLAY_LOG_LEVEL="error"))[0]


def wait_for(library: Library, address: str, contents: Iterable[bytes]) -> float:
    """From the upload's start until its photos are analysed and in their events."""
    headers = {"Authorization": f"Bearer {accounts.issue(library.tokens, 'api')['secret']}"}
    files = [("files", (f"{number}.jpg", content)) for number, content in enumerate(contents)]
    url, began = f"{address}/api/v1/albums/{library.albums.create(name='Small')}/photos", time.perf_counter()
    requests.post(url, files=files, headers=headers).raise_for_status()
    while (progress := library.queue.progress())["waiting"] or progress["grouping"]:
        time.sleep(0.05)
    return time.perf_counter() - began


def measure_fairness(home: Path, pictures: Iterator[bytes], remote: bool) -> None:
    def small_wait() -> float:
        return wait_for(new_user(site), address, islice(pictures, SMALL))

    route = f"{SMALL} photos {'over Celery' if remote else 'locally'}"
    with closing(Site(home, prepare=True)) as site:
        (analysed := site.library(1)).roll.mark_placed(analysed.photos.ids())
        with service(home, remote) as address:
            wait_for(new_user(site), address, islice(pictures, 16))  # the workers load their models
            click.echo(f"{route}, alone: {small_wait():.1f} s")
            if not remote:
                analysed.roll.mark_unplaced(1)
                began, waits = time.perf_counter(), []
                while analysed.queue.progress()["grouping"]:
                    waits.append(small_wait())
                seconds = time.perf_counter() - began
                click.echo(f"{route}, at most, in {seconds:.0f} s of regrouping: {max(waits):.1f} s")
            large = new_user(site, QUEUED, islice(pictures, REACHED))
            click.echo(f"{route}, just after {QUEUED:,} were queued: {small_wait():.1f} s")
            done = QUEUED - large.queue.progress()["waiting"]
            click.echo(f"  {done} of those were analysed meanwhile")
            assert done < REACHED
        site.users.delete(large.user)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--photos", default=30_000, help="In the library.")
def main(data: Path, work: Path, photos: int) -> None:
    shutil.rmtree(work := work / "scale", ignore_errors=True)
    measure_database(work, photos)
    measure_analysis(full_size := [file.read_bytes() for file in data.glob("full-size/*.jpg")])
    measure_sending(max(full_size, key=len))
    album = [file.read_bytes() for file in sorted(data.glob("albums/workshop-new-york/*.jpg"))[:SMALL]]
    pictures = (content + b"%d" % number for number, content in enumerate(cycle(album)))
    for remote in (False, True):
        measure_fairness(work / "analysed", pictures, remote)


if __name__ == "__main__":
    main()
