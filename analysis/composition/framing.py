"""The best crop of a given shape. Boxes are in fractions of the picture, or of the frame."""

from functools import lru_cache

import numpy as np

from photoplay.analysis.arrays import Box, Floats
from photoplay.analysis.composition.subject import CELLS, Subject
from photoplay.analysis.composition.templates import RULES, template_values
from photoplay.analysis.picture.crop import WHOLE

POSITIONS = 13
RULE_WEIGHT = 0.06  # against the share of the visual weight that a crop keeps
OFF_CENTRE = 0.15  # the photographer's framing stands unless something is gained
USUAL_CUT = (0.5, 0.25)  # the share that comes off the left, and off the top, where heads are
SHOULDER = 0.4  # of a head's width, on either side
CHEST = 2  # of its height, below it
QUIET, SLIVER = 0.45, 0.02  # the weight that may come off the sides, for its area; and in any case
EXACT = 1e-6


def crop_loss(aspect: float, wanted: float) -> float:
    """The share of a picture that is cut off to give it another shape."""
    return 1 - min(aspect / wanted, wanted / aspect)


@lru_cache(1024)
def best_crop(subject: Subject, aspect: float, safe: Box = WHOLE) -> Box | None:
    """The largest crop that has every head in the `safe` part of its frame, or None.

    People stand side by side, and one seen from behind has no face to find. So the sides are cut only where
    they hold little weight or little detail; and in a photo with a face, little of both.

    Of those, the one that keeps the most visual weight, and has the relevant patches and the faces on the
    lines of the golden templates: the mean of F38, F43, F49 and F55.
    """
    size: Floats = np.array([aspect / subject.aspect, subject.aspect / aspect]).clip(max=1)
    least, most = np.zeros(2), 1 - size
    if len(heads := np.array(subject.heads)):
        least = np.maximum(
            least, (heads[:, :2] + heads[:, 2:]).max(axis=0) - np.add(safe[:2], safe[2:]) * size
        )
        most = np.minimum(most, heads[:, :2].min(axis=0) - safe[:2] * size)
        # Shoulders, and the back of a head in profile, are wider than the box around a face.
        least[0] = max(least[0], min(1, (heads[:, 0] + (1 + SHOULDER) * heads[:, 2]).max()) - size[0])
        most[0] = min(most[0], max(0, (heads[:, 0] - SHOULDER * heads[:, 2]).min()))
        if (least > most + EXACT).any():
            return None
        # And as far as the heads allow, there is a body under each.
        least[1] = max(least[1], min(most[1], (heads[:, 1] + (1 + CHEST) * heads[:, 3]).max() - size[1]))
    starts = np.linspace(np.minimum(least, most), most, POSITIONS).clip(0)

    axis = int(size.argmin())
    kept = _kept(subject.view.weight, starts, size, axis)
    on_lines = template_values((subject.landmarks - starts[:, None]) / size, aspect)[..., RULES].mean(
        axis=(1, 2)
    )
    off_centre = np.abs(starts[:, axis] / max(EXACT, 1 - size[axis]) - USUAL_CUT[axis])
    quiet = (
        1 - np.array([kept, _kept(subject.view.detail, starts, size, axis)])
        <= QUIET * (1 - size[axis]) + SLIVER
    )
    is_harmless = (axis == 1) | (quiet.all(axis=0) if subject.heads else quiet.any(axis=0))
    if not is_harmless.any():
        return None
    x, y = starts[
        np.where(is_harmless, kept + RULE_WEIGHT * on_lines - OFF_CENTRE * off_centre, -np.inf).argmax()
    ].tolist()
    return x, y, float(size[0]), float(size[1])


def _kept(cells: Floats, starts: Floats, size: Floats, axis: int) -> Floats:
    """The share of a map that each crop holds."""
    edges, before = np.linspace(0, 1, CELLS + 1), np.cumsum([0, *(cells + EXACT).sum(axis=axis)])
    start, end = (np.interp(starts[:, axis] + length, edges, before) for length in (0, size[axis]))
    return np.asarray((end - start) / before[-1])
