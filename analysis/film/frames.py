"""Drawing frames. They are YUV 4:2:0 from the start, which is half the work of RGB and needs no conversion.

A frame is one grey array: the luma, and under it the two chroma planes. Colours are BT.709, from 16 to 235.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Box, Floats, Pixels, box_in, fitted_in, fractions_of, overlap
from photoplay.analysis.film.formats import FADE
from photoplay.analysis.film.moves import Move
from photoplay.analysis.picture.crop import WHOLE
from photoplay.analysis.picture.scale import part_of

OVERSAMPLING = 1.25  # of the stage, so that fine detail does not shimmer as it moves
BLACK, WHITE, NEUTRAL = 16, 235, 128
TO_YUV = np.array(
    [
        [0.1826, 0.6142, 0.0620, BLACK],
        [-0.1006, -0.3386, 0.4392, NEUTRAL],
        [0.4392, -0.3989, -0.0403, NEUTRAL],
    ]
)
BACKDROP_LIGHT = 0.42


@dataclass(frozen=True)
class Overlay:
    """A frame is multiplied by the first, out of 255, and gains the second."""

    kept: Pixels
    added: Pixels

    @classmethod
    def of(cls, stencil: Pixels, shade: Floats) -> Overlay:
        """White words over a picture that is darkened by `shade`, from 0 to 1."""
        words = stencil.astype(np.float32) / 255
        kept = (1 - words) * (1 - shade.astype(np.float32))
        half = cv2.resize(kept, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        luma, chroma = WHITE * words + BLACK * (1 - words - kept), NEUTRAL * (1 - half)
        return cls(_packed(255 * kept, 255 * half, 255 * half), _packed(luma, chroma, chroma))


@dataclass(frozen=True)
class Take:
    """A scene that is ready to be drawn."""

    planes: tuple[Pixels, ...]  # of its stage
    size: tuple[int, int]
    move: Move
    frames: int
    overlay: Overlay | None

    def frame(self, number: int) -> Pixels:
        """It goes on moving while the next scene fades in."""
        x, y, side, _ = self.move.view(number / (self.frames + FADE))
        frame, planes = _blank(self.size)
        for stage, plane in zip(self.planes, planes, strict=True):
            (height, width), scale = stage.shape, side * stage.shape[1] / plane.shape[1]
            centring = (scale - 1) / 2
            matrix = np.array([[scale, 0, x * width + centring], [0, scale, y * height + centring]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpAffine(stage, matrix, plane.shape[::-1], plane, flags, cv2.BORDER_REPLICATE)
        if self.overlay:
            cv2.add(cv2.multiply(frame, self.overlay.kept, frame, 1 / 255), self.overlay.added, frame)
        return frame


class MovingTake:
    """A clip, whole, on a dim blur of its start. Its frames must be asked for in order."""

    def __init__(self, pictures: Iterator[Pixels], size: tuple[int, int], frames: int) -> None:
        self.size, self.frames = size, frames
        self._pictures = pictures
        self._stage: Pixels | None = None

    def frame(self, _number: int) -> Pixels:
        """The last one stays, if more are needed."""
        if (picture := next(self._pictures, None)) is not None:
            if self._stage is None:
                self._stage = _backdrop(Image.fromarray(picture), *self.size)
            x, y, width, height = map(round, fitted_in((0, 0, *self.size), picture.shape[1] / len(picture)))
            place = self._stage[y : y + height, x : x + width]
            place[:] = cv2.resize(picture, place.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        assert self._stage is not None
        return as_frame(self._stage)


def as_frame(picture: Pixels) -> Pixels:
    """From RGB with even sides."""
    return np.concatenate([plane.ravel() for plane in _planes(picture)]).reshape(-1, picture.shape[1])


def stage_of(picture: Image.Image, at: Box | None, size: tuple[int, int]) -> tuple[Pixels, ...]:
    """The picture in its place on a dim blur of itself; without a place, that blur alone."""
    width, height = (2 * round(side * OVERSAMPLING / 2) for side in size)
    stage = _backdrop(picture, width, height)
    if at:
        x, y, across, down = box_in((0, 0, width, height), seen := overlap(at, WHOLE))
        if (place := stage[round(y) : round(y + down), round(x) : round(x + across)]).size:
            place[:] = part_of(picture, fractions_of(at, seen), place.shape[1], place.shape[0])
    return _planes(stage)


def _backdrop(picture: Image.Image, width: int, height: int) -> Pixels:
    blur = cv2.GaussianBlur(part_of(picture, WHOLE, width // 16, height // 16), (0, 0), 8)
    return cv2.resize(cv2.convertScaleAbs(blur, alpha=BACKDROP_LIGHT), (width, height))


def _planes(picture: Pixels) -> tuple[Pixels, ...]:
    luma, *chroma = cv2.split(cv2.transform(picture, TO_YUV))
    return luma, *(cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for plane in chroma)


def frames_of(takes: Iterable[Take | MovingTake], total: int) -> Iterator[Pixels]:
    """Each scene fades in over the last. The first frame has the title, since players show it as a cover."""
    before, left = None, total
    for take in takes:
        fade = min(FADE, take.frames // 2)
        for number in range(take.frames):
            frame, left = take.frame(number), left - 1
            if before and number < fade:
                frame = _mixed(before.frame(before.frames + number), frame, (number + 1) / (fade + 1))
            if left < (ending := min(2 * FADE, total // 4)):
                frame = _mixed(_blank(take.size, black=True)[0], frame, left / ending)
            yield frame
        before = take


def _mixed(first: Pixels, second: Pixels, share: float) -> Pixels:
    eased = share * share * (3 - 2 * share)
    return cv2.addWeighted(first, 1 - eased, second, eased, 0)


def _blank(size: tuple[int, int], black: bool = False) -> tuple[Pixels, list[Pixels]]:
    """A frame, and its three planes as views of it."""
    width, height = size
    frame = np.empty((height * 3 // 2, width), np.uint8)
    if black:
        frame[:height], frame[height:] = BLACK, NEUTRAL
    return frame, [frame[:height], *frame[height:].reshape(2, height // 2, width // 2)]


def _packed(*planes: Pixels) -> Pixels:
    frame, views = _blank((planes[0].shape[1], planes[0].shape[0]))
    for view, plane in zip(views, planes, strict=True):
        view[:] = plane + 0.5
    return frame
