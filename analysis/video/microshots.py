"""Cutting a video into microshots of about a second (Obrador 8.2.2), and decoding the start of each.

Decoding all of 1080p at 60 frames a second takes two cores over a third of its playing time. Phones write a
key frame every second, so a microshot that starts at one can be left off after its first frames.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import av
import numpy as np
from av.container import InputContainer

from photoplay.analysis.video.reading import decoded, second_of

type Packet = av.Packet[av.VideoStream]

PIXELS = 12 * 1920 * 1080  # that are decoded of one microshot
MOST_FRAMES = 30
LEAST_SECONDS = 0.2  # less would not show a shaking hand
SHORTEST_RUN = 0.9
USUAL_RATE = 30


@dataclass(frozen=True)
class Microshot:
    start: float
    end: float
    rate: float  # of all its frames
    frames: list[av.VideoFrame]  # the first ones; none where it is damaged
    times: list[float]  # of those


def microshots_of(container: InputContainer, stream: av.VideoStream) -> Iterator[Microshot]:
    for packets, end in _runs(container, stream):
        # Those before the key frame belong to the last run, and need frames of it that were not decoded.
        packets = [packet for packet in packets if _time(packet) >= _time(packets[0])]
        if times := sorted(_time(packet) for packet in packets if not packet.is_discard):
            yield from _decode(packets, times, max(end, times[-1] + 1e-3), stream)


def _runs(container: InputContainer, stream: av.VideoStream) -> Iterator[tuple[list[Packet], float]]:
    """Packets that can be decoded without any others, and when their last frame ends."""
    run: list[Packet] = []
    for packet in container.demux(stream):
        if not packet.size or packet.pts is None:
            continue
        if run and packet.is_keyframe and _time(packet) - _time(run[0]) >= SHORTEST_RUN:
            yield run, _time(packet)
            run = []
        if run or packet.is_keyframe:
            run.append(packet)
    if shown := [packet for packet in run if not packet.is_discard]:
        last = max(shown, key=_time)
        yield run, _time(last) + ((last.duration or 0) * float(last.time_base) or 1 / USUAL_RATE)


def _decode(
    packets: list[Packet], times: list[float], end: float, stream: av.VideoStream
) -> Iterator[Microshot]:
    length = (end - times[0]) / max(1, round(end - times[0]))
    shots = [list(own) for _, own in groupby(times, lambda time: int((time - times[0]) / length + 1e-6))]
    most = min(MOST_FRAMES, PIXELS // max(1, stream.cctx.width * stream.cctx.height))
    bursts = [shot[: max(most, int(np.searchsorted(shot, shot[0] + LEAST_SECONDS)))] for shot in shots]
    frames = _wanted_frames(packets, {time for burst in bursts for time in burst}, stream)
    ahead = next(frames, None)
    for shot, until in zip(shots, [*(shot[0] for shot in shots[1:]), end], strict=True):
        own = []
        while ahead and ahead[0] < until:
            own.append(ahead)
            ahead = next(frames, None)
        rate = (len(shot) - 1) / span if (span := shot[-1] - shot[0]) else 1 / (until - shot[0])
        yield Microshot(shot[0], until, rate, [frame for _, frame in own], [time for time, _ in own])
    stream.cctx.flush_buffers()


def _wanted_frames(
    packets: list[Packet], wanted: set[float], stream: av.VideoStream
) -> Iterator[tuple[float, av.VideoFrame]]:
    last = max(index for index, packet in enumerate(packets) if _time(packet) in wanted)
    for packet in (*packets[: last + 1], None):
        stream.cctx.skip_frame = "NONREF" if packet and _time(packet) not in wanted else "DEFAULT"
        for frame in decoded(packet, stream):
            if frame.pts is not None and (time := second_of(frame.pts, stream)) in wanted:
                yield time, frame


def _time(packet: Packet) -> float:
    assert packet.pts is not None and packet.stream
    return second_of(packet.pts, packet.stream)
