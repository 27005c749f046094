"""Scaling pixels."""

import math

import cv2
import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Box, Pixels, box_in


def shrink(picture: Pixels, longer_side: int) -> Pixels:
    """Fit the picture into a square of `longer_side`. A smaller picture is returned as it is."""
    height, width = picture.shape[:2]
    scale = longer_side / max(height, width)
    if scale >= 1:
        return picture
    return resize(picture, max(1, round(width * scale)), max(1, round(height * scale)))


def resize(picture: Pixels, width: int, height: int) -> Pixels:
    """Exact halvings and one linear step, which is several times as fast as OpenCV's general area filter."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    lopsided = picture.shape[1] > 2 * width or picture.shape[0] > 2 * height
    return cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if lopsided else cv2.INTER_LINEAR
    )


def part_of(picture: Image.Image, crop: Box, width: int, height: int) -> Pixels:
    """The crop, which is in fractions of the picture, at that size."""
    x, y, across, down = box_in((0, 0, *picture.size), crop)
    left, top = (min(max(0, int(start)), side - 1) for start, side in zip((x, y), picture.size, strict=True))
    right, bottom = min(picture.width, math.ceil(x + across)), min(picture.height, math.ceil(y + down))
    part = np.asarray(picture.crop((left, top, max(left + 1, right), max(top + 1, bottom))))
    if part.shape[1] < width:
        return cv2.resize(part, (width, height), interpolation=cv2.INTER_CUBIC)
    return resize(part, width, height)
