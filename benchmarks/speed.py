"""Whole-process time beside the plain baseline and bppicker: python -m benchmarks.speed DATA WORK

WORK keeps the full-size albums and the rivals' environments between runs. Linux only: bppicker tries to
download models, so it runs with no network.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import PHOTOPLAY, environment
from benchmarks.full_size import write_album
from training.common import data_argument

ALBUMS = {
    "workshop": ["workshop-new-york"],  # mostly whiteboards
    "people": ["birthday-dinner", "workshop-paris", "concert"],  # mostly faces
    "small": ["workshop-paris"],
}
RIVALS = {
    "bppicker": [["bppicker==0.2.1"]],
    "baseline": [
        [
            "dlib-bin",
            "face_recognition_models>=0.3",
            "opencv-python-headless",
            "pillow",
            "click",
            "setuptools<80",
        ],
        ["--no-deps", "face_recognition"],
    ],
}


def prepare(data: Path, work: Path, old_python: str) -> None:
    for rival, installs in RIVALS.items():
        if not (work / rival).exists():
            subprocess.run(
                [old_python if rival == "bppicker" else sys.executable, "-m", "venv", work / rival],
                check=True,
            )
            for packages in installs:
                subprocess.run([work / rival / "bin/pip", "install", "-q", *packages], check=True)
    for name, albums in ALBUMS.items():
        if not (work / name).exists():
            files = [file for album in albums for file in sorted((data / "albums" / album).iterdir())]
            write_album(files, len(files), data / "full-size", work / name)
    subprocess.run([PHOTOPLAY, "models"], check=True)


def bppicker_command(bpp: Path, album: Path, length: int, scratch: Path) -> list[str]:
    pick = [bpp, "run", "--input", album, "--k", length, "--out", scratch / "picked"]
    return ["unshare", "--map-root-user", "--net", "env", f"HOME={scratch}", *map(str, pick)]


def commands(album: Path, work: Path, scratch: Path) -> dict[str, list[object]]:
    story = [PHOTOPLAY, "story", album]
    return {
        "story": story,
        "story, cached": story,
        "story --out, cached": [*story, "--out", scratch / "story"],
        "story --out": ["env", f"PHOTOPLAY_HOME={scratch / 'other'}", *story, "--out", scratch / "again"],
        "baseline": [work / "baseline/bin/python", Path(__file__).with_name("baseline.py"), album],
        "bppicker": [*bppicker_command(work / "bppicker/bin/bpp", album, 20, scratch)],
    }


@click.command()
@data_argument
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--rounds", default=3)
@click.option("--old-python", default="python3.11", help="bppicker runs on no other version.")
def main(data: Path, work: Path, rounds: int, old_python: str) -> None:
    prepare(data, work, old_python)
    for name in ALBUMS:
        seconds = defaultdict(list)
        for _ in range(rounds):
            with TemporaryDirectory() as scratch:
                for label, command in commands(work / name, work, Path(scratch)).items():
                    start = time.perf_counter()
                    subprocess.run(
                        map(str, command), env=environment(Path(scratch)), capture_output=True, check=True
                    )
                    seconds[label].append(time.perf_counter() - start)
        sizes = [file.stat().st_size for file in (work / name).iterdir()]
        click.echo(f"{name}: {len(sizes)} photos of {statistics.mean(sizes) / 1e6:.1f} MB")
        medians = {label: statistics.median(times) for label, times in seconds.items()}
        for label, median in medians.items():
            click.echo(f"  {label:22}{median:6.2f} s {median / medians['story']:5.1f}x")


if __name__ == "__main__":
    main()
