"""The small JPEGs that pages show, cut from the decode that analysis has already made."""

import io

import cv2
import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Box, Pixels
from photoplay.analysis.picture.decode import decode, open_picture
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.picture.views import Views

PORTRAIT_SIDE = 192
PORTRAIT_REACH = 1.5  # in heights of the face
COMPARED_SIDE = 48
MAX_DIFFERENCE = 20  # of 255, in any grey pixel at that size. Losing a Display P3 profile gives up to 16
SAME_GREY = 24  # of 255: room for another colour profile


def thumbnail_of(views: Views) -> bytes:
    return _jpeg(views.small)


def is_thumbnail_of(thumbnail: bytes, data: bytes) -> bool:
    """Whether they show the same, whatever their size and compression. Raises `UnreadablePicture`."""
    greys = []
    for content in (thumbnail, data):
        with open_picture(content) as image:
            greys.append(
                np.asarray(
                    decode(image, at_least=256).convert("L").resize((48, 48), Image.Resampling.BOX), int
                )
            )
    return bool(np.percentile(np.abs(greys[0] - greys[1]), 98) <= SAME_GREY)


def is_same_image(thumbnail: bytes, other_thumbnail: bytes) -> bool:
    """Return whether two thumbnails show one image, perhaps rotated, recoloured or encoded again."""
    first, second = (
        cv2.resize(
            np.asarray(Image.open(io.BytesIO(jpeg)).convert("L")),
            (COMPARED_SIDE, COMPARED_SIDE),
            interpolation=cv2.INTER_AREA,
        ).astype(int)
        for jpeg in (thumbnail, other_thumbnail)
    )
    return any(np.abs(np.rot90(first, turns) - second).max() <= MAX_DIFFERENCE for turns in range(4))


def portrait_of(views: Views, box: Box) -> bytes:
    """A square around a face, moved inside the picture where it would stick out."""
    height, width = views.decoded.shape[:2]
    x, y, across, down = box
    side = max(1, min(round(PORTRAIT_REACH * down * height), height, width))
    left = min(max(0, round((x + across / 2) * width - side / 2)), width - side)
    top = min(max(0, round((y + down / 2) * height - side / 2)), height - side)
    return _jpeg(shrink(views.decoded[top : top + side, left : left + side], PORTRAIT_SIDE))


def _jpeg(picture: Pixels) -> bytes:
    _, encoded = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80]
    )
    return encoded.tobytes()
