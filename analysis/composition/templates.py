"""The rule of thirds, the golden mean and the golden triangles, as templates (Obrador 7.1)."""

from functools import lru_cache

import numpy as np

from photoplay.analysis.arrays import Floats

GOLDEN = (3 - 5**0.5) / 2
BLUR = 1 / 20  # of the longer side
RULES = [4, 9, 15, 21]  # the templates with all the lines of a rule


def _lines_of_templates() -> Floats:
    """Which of the 14 lines each of the 22 templates has."""
    grids = [[[first + i] for i in range(4)] + [[*range(first, first + 4)]] for first in (0, 4)]
    triangles = [[[d], [d + 1], [d + 2], [d, d + 1], [d, d + 2], [d, d + 1, d + 2]] for d in (8, 11)]
    return np.array([np.isin(range(14), lines) for rule in grids + triangles for lines in rule], float)


TEMPLATES = _lines_of_templates()


def template_values(points: Floats, aspect: float) -> Floats:
    """For points in fractions of a frame, the 22 values on the last axis: about 1 for each line through it.

    A line blurred with a Gaussian falls off with the distance from it, so no picture of it is drawn.
    """
    size, starts, spans = _lines(round(aspect, 2))
    offsets = (points * size)[..., None, :] - starts
    along = np.clip(np.vecdot(offsets, spans) / np.vecdot(spans, spans), 0, 1)
    misses = offsets - along[..., None] * spans
    return np.asarray(np.exp(-np.vecdot(misses, misses) / (2 * BLUR**2)) @ TEMPLATES.T)


@lru_cache(256)
def _lines(aspect: float) -> tuple[Floats, Floats, Floats]:
    """The frame's size, and each line's start and span."""
    aspect = max(aspect, 0.01)
    size = np.array([aspect, 1]) / max(aspect, 1)
    lines: list[list[tuple[float, float]]] = []
    for share in (1 / 3, GOLDEN):
        lines += [[(at, 0), (at, 1)] for at in (share, 1 - share)]
        lines += [[(0, at), (1, at)] for at in (share, 1 - share)]
    foot = aspect**2 / (1 + aspect**2)  # where a diagonal meets the perpendicular from a corner
    triangle = np.array([[(0, 0), (1, 1)], [(1, 0), (foot, foot)], [(0, 1), (1 - foot, 1 - foot)]])
    ends = np.concatenate([lines, triangle, triangle * (-1, 1) + (1, 0)]) * size
    return size, ends[:, 0], ends[:, 1] - ends[:, 0]
