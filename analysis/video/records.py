"""What is known about one video. It is cached as the file's content alone gives it."""

from dataclasses import dataclass

from photoplay.analysis.records import Metadata

VERSION = 1  # raise it when a change gives a video another record
DEFECTS = {"steady_camera": "shaky", "focus": "blurred", "quality": "blocky", "frame_rate": "stuttering"}
NAMED = 0.66  # a factor below this is a defect


class UnreadableVideo(Exception):
    """The message says why."""


@dataclass(frozen=True)
class Stretch:
    """In seconds from the video's first frame."""

    start: float
    end: float
    appeal: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Video:
    width: int  # as it is shown
    height: int
    seconds: float
    metadata: Metadata
    comment: str  # of its container
    features: dict[str, float]  # the thesis's 97, by its names
    shake: float  # in per cent of the longer side
    factors: dict[str, float]  # from 0 to 1; their product is the appeal
    appeal: float
    best: Stretch

    @property
    def defects(self) -> list[str]:
        words = DEFECTS | {
            "luminance": "dark" if self.features["mean-max-luminance"] < 128 else "overexposed"
        }
        return [word for factor, word in words.items() if self.factors[factor] < NAMED]


@dataclass(frozen=True)
class Excerpt:
    """Its best seconds, as files."""

    mp4: bytes
    poster: bytes  # a JPEG of its middle
