"""Time clusters within time clusters, each with its similarity clusters (Obrador 3.1.1 and 13.2.1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.clustering import cluster
from photoplay.analysis.structure.acts import change_between, spaced_cuts
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.analysis.structure.scenes import Shot

MAX_CHAPTERS = 12  # as in 13.4
BRANCHES = 3
SMALLEST = 4  # shots, in a cluster that is split no further
ALIKE_AT_THE_BOTTOM, ALIKE_AT_THE_TOP, LOOSER = 0.7, 0.5, 0.07
SHORT_CHAPTER = 1 / 3  # of an even share of the shots


@dataclass(frozen=True)
class Level:
    """For each shot, the number of its cluster of either kind. Time clusters count up from 0."""

    time: Indices
    similar: Indices


def chapters_of(shots: Sequence[Shot]) -> Indices:
    """Each shot's cluster at the top level. Unlike acts, they do not depend on how many photos are wanted."""
    return _split(_breaks(shots), np.zeros(len(shots), np.intp), _chapter_count(len(shots)))


def find_hierarchy(shots: Sequence[Shot]) -> list[Level]:
    """From the chapters down. Every cluster lies within one of the level above."""
    breaks, times = _breaks(shots), [chapters_of(shots)]
    while np.bincount(times[-1]).max() > SMALLEST:
        times.append(_split(breaks, times[-1], BRANCHES))

    embeddings, levels = embeddings_of([shot.best for shot in shots]), list[Level]()
    groups = [[index] for index in range(len(shots))]
    for height, time in enumerate(reversed(times)):
        threshold = max(ALIKE_AT_THE_TOP, ALIKE_AT_THE_BOTTOM - LOOSER * height)
        within: dict[int, list[list[int]]] = {}
        for group in groups:
            within.setdefault(time[group[0]], []).append(group)
        groups = [group for inner in within.values() for group in _joined(inner, embeddings, threshold)]
        similar = np.zeros(len(shots), np.intp)
        for number, group in enumerate(groups):
            similar[group] = number
        levels.insert(0, Level(time, similar))
    return levels


def _chapter_count(shots: int) -> int:
    return min(MAX_CHAPTERS, max(1, round(math.sqrt(shots) / 2)))


def _breaks(shots: Sequence[Shot]) -> Floats:
    """How strong each boundary is: eq. 3.1 without its sign, or how much undated pictures change there."""
    seconds, change = np.array([shot.second for shot in shots]), change_between(shots)
    by_time = np.log1p(np.abs(np.diff(seconds))) + change / 1000  # which settles equal pauses
    return np.where(np.diff(np.isnan(seconds)), np.inf, np.where(np.isnan(by_time), change, by_time))


def _split(breaks: Floats, clusters: Indices, count: int) -> Indices:
    """Each cluster that is not small, into at most `count`."""
    starts = np.diff(clusters, prepend=0)
    for first, end in pairwise([0, *np.flatnonzero(starts).tolist(), len(clusters)]):
        if end - first > SMALLEST:
            shortest = max(1, round(SHORT_CHAPTER * (end - first) / count))
            starts[first + spaced_cuts(breaks[first : end - 1], count, shortest)] = 1
    return np.cumsum(starts)


def _joined(groups: list[list[int]], embeddings: Floats, threshold: float) -> list[list[int]]:
    if len(groups) == 1:
        return groups
    means = np.array([embeddings[group].sum(axis=0) / len(group) for group in groups])
    if np.triu(means @ means.T, 1).max() < threshold:  # as it mostly is, and far quicker to see
        return groups
    joined = cluster(means, threshold, weights=list(map(len, groups)))
    return [[shot for member in members for shot in groups[member]] for members in joined]
