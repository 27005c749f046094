"""Reading a smile and open eyes from an aligned face. `training/expression` fits both models."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photoplay.analysis.arrays import Floats, Pixels, ramp, sigmoid
from photoplay.analysis.faces.align import Chips
from photoplay.analysis.models.head import Head, head

# Rows and columns of a chip. The eye is the left one as seen; the other is read from the mirror image.
FACE = np.s_[27:135, 21:129]
MOUTH = np.s_[76:126, 35:115]
EYE = np.s_[26:64, 23:71]
EYE_INPUT = (38, 30)
WINDOW = 4

CELL = 6  # pixels
DIRECTIONS = 12
FLAT = 2.0  # grey levels; weaker contrast is grain, and is not stretched
CLEAR_AGREEMENT = (0.7, 0.85)


def read_expression(chips: Chips) -> tuple[float, float]:
    """The probabilities that the face smiles and that both of its eyes are open.

    Eyes that cannot be seen, as behind sunglasses, count as open.
    """
    smile = sigmoid(np.asarray(head("smile")(smile_features(chips)).mean()))
    return float(smile), eyes_open(head("eyes"), chips)


def eyes_open(network: Head, chips: Chips) -> float:
    """One shut eye is enough on a clear face. Otherwise it may only be hidden, and the two are averaged."""
    log_odds = _eye_log_odds(network, eye_patches(chips))
    clear = ramp(_agreement(chips), *CLEAR_AGREEMENT)
    return float(sigmoid(np.asarray(clear * log_odds.min() + (1 - clear) * log_odds.mean())))


def smile_features(chips: Chips) -> Floats:
    """A row for the face and one for its mirror image."""
    return np.array(
        [
            np.concatenate(
                [
                    _gradient_histograms(fine[FACE], (8, 8)),
                    _gradient_histograms(fine[MOUTH], (8, 5)),
                    _gradient_histograms(steady[MOUTH], (8, 5)),
                ]
            )
            for fine, steady in _both_ways(chips)
        ]
    )


def eye_patches(chips: Chips) -> Pixels:
    """Indexed [eye, alignment, row, column], with the eyes from left to right as seen."""
    return np.array([[grey[EYE] for grey in pair] for pair in _both_ways(chips)])


def _eye_log_odds(network: Head, patches: Pixels) -> Floats:
    """That each eye is open, averaged over the two alignments."""
    values = standardised(patches.reshape(-1, *patches.shape[-2:]))
    for matrix, bias in network.layers[:-1]:
        values = np.maximum(windows(values) @ matrix + bias, 0)
    matrix, bias = network.layers[-1]
    return np.asarray((values.reshape(*patches.shape[:-2], -1) @ matrix + bias).mean(axis=(-2, -1)))


def standardised(patches: Pixels) -> Floats:
    """The network's input: brightness and contrast removed, so that skin tone and exposure matter little."""
    values = np.array([cv2.resize(patch, EYE_INPUT) for patch in patches], np.float32)[..., None]
    values -= values.mean(axis=(1, 2), keepdims=True)
    return np.asarray(values / (values.std(axis=(1, 2), keepdims=True) + FLAT))


def windows(maps: Floats) -> Floats:
    """Every second window of [patch, row, column, channel] maps, flat: a matrix product then convolves."""
    view = sliding_window_view(maps, (1, WINDOW, WINDOW, 1))[:, ::2, ::2]
    return np.asarray(np.moveaxis(view, 3, -1).reshape(*view.shape[:3], -1))


def _agreement(chips: Chips) -> float:
    """The correlation of the two alignments, which part ways on turned and half-hidden faces."""
    fine, steady = (
        cv2.resize(grey[FACE], (12, 12), interpolation=cv2.INTER_AREA) for grey in _both_ways(chips)[0]
    )
    return float(cv2.matchTemplate(fine, steady, cv2.TM_CCOEFF_NORMED)[0, 0])


def _both_ways(chips: Chips) -> list[list[Pixels]]:
    greys = [cv2.cvtColor(chip, cv2.COLOR_RGB2GRAY) for chip in (chips.fine, chips.steady)]
    return [greys, [cv2.flip(grey, 1) for grey in greys]]


def _gradient_histograms(grey: Pixels, grid: tuple[int, int]) -> Floats:
    """Signed gradient directions in (columns, rows) cells, after Dalal and Triggs. OpenCV 5 has no HOG."""
    columns, rows = grid
    values = cv2.resize(grey.astype(np.float32), (CELL * columns, CELL * rows), interpolation=cv2.INTER_AREA)
    gradients = np.stack([cv2.Sobel(values, -1, *order, ksize=1).ravel() for order in ((1, 0), (0, 1))])
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False, dtype=np.float32)
    along = np.stack([np.cos(angles), np.sin(angles)], axis=1) @ gradients
    votes = np.maximum(along - 0.8 * np.hypot(*gradients), 0).reshape(DIRECTIONS, *values.shape)
    cells = _pooling(rows) @ votes @ _pooling(columns).T
    strength = cells.sum(axis=0)
    return np.asarray(np.sqrt(cells / (strength + 0.5 * strength.mean() + 0.1)).ravel())


@cache
def _pooling(cells: int) -> Floats:
    """Shares each pixel between the two nearest cells, so that a small shift changes little."""
    distance = (np.arange(CELL * cells) + 0.5) / CELL - (np.arange(cells)[:, None] + 0.5)
    return np.asarray(np.maximum(1 - abs(distance), 0) / CELL, np.float32)
