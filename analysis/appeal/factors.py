"""The rewards and penalties that multiply a picture's appeal (Obrador 5.2.3, 5.2.5 and 5.4)."""

import cv2
import numpy as np

from photoplay.analysis.appeal.tiles import SIDE, cut_tiles, lattice
from photoplay.analysis.arrays import Floats, Pixels, ramp

CHROMA_WEIGHT = 0.37


def colour_contrast(chroma: Floats) -> float:
    """Eq. 5.5, from Lab's a and b as (2, pixels): 0 for a single colour, about 30 for a gaudy picture."""
    return float(np.sqrt(chroma.var(axis=1).sum()))


def colourfulness(chroma: Floats) -> float:
    """Eq. 5.4: 0 for grey."""
    return colour_contrast(chroma) + CHROMA_WEIGHT * float(np.hypot(*chroma.mean(axis=1)))


def colour_factor(measure: float) -> float:
    """Eq. 5.17 and 5.19: 1 to 1.4.

    As printed they go negative, and eq. 5.15 and 5.18 never reach their thresholds. This is the line between
    their end points, and it takes the unscaled eq. 5.4 or 5.5.
    """
    return 1 + 0.4 * ramp(measure, 14, 26)


def exposure_factor(grey: Floats) -> float:
    """Eq. 5.12 to 5.14: 0.64 to 1."""

    def penalty(value: float, low: float, high: float) -> float:
        return 1 - 0.2 * (ramp(value, low, 0) + ramp(value, high, 255))

    return penalty(float(grey.mean()), 70, 160) * penalty(float(grey.std()), 35, 60)


def isolation_factor(appeal: Floats) -> float:
    """Background homogeneity, eq. 5.20 and 5.21: 1 to 1.25. The distance is in per cent of the width."""
    masks = [appeal >= share * appeal.max() for share in (1 / 2, 1 / 4)]
    if not all(1 / 9 <= mask.mean() <= 2 / 3 for mask in masks):
        return 1.0
    strict, loose = (np.mean(np.nonzero(mask), axis=1) for mask in masks)
    return 1 + 0.25 * ramp(100 * float(np.linalg.norm(strict - loose)) / appeal.shape[1], 15, 0)


def chroma_noise(picture: Pixels) -> float:
    """Section 5.2.5: the variance of colour on flat ground, 0 or more.

    The flattest of a sample of tiles stand in for the regions that the thesis finds by matting.
    """
    tiles = cut_tiles(picture, lattice(5, 6))
    luma = cv2.cvtColor(tiles.reshape(-1, SIDE, 3), cv2.COLOR_RGB2GRAY).reshape(len(tiles), -1)
    flat = tiles[np.argsort(luma.std(axis=1, dtype=np.float32))[:8]]
    colour = cv2.cvtColor(flat.reshape(-1, SIDE, 3), cv2.COLOR_RGB2YCrCb).astype(np.float32)
    variance = cv2.blur(colour**2, (3, 3)) - cv2.blur(colour, (3, 3)) ** 2
    inside = variance.reshape(flat.shape)[:, 1:-1, 1:-1]
    noise = np.maximum(*(inside[..., channel].mean(axis=(1, 2)) for channel in (1, 2)))
    return max(0.0, float(np.sort(noise)[-3]))  # the median of the top five


def noise_factor(noise: float) -> float:
    """Eq. 5.22: 0.5 to 1."""
    return 1 - 0.5 * ramp(noise, 1, 3.125)
