"""Books and films from analysed photos: python -m benchmarks.keepsakes ALBUM...

Each album is timed through the command line, and then through the running service.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.command import photoplay
from benchmarks.made_up import Photographer
from benchmarks.service import Api, is_analysed, service, wait_until
from photoplay.analysis.event import read_event
from photoplay.analysis.selection.scalable import Priorities, order_album
from photoplay.analysis.selection.taste import taste_of
from photoplay.analysis.story import compose_scalable
from tests.made import THUMBNAIL, stock

PHOTOS, PAGES, SECONDS = 2000, 40, 60


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def selection() -> None:
    event = read_event(Photographer(np.random.default_rng(0)).shoot(0, PHOTOS))
    taste = taste_of(event)
    click.echo(
        f"The order of {PHOTOS} made-up photos: {seconds(order_album, event, taste, Priorities()):.3f} s"
    )
    order = order_album(event, taste, Priorities())
    for length in (20, 100, 600):
        taken = seconds(compose_scalable, event, taste, order, length)
        click.echo(f"  a new size of {length}, with reasons and alternatives: {1000 * taken:.0f} ms")


def slider() -> None:
    """Through the service, with the layout that follows. Every photo has the same thumbnail."""
    with service(
        partial(stock, photos=Photographer(np.random.default_rng(0)).shoot(0, PHOTOS), thumbnail=THUMBNAIL)
    ) as api:
        book = f"/stories/{api('POST', '/stories', album=1)['id']}/book"
        click.echo(f"  a new book through the service: {seconds(api, 'POST', book, afresh=False):.2f} s")
        steps = [seconds(api, "POST", f"{book}/extent", revision=n, photos=44 + n) for n in range(1, 41)]
        click.echo(f"  one more photo, with its layout: median {1000 * np.median(steps):.0f} ms")


def command_line(album: Path, work: Path) -> None:
    photoplay(work, "story", album)
    pages = min(PAGES, len(photoplay(work, "story", album, "-n", PAGES)["photos"]) // 4 * 4)
    taken = seconds(photoplay, work, "book", album, "--pages", pages, "--out", work / "a.pdf")
    click.echo(f"  book of {pages} pages: {taken:.1f} s, {(work / 'a.pdf').stat().st_size / 1e6:.0f} MB")
    for shape in ("wide", "upright"):
        taken = seconds(photoplay, work, "slideshow", album, "--shape", shape, "--out", work / "a.mp4")
        click.echo(
            f"  {shape} film of {SECONDS} s: {taken:.1f} s, {(work / 'a.mp4').stat().st_size / 1e6:.0f} MB"
        )


def through_service(api: Api, album: Path) -> None:
    id, files = api("POST", "/albums", name="Album")["id"], sorted(album.iterdir())
    for file in files:
        api("POST", f"/albums/{id}/photos", files={"files": (file.name, file.read_bytes())})
    wait_until(lambda: is_analysed(api, api("GET", "/progress")["photos"]))
    story = f"/stories/{api('POST', '/stories', album=id)['id']}"
    click.echo(f"  service, a new book: {seconds(api, 'POST', f'{story}/book', afresh=False):.2f} s")

    def edit(path: str, **body: object) -> float:
        return seconds(
            api, "POST", f"{story}/book{path}", revision=api("GET", f"{story}/book")["revision"], **body
        )

    book = api("GET", f"{story}/book")
    counts = np.random.default_rng(0).integers(10, book["most_photos"], 20).tolist()
    sliding = [edit("/extent", photos=count) for count in counts]
    click.echo(f"  the photo slider: median {np.median(sliding):.2f} s, at most {max(sliding):.2f} s")
    edit("/extent", pages=min(PAGES, book["most_pages"] // 4 * 4))
    book = api("GET", f"{story}/book")
    tapping = [
        seconds(api, "GET", f"{story}/book/photos/{s['photos'][0]['id']}/alternatives")
        for s in book["spreads"]
    ]
    click.echo(f"  alternatives: median {np.median(tapping):.2f} s, at most {max(tapping):.2f} s")

    def made(path: str, state: Callable[[], str], **body: object) -> None:
        api("POST", story + path, **body)
        wait_until(lambda: state() == "done")

    taken = seconds(made, "/book/pdf", lambda: api("GET", f"{story}/book")["pdf"]["state"])
    click.echo(f"  its PDF of {book['pages']} pages and {book['photos']} photos: {taken:.1f} s")
    taken = seconds(made, "/slideshow", lambda: api("GET", f"{story}/slideshow")["state"], seconds=SECONDS)
    click.echo(f"  a film of {SECONDS} s: {taken:.1f} s")


@click.command()
@click.argument("albums", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(albums: tuple[Path, ...]) -> None:
    selection()
    slider()
    for album in albums:
        click.echo(album.name)
        with TemporaryDirectory() as work:
            command_line(album, Path(work))
        with service() as api:
            through_service(api, album)


if __name__ == "__main__":
    main()
