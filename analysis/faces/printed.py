"""Telling a face on a poster, a screen or a card from a person who was there.

`training/kinds` fits the weights.
"""

import numpy as np

from photoplay.analysis.arrays import Box, Floats
from photoplay.analysis.models.head import head
from photoplay.analysis.picture.content import GRID, WIDTH, Content

REACHES = (0.35, 1.2)  # in sides of the box: the face itself, then where a frame or lettering would be
MIN_REACH = 0.4 / GRID  # a face may be smaller than a patch
MIN_LOG_ODDS = 0.0  # even odds are cautious enough: nearly all real faces score below -3


def is_printed(content: Content, box: Box) -> bool:
    """`box` is in fractions of the picture's width and height."""
    return bool(head("printed")(surroundings(content, box))[0] > MIN_LOG_ODDS)


def surroundings(content: Content, box: Box) -> Floats:
    """The class token, then the patches of each tapped layer under a Gaussian of each reach."""
    corner, size = np.reshape(box, (2, 2))
    offsets = (np.arange(GRID)[:, None] + 0.5) / GRID - (corner + size / 2)
    spreads = np.maximum(size, MIN_REACH / REACHES[0]) * np.reshape(REACHES, (-1, 1, 1))
    across, down = np.exp(-0.5 * (offsets / spreads) ** 2).astype(np.float32).transpose(2, 0, 1)
    weights = (down[:, :, None] * across[:, None, :]).reshape(len(REACHES), -1)
    pooled = weights / weights.sum(axis=1, keepdims=True) @ content.patches.reshape(-1, GRID * GRID, WIDTH)
    return np.concatenate([content.token, pooled.ravel()])
