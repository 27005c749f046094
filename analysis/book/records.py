"""A book as it is drawn, in the proof and in the PDF alike.

It is stored as JSON, so a new field needs a default.
A page's boxes count from the top left corner of its trimmed sheet. Colours are sRGB, as in "#a8431a".
"""

from dataclasses import dataclass

from photoplay.analysis.arrays import Box
from photoplay.analysis.lettering import Line
from photoplay.analysis.picture.crop import WHOLE


@dataclass(frozen=True)
class Place:
    photo: str
    box: Box
    crop: Box = WHOLE  # in fractions of the photo

    @property
    def area(self) -> float:
        return self.box[2] * self.box[3]


@dataclass(frozen=True)
class Fill:
    box: Box
    colour: str


@dataclass(frozen=True)
class Page:
    background: str
    places: tuple[Place, ...] = ()
    fills: tuple[Fill, ...] = ()
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Brief:
    """What a spread is to show."""

    photos: tuple[str, ...]  # in story order
    positions: tuple[int, ...]  # of each in the album's story; a swapped photo takes that of the old one
    by_relevance: tuple[str, ...]
    stars: tuple[str, ...]  # those of a main character who smiles
    captions: tuple[str, ...]
    chapter: int | None = None  # the one that it opens
    heading: str = ""
    is_back: bool = False  # the back cover, which is one page
    is_dark: bool = False


@dataclass(frozen=True)
class Spread:
    brief: Brief
    pages: tuple[Page, ...]
    accent: str


@dataclass(frozen=True)
class Cover:
    photo: str
    style: str
    page: Page
