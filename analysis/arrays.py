"""Array conventions.

Pictures are upright, indexed [row, column], and sRGB. `Pixels` has 8-bit values, with a last axis of red,
green and blue unless it is grey. Boxes are (x, y, width, height).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Box = tuple[float, float, float, float]


def sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2))


def unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def ramp(value: float, low: float, high: float) -> float:
    """0 at `low`, 1 at `high`, linear between and flat outside. `low` may be the larger."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def same_place(first: Box, second: Box) -> bool:
    """Each box holds the other's centre."""
    return all(
        abs(first[i] + first[i + 2] / 2 - second[i] - second[i + 2] / 2)
        < min(first[i + 2], second[i + 2]) / 2
        for i in (0, 1)
    )


def box_in(frame: Box, part: Box) -> Box:
    """From fractions of the frame to the frame's own units."""
    x, y, width, height = frame
    return x + part[0] * width, y + part[1] * height, part[2] * width, part[3] * height


def fractions_of(frame: Box, box: Box) -> Box:
    """The reverse of `box_in`."""
    x, y, width, height = frame
    return (box[0] - x) / width, (box[1] - y) / height, box[2] / width, box[3] / height


def overlap(first: Box, second: Box) -> Box:
    """It has no area where they do not meet."""
    left, top = max(first[0], second[0]), max(first[1], second[1])
    right, bottom = (min(first[i] + first[i + 2], second[i] + second[i + 2]) for i in (0, 1))
    return left, top, max(0, right - left), max(0, bottom - top)


def fitted_in(frame: Box, aspect: float, widest: float = np.inf) -> Box:
    """The largest box of that shape, in the middle of the frame."""
    x, y, width, height = frame
    across = min(width, height * aspect, widest)
    return x + (width - across) / 2, y + (height - across / aspect) / 2, across, across / aspect
