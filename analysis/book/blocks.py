"""Automatic layouts, which keep every aspect ratio: rows within columns within rows (Obrador figure 18.2)."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice, pairwise, product
from typing import NamedTuple

from photoplay.analysis.arrays import Box, fitted_in

type Tree = (
    int | tuple[Tree, ...]
)  # a photo's position, or parts that lie across the direction of their parent
DEPTH = 3


class Block(NamedTuple):
    """With its gaps, a block's width is `slope` times its height plus `offset`."""

    slope: float
    offset: float
    is_row: bool = True
    parts: tuple[Block, ...] = ()


def automatic_layouts(aspects: Sequence[float], area: Box, gap: float, count: int) -> Iterator[list[Box]]:
    """Those that cover the most of the area, each as one box for each photo, in reading order."""

    @cache
    def block(tree: Tree, is_row: bool) -> Block:
        if isinstance(tree, int):
            return Block(aspects[tree], 0)
        parts, gaps = tuple(block(part, not is_row) for part in tree), gap * (len(tree) - 1)
        if is_row:
            return Block(sum(p.slope for p in parts), gaps + sum(p.offset for p in parts), True, parts)
        slope = 1 / sum(1 / part.slope for part in parts)
        return Block(slope, slope * (sum(p.offset / p.slope for p in parts) - gaps), False, parts)

    def size(block: Block) -> tuple[float, float]:
        width = min(area[2], block.slope * area[3] + block.offset)
        return width, (width - block.offset) / block.slope

    directions = (True, False) if len(aspects) > 1 else (True,)
    blocks = [block(tree, is_row) for tree in _trees(0, len(aspects), DEPTH) for is_row in directions]
    sized = sorted(((size(block), block) for block in blocks), key=lambda pair: -math.prod(pair[0]))
    layouts = (
        list(_boxes(block, fitted_in(area, w / h, w), gap)) for (w, h), block in sized if min(w, h) > 0
    )
    # Beside a sliver of a photo, the gaps can leave nothing for the others.
    return islice((boxes for boxes in layouts if min(min(box[2:]) for box in boxes) > 0), count)


@cache
def _trees(first: int, end: int, depth: int) -> list[Tree]:
    if end - first == 1:
        return [first]
    return [
        parts
        for count in range(1, end - first if depth else 0)
        for cuts in combinations(range(first + 1, end), count)
        for parts in product(*(_trees(*span, depth - 1) for span in pairwise([first, *cuts, end])))
    ]


def _boxes(block: Block, box: Box, gap: float) -> Iterator[Box]:
    x, y, width, height = box
    if not block.parts:
        yield box
    for part in block.parts:
        if block.is_row:
            yield from _boxes(part, (x, y, across := part.slope * height + part.offset, height), gap)
            x += across + gap
        else:
            yield from _boxes(part, (x, y, width, down := (width - part.offset) / part.slope), gap)
            y += down + gap
