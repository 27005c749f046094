"""Albums with the size and bytes of a phone's originals, made from scaled-down ones."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base


def reframed(files: Sequence[Path], number: int) -> tuple[Image.Image, Image.Exif]:
    """Past the end of `files`, the same photos return reframed and a week later each time."""
    lap, index = divmod(number, len(files))
    source = Image.open(files[index])
    exif = source.getexif()
    tags = exif.get_ifd(IFD.Exif)
    if lap and Base.DateTimeOriginal in tags:
        time = datetime.strptime(tags[Base.DateTimeOriginal], "%Y:%m:%d %H:%M:%S") + timedelta(weeks=lap)
        tags[Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
    left, top, right, bottom = np.random.default_rng(number).uniform(0, 0.15 * bool(lap), 4)
    box = np.array([left, top, 1 - right, 1 - bottom]) * (source.size * 2)
    return source.convert("RGB").crop(tuple(box)), exif


def write_laps(files: Sequence[Path], count: int, folder: Path) -> None:
    """At their own size, and shuffled, so that a short event has some of every album."""
    files = random.Random(0).sample(files, len(files))
    folder.mkdir(parents=True)
    for number in range(count):
        picture, exif = reframed(files, number)
        picture.save(
            folder / f"{number % len(files):03}-{number // len(files):03}.jpg", quality=90, exif=exif
        )


def write_album(files: Sequence[Path], count: int, patterns: Path, folder: Path) -> None:
    originals = sorted(patterns.iterdir())
    pixels = np.mean([np.prod(Image.open(file).size) for file in originals])
    tables = Image.open(originals[0]).quantization
    wanted = np.mean([file.stat().st_size for file in originals])
    grain = np.random.default_rng(0).standard_normal((4600, 4600, 1), np.float32).repeat(3, axis=2)

    def write(number: int, noise: np.ndarray) -> int:
        picture, exif = reframed(files, number)
        small = np.asarray(picture)
        scale = min(np.sqrt(pixels / small[..., 0].size), 4500 / max(small.shape))
        large = cv2.resize(small, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        large = cv2.add(large, noise[: large.shape[0], : large.shape[1]], dtype=cv2.CV_8U)
        file = folder / f"{number:05}.jpg"
        Image.fromarray(large).save(
            file, qtables=tables, exif=exif, icc_profile=picture.info.get("icc_profile")
        )
        return file.stat().st_size

    folder.mkdir(parents=True)
    for strength in np.arange(0, 8, 0.5):  # sensor noise, until the files are as heavy as real ones
        noise = np.rint(grain * strength).astype(np.int8)
        if np.mean([write(n, noise) for n in range(0, min(count, len(files)), 12)]) >= wanted:
            break
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write, range(count), [noise] * count))
