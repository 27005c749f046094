"""What is kept of a picture to compare it with others."""

import cv2
import numpy as np

from photoplay.analysis.arrays import Pixels, unit_length
from photoplay.analysis.picture.content import Content
from photoplay.analysis.picture.scale import resize
from photoplay.analysis.records import Look

LAYOUT_SIDE = 32


def look_of(picture: Pixels, content: Content) -> Look:
    return Look(unit_length(content.token).astype(np.float16), _layout(picture))


def _layout(picture: Pixels) -> Pixels:
    """The coarse shapes of light and dark, at even contrast.

    Blur, grain and exposure leave them in place. Smooth gradients, which any two skies share, are removed.
    """
    grey = cv2.cvtColor(resize(picture, 4 * LAYOUT_SIDE, 4 * LAYOUT_SIDE), cv2.COLOR_RGB2GRAY)
    ranks = resize(cv2.equalizeHist(cv2.blur(grey, (3, 3))), LAYOUT_SIDE, LAYOUT_SIDE).astype(np.float32)
    shapes = cv2.GaussianBlur(ranks, (0, 0), 0.8) - cv2.GaussianBlur(ranks, (0, 0), 2.3)
    contrast = np.sqrt(cv2.GaussianBlur(shapes * shapes, (0, 0), 2))
    return np.asarray(np.clip(40 * shapes / (contrast + 4), -127, 127), np.int8)
