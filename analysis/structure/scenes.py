"""Scenes: shots in one setting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.clustering import cluster
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.records import Photo
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.analysis.structure.threshold import rising_threshold
from photoplay.analysis.structure.timeline import Timeline

SAME_SCENE = rising_threshold({60: 0.5, 600: 0.62, 3600: 0.75, 3 * 3600: 0.9}, undated=0.62)


@dataclass(frozen=True, eq=False)
class Shot:
    number: int  # shots and scenes count from 1, in story order
    scene: int
    takes: tuple[Photo, ...]  # best first
    second: float  # its place on the timeline, or NaN

    @property
    def best(self) -> Photo:
        return self.takes[0]


def arrange(shots: Sequence[Sequence[Photo]], timeline: Timeline) -> list[Shot]:
    """The shots in story order, each in its scene.

    A shot with no time follows those of its scene that have one, or else those of its day.
    """
    position = {photo: index for index, photo in enumerate(timeline)}
    anchors = {
        next((photo for photo in takes if photo.metadata.has_time), takes[0]): takes for takes in shots
    }
    ordered = sorted(anchors, key=position.__getitem__)
    seconds = np.array([timeline[anchor] for anchor in ordered])
    scenes = cluster(embeddings_of([anchors[anchor][0] for anchor in ordered]), SAME_SCENE, seconds)
    scene_of = {index: number for number, scene in enumerate(scenes, start=1) for index in scene}
    for scene in scenes:
        seconds[scene] = np.where(np.isnan(seconds[scene]), np.fmax.reduce(seconds[scene]), seconds[scene])
    ends = {
        anchor.time.date(): timeline[anchor] for anchor in ordered if anchor.time and anchor.metadata.has_time
    }
    for index, anchor in enumerate(ordered):
        if anchor.time and math.isnan(seconds[index]):
            seconds[index] = ends.get(anchor.time.date(), wall_seconds(anchor.time))
    order = sorted(scene_of, key=lambda i: (math.inf if math.isnan(seconds[i]) else seconds[i], i))
    return [
        Shot(number, scene_of[index], tuple(anchors[ordered[index]]), float(seconds[index]))
        for number, index in enumerate(order, start=1)
    ]
