"""Sharpness of each pixel, region and face (Obrador 5.2.1, 5.2.2, 6.1.1, appendices A and B)."""

import cv2
import numpy as np

from photoplay.analysis.appeal.regions import Regions
from photoplay.analysis.arrays import Floats, Pixels, ramp
from photoplay.analysis.picture.scale import resize

LEVELS = 4
HIGHLIGHT_SHARE = 0.005
# The mean of the top tenth of squared Gaussian noise, over its median.
NOISE_PEAK = 9.65
SOFTEST_FACE, SHARPEST_FACE = 0.2, 0.85


def filter_bank(grey: Pixels, width: int, height: int) -> Floats:
    """The size of the detail in four octaves, finest first, each scaled to width x height (fig. 5.2)."""
    level, bands = grey, []
    for _ in range(LEVELS):
        smooth = cv2.GaussianBlur(level, (3, 3), 0.5)
        bands.append(resize(cv2.absdiff(level, smooth).astype(np.float32), width, height))
        level = resize(smooth, max(1, level.shape[1] // 2), max(1, level.shape[0] // 2))
    return np.stack(bands)


def contrast_correction(grey: Floats) -> Floats:
    """Eq. 5.2 and 5.3: 1 on flat ground, towards 0 at harsh edges, which measure sharper than they look."""
    variances = [
        (cv2.blur(grey**2, (side, side)) - cv2.blur(grey, (side, side)) ** 2) * side**2 / (side**2 - 1)
        for side in (3, 7, 11)
    ]
    contrast = np.sqrt(np.max(variances, axis=0, initial=0))
    gentle, harsh = 1 - 0.0042 * contrast, 0.8 * np.exp(-0.024 * (contrast - 50))
    return np.asarray(np.where(contrast <= 50, gentle, harsh))


def highlights(grey: Floats, regions: Regions) -> Pixels:
    """Appendix A: true on and beside the brightest 0.5% of each region, where clipping makes false edges."""
    order = np.argsort((regions.labels * 256 + grey).ravel())
    labels = regions.labels.ravel()[order]
    brighter = np.cumsum(regions.areas)[labels] - 1 - np.arange(len(order))
    mask = np.zeros(grey.shape, np.uint8)
    mask.flat[order[brighter < HIGHLIGHT_SHARE * regions.areas[labels]]] = 1
    return np.asarray(cv2.dilate(mask, np.ones((3, 3), np.uint8)) > 0)


def region_sharpness(bands: Floats, correction: Floats, grey: Floats, regions: Regions) -> Floats:
    """Eq. 5.1 at its highest inside each region, away from borders and highlights: 0 to about 200.

    The thesis gives no scale. The root keeps the product from drowning the other terms of eq. 5.8.
    """
    trusted = regions.interior & ~highlights(grey, regions)
    return np.sqrt(regions.maximum(correction * bands.prod(axis=0) * trusted))


def sharpness_density(bands: Floats, correction: Floats, regions: Regions) -> Floats:
    """Appendix B: the share of each region, 0 to 1, that has edges or texture.

    Eq. B.4 counts pixels at 255, so the normalisation has to saturate: here it does so at the mean.
    """
    detail = correction * (bands[:-1].prod(axis=0) + 4) * bands[-1]
    matte = cv2.bilateralFilter(cv2.convertScaleAbs(detail, alpha=255 / max(detail.mean(), 1)), 5, 10, 1)
    for operation, diameter in (cv2.MORPH_CLOSE, 7), (cv2.MORPH_OPEN, 3), (cv2.MORPH_ERODE, 5):
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))
        matte = cv2.morphologyEx(matte, operation, disc)
    return regions.mean(matte == 255)


def face_sharpness(chip: Pixels) -> float:
    """Section 6.1.1, on an aligned 150 px face: 0 (smeared) to 1 (crisp).

    Eq. 5.1 multiplies its octaves, so it grows with contrast, and would rank light and well-lit skin first.
    This divides a fine octave by a coarse one instead, both across and down, as shake spares one direction.
    """
    margin = len(chip) // 6
    face = cv2.cvtColor(chip[margin:-margin, margin:-margin], cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(face, (0, 0), sigma) for sigma in (1, 2.5))
    ratios = []
    for axis in 0, 1:
        peak, floor = _peak_and_floor(np.diff(fine, 2, axis))
        # Eyes and lips stand out from the cheeks, while grain lies on both and so can be taken away.
        detail = max(peak - NOISE_PEAK * floor, 0.05 * peak)
        ratios.append(np.sqrt(detail / (_peak_and_floor(np.diff(coarse, 1, axis))[0] + 1e-4)))
    return ramp(float(np.sqrt(np.prod(ratios))), SOFTEST_FACE, SHARPEST_FACE)


def _peak_and_floor(detail: Floats) -> tuple[float, float]:
    """The mean of the top tenth of the energy, and its median."""
    energy = np.sort(detail.ravel() ** 2)
    return float(energy[-len(energy) // 10 :].mean()), float(energy[len(energy) // 2])
