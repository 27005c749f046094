"""Ways to spoil a photo. They are written apart from `training/spoil.py`, so that no model meets its own."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageEnhance, ImageFilter


def blurred(picture: Image.Image, random: Generator) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(max(picture.size) * random.uniform(0.002, 0.008)))


def shaken(picture: Image.Image, random: Generator) -> Image.Image:
    length, angle = max(picture.size) * random.uniform(0.012, 0.035), random.uniform(0, np.pi)
    steps = np.linspace(-length / 2, length / 2, 15)
    moved = (ImageChops.offset(picture, round(s * np.cos(angle)), round(s * np.sin(angle))) for s in steps)
    return Image.fromarray(
        (sum(np.asarray(copy, np.float32) for copy in moved) / len(steps)).astype(np.uint8)
    )


def dark(picture: Image.Image, random: Generator) -> Image.Image:
    return ImageEnhance.Brightness(picture).enhance(random.uniform(0.2, 0.5))


def blown_out(picture: Image.Image, random: Generator) -> Image.Image:
    return ImageEnhance.Brightness(picture).enhance(random.uniform(1.8, 3))


def grainy(picture: Image.Image, random: Generator) -> Image.Image:
    noise = random.normal(0, random.uniform(12, 30), (picture.height, picture.width, 3))
    return Image.fromarray((np.asarray(picture) + noise).clip(0, 255).astype(np.uint8))


def backlit(picture: Image.Image, random: Generator) -> Image.Image:
    """A steep curve, which keeps only the brightest quarter out of the shadows."""
    pivot, gain = np.quantile(picture.convert("L"), 0.75), random.uniform(0.15, 0.35)
    tones = np.interp(range(256), [0, 0.9 * pivot, min(254, 1.1 * pivot), 255], [0, gain * pivot, 240, 255])
    return picture.point(tones.round().astype(int).tolist() * 3)


def flat(picture: Image.Image, random: Generator) -> Image.Image:
    return Image.blend(picture, Image.new("RGB", picture.size, (165, 165, 170)), random.uniform(0.55, 0.75))


def compressed(picture: Image.Image, random: Generator) -> Image.Image:
    """`save` keeps its tables."""
    picture.save(file := io.BytesIO(), "JPEG", quality=int(random.integers(5, 13)))
    return Image.open(file)


FAULTS: dict[str, Callable[[Image.Image, Generator], Image.Image]] = {
    fault.__name__: fault for fault in (blurred, shaken, dark, blown_out, grainy, backlit, flat, compressed)
}


def reframed(picture: Image.Image, corner: int) -> Image.Image:
    """As a retake would be. The corner is 0 or 1."""
    margin = min(picture.size) // 40
    start = margin * corner
    return picture.crop((start, start, picture.width - margin + start, picture.height - margin + start))


def save(picture: Image.Image, file: Path, exif: Image.Exif | bytes = b"") -> None:
    picture.save(file, "JPEG", quality="keep" if picture.format == "JPEG" else 92, exif=exif)
