"""Which photos share a spread."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from photoplay.analysis.arrays import Floats, unit_length
from photoplay.analysis.book.sizes import MOST_ON_A_PAGE
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.scalable import Ranked
from photoplay.analysis.structure.likeness import embeddings_of

LEAD_ROOM = 2  # how much more room the most relevant photo claims than the least
BURIED_CHAPTER, SPLIT_SCENE, FAMILIAR = 1.5, 0.15, 0.25
LAST_FEW = 3


def paginate(
    chosen: Sequence[Ranked], photos: Sequence[Photo], pages: int, familiar: Collection[tuple[int, ...]] = ()
) -> list[list[Ranked]]:
    """The photos, which come by relevance, in story order on `pages` pages: in twos, and last a single one.

    The cheapest cuts are found exactly. Spreads should be equally full, open with their chapters and keep
    like photos together. Those that the book already has, by their positions, stay where they can.
    """
    order = sorted(range(len(chosen)), key=lambda index: chosen[index].position)
    # The back cover shows its photos small, so it takes the least relevant of the last few.
    on_back = max(1, len(order) - 2 * MOST_ON_A_PAGE * (pages // 2)) * (pages % 2)
    back = sorted(order[-on_back - LAST_FEW :], reverse=True)[:on_back]
    last = [[chosen[index] for index in order if index in back]] * (pages % 2)
    if not (order := [index for index in order if index not in back]):
        return last
    in_story, count = [chosen[index] for index in order], len(order)
    claims = np.cumsum([0, *(1 + LEAD_ROOM * (1 - index / len(chosen)) ** 3 for index in order)])
    opens = np.cumsum([0, 0, *(a.chapter != b.chapter for a, b in pairwise(in_story))])
    looks = unit_length(embeddings_of([photos[index] for index in order]))
    cuts = np.array([0, *(SPLIT_SCENE * np.vecdot(looks[1:], looks[:-1])), 0])
    starts = {ranked.position: index for index, ranked in enumerate(in_story)}
    kept = np.zeros((2 * MOST_ON_A_PAGE + 1, count + 1))
    for positions in familiar:
        start = starts.get(positions[0], count)
        if tuple(ranked.position for ranked in in_story[start : start + len(positions)]) == positions:
            kept[len(positions), start] = FAMILIAR

    def costs(size: int) -> Floats:
        """Of a spread of that many photos, for each photo that it could start with."""
        fullness = (claims[size:] - claims[:-size]) / (claims[-1] / (pages // 2))
        buried = opens[size:] - opens[1 : count - size + 2]
        return np.asarray(
            (fullness - 1) ** 2 + BURIED_CHAPTER * buried + cuts[size:] - kept[size, : count - size + 1]
        )

    by_size = {size: costs(size) for size in range(2, min(count, 2 * MOST_ON_A_PAGE) + 1)}
    cheapest, steps = np.array([0, *[np.inf] * count]), []
    for _ in range(pages // 2):
        totals = np.full(kept.shape, np.inf)
        for size, cost in by_size.items():
            totals[size, size:] = cheapest[:-size] + cost
        cheapest = totals.min(axis=0)
        steps.append(totals.argmin(axis=0))
    ends = [count]
    for sizes in reversed(steps):
        ends.insert(0, ends[0] - int(sizes[ends[0]]))
    return [in_story[start:end] for start, end in pairwise(ends)] + last
