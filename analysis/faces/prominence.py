"""Telling a photo's subjects from its passers-by."""

import math
from collections.abc import Sequence

from photoplay.analysis.arrays import ramp
from photoplay.analysis.records import Face

# A face's scale is the side of a square of its area, in a picture of area 1.
MIN_SCALE = 0.04  # about a standing person who fills half of the height
MIN_SCALE_IN_GROUP = 0.018
GROUP = 6
MIN_SHARE_OF_LARGEST = 0.4
OUT_OF_FOCUS = 0.4  # of the sharpness of the main face


def subjects_among(faces: Sequence[Face]) -> list[Face]:
    """The faces that the photo is of: one that has presence, or a posed group, and those not well behind."""
    if not faces:
        return []
    main = max(faces, key=_presence)
    near = [face for face in faces if not _is_behind(face, main)]
    posing = sum(face.frontal > 0.8 and math.sqrt(face.size) >= MIN_SCALE_IN_GROUP for face in near)
    return near if _presence(main) >= MIN_SCALE or posing >= max(GROUP, 0.7 * len(near)) else []


def _presence(face: Face) -> float:
    """The scale, marked down by up to half at the picture's sides and by a third in profile."""
    x, _, width, _ = face.box
    inside = ramp(abs(x + width / 2 - 0.5), 0.47, 0.3)
    return math.sqrt(face.size) * (1 + inside) / 2 * (2 + face.frontal) / 3


def _is_behind(face: Face, main: Face) -> bool:
    share = math.sqrt(face.size / main.size)
    return share < MIN_SHARE_OF_LARGEST or (share < 0.8 and face.sharpness < OUT_OF_FOCUS * main.sharpness)
