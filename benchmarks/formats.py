"""A story from the same photos in each format: python -m benchmarks.formats ALBUM WORK

ALBUM holds full-size JPEGs, such as one that `benchmarks.speed` made. WORK keeps their copies between runs.
"""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pillow_heif
from PIL import Image
from PIL.ExifTags import IFD, Base

from benchmarks.command import photoplay
from tests.made import raw_bytes

pillow_heif.register_heif_opener()
OPTIONS = {
    "heic": {"quality": 55, "tile_size": 512, "enc_params": {"preset": "medium"}},  # tiled, as by phones
    "avif": {"quality": 70, "speed": 8},
    "webp": {"quality": 85, "method": 2},
    "png": {"compress_level": 3},
    "tif": {"compression": "tiff_lzw"},
    "dng": {},  # with a full-size preview, as by cameras
}


def convert(file: Path, folder: Path) -> None:
    image, target = Image.open(file), folder / f"{file.stem}.{folder.name}"
    exif = image.getexif()
    if folder.name == "dng":
        taken = exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal)
        target.write_bytes(raw_bytes(image, taken, orientation=exif.get(Base.Orientation, 1)))
    else:
        image.save(
            target, **({} if folder.name == "tif" else {"exif": exif.tobytes()}), **OPTIONS[folder.name]
        )


@click.command()
@click.argument("album", type=click.Path(path_type=Path, exists=True))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--rounds", default=3)
@click.option("--only", multiple=True, type=click.Choice(list(OPTIONS)))
def main(album: Path, work: Path, rounds: int, only: list[str]) -> None:
    folders = {"jpg": album} | {suffix: work / suffix for suffix in only or OPTIONS}
    for folder in folders.values():
        if not folder.exists():
            folder.mkdir(parents=True)
            with ProcessPoolExecutor() as pool:
                list(pool.map(partial(convert, folder=folder), album.iterdir()))
    seconds = defaultdict(list)
    for _ in range(rounds):
        for suffix, folder in folders.items():
            with TemporaryDirectory() as home:
                start = time.perf_counter()
                story = photoplay(Path(home), "story", folder)
                seconds[suffix].append(time.perf_counter() - start)
            assert all("document" in s["reason"] or "screenshot" in s["reason"] for s in story["skipped"]), (
                story
            )
    for suffix, times in seconds.items():
        size = statistics.mean(file.stat().st_size for file in folders[suffix].iterdir())
        median = statistics.median(times)
        click.echo(
            f"{suffix:5}{size / 1e6:5.1f} MB{median:6.1f} s{median / statistics.median(seconds['jpg']):5.1f}x"
        )


if __name__ == "__main__":
    main()
