"""Face appeal (Obrador ch. 6). It compares photos of a person, and never judges the person."""

import math
from collections.abc import Sequence

from photoplay.analysis.arrays import ramp
from photoplay.analysis.records import Face

SMILE_WEIGHT = 0.8
SIZE_GAIN = 2.4
TOO_POOR_FOR_A_SMILE = 0.08
FLOOR = 0.35
FLAWED = 0.85
WORST_FACE_WEIGHT = 0.4


def face_appeal(face: Face) -> float:
    """Eq. 6.4 from 0 to 1, marked down for closed eyes, bad exposure, softness and a turned head.

    The equation gives an unsmiling face almost nothing, which would leave nothing to mark down, so it is
    raised onto a floor first.
    """
    craft = (face.sharpness + min(1, SIZE_GAIN * face.size)) / 2  # eq. 6.3
    smile = face.smile if craft >= TOO_POOR_FOR_A_SMILE else 0
    appeal = FLOOR + (1 - FLOOR) * (SMILE_WEIGHT * smile + (1 - SMILE_WEIGHT) * craft)
    return appeal * _condition(face) * (0.6 + 0.4 * ramp(face.frontal, 0, 0.7))


def _condition(face: Face) -> float:
    """1 for a face with open eyes that is well lit and sharp."""
    marks = (0.25, ramp(face.eyes_open, 0.2, 0.7)), (0.4, face.exposure), (0.5, ramp(face.sharpness, 0, 0.4))
    return math.prod(least + (1 - least) * quality for least, quality in marks)


def has_flawed_faces(subjects: Sequence[Face]) -> bool:
    """They blink, or are soft or in shadow. The larger a face, the more it counts."""
    return sum(face.size * (_condition(face) - FLAWED) for face in subjects) < 0


def group_appeal(subjects: Sequence[Face]) -> float:
    """From 0 to 1, and 0 without faces. One blink spoils a group photo, so the worst face weighs most."""
    if not subjects:
        return 0
    appeals = [face_appeal(face) for face in subjects]
    return WORST_FACE_WEIGHT * min(appeals) + (1 - WORST_FACE_WEIGHT) * sum(appeals) / len(appeals)
