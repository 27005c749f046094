"""The frames of a clip that are searched for faces."""

from collections.abc import Iterator
from typing import IO

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.video.reading import DAMAGED, decoded, open_video
from photoplay.analysis.video.records import UnreadableVideo

FRAME_STEP = 6  # an excerpt has 30 frames per second, so 5 are sampled per second


def sample_frames(excerpt: IO[bytes], frame_step: int) -> Iterator[Pixels]:
    """Yield the first frame, every `frame_step`-th after it, and the last frame. Raises `UnreadableVideo`."""
    skipped_frame, frame_count = None, 0
    with open_video(excerpt) as (container, stream):
        for packet in container.demux(stream):
            for frame in decoded(packet, stream):
                skipped_frame = frame if frame_count % frame_step else None
                frame_count += 1
                if not skipped_frame:
                    yield frame.to_ndarray(format="rgb24")
        if skipped_frame:
            yield skipped_frame.to_ndarray(format="rgb24")
    if not frame_count:
        raise UnreadableVideo(DAMAGED)
