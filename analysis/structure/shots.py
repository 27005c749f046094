"""Shots: the takes of one picture."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from photoplay.analysis.clustering import cluster
from photoplay.analysis.faces.people import clearly_different
from photoplay.analysis.records import Damage, Photo
from photoplay.analysis.structure.likeness import Pair, embeddings_of, linked
from photoplay.analysis.structure.takes import best_first
from photoplay.analysis.structure.threshold import rising_threshold
from photoplay.analysis.structure.timeline import Timeline

WINDOW_SECONDS = 600
SAME_SHOT = rising_threshold({5: 0.72, 20: 0.82, 60: 0.88, WINDOW_SECONDS: 0.94}, undated=0.89)
SAME_FRAMING = 0.72


def find_shots(timeline: Timeline, pairs: Sequence[Pair]) -> list[list[Photo]]:
    """Each shot's takes, best first. `pairs` are the close pairs of the timeline's photos.

    Takes with one framing are joined first, since damage changes a picture's embedding more than its
    layout. The best of each then stands for it when reframed takes are joined by content and time.
    """
    photos, seconds = list(timeline), list(timeline.values())
    near = [pair for pair in pairs if not abs(seconds[pair.first] - seconds[pair.second]) > WINDOW_SECONDS]
    links = [
        *(pair for pair in pairs if _is_edit(pair)),
        *(pair for pair in near if _is_retake(pair, photos)),
        *_damaged_retakes(near, photos),
    ]
    framings = [best_first([photos[index] for index in group]) for group in linked(len(photos), links)]
    leaders = [takes[0] for takes in framings]

    def may_join(first: int, second: int) -> bool:
        return not clearly_different(leaders[first], leaders[second])

    times = np.array([timeline[photo] for photo in leaders])
    shots = [
        [photo for index in part for photo in framings[index]]
        for group in cluster(embeddings_of(leaders), SAME_SHOT, times)
        for part in _split(group, may_join)
    ]
    return [best_first(takes) for takes in shots]


def _is_edit(pair: Pair) -> bool:
    """So alike that no distance in time parts them."""
    return pair.framing >= 0.93 and pair.content >= 0.6


def _is_retake(pair: Pair, photos: Sequence[Photo]) -> bool:
    if pair.framing < SAME_FRAMING or pair.content < 0.1:
        return False
    return pair.framing >= 0.9 or not clearly_different(photos[pair.first], photos[pair.second])


def _damaged_retakes(pairs: Iterable[Pair], photos: Sequence[Photo]) -> Iterable[Pair]:
    """A damaged photo joins the one sounder photo that it is most like, on weaker evidence."""
    damage = [photo.features.damage.total for photo in photos]
    twins: dict[int, Pair] = {}
    for pair in sorted(pairs, key=lambda pair: pair.content + pair.framing):
        sound, damaged = sorted((pair.first, pair.second), key=damage.__getitem__)
        alike = pair.content >= 0.75 or (pair.framing >= 0.45 and pair.content + pair.framing >= 0.95)
        if alike and damage[damaged] >= max(Damage.NAMED, damage[sound] + 2 * Damage.MARGIN):
            twins[damaged] = pair
    return twins.values()


def _split(group: Sequence[int], may_join: Callable[[int, int], bool]) -> list[list[int]]:
    """Guests who pose in turn before one wall are different shots."""
    parts: list[list[int]] = []
    for index in group:
        if part := next((part for part in parts if all(may_join(index, other) for other in part)), None):
            part.append(index)
        else:
            parts.append([index])
    return parts
