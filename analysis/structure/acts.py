"""Acts: the periods of an event (Obrador 3.1.2 and 14.1.1.1)."""

import math
from collections.abc import Sequence

import numpy as np

from photoplay.analysis.arrays import Floats, Indices, unit_length
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.analysis.structure.scenes import Shot

PHOTOS_PER_ACT = 2.5
NEIGHBOURS = 3


def find_acts(shots: Sequence[Shot], story_length: int) -> Indices:
    """Each shot's act, from 0. Undated shots, which come last, get their share of the acts."""
    count = max(1, round(min(story_length, len(shots)) / PHOTOS_PER_ACT))
    dated = sum(not math.isnan(shot.second) for shot in shots)
    undated_count = round(count * (1 - dated / len(shots)))
    starts = np.zeros(len(shots), np.intp)
    starts[_cuts_by_time(shots[:dated], count - undated_count)] = 1
    starts[dated + _cuts_by_change(shots[dated:], undated_count)] = 1
    if 0 < dated < len(shots):
        starts[dated] = 1
    return np.cumsum(starts)


def _cuts_by_time(shots: Sequence[Shot], count: int) -> Indices:
    """Lowering a threshold until there are `count` acts is cutting at the longest pauses."""
    pauses = np.diff([shot.second for shot in shots])
    if len(np.unique(longest := np.sort(pauses)[-count:])) < len(longest):
        pauses = pauses + change_between(shots) / 2  # which settles equal pauses
    return 1 + np.argsort(-pauses, kind="stable")[: max(0, count - 1)]


def _cuts_by_change(shots: Sequence[Shot], count: int) -> Indices:
    """Where the pictures change most, but never so close together that one odd photo is an act."""
    return spaced_cuts(change_between(shots), count, shortest=max(1, len(shots) // (2 * max(1, count))))


def spaced_cuts(strengths: Floats, count: int, shortest: int) -> Indices:
    """Where up to `count` parts start, apart from the first: at the strongest boundaries that leave room."""
    edges = [0, len(strengths) + 1]
    for cut in (1 + np.argsort(-strengths, kind="stable")).tolist():
        if len(edges) <= count and all(abs(cut - edge) >= shortest for edge in edges):
            edges.append(cut)
    return np.array(edges[2:], np.intp)


def change_between(shots: Sequence[Shot]) -> Floats:
    """How unlike the few shots before each boundary are to the few after it, from 0 to 2."""
    if len(shots) < 2:
        return np.zeros(0)
    sums = np.cumsum(np.pad(embeddings_of([shot.best for shot in shots]), ((1, 0), (0, 0))), axis=0)
    cuts = np.arange(1, len(shots))
    before = sums[cuts] - sums[np.maximum(cuts - NEIGHBOURS, 0)]
    after = sums[np.minimum(cuts + NEIGHBOURS, len(shots))] - sums[cuts]
    return np.asarray(1 - np.vecdot(unit_length(before), unit_length(after)))
