"""Cutting a thumbnail into regions of one colour, and measuring within each."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Indices, Pixels

LAB_STEPS = np.array([40, 20, 20], np.uint8)
LAB_OFFSETS = (0, 2, 2)  # these put neutral grey in the middle of a step
SMALLEST_REGION = 20  # pixels


@dataclass(frozen=True)
class Regions:
    labels: Indices  # each pixel's region, numbered from 0 without gaps

    @cached_property
    def areas(self) -> Indices:
        return np.bincount(self.labels.ravel())

    @property
    def interior(self) -> Pixels:
        """True where a pixel touches no other region."""
        labels, square = self.labels.astype(np.uint16), np.ones((3, 3), np.uint8)
        return np.asarray(cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, square) == 0)

    def mean(self, values: Pixels) -> Floats:
        return np.bincount(self.labels.ravel(), values.ravel()) / self.areas

    def spread(self, values: Floats) -> Floats:
        return np.sqrt(np.maximum(self.mean(values**2) - self.mean(values) ** 2, 0))

    def maximum(self, values: Floats) -> Floats:
        """`values` must not be negative."""
        maxima = np.zeros(len(self.areas), values.dtype)
        np.maximum.at(maxima, self.labels.ravel(), values.ravel())
        return maxima


def segment(lab: Pixels) -> Regions:
    """Connected patches of quantised 8-bit Lab colour (Obrador 3.2.2). Specks join the nearest patch.

    Chapter 14 uses Felzenszwalb's method, which alone would take longer than all the rest of the rating.
    """
    patches = _connected(colour_bins(cv2.blur(lab, (3, 3))))
    areas = np.bincount(patches.ravel())
    kept = areas >= min(SMALLEST_REGION, int(areas.max()))
    specks = ~kept[patches]
    _, nearest = cv2.distanceTransformWithLabels(
        specks.astype(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return Regions((np.cumsum(kept) - 1)[patches[~specks][nearest.astype(np.intp) - 1]])


def colour_bins(lab: Pixels) -> Pixels:
    """One number for each quantised 8-bit Lab colour."""
    colours = (lab.astype(np.int32) + LAB_OFFSETS) // LAB_STEPS
    return np.asarray(colours[..., 0] * 256 + colours[..., 1] * 16 + colours[..., 2])


def _connected(codes: Pixels) -> Pixels:
    """OpenCV labels only binary pictures, so pixels are spaced out and equal neighbours are linked."""
    lattice = np.zeros((2 * codes.shape[0] - 1, 2 * codes.shape[1] - 1), np.uint8)
    lattice[::2, ::2] = 1
    lattice[1::2, ::2] = codes[1:] == codes[:-1]
    lattice[::2, 1::2] = codes[:, 1:] == codes[:, :-1]
    return cv2.connectedComponents(lattice, connectivity=4)[1][::2, ::2]
