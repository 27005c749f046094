"""The features of a single frame (Obrador 8.2.1)."""

from functools import cache

import cv2
import numpy as np

from photoplay.analysis.appeal.factors import colourfulness
from photoplay.analysis.appeal.tiles import lattice
from photoplay.analysis.arrays import Floats, Pixels

FOCUS_SIDE, COLOUR_SIDE = 640, 128  # of the pictures that these functions take
GRID = 16
TEXTURED = 0.05  # of the contrast of the busiest cells
HUES = 180
# Cohen-Or et al.'s templates i, V, L, I, T, Y and X: each sector's centre and width, in degrees.
TEMPLATES = (
    ((0, 18),),
    ((0, 93.6),),
    ((0, 18), (90, 79.2)),
    ((0, 18), (180, 18)),
    ((0, 180),),
    ((0, 93.6), (180, 18)),
    ((0, 93.6), (180, 93.6)),
)
LINES = 96  # rows, and as many columns, along which block edges are sought
USUAL_ACTIVITY, UNSEEN = 8, 0.25  # grey levels from one pixel to the next


def focus_and_thirds(grey: Pixels) -> tuple[float, float]:
    """f4 and f9: the median focus of the region of interest, from 0 to about 1, and the distance of its
    centre from the nearest power point, in fractions of the frame.

    The thesis cites its method. Here focus is a fine octave over a coarser one, which light does not change,
    and the region is the sharper third of the cells that have any texture.
    """
    fine = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.7)
    details = cv2.Laplacian(fine, cv2.CV_32F), cv2.Laplacian(cv2.pyrDown(fine), cv2.CV_32F)
    sharp, soft = (cv2.resize(d * d, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel() for d in details)
    focus, textured = np.sqrt(sharp / (soft + 0.5)), soft >= TEXTURED * np.quantile(soft, 0.98)
    region = textured & (focus >= np.quantile(focus[textured], 2 / 3))
    off_centre = np.abs(lattice(GRID, GRID)[region].mean(axis=0) - 0.5)
    return float(np.median(focus[region])), float(np.hypot(*(off_centre - 1 / 6)))


def colour_features(picture: Pixels) -> tuple[float, float, float]:
    """f5, f6 and f7: colourfulness (0 for grey), luminance (0 to 255) and harmony (0 to 1)."""
    chroma = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).reshape(-1, 3)[:, 1:].T.astype(np.float32) - 128
    hue, saturation, _ = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV).reshape(-1, 3).T
    hues = np.bincount(hue.astype(int) % HUES, saturation, HUES)  # weighed, since a grey pixel's hue is noise
    harmony = (_templates() @ hues).max() / hues.sum() if hues.any() else 1
    return colourfulness(chroma), float(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).mean()), float(harmony)


def block_quality(luma: Pixels) -> float:
    """f8, Wang, Sheikh and Bovik's score on the stored frame: about 10 without blocks, 0 with bad ones.

    As they fitted it, it rises when a picture is darkened or blurred. So the step at the blocks' edges is
    set against the activity inside them, and that is held at a usual value.
    """
    figures = []
    for plane in luma, luma.T:
        steps = np.diff(plane[:: len(plane) // LINES | 1].astype(np.float32))
        if steps.shape[1] >= 8:
            at_edges = np.abs(steps[:, 7::8]).mean()
            inside = (8 * np.abs(steps).mean() - at_edges) / 7
            figures.append((at_edges, inside, np.mean(steps[:, 1:] * steps[:, :-1] < 0)))
    edges, activity, crossings = np.sum([np.zeros(3), *figures], axis=0).clip(0) / 2 + 0.01
    blockiness = max(1, (edges + UNSEEN) / (activity + UNSEEN)) * USUAL_ACTIVITY
    return float(261.9 * blockiness**-0.024 * USUAL_ACTIVITY**0.016 * crossings**0.0064 - 245.9)


@cache
def _templates() -> Floats:
    """Each at every turn, as (template and turn, hue)."""
    degrees = (np.arange(HUES) - np.arange(HUES)[:, None]) * 360 / HUES
    masks = [
        np.any(
            [np.abs((degrees - centre + 180) % 360 - 180) <= width / 2 for centre, width in sectors], axis=0
        )
        for sectors in TEMPLATES
    ]
    return np.concatenate(masks).astype(float)
