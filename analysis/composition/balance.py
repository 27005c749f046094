"""Visual balance, as left-right symmetry of visual weight (Obrador C.2 and C.3)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from photoplay.analysis.arrays import Box, Floats
from photoplay.analysis.composition.subject import Subject, cells_of


@dataclass(frozen=True)
class Mass:
    """The ellipse that stands for a map of weight, in fractions of its frame."""

    centre: Floats
    spread: Floats
    amount: float = 1


@lru_cache(1024)
def mass_of(subject: Subject, crop: Box) -> Mass:
    weight = subject.weight[cells_of(crop)]
    centre, spread = np.zeros(2), np.zeros(2)
    for axis in (0, 1):
        shares = weight.sum(axis=axis) / weight.sum()
        positions = (np.arange(len(shares)) + 0.5) / len(shares)
        centre[axis] = shares @ positions
        spread[axis] = np.sqrt(shares @ (positions - centre[axis]) ** 2)
    return Mass(centre, spread)


def joined(parts: Iterable[tuple[Mass, Box]]) -> Mass:
    """Of masses that each fill a box of one frame. Their amounts are their areas."""
    masses, boxes = zip(*parts, strict=True)
    corners, sizes = np.array(boxes)[:, :2], np.array(boxes)[:, 2:]
    centres = corners + sizes * [mass.centre for mass in masses]
    amounts = sizes.prod(axis=1)
    centre = amounts @ centres / amounts.sum()
    variances = (sizes * [mass.spread for mass in masses]) ** 2 + (centres - centre) ** 2
    return Mass(centre, np.sqrt(amounts @ variances / amounts.sum()), float(amounts.sum()))


def balance(first: Mass, second: Mass) -> float:
    """1 where one is the other's mirror image, and about 0.5 where they lie in opposite corners."""
    apart = (1 - first.centre[0] - second.centre[0], first.centre[1] - second.centre[1])
    return float(1 / (1 + 5 * np.square(apart).sum() + np.square(first.spread - second.spread).sum()))
