"""How right and how quick culling is, beside `story`: python -m benchmarks.culling DATA"""

import shutil
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click
import numpy as np

from benchmarks.command import photoplay
from benchmarks.made_up import Photographer
from benchmarks.service import is_analysed, service, upload, wait_until
from benchmarks.twins import FAULTS, good_takes, write_pairs
from tests.made import THUMBNAIL, stock
from training.common import data_argument, model_files

ALBUM = "workshop-new-york"
RUNS = 3
LARGE = 5000


def verdicts(home: Path, source: Path, label: Callable[[str], str]) -> str:
    counts = Counter(
        (label(Path(p["path"]).stem), p["verdict"]) for p in photoplay(home, "cull", source)["photos"]
    )
    return "; ".join(
        f"{name}: " + ", ".join(f"{counts[name, one]} {one}" for one in ("keep", "spare", "reject"))
        for name in sorted({name for name, _ in counts})
    )


def rightness(data: Path, home: Path) -> None:
    albums = sorted(data.glob("albums/*/"))
    for album in albums:
        click.echo(verdicts(home, album, lambda _, name=album.name: name))
    click.echo(
        verdicts(home, data / "labelled/blur/images", lambda stem: "sharp" if stem[-1] == "S" else "blurred")
    )
    takes = [file for album in albums for file in good_takes(home, album)]
    for fault in FAULTS:
        write_pairs(takes, fault, folder := home / fault)
        click.echo(f"twins, {fault}. {verdicts(home, folder, lambda stem: stem.partition('-')[2])}")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def commands(album: Path, scratch: Path) -> None:
    """Each on a fresh copy and an empty cache, and then again."""
    for command, *options in (
        ["story"],
        ["story", "--out"],
        ["cull"],
        ["cull", "--xmp"],
        ["cull", "--out"],
        ["inspect", "--explain"],
    ):
        times = []
        for _ in range(RUNS):
            home = Path(mkdtemp(dir=scratch))
            arguments = [command, shutil.copytree(album, home / "album"), *options]
            arguments += [home / "out"] * (options in (["--out"], ["--explain"]))
            times.append([seconds(lambda a=(home, *arguments): photoplay(*a)) for _ in range(2)])
            shutil.rmtree(home)
        first, again = map(statistics.median, zip(*times, strict=True))
        click.echo(f"  {' '.join([command, *options]):20}{first:6.2f} s, again {again:.2f} s")


def pages(api: Callable[..., object], with_pictures: bool) -> None:
    root = api("POST", "/hooks", name="To learn the address")["url"].partition("/api/")[0]
    calls = {
        "draft a story": lambda: api("POST", "/stories", album=1),
        "review page": lambda: api("GET", f"{root}/albums/1/cull"),
        "sidecars": lambda: api("GET", "/albums/1/cull/download"),
    }
    if with_pictures:
        calls["why this photo"] = lambda: api("GET", "/photos/1/why/appeal")
    for label, call in calls.items():
        first, *again = (1000 * seconds(call) for _ in range(1 + RUNS))
        click.echo(f"  {label:20}{first:6.0f} ms, again {statistics.median(again):.0f} ms")


@click.command()
@data_argument
@click.option("--only", type=click.Choice(["verdicts", "commands", "web"]))
def main(data: Path, only: str | None) -> None:
    album = data / "albums" / ALBUM
    files = {file.name: file.read_bytes() for file in sorted(album.iterdir())}
    with TemporaryDirectory() as scratch:
        if only in (None, "verdicts"):
            rightness(data, Path(scratch))
        if only in (None, "commands"):
            click.echo(f"{ALBUM}, {len(files)} photos, whole process")
            commands(album, Path(scratch))
    if only in (None, "web"):
        click.echo(f"{ALBUM} in the web app")
        with service() as api:
            upload(api, files)
            wait_until(lambda: is_analysed(api, len(set(files.values()))))
            pages(api, with_pictures=True)
        click.echo(f"An album of {LARGE:,} made-up photos")
        photos, model = Photographer(np.random.default_rng(0)).shoot(0, LARGE), model_files().identity()
        with service(lambda library: stock(library, photos, thumbnail=THUMBNAIL, model=model)) as api:
            wait_until(lambda: is_analysed(api, LARGE))
            pages(api, with_pictures=False)


if __name__ == "__main__":
    main()
