"""What is known about one picture. `Features` are cached as the file's content alone gives them."""

import math
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import ClassVar, Literal

from photoplay.analysis.arrays import Box, Floats, Pixels

Kind = Literal["photo", "document", "screenshot"]
Source = Literal["file", "sidecar", "name", "edit"]  # of a time; the last is only when the file was saved
REJECTED = -1  # as a rating
FAVOURITE_RATING = 5  # of a photo that an export marks as a favourite


@dataclass(frozen=True)
class Appeal:
    """How good the picture looks, and the named parts of that score. Higher is better."""

    overall: float  # 0 to 1
    learned: float
    thesis: float  # Obrador's eq. 5.23 and 5.24, which multiply the rest
    detail: float  # the sharpness, contrast and chroma of the best regions: 0 to about 200
    exposure: float  # this and the rest are factors, about 1 when unremarkable
    isolation: float
    colourfulness: float
    colour_contrast: float
    noise: float


@dataclass(frozen=True)
class Damage:
    """The severity of each defect, from 0 to 1."""

    NAMED: ClassVar[float] = 0.5
    MARGIN: ClassVar[float] = 0.07  # a smaller difference between two takes is chance

    blurred: float
    dark: float
    overexposed: float
    grainy: float
    flat: float = 0  # the defaults are for a photo that waits to be analysed again
    compressed: float = 0

    @property
    def total(self) -> float:
        """A sound photo has about 0.4, more or less with its subject."""
        return float(sum(vars(self).values()))

    @property
    def worst(self) -> float:
        """A soft maximum, for comparing takes. In a total, blur would earn credit for hiding grain."""
        return math.cbrt(sum(severity**3 for severity in vars(self).values()))

    @property
    def defects(self) -> list[str]:
        return [name for name, severity in vars(self).items() if severity >= self.NAMED]


@dataclass(frozen=True)
class Salience:
    """What Potapova's method reads. The defaults stand for a photo that waits to be analysed again."""

    COARSE: ClassVar[float] = 6.5  # the paper's limit, which a JPEG of quality 75 just exceeds

    index: float = 0  # SI, from 0 to 255
    centre: tuple[float, float] = (0.5, 0.5)  # of what draws the eye, in fractions of the picture
    exposure: float = 0  # this and the next are a committee's votes: above 0, it finds a fault
    blur: float = 0
    coarseness: float | None = None  # K, for a JPEG: 1 at quality 97, and 13 at 50

    @property
    def faults(self) -> dict[str, float]:
        """How far past the limit of each classifier the photo is. It passes at 0 and below."""
        compression = math.log2((self.coarseness or self.COARSE) / self.COARSE)
        return {"compression": compression, "exposure": self.exposure, "blur": self.blur}


@dataclass(frozen=True, eq=False)
class Face:
    box: Box  # in fractions of the picture's width and height
    sharpness: float  # this and the next four run from 0 to 1
    exposure: float
    frontal: float
    smile: float
    eyes_open: float
    prominent: bool = False  # one of the photo's subjects: no passer-by, and not on a poster
    encoding: Floats | None = None  # for a face that can be recognised, and by default only a subject

    @property
    def size(self) -> float:
        return self.box[2] * self.box[3]


@dataclass(frozen=True)
class Metadata:
    """It is stored as JSON, so a new field needs a default."""

    time: datetime | None = None  # local; it has an offset only where that is known
    gps: tuple[float, float] | None = None
    camera: str | None = None
    source: Source = "file"
    precision: Literal["local", "utc", "day"] = "local"  # a day alone stands as its noon
    offset: int | None = None  # seconds from UTC, as a second, universal time of the picture implies
    shift: float = 0  # seconds that were added to the camera's clock
    subsecond: str = ""
    saved: datetime | None = None  # when the file last was
    rating: int | None = None  # the user's stars
    caption: str = ""
    stem: str = ""  # of its name, without any mark of an edit
    is_edit: bool = False
    is_raw: bool = False
    is_excluded: bool = False  # hidden or archived, by its export; then `rating` is REJECTED in every copy

    @property
    def has_time(self) -> bool:
        return self.time is not None and self.precision != "day"

    @property
    def is_captured(self) -> bool:
        """Its time is the camera's, and not that of a messenger or an upload."""
        return self.has_time and self.source == "file"

    @property
    def when(self) -> date | None:
        """The time, or the day where that is all that is known."""
        return self.time and (self.time if self.has_time else self.time.date())

    @property
    def taken_at(self) -> str | None:
        return when.isoformat() if (when := self.when) else None

    def dated(self, other: Metadata) -> Metadata:
        """With the other's time."""
        return replace(
            self, time=other.time, source=other.source, precision=other.precision, shift=other.shift
        )


def position_of(latitude: float | None, longitude: float | None) -> tuple[float, float] | None:
    """None for nonsense, and for the 0, 0 that cameras write when they have no fix."""
    if latitude is None or longitude is None or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    return (round(latitude, 6), round(longitude, 6)) if latitude or longitude else None


@dataclass(frozen=True)
class Look:
    """What is compared to tell how alike two pictures are."""

    embedding: Floats  # unit length
    layout: Pixels  # a tiny grey picture that exposure does not change

    @cached_property
    def vector(self) -> Floats:
        """The embedding in a type that processors can multiply. It is stored in half the bytes."""
        return self.embedding.astype("float32")


@dataclass(frozen=True)
class Features:
    width: int  # of the upright original
    height: int
    metadata: Metadata
    kind: Kind
    look: Look
    appeal: Appeal
    damage: Damage
    faces: tuple[Face, ...]
    salience: Salience = field(default_factory=Salience)

    @property
    def subjects(self) -> list[Face]:
        return [face for face in self.faces if face.prominent]


@dataclass(frozen=True, eq=False)
class Photo:
    """A picture in an event or in the context. Photos are compared and hashed by identity."""

    name: str  # how the caller knows it
    digest: str  # of its content; it also breaks ties, so that names and order do not
    features: Features

    @property
    def metadata(self) -> Metadata:
        return self.features.metadata

    def described(self, metadata: Metadata) -> Photo:
        return (
            self
            if metadata == self.metadata
            else replace(self, features=replace(self.features, metadata=metadata))
        )

    @property
    def time(self) -> datetime | None:
        return self.features.metadata.time
