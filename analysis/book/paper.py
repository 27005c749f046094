"""The sizes of a book, and the parts of its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from photoplay.analysis.arrays import Box
from photoplay.analysis.book.sizes import DPI, SIZES
from photoplay.analysis.records import Features

INCH = 25.4
BLEED = 3
SAFE = 5  # from a cut edge to the nearest head
FOLD = 8  # likewise from the spine
BY_RESOLUTION = {"20x20": 140, "15x15": 65, "10x10": 0}  # the length that the usual photo must reach


@dataclass(frozen=True)
class Paper:
    size: str
    dpi: int = DPI  # no photo is printed with fewer

    @property
    def width(self) -> float:
        return SIZES[self.size][0]

    @property
    def height(self) -> float:
        return SIZES[self.size][1]

    @property
    def unit(self) -> float:
        """A hundredth of the shorter side."""
        return min(SIZES[self.size]) / 100

    @property
    def gap(self) -> float:
        return 1 + self.unit

    @property
    def content(self) -> Box:
        margin = max(FOLD, 7 * self.unit)
        return margin, margin, self.width - 2 * margin, self.height - 2 * margin

    @property
    def bled(self) -> Box:
        return -BLEED, -BLEED, self.width + 2 * BLEED, self.height + 2 * BLEED

    def safe(self, is_left: bool) -> Box:
        return SAFE if is_left else FOLD, SAFE, self.width - SAFE - FOLD, self.height - 2 * SAFE

    def length(self, pixels: float) -> float:
        """The most that they may cover."""
        return pixels / self.dpi * INCH

    def is_too_large(self, photos: Sequence[Features]) -> bool:
        """Its usual photo would be lost on it."""
        return self.usual_length(photos) < 33 * self.unit

    def usual_length(self, photos: Sequence[Features]) -> float:
        return self.length(median(max(photo.width, photo.height) for photo in photos))


def paper_for(photos: Sequence[Features], size: str | None = None, dpi: int = DPI) -> Paper:
    """Unless the size is given, small originals get a small book, whose pages they can fill."""
    usual = Paper(next(iter(SIZES)), dpi).usual_length(photos)
    return Paper(size or next(name for name, least in BY_RESOLUTION.items() if usual >= least), dpi)
