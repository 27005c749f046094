"""A large export, and files past the limits: python -m benchmarks.archives ALBUM WORK

The export is one zip of 50 GB: 50,000 small photos with their sidecars, ALBUM as its one album, and videos.
The videos are holes in a sparse file, so WORK needs little room. It needs GNU time.
"""

import io
import os
import subprocess
import time
import zipfile
from pathlib import Path

import click
from PIL import Image

from benchmarks.command import PHOTOPLAY, environment
from tests.exports import takeout_sidecar
from tests.made import pixel_bomb

ZEROS = bytes(2**26)


class Sparse(io.FileIO):
    def write(self, data: bytes) -> int:
        return (self.seek(len(data), os.SEEK_CUR) and len(data)) if data is ZEROS else super().write(data)


def write_zeros(archive: zipfile.ZipFile, name: str, gigabytes: int) -> None:
    with archive.open(name, "w", force_zip64=True) as entry:
        for _ in range(gigabytes * 2**30 // len(ZEROS)):
            entry.write(ZEROS)


def write_files(album: Path, work: Path) -> None:
    Image.new("1", (8, 8)).save(small := io.BytesIO(), "PNG")
    with Sparse(work / "takeout.zip", "w") as file, zipfile.ZipFile(file, "w") as archive:
        write_zeros(archive, "Takeout/Google Photos/Photos from 2020/film.mp4", 47)
        archive.writestr("Takeout/Google Photos/Trip/metadata.json", '{"title": "Trip"}')
        photos = {f"Photos from 2020/IMG_{number}.png": small.getvalue() for number in range(50_000)}
        for name, content in (photos | {f"Trip/{f.name}": f.read_bytes() for f in album.iterdir()}).items():
            archive.writestr(f"Takeout/Google Photos/{name}", content)
            archive.writestr(
                f"Takeout/Google Photos/{name}.supplemental-metadata.json", takeout_sidecar(name)
            )
    with zipfile.ZipFile(work / "expands.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        write_zeros(archive, "a.jpg", 4)
    with zipfile.ZipFile(work / "entries.zip", "w") as archive:
        for number in range(500_001):
            archive.writestr(f"{number}.jpg", b"")
    (work / "pixels.png").write_bytes(pixel_bomb())


@click.command()
@click.argument("album", type=click.Path(path_type=Path, exists=True))
@click.argument("work", type=click.Path(path_type=Path))
def main(album: Path, work: Path) -> None:
    if not work.exists():
        work.mkdir(parents=True)
        write_files(album, work)
    story = ["story", album, "--json"]
    runs = {
        "(to fill the cache)": story,
        "cached": story,
        "with the export": [*story, "--context", work / "takeout.zip"],
    }
    runs |= {name: ["story", work / name] for name in ("expands.zip", "entries.zip", "pixels.png")}
    for label, arguments in runs.items():
        start = time.perf_counter()
        timed = ["time", "--format=%M", PHOTOPLAY, *arguments]
        *said, kilobytes = subprocess.run(
            timed, env=environment(work / "home"), capture_output=True, text=True
        ).stderr.splitlines()
        seconds = time.perf_counter() - start
        click.echo(f"{label:20}{seconds:5.1f} s {int(kilobytes) // 1024:4} MB  {''.join(said[:1])}")


if __name__ == "__main__":
    main()
