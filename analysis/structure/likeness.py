"""Comparing pictures: by content (the embedding) and by framing (the layout)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Floats, Indices, unit_length
from photoplay.analysis.clustering import BLOCK, CROWD
from photoplay.analysis.records import Photo

NEIGHBOURS = 3
MAX_SHIFT = 3  # cells of the layout: a tenth of the picture
SAMPLES = 8


@dataclass(frozen=True)
class Pair:
    """Two photos, by position. Both measures are 1 for the same picture and near 0 for unrelated ones."""

    first: int
    second: int
    content: float
    framing: float


def embeddings_of(photos: Sequence[Photo]) -> Floats:
    return np.array([photo.features.look.vector for photo in photos], np.float32)


def close_pairs(photos: Sequence[Photo]) -> list[Pair]:
    """Each photo with the next one and with those most like it, the best-matched framing first."""
    if len(photos) < 2:
        return []
    embeddings = embeddings_of(photos)
    layouts = np.array([photo.features.look.layout for photo in photos]).astype(np.float32)
    flat = unit_length(layouts[:, ::2, ::2].reshape(len(photos), -1))  # smooth, so half the cells will do
    found = [np.column_stack([np.arange(len(photos) - 1), np.arange(1, len(photos))])]
    for rows, columns in _neighbourhoods(embeddings, flat):
        content = embeddings[rows] @ embeddings[columns].T
        for scores in (content, content + 2 * flat[rows] @ flat[columns].T):
            found.append(_best_columns(scores, rows, columns))
    pairs = np.unique(np.sort(np.concatenate(found), axis=1), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    framing_of = _Framing(layouts)
    measured = [
        Pair(first, second, content, framing)
        for block in np.array_split(pairs, 1 + len(pairs) // BLOCK)
        for (first, second), content, framing in zip(
            block.tolist(),
            np.vecdot(*embeddings[block.T]).tolist(),
            framing_of(*block.T).tolist(),
            strict=True,
        )
    ]
    return sorted(measured, key=lambda pair: -pair.framing)


def linked(
    count: int, links: Iterable[Pair], may_join: Callable[[list[int], list[int]], bool] = lambda *_: True
) -> list[list[int]]:
    """The groups that the links make, each in its turn, in the order of their first photos."""
    groups = [[index] for index in range(count)]
    for link in links:
        one, other = groups[link.first], groups[link.second]
        if one is not other and may_join(one, other):
            one += other
            for index in other:
                groups[index] = one
    return [sorted(group) for index, group in enumerate(groups) if index == min(group)]


def _neighbourhoods(embeddings: Floats, layouts: Floats) -> Iterator[tuple[Indices, Indices]]:
    """Blocks of photos, each with those to compare it with: all, unless there is a crowd.

    Then they are the ones nearby in order, and the ones that resemble the same of a few sample photos.
    """
    everyone = np.arange(len(embeddings))
    reach = CROWD if len(everyone) <= CROWD else BLOCK
    for start in everyone[::BLOCK]:
        yield everyone[start : start + BLOCK], everyone[max(0, start - reach) : start + BLOCK + reach]
    if len(everyone) > CROWD:
        samples = everyone[:: BLOCK // 2]
        likeness = embeddings @ embeddings[samples].T + 2 * layouts @ layouts[samples].T
        nearest = np.argsort(-likeness, axis=1)[:, :SAMPLES]
        for sample in range(len(samples)):
            rows, columns = everyone[nearest[:, 0] == sample], everyone[(nearest == sample).any(axis=1)]
            yield from ((rows[start : start + BLOCK], columns) for start in range(0, len(rows), BLOCK))


def _best_columns(scores: Floats, rows: Indices, columns: Indices) -> Indices:
    count = min(NEIGHBOURS + 1, len(columns))  # a photo's best match is itself
    best = np.argpartition(scores, -count, axis=1)[:, -count:]
    return np.column_stack([np.repeat(rows, count), columns[best.ravel()]])


def _spectra(layouts: Floats) -> np.ndarray:
    """As `np.fft.rfft2`, flattened. At this size two matrix products are several times as fast."""
    side = layouts.shape[1]
    transform = np.fft.fft(np.eye(side, dtype=np.float32))
    rows = layouts.reshape(-1, side) @ transform[:, : side // 2 + 1].copy().view(np.float32)
    return np.asarray(transform @ rows.view(np.complex64).reshape(len(layouts), side, -1)).reshape(
        len(layouts), -1
    )


class _Framing:
    """The correlation of one layout with the centre of another, at the shift that suits them best.

    All shifts at once, through the Fourier transform. Each layout is transformed once, for all its pairs.
    """

    def __init__(self, layouts: Floats) -> None:
        side = layouts.shape[1]
        cells, shifts = np.arange(side), np.arange(-MAX_SHIFT, MAX_SHIFT + 1)[:, None]
        windows = ((cells >= MAX_SHIFT + shifts) & (cells < side - MAX_SHIFT + shifts)).astype(np.float32)
        centre = np.outer(windows[MAX_SHIFT], windows[MAX_SHIFT])
        self._lengths = np.sqrt(windows @ layouts**2 @ windows.T).reshape(len(layouts), -1)
        self._whole = _spectra(layouts)
        self._centres = _spectra(layouts * centre).conj()
        # The inverse transform is linear, so one matrix gives its few wanted cells.
        units = np.eye(2 * self._whole.shape[1], dtype=np.float32).view(np.complex64)
        inverse = np.fft.irfft2(units.reshape(len(units), side, -1))
        self._at_shifts = inverse[:, shifts, shifts.T].reshape(len(units), -1)

    def __call__(self, firsts: Indices, seconds: Indices) -> Floats:
        products = (self._whole[firsts] * self._centres[seconds]).view(np.float32) @ self._at_shifts
        unshifted = products.shape[1] // 2
        lengths = self._lengths[firsts, products.argmax(axis=1)] * self._lengths[seconds, unshifted]
        return np.asarray(products.max(axis=1) / np.maximum(lengths, 1))
