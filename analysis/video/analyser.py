"""From a video's file to its record."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import IO

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.video import frame as single
from photoplay.analysis.video import motion
from photoplay.analysis.video.appeal import best_stretch, factors_of, shake_in
from photoplay.analysis.video.microshots import Microshot, microshots_of
from photoplay.analysis.video.pixels import picture_of, shown_size
from photoplay.analysis.video.pooling import Measured, features_of, pooled
from photoplay.analysis.video.reading import DAMAGED, metadata_in, open_video
from photoplay.analysis.video.records import UnreadableVideo, Video

SAMPLES = 3  # frames of a microshot that get every feature
MOST_LOST = 0.1  # of its length
NARROWEST = 32  # pixels


def analyse_video(file: IO[bytes], still_going: Callable[[], None] = lambda: None) -> Video:
    """`still_going` is called after each microshot. Raises `UnreadableVideo`."""
    shots, meter, size, frames = [], Meter(), (0, 0), 0
    with open_video(file) as (container, stream), ThreadPoolExecutor(1) as beside:
        stated = (stream.duration or 0) * float(stream.time_base)
        # One microshot is measured while the next is decoded.
        for shot, measured in beside.map(meter.with_measures, microshots_of(container, stream), buffersize=1):
            stated, frames = max(stated, shot.end), frames + len(shot.frames)
            if measured:
                size = shown_size(shot.frames[0], stream)
                shots.append(measured)
            still_going()
        tags = dict(container.metadata)
    if not shots:
        raise UnreadableVideo(DAMAGED)
    if stated - (found := sum(shot.end - shot.start for shot in shots)) > max(0.5, MOST_LOST * stated):
        raise UnreadableVideo(
            f"it is damaged or cut short: {found:.0f} of its {stated:.0f} seconds can be played"
        )
    if frames == 1:
        raise UnreadableVideo("it is a single picture")
    factors = factors_of(features := features_of(shots), shake := shake_in(shots))
    scores = features, shake, factors, math.prod(factors.values()), best_stretch(shots)
    return Video(size[0], size[1], shots[-1].end, metadata_in(tags), tags.get("comment", ""), *scores)


class Meter:
    """It keeps a converter for each size, since setting one up costs more than using it."""

    def __init__(self) -> None:
        self._small, self._large, self._colour, self._stored = (VideoReformatter() for _ in range(4))

    def with_measures(self, shot: Microshot) -> tuple[Microshot, Measured | None]:
        return shot, self._measure(shot) if shot.frames else None

    def _measure(self, shot: Microshot) -> Measured:
        """On frames as they are stored: no feature changes with a quarter turn."""
        size = _size(shot.frames[0], motion.SIDE)
        greys = [_grey(frame, size, self._small) for frame in shot.frames]
        pairs = list(pairwise(greys)) or [(greys[0], greys[0])]
        motions = [motion.block_motion(*pair) for pair in pairs]
        new = motion.new_share([motion.dissimilarity(*pair) for pair in pairs])
        samples = np.unique(np.linspace(0, len(pairs) - 1, SAMPLES).round().astype(int))
        rows = [(*motion.motion_ratios(motions[i]), *self._features(shot.frames[i])) for i in samples]
        return Measured(
            shot.start,
            shot.end,
            new * shot.rate,
            motion.shake_of(shot.times, motions),
            pooled(np.array(rows)),
        )

    def _features(self, frame: av.VideoFrame) -> tuple[float, ...]:
        stored = self._stored.reformat(frame, format="yuv420p", threads=1).planes[0]
        luma = np.frombuffer(stored, np.uint8).reshape(stored.height, -1)[:, : stored.width]
        return (
            *single.focus_and_thirds(_grey(frame, _size(frame, single.FOCUS_SIDE), self._large)),
            *single.colour_features(picture_of(frame, (single.COLOUR_SIDE,) * 2, self._colour)),
            single.block_quality(luma),
        )


def _size(frame: av.VideoFrame, side: int) -> tuple[int, int]:
    scale = side / max(frame.width, frame.height)
    return max(NARROWEST, round(scale * frame.width)), max(NARROWEST, round(scale * frame.height))


def _grey(frame: av.VideoFrame, size: tuple[int, int], converter: VideoReformatter) -> Pixels:
    interpolation = "AREA" if size[0] < frame.width else "BICUBIC"
    return converter.reformat(frame, *size, "gray", interpolation=interpolation, threads=1).to_ndarray()
