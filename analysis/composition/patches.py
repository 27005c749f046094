"""A picture as patches of colour (Obrador 7.1 and C.1, section 2.1)."""

from dataclasses import dataclass

import cv2
import numpy as np

from photoplay.analysis.appeal.regions import colour_bins, segment
from photoplay.analysis.appeal.thesis import MAP_SIDE
from photoplay.analysis.arrays import Floats, Indices, Pixels
from photoplay.analysis.picture.scale import shrink

RELEVANT_SHARE = 0.5  # T1 and T2, as in table 7.2
ACCENT_SHARE = 0.1
SMALLEST_ACCENT = 0.005  # of the picture; the thesis's coarser regions need no such limit
HUE_BRIGHTNESS = {0: 6, 30: 8, 60: 9, 120: 6, 240: 4, 280: 3, 360: 6}  # Goethe's ratios, for figure 7.1


@dataclass(frozen=True)
class Patches:
    """One row for each."""

    centres: Floats  # x and y, in fractions of the picture
    areas: Floats  # likewise
    lab: Floats  # L from 0 to 100
    bins: Indices  # equal for patches of one colour
    inwardness: Floats  # eq. 1 of C.1, for its bin: low where that lies along the picture's edges
    is_dominant: Pixels
    is_accent: Pixels

    @property
    def is_relevant(self) -> Pixels:
        return np.asarray(self.is_dominant | self.is_accent)


def find_patches(picture: Pixels) -> Patches:
    """Relevance is size times relative brightness. An accent leads a colour that has no dominant patch."""
    thumbnail = shrink(picture, MAP_SIDE)
    lab = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2Lab)
    regions, (height, width) = segment(lab), lab.shape[:2]
    rows, columns = np.indices((height, width)) + 0.5
    colours, rgb = (
        np.column_stack([regions.mean(plane) for plane in cv2.split(p)]) for p in (lab, thumbnail)
    )
    bins = np.unique(colour_bins(colours.round()), return_inverse=True)[1]

    hue, saturation, value = cv2.cvtColor(np.float32(rgb[None] / 255), cv2.COLOR_RGB2HSV)[0].T
    of_hue = np.interp(hue, list(HUE_BRIGHTNESS), list(HUE_BRIGHTNESS.values())) / 9
    relevance = regions.areas * value * (1 - saturation + saturation * of_hue)
    is_dominant = relevance >= RELEVANT_SHARE * relevance.max()

    bin_areas, largest = np.bincount(bins, regions.areas), np.zeros(bins.max() + 1, np.intp)
    np.maximum.at(largest, bins, regions.areas)
    least = np.maximum(ACCENT_SHARE * bin_areas[bins], SMALLEST_ACCENT * width * height)
    is_accent = (regions.areas == largest[bins]) & (regions.areas > least) & ~np.isin(bins, bins[is_dominant])

    edge = np.concatenate([regions.labels[[0, -1]].ravel(), regions.labels[:, [0, -1]].ravel()])
    inwardness = np.sqrt(bin_areas) / (1 + np.bincount(bins[edge], minlength=len(bin_areas)))
    return Patches(
        np.column_stack([regions.mean(columns) / width, regions.mean(rows) / height]),
        regions.areas / (width * height),
        (colours - (0, 128, 128)) * (100 / 255, 1, 1),
        bins,
        inwardness[bins],
        is_dominant,
        is_accent,
    )
