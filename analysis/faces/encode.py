"""A face as 128 numbers that tell people apart."""

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels, ramp, unit_length
from photoplay.analysis.faces.align import Chips
from photoplay.analysis.models.network import Network
from photoplay.analysis.records import Face

MIN_PIXELS = 28  # the height of the face in the decoded picture
GOOD_PIXELS = 60
SMALL_DOUBT, TURNED_DOUBT, DARK_DOUBT = 0.003, 0.016, 0.008  # the most that each takes off the length
WELL_LIT = 170


def encode_face(network: Network, chips: Chips, face: Face, pixels: float) -> Floats | None:
    """A vector of length 1, or a little less for a poor view. None for a face too small or turned to tell.

    Small, dark and turned faces all look alike to the network and would be grouped into one stranger. A
    shorter vector lowers their dot products, so that they need more evidence.
    """
    if pixels < MIN_PIXELS or face.frontal == 0:
        return None
    # The mean over both alignments, one of them mirrored, is steadier than either.
    [fine], [mirrored] = network.run(_lit(chips.fine)), network.run(_lit(chips.steady)[:, ::-1])
    doubt = (
        SMALL_DOUBT * ramp(pixels, GOOD_PIXELS, MIN_PIXELS)
        + TURNED_DOUBT * ramp(face.frontal, 0.9, 0)
        + DARK_DOUBT * (1 - face.exposure)
    )
    return (unit_length(fine + mirrored) * (1 - doubt)).astype(np.float16)


def _lit(chip: Pixels) -> Pixels:
    highlights = float(np.percentile(chip[35:120:3, 40:110:3], 98))
    return cv2.convertScaleAbs(chip, alpha=min(4, max(1, WELL_LIT / max(highlights, 1))))
