"""Giving a picture another shape without cutting a face. Boxes are in fractions of the picture."""

from collections.abc import Sequence

from PIL import Image

from photoplay.analysis.arrays import Box
from photoplay.analysis.records import Features

WHOLE: Box = (0, 0, 1, 1)
HEAD = 0.4  # how far hair and chin reach beyond a face's box, in its own size
Stretch = tuple[float, float]  # a start and a length


def frame_within(features: Features, least: float, most: float) -> Box:
    """The largest frame with an aspect in that range. If the faces need more, it passes the edges."""
    aspect, boxes = features.width / features.height, [head_of(face.box) for face in features.faces]
    across, down = features.salience.centre
    if aspect < least:
        (top, height), (left, width) = _cut(aspect / least, [(box[1], box[3]) for box in boxes], down)
    elif aspect > most:
        (left, width), (top, height) = _cut(most / aspect, [(box[0], box[2]) for box in boxes], across)
    else:
        return WHOLE
    return left, top, width, height


def head_of(face: Box) -> Box:
    """As far as it is in the picture."""
    x, y, width, height = face
    left, top = _clamped(x - HEAD * width), _clamped(y - HEAD * height)
    return left, top, _clamped(x + (1 + HEAD) * width) - left, _clamped(y + (1 + HEAD) * height) - top


def focus_of(features: Features, frame: Box = WHOLE) -> tuple[float, float]:
    """The point of the frame to keep in view where others crop it: a face, or else what is salient."""
    largest = max(features.subjects, key=lambda face: face.size, default=None)
    x, y, width, height = largest.box if largest else (*features.salience.centre, 0, 0)
    return _clamped((x + width / 2 - frame[0]) / frame[2]), _clamped((y + height / 2 - frame[1]) / frame[3])


def cropped(picture: Image.Image, frame: Box) -> Image.Image:
    """White where the frame reaches past the picture."""
    if frame == WHOLE:
        return picture
    left, top, width, height = (
        round(part * side) for part, side in zip(frame, picture.size * 2, strict=True)
    )
    canvas = Image.new("RGB", (max(1, width), max(1, height)), "white")
    canvas.paste(picture, (-left, -top))
    return canvas


def _cut(length: float, heads: Sequence[Stretch], salient: float) -> tuple[Stretch, Stretch]:
    """Along the side that is too long, and across it. Without heads, it lies around what is salient."""
    first = min((start for start, _ in heads), default=salient)
    last = max((start + size for start, size in heads), default=salient)
    needed = max(length, last - first)
    start = min(max(0, (first + last - needed) / 2), 1 - needed)
    return (start, needed), ((1 - needed / length) / 2, needed / length)


def _clamped(fraction: float) -> float:
    return min(1.0, max(0.0, fraction))
