"""Each command's time and memory as an event grows: python -m benchmarks.scale DATA WORK

The events are the five albums over and over, reframed each time. WORK keeps them between runs.
"""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks.command import PHOTOPLAY, environment
from benchmarks.full_size import write_laps
from training.common import data_argument


def commands(album: Path, home: Path) -> dict[str, list[object]]:
    """All but the first find the photos analysed."""
    return {
        "story, empty cache": ["story", album],
        "story": ["story", album],
        "story --out": ["story", album, "--out", home / "story"],
        "story --method scalable": ["story", album, "--method", "scalable"],
        "story --method salient": ["story", album, "--method", "salient"],
        "inspect": ["inspect", album, "--json"],
        "cull": ["cull", album],
        "book": ["book", album, "--out", home / "book.pdf"],
        "slideshow, 20 s": ["slideshow", album, "--seconds", 20, "--out", home / "film.mp4"],
        "--help": ["--help"],
    }


def measure(arguments: list[object], home: Path) -> tuple[float, int]:
    """Seconds, and the most bytes that all its processes held at once."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen([PHOTOPLAY, *map(str, arguments)], env=environment(home), stdout=subprocess.DEVNULL)
    while (status := run.poll()) is None:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            peak = max(peak, sum(p.memory_info().rss for p in (run, *run.children(recursive=True))))
            run.wait(0.1)
    if status:
        raise click.ClickException("photoplay failed")
    return time.perf_counter() - start, peak


@click.command()
@data_argument
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--photos", "sizes", multiple=True, default=[200, 2000, 20_000])
def main(data: Path, work: Path, sizes: list[int]) -> None:
    for size in sizes:
        if not (album := work / f"event-{size}").exists():
            write_laps(sorted(data.glob("albums/*/*")), size, album)
        click.echo(f"{size} photos")
        with TemporaryDirectory() as home:
            for label, arguments in commands(album, Path(home)).items():
                seconds, peak = measure(arguments, Path(home))
                click.echo(f"  {label:26}{seconds:8.2f} s {peak / 1e6:6.0f} MB")


if __name__ == "__main__":
    main()
