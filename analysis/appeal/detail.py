"""Spectra of sampled tiles, from which blur and grain are judged.

Blur drains the high frequencies of even the sharpest tiles, and shake does so in one direction. Grain fills
those of even the flattest. A soft background or an empty sky changes neither.
"""

from functools import cache

import cv2
import numpy as np

from photoplay.analysis.appeal.tiles import SIDE, cut_tiles, lattice
from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.picture.scale import resize
from photoplay.analysis.picture.views import Views

BAND_EDGES = (1.5, 3, 5, 7.5, 10.5, 13.5, 17)  # cycles a tile
BANDS = len(BAND_EDGES) - 1
DIRECTIONS = 8
GRID = 16
BUSY_TILES = 32
ROUNDING_POWER = 0.05  # about what rounding to 8 bits leaves


def measure_detail(views: Views) -> Floats:
    """Figures for the small view, then how the decoded view differs from it (all 0 for a small picture)."""
    centres = np.concatenate([_busiest_places(views.small), lattice(6, 6)])
    small = _figures(cut_tiles(views.small, centres))
    scale = max(views.decoded.shape) / max(views.small.shape)
    decoded = _figures(cut_tiles(views.decoded, centres)) if scale > 1 else small
    return np.concatenate([small, decoded - small, [np.log(scale)]])


def _busiest_places(picture: Pixels) -> Floats:
    """Found at half size, where grain counts for little."""
    grey = resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 16 * GRID, 16 * GRID)
    edges = cv2.Laplacian(grey, cv2.CV_32F)
    return lattice(GRID, GRID)[np.argsort(resize(edges**2, GRID, GRID).ravel())[-BUSY_TILES:]]


def _figures(tiles: Pixels) -> Floats:
    colour = cv2.cvtColor(tiles.reshape(-1, SIDE, 3), cv2.COLOR_RGB2YCrCb).reshape(tiles.shape)
    luma = colour[..., 0].astype(np.float32)
    power = _band_power(luma)

    # Black and white tiles have had their grain clipped away.
    clipped = np.abs(luma[BUSY_TILES:].mean(axis=(1, 2)) - 128) > 118
    spread = np.flatnonzero(~clipped if (~clipped).sum() >= 4 else np.ones_like(clipped)) + BUSY_TILES
    ranked = np.sort(power[spread].mean(axis=2), axis=0)
    floor = ranked[: max(2, len(ranked) // 6)].mean(axis=0)
    flattest = spread[np.argsort(power[spread, :2].sum(axis=(1, 2)))[:8]]
    colour_floor = np.log(_band_power(colour[flattest, ..., 2].astype(np.float32)).mean(axis=2)).mean(axis=0)

    busy = power[:BUSY_TILES]
    reference = busy[:, :2].mean(axis=1, keepdims=True)
    reference = reference + 0.1 * reference.mean(axis=2, keepdims=True) + 10 * floor[-2]
    slopes = np.sort(np.log(busy / reference), axis=0)
    by_direction = np.stack([np.log(busy.mean(axis=0)), slopes[-5:].mean(axis=0), slopes.mean(axis=0)])
    # Set against its own coarsest band, a direction that is merely empty does not look shaken.
    falls = by_direction[:, 1:] - by_direction[:, :1]
    figures = [
        np.log([floor, ranked[len(ranked) // 2]]),
        colour_floor,
        *(reduce(values, axis=2) for values in (by_direction, falls) for reduce in (np.min, np.max)),
        by_direction.mean(axis=2),
    ]
    return np.concatenate([figure.ravel() for figure in figures])


def _band_power(tiles: Floats) -> Floats:
    """(tile, band, direction). White noise gives its variance in each."""
    transform, pooling = _spectral_matrices()
    spectra = transform @ (tiles.reshape(-1, SIDE) @ transform[: SIDE // 2 + 1].T).reshape(
        len(tiles), SIDE, -1
    )
    power = (spectra.real**2 + spectra.imag**2).reshape(len(tiles), -1) @ pooling
    return np.asarray(power.reshape(-1, BANDS, DIRECTIONS) + ROUNDING_POWER)


@cache
def _spectral_matrices() -> tuple[Pixels, Floats]:
    """A windowed Fourier transform, quicker as a matrix at this size, and the weights that pool it."""
    window = np.hanning(SIDE + 1)[:-1]
    transform = np.fft.fft(np.diag(window / np.linalg.norm(window)), axis=0)
    down, across = np.meshgrid(np.fft.fftfreq(SIDE, 1 / SIDE), np.arange(SIDE // 2 + 1), indexing="ij")
    bands = np.digitize(np.hypot(down, across), BAND_EDGES)[..., None] == np.arange(1, BANDS + 1)
    turns = np.arctan2(down, across)[..., None] - np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    pooling = (bands[..., None] * np.cos(turns)[:, :, None] ** 40).reshape(down.size, -1)
    pooling[pooling < 1e-6] = 0  # subnormal numbers are slow
    return transform.astype(np.complex64), (pooling / pooling.sum(axis=0)).astype(np.float32)
