"""What changes between frames: the true frame rate and the motion features (Obrador 8.2.1), and shake."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photoplay.analysis.appeal.tiles import lattice
from photoplay.analysis.arrays import Floats, Pixels

SIDE = 320  # of the grey frames that these functions take
REPEATED = 0.02  # the thesis's threshold
STILL = 0.004  # changes below this are a codec's doing
MUCH_LESS = 0.15
BLOCKS, BLOCK_SIDE = lattice(9, 9), 15
FEWEST_BLOCKS = 4
SHAKE_SECONDS = 0.2


def dissimilarity(first: Pixels, second: Pixels) -> float:
    """1 - SSIM, over blocks of 8 pixels: 0 for equal frames."""
    grid = max(1, first.shape[1] // 8), max(1, first.shape[0] // 8)
    a, b = (grey[: 8 * grid[1], : 8 * grid[0]].astype(np.float32) for grey in (first, second))
    mean_a, mean_b, squares, product = (
        cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in (a, b, a * a + b * b, a * b)
    )
    both, each = 2 * mean_a * mean_b, mean_a**2 + mean_b**2
    light, structure = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    ssim = (both + light) * (2 * product - both + structure) / ((each + light) * (squares - each + structure))
    return max(0.0, 1 - float(ssim.mean()))


def new_share(changes: Sequence[float]) -> float:
    """How many of some frames in a row are no repeat of the one before, from 0 to 1.

    The thesis tells repeats from a calm scene by their period, which a variable frame rate lacks. Here a
    repeat must differ far less than a frame that comes as a jump, which a pan's slow start does not have.
    """
    jumps = (max(pair) for pair in pairwise(changes) if min(pair) < MUCH_LESS * max(pair))
    if (most := max(jumps, default=0)) < STILL:
        return 1
    return float(np.mean([True, *(change > min(REPEATED, MUCH_LESS * most) for change in changes)]))


def block_motion(first: Pixels, second: Pixels) -> Floats:
    """How far each block with some texture has moved, as (block, 2) in pixels."""
    starts = (BLOCKS[:, ::-1] * first.shape[::-1]).astype(np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, starts, starts.copy(), winSize=(BLOCK_SIDE, BLOCK_SIDE), maxLevel=3
    )
    vectors = np.asarray(ends - starts, np.float32)[found.ravel() == 1]
    return vectors if len(vectors) >= FEWEST_BLOCKS else np.zeros_like(starts)


def motion_ratios(vectors: Floats) -> tuple[float, float]:
    """f2 and f3: the slower of two classes of blocks over the faster, in speed (0 to 1) and in size.

    In one dimension k-means is solved by trying every cut. A median stands for a histogram's peak.
    """
    speeds = np.sort(np.hypot(*vectors.T))
    slower, sums = np.arange(1, len(speeds)), np.cumsum(speeds, dtype=float)
    between = sums[:-1] ** 2 / slower + (sums[-1] - sums[:-1]) ** 2 / (len(speeds) - slower)
    back, front = np.split(speeds, [between.argmax() + 1])
    return float((np.median(back) + 1) / (np.median(front) + 1)), (len(back) + 1) / (len(front) + 1)


def shake_of(times: Sequence[float], motions: Sequence[Floats]) -> float:
    """How far the camera strays from a steady pan within a moment, in per cent of the longer side.

    The camera moves as the median block does. The thesis has no such measure.
    """
    if len(times) < 3 or min(np.diff(times)) <= 0:
        return 0
    path = np.cumsum([(0, 0), *(np.median(vectors, axis=0) for vectors in motions)], axis=0)
    span = np.clip(round(SHAKE_SECONDS * (len(times) - 1) / (times[-1] - times[0])), 3, len(times))
    at, places = (sliding_window_view(np.asarray(values), span, axis=0) for values in (times, path))
    at, places = (values - values.mean(axis=-1, keepdims=True) for values in (at[:, None], places))
    pans = at * (places * at).sum(axis=-1, keepdims=True) / (at * at).sum(axis=-1, keepdims=True)
    return 100 * float(np.sqrt(((places - pans) ** 2).sum(axis=(1, 2)).mean() / (span - 2))) / SIDE
