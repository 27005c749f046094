"""From frames to microshots, and from those to the 97 features of a video (Obrador 8.2.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from photoplay.analysis.arrays import Floats

BASIC = ("motion-ratio", "size-ratio", "focus", "thirds", "colorfulness", "luminance", "harmony", "quality")
QUANTILES = {"median": 0.5, "min": 0, "max": 1, "fourth": 0.25, "three-fourth": 0.75}
NAMES = tuple(map("-".join, product(("mean", "std"), ("mean", *QUANTILES), BASIC)))


@dataclass(frozen=True)
class Measured:
    """One microshot."""

    start: float
    end: float
    rate: float  # of new frames
    shake: float
    pooled: Floats


def pooled(frames: Floats) -> Floats:
    """From (frame, basic feature) to (pooling, basic feature)."""
    return np.vstack([frames.mean(axis=0), np.quantile(frames, list(QUANTILES.values()), axis=0)])


def features_of(shots: Sequence[Measured]) -> dict[str, float]:
    """By the thesis's names, such as mean-fourth-focus. The rate is a median, which one cut cannot sink."""
    table = np.array([shot.pooled for shot in shots])
    values = np.concatenate([table.mean(axis=0), table.std(axis=0)]).ravel().tolist()
    return {"actual-fps": float(np.median([shot.rate for shot in shots]))} | dict(
        zip(NAMES, values, strict=True)
    )
