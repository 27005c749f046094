"""Slow moves over a photo that keep every head in the frame."""

from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Box, box_in, fitted_in, fractions_of
from photoplay.analysis.composition.balance import mass_of
from photoplay.analysis.composition.framing import best_crop, crop_loss
from photoplay.analysis.composition.subject import Subject
from photoplay.analysis.picture.crop import WHOLE

MOST_CROPPED = 0.27
MOST_ENLARGED = 2.3
ZOOM_A_SECOND, MOST_ZOOM = 0.016, 0.12


@dataclass(frozen=True)
class Move:
    """Boxes are in fractions of the stage, which is the widest view."""

    photo: Box  # it reaches past the stage where it is cropped, and has a backdrop where it falls short
    near: Box
    inward: bool

    def view(self, progress: float) -> Box:
        """From 0 at the start to 1 at the end."""
        share = progress if self.inward else 1 - progress
        x, y, width, height = (far + share * (near - far) for far, near in zip(WHOLE, self.near, strict=True))
        return x, y, width, height


def plan_move(subject: Subject, size: tuple[int, int], seconds: float, inward: bool) -> Move:
    """Toward the photo's weight. Both ends hold every head, and so does each view between them."""
    aspect, widest = size[0] / size[1], subject.features.width * MOST_ENLARGED
    crop = best_crop(subject, aspect) if crop_loss(subject.aspect, aspect) <= MOST_CROPPED else None
    if crop and crop[2] * widest >= size[0]:
        photo = fractions_of(crop, WHOLE)
    else:
        photo = fractions_of((0, 0, *size), fitted_in((0, 0, *size), subject.aspect, widest))
    side = 1 / (1 + min(MOST_ZOOM, ZOOM_A_SECOND * seconds))
    first, last = np.ones(2), np.zeros(2)
    if len(heads := np.array([box_in(photo, head) for head in subject.heads])):
        first, last = heads[:, :2].min(axis=0), (heads[:, :2] + heads[:, 2:]).max(axis=0)
        side = min(1, max(side, *(last - first)))
    focus = photo[:2] + mass_of(subject, WHOLE).centre * photo[2:]
    toward = (0.5 + 2 * (focus - 0.5)).clip(0, 1) * (1 - side)
    x, y = np.maximum(np.minimum(toward, first), last - side).clip(0, 1 - side).tolist()
    return Move(photo, (x, y, float(side), float(side)), inward)
