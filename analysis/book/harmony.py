"""Colours for a spread from its photos, and how well a photo suits a spread's colours (Obrador C.1)."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import ImageColor

from photoplay.analysis.arrays import Box, Floats
from photoplay.analysis.composition.subject import Subject

GREY = 10  # chroma: anything less goes with every colour
INWARD = 1.0  # the thesis's minSizeFactor
LARGE = 0.01  # of a spread's photos
DARK = 0.2  # the usual grey of photos beside which white paper would glare
LARGEST_PATCHES = 16
ALIKE = 25  # the distance in Lab at which two colours harmonise half as well
AMBER = np.array([0.45, 0.89])  # the hue for photos that have none


@dataclass(frozen=True)
class Scheme:
    background: str
    accent: str
    ink: str
    faint: str


@dataclass(frozen=True)
class Swatches:
    """Patches on a spread, in fractions of it."""

    centres: Floats
    areas: Floats
    lab: Floats


def scheme_for(subjects: Iterable[Subject], is_dark: bool = False, is_cover: bool = False) -> Scheme:
    """Section 2.2. The background has the hue of the largest colour that stays off the photos' edges, so that
    they stand out; without one, the complement of the largest. The accent is the most unusual colour.

    The thesis leaves lightness and chroma open. These keep a page quiet and its words legible.
    """
    rows = [
        (np.average(p.lab[own], axis=0, weights=p.areas[own]), p.areas[own].sum(), p.inwardness[own][0])
        for p in (subject.view.patches for subject in subjects)
        for own in p.bins == np.unique(p.bins)[:, None]
    ]
    lab, areas, inwardness = map(np.array, zip(*rows, strict=True))
    chroma, areas = np.hypot(*lab[:, 1:].T), areas / areas.sum()
    hue = accent = AMBER
    if (coloured := (chroma > GREY) & (areas > LARGE)).any():
        inner = coloured & (inwardness >= INWARD)
        largest = (areas * (inner if inner.any() else coloured)).argmax()
        hue = lab[largest, 1:] / chroma[largest] * (1 if inner.any() or is_cover else -1)
        unusual = (np.hypot(*(lab[:, 1:] - areas @ lab[:, 1:]).T) * coloured).argmax()
        accent = lab[unusual, 1:] / chroma[unusual]
    if is_cover or is_dark:
        deep = 10 - 7 * max(0, hue[1])  # a dark yellow would look like mud
        background = _colour(20, deep, hue) if is_cover else _colour(14, 3, hue)
        return Scheme(background, _colour(74, 34, accent), _colour(96, 2, hue), _colour(45, 3, hue))
    return Scheme(_colour(97, 1.8, hue), _colour(42, 38, accent), _colour(18, 3, hue), _colour(82, 3, hue))


def wants_dark_pages(subjects: Iterable[Subject]) -> bool:
    """Decided for a whole book, since pages that flicker between light and dark look like a fault."""
    return bool(np.median([np.median(subject.view.grey) for subject in subjects]) < DARK)


def swatches_of(subject: Subject, box: Box) -> Swatches:
    patches = subject.view.patches
    rows = np.argsort(-patches.areas)[:LARGEST_PATCHES]
    return Swatches(
        box[:2] + patches.centres[rows] * box[2:], patches.areas[rows] * box[2] * box[3], patches.lab[rows]
    )


def swatch_of(colour: str, centre: tuple[float, float], area: float) -> Swatches:
    rgb = np.array([[ImageColor.getrgb(colour)]], np.float32) / 255
    return Swatches(np.array([centre]), np.array([area]), cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)[0])


def harmony(photo: Swatches, others: Iterable[Swatches]) -> float:
    """Eq. 2 and 3: large, near patches of like colour count most. From 0, for comparing within one place."""
    total = 0.0
    for page in others:
        apart = np.linalg.norm(page.centres[:, None] - photo.centres, axis=2)
        unlike = np.linalg.norm(page.lab[:, None] - photo.lab, axis=2) / ALIKE
        sizes = (
            np.sqrt(page.areas[:, None] * photo.areas)
            * np.where(np.hypot(*page.lab[:, 1:].T) > GREY, 1, 0.1)[:, None]
        )
        total += float((sizes / ((1 + apart) * (1 + unlike**4))).sum())
    return total


def _colour(lightness: float, chroma: float, hue: Floats) -> str:
    rgb = cv2.cvtColor(np.array([[[lightness, *(chroma * hue)]]], np.float32), cv2.COLOR_Lab2RGB)
    return "#" + bytes((255 * rgb.ravel()).round().astype(np.uint8)).hex()
