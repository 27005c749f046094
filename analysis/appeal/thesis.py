"""Obrador's image appeal (chapter 5): how sharp, contrasted and colourful the best part of a picture is.

The thesis works at 1024 px. For speed, detail is read from the 512 px view and regions from a thumbnail.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from photoplay.analysis.appeal import factors
from photoplay.analysis.appeal.regions import segment
from photoplay.analysis.appeal.sharpness import (
    contrast_correction,
    filter_bank,
    region_sharpness,
    sharpness_density,
)
from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.picture.views import Views

MAP_SIDE = 96
DENSE = 0.33  # from this sharpness density up, a region's sharpness is trusted in full


@dataclass(frozen=True)
class AppealMap:
    """Planes of one size, at most MAP_SIDE on the longer side."""

    appeal: Floats  # 0 to about 200
    grey: Floats
    chroma: Floats  # Lab's a and b, on the first axis

    @property
    def relevant(self) -> Pixels:
        """Section 5.3.2: true where the appeal is at least half of its peak, so never empty."""
        return np.asarray(self.appeal >= self.appeal.max() / 2)


@dataclass(frozen=True)
class Terms:
    """What eq. 5.23 and 5.24 multiply."""

    detail: float  # eq. 5.11
    exposure: float
    isolation: float
    colourfulness: float
    colour_contrast: float
    noise: float

    @property
    def colourful_model(self) -> float:
        """Eq. 5.23: 0 to about 300."""
        return self.detail * self.exposure * self.isolation * self.colourfulness

    @property
    def noise_model(self) -> float:
        """Eq. 5.24: 0 to about 300."""
        return self.detail * self.exposure * self.isolation * self.colour_contrast * self.noise


def appeal_map(picture: Pixels) -> AppealMap:
    """Eq. 5.6 to 5.10. Contrast and colour count most in regions with little texture.

    E is 21 where the thesis prints 2, which would make eq. 5.9 jump at its threshold.
    """
    thumbnail = shrink(picture, MAP_SIDE)
    lab = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2Lab)
    grey = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY).astype(np.float32)
    chroma = np.stack([lab[..., 1], lab[..., 2]]).astype(np.float32) - 128
    regions = segment(lab)

    bands = filter_bank(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), grey.shape[1], grey.shape[0])
    correction = contrast_correction(grey)
    sharpness = region_sharpness(bands, correction, grey, regions)
    density = np.minimum(sharpness_density(bands, correction, regions), DENSE)
    colour = factors.CHROMA_WEIGHT * np.hypot(*map(regions.mean, chroma))
    appeal = sharpness + regions.spread(grey) / (2 + 57 * density) + colour / (2 + 21 * density)
    return AppealMap(appeal[regions.labels], grey, chroma)


def measure_terms(views: Views) -> Terms:
    """Sections 5.3.3 and 5.4."""
    planes = appeal_map(views.small)
    relevant, chroma = planes.relevant, planes.chroma.reshape(2, -1)
    contrast = max(map(factors.colour_contrast, (chroma, chroma.compress(relevant.ravel(), axis=1))))
    return Terms(
        detail=float(planes.appeal[relevant].mean()),
        exposure=factors.exposure_factor(planes.grey[relevant]),
        isolation=factors.isolation_factor(planes.appeal),
        colourfulness=factors.colour_factor(factors.colourfulness(chroma)),
        colour_contrast=factors.colour_factor(contrast),
        noise=factors.noise_factor(factors.chroma_noise(views.decoded)),
    )
