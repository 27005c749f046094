"""Templates: fixed places that fill a page, and that photos are cropped to (Obrador figure 18.1)."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from photoplay.analysis.arrays import Box

# Each letter is a place on a grid. Every template also comes mirrored and turned.
TEMPLATES = [
    "A",
    "AB",
    "AAABB",
    "AA/BC",
    "AA/AA/BC",
    "AA/AA/AA/BC/BC",
    "ABC",
    "AB/CD",
    "AAA/AAA/BCD",
    "AAA/AAA/AAA/BCD",
    "AAABB/CCDDD",
    "AAAABBB/CCCDDDD",
    "AAABBB/AAABBB/AAABBB/CCDDEE/CCDDEE",
    "AAB/AAC/DDE",
    "AABC/AADE",
    "AAB/AAC/DEF",
    "ABC/DEF",
]


def template_layouts(count: int, area: Box, gap: float) -> Iterator[list[Box]]:
    """Each has its places in reading order."""
    x, y, across, down = area[0], area[1], area[2] + gap, area[3] + gap
    for cells in _cells(count):
        yield [(x + a * across, y + b * down, c * across - gap, d * down - gap) for a, b, c, d in cells]


@cache
def _cells(count: int) -> list[tuple[Box, ...]]:
    found: dict[tuple[Box, ...], None] = {}
    for template in TEMPLATES:
        if len(letters := set(template) - {"/"}) == count:
            plain = np.array([list(row) for row in template.split("/")])
            for grid in (np.rot90(side, turns) for side in (plain, plain.T) for turns in range(4)):
                cells = sorted((_cell(grid == letter) for letter in letters), key=lambda c: (c[1], c[0]))
                found[tuple(cells)] = None
    return list(found)


def _cell(mask: np.ndarray) -> Box:
    rows, columns = mask.any(axis=1), mask.any(axis=0)
    return (
        int(columns.argmax()) / len(columns),
        int(rows.argmax()) / len(rows),
        float(columns.mean()),
        float(rows.mean()),
    )
