"""Where the eye goes first: the map of Itti, Koch and Niebur, as Potapova 3.4 builds it."""

from itertools import product

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.picture.scale import resize, shrink

SIDE = 128  # level 2 of a photo of 512 px, which is the finest that is compared
CENTRES, SURROUNDS = (0, 1, 2), (3, 4)  # levels from there, and how many further down
WEIGHTS = np.float32([0.5, 0.25, 0.3])  # of intensity, colour and orientation (fig. 11)
# Intensity, R - G and B - Y. The last lacks |r - g| / 2, which is not linear.
OPPONENTS = np.float32([[1 / 3, 1 / 3, 1 / 3], [1.5, -1.5, 0], [-1, -1, 2]])
GABORS = [cv2.getGaborKernel((7, 7), 1.6, np.pi * turn / 4, 5, 1, np.pi / 2, cv2.CV_32F) for turn in range(4)]
FAINT = 2  # grey levels: a map with no more contrast than this is not stretched
PEAK_SHARE = 0.25


def saliency_map(picture: Pixels) -> Floats:
    """From 0 to 1, in the picture's shape and up to 32 cells long. It is 0 throughout for a blank one.

    The paper adds a surround's colour to its centre's, so that a plain red wall would stand out. Here it is
    subtracted, like the intensity.
    """
    levels = _pyramid(shrink(picture, SIDE))
    height, width = levels[CENTRES[-1]].shape[:2]
    contrasts = [
        resize(
            cv2.absdiff(levels[centre], cv2.resize(levels[centre + down], levels[centre].shape[1::-1])),
            width,
            height,
        )
        for centre, down in product(CENTRES, SURROUNDS)
    ]
    features = _normalised(np.dstack(contrasts), FAINT).reshape(height, width, len(contrasts), -1).sum(axis=2)
    orientation = _normalised(features[..., 3:]).sum(axis=2)
    conspicuity = np.dstack([features[..., 0], features[..., 1] + features[..., 2], orientation])
    saliency = _normalised(conspicuity) @ WEIGHTS
    return np.asarray(saliency / max(saliency.max(), 1e-3))


def salient_part(saliency: Floats) -> Floats:
    """The map where it reaches a quarter of its peak, and 0 elsewhere. Its mean is the index SI."""
    return np.where(saliency >= PEAK_SHARE * saliency.max(), saliency, 0)


def centre_of(saliency: Floats) -> tuple[float, float]:
    """Of the strongest parts, across and down, in fractions of the picture."""
    weight = salient_part(saliency) ** 2 + 1e-9
    across, down = (
        float(np.average((np.arange(len(sums)) + 0.5) / len(sums), weights=sums))
        for sums in (weight.sum(axis=0), weight.sum(axis=1))
    )
    return across, down


def _pyramid(picture: Pixels) -> list[Floats]:
    """Each level has intensity, two pairs of opposed colours, and four orientations."""
    colours = picture.astype(np.float32)
    level: Pixels = cv2.transform(colours, OPPONENTS)
    level[..., 2] += np.abs(colours[..., 0] - colours[..., 1]) / 2
    levels = []
    for _ in range(CENTRES[-1] + SURROUNDS[-1] + 1):
        intensity = np.ascontiguousarray(level[..., 0])
        levels.append(np.dstack([level, *(np.abs(cv2.filter2D(intensity, -1, one)) for one in GABORS)]))
        level = cv2.pyrDown(level)
    return levels


def _normalised(maps: Floats, least: float = 0.01) -> Floats:
    """N(), on each channel: a map with one strong peak gains on those with many."""
    maps = np.asarray(cv2.GaussianBlur(maps, (3, 3), 0), np.float32)
    highest = maps.max(axis=(0, 1))
    maps = maps / np.maximum(highest, least)
    top = highest / np.maximum(highest, least)
    peaks = (maps == cv2.dilate(maps, np.ones((3, 3), np.uint8))) & (maps > 0.1 * top) & (maps < top)
    others = (maps * peaks).sum(axis=(0, 1)) / np.maximum(peaks.sum(axis=(0, 1)), 1)
    return np.asarray(maps * (top - others), np.float32)
