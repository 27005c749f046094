"""The three classifiers of Potapova 3.2. `training/faults.py` fits the committees."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Floats, Indices, Pixels
from photoplay.analysis.models.head import WEIGHTS

SHADOWS, DEEP_SHADOWS, MIDTONES = 86, 43, 171  # where each ends
BURNT = 245
LEVEL_SHARE, TAIL_SHARE = 0.003, 0.01  # H0 and C0, for which the paper gives no values
KERNELS = range(1, 11)  # how far apart the two taps of each high-pass filter are


@dataclass(frozen=True)
class Committee:
    """Stumps that each vote on one feature. A sum above 0 means a fault."""

    feature: Indices
    threshold: Floats
    below: Floats
    above: Floats

    def __call__(self, features: Floats) -> Floats:
        votes = np.where(features[..., self.feature] <= self.threshold, self.below, self.above)
        return np.asarray(votes.sum(axis=-1))

    def save(self, name: str) -> None:
        np.savez_compressed(WEIGHTS / f"{name}.npz", **vars(self))


@cache
def committee(name: str) -> Committee:
    with np.load(WEIGHTS / f"{name}.npz") as file:
        return Committee(**file)


def coarseness(image: Image.Image) -> float | None:
    """K, the mean of the first 3 × 3 steps to which a JPEG's brightness was rounded. Else None."""
    table = getattr(image, "quantization", {}).get(0)
    return float(np.reshape(table, (8, 8))[:3, :3].mean()) if table else None


def exposure_features(grey: Pixels) -> Floats:
    """S1/S2, S11/S12, M1/M2, P1 and C, and the share of burnt highlights, to which those five are blind."""
    shares = _histogram(grey) / grey.size
    parts = shares[:SHADOWS], shares[SHADOWS:MIDTONES], shares[:DEEP_SHADOWS], shares[DEEP_SHADOWS:SHADOWS]
    s1, s2, s11, s12 = (part.sum() + 1e-4 for part in parts)
    low, high = (
        np.argmax((side >= LEVEL_SHARE) | (side.cumsum() >= TAIL_SHARE)) for side in (shares, shares[::-1])
    )
    peaks = parts[0].max() / shares.max()
    return np.array([s1 / s2, s11 / s12, peaks, parts[0].argmax(), 255 - high - low, shares[BURNT:].sum()])


def blur_features(grey: Pixels) -> Floats:
    """F1 to F3, from how the histogram of edges widens with the kernel, and Crete's blur along rows as F4."""
    grey = cv2.copyMakeBorder(grey, 0, 0, 0, max(0, KERNELS.stop - grey.shape[1]), cv2.BORDER_REPLICATE)
    rows = grey[::2]  # every filter runs along rows, so half of them tell as much
    edges = [cv2.absdiff(rows[:, gap:], rows[:, :-gap]) for gap in KERNELS]
    areas = np.array([np.log1p(_histogram(edge)).sum() for edge in edges])
    shares = areas / areas.max()
    soft = cv2.blur(rows, (9, 1))
    lost = cv2.subtract(edges[0], cv2.absdiff(soft[:, 1:], soft[:, :-1]))
    kept = 1 - cv2.sumElems(lost)[0] / max(1, cv2.sumElems(edges[0])[0])
    return np.array([shares[1] - shares[0], shares.sum(), areas[0], kept])


def _histogram(grey: Pixels) -> Floats:
    return np.asarray(cv2.calcHist([grey], [0], None, [256], [0, 256]), np.float32).ravel()
