"""Square samples of a picture at its own scale, which cost the same however large it is."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photoplay.analysis.arrays import Floats, Pixels

SIDE = 32


def lattice(rows: int, columns: int) -> Floats:
    """The centres of a grid's cells, row by row, as (down, across) in fractions of the picture."""
    return np.asarray((np.indices((rows, columns)).reshape(2, -1).T + 0.5) / (rows, columns))


def cut_tiles(picture: Pixels, centres: Floats) -> Pixels:
    """RGB tiles as (tile, SIDE, SIDE, 3). A picture smaller than a tile is mirrored to fill it."""
    if min(picture.shape[:2]) < SIDE:
        missing = [(0, max(0, SIDE - length)) for length in picture.shape[:2]]
        picture = np.pad(picture, [*missing, (0, 0)], "symmetric")
    size = np.array(picture.shape[:2])
    rows, columns = np.clip(centres * size - SIDE / 2, 0, size - SIDE).astype(int).T
    return np.asarray(sliding_window_view(picture, (SIDE, SIDE, 3))[rows, columns, 0])
