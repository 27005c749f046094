"""A stretch of a video, made anew from its pixels and sound, so that no tag of the original comes along."""

import io
from collections.abc import Generator, Iterator
from fractions import Fraction
from typing import IO

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.film.formats import COLOURS, RATE, SAMPLE_RATE
from photoplay.analysis.film.frames import as_frame
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.video.pixels import picture_of, shown_size
from photoplay.analysis.video.reading import DAMAGED, decoded, open_video, second_of
from photoplay.analysis.video.records import Excerpt, Stretch, UnreadableVideo

X264 = {"preset": "veryfast", "crf": "23", "profile": "high", "maxrate": "6M", "bufsize": "6M"}
POSTER_SIDE = 960
LEAD = 1  # second before a stretch from which it is sought, since a seek goes by the time of decoding
EDGE = SAMPLE_RATE // 20  # samples over which the sound fades, so that it does not click


def pictures_of(file: IO[bytes], stretch: Stretch, room: tuple[int, int]) -> Generator[Pixels]:
    """At a film's rate, whatever the video's. They are upright, have even sides, and fit into `room`."""
    converter, size = VideoReformatter(), None
    with open_video(file) as (container, stream):
        if stretch.start > LEAD:
            container.seek(
                int((stretch.start - LEAD) / stream.time_base) + (stream.start_time or 0), stream=stream
            )
        frames = (
            f for packet in container.demux(stream) for f in decoded(packet, stream) if f.pts is not None
        )
        shown = ahead = next(frames, None)
        for number in range(max(1, round(stretch.seconds * RATE))):
            while ahead and second_of(ahead.pts, stream) < stretch.start + (number + 0.25) / RATE:
                shown, ahead = ahead, next(frames, None)
            if not shown:
                raise UnreadableVideo(DAMAGED)
            size = size or _fitted(shown_size(shown, stream), room)
            yield picture_of(shown, size, converter)


def cut_excerpt(file: IO[bytes], stretch: Stretch, side: int) -> Excerpt:
    """An MP4 that browsers play, with at most that longer side. Raises `UnreadableVideo`."""
    sound, middle = _sound_of(file, stretch), int(stretch.seconds * RATE / 2)
    with av.open(mp4 := io.BytesIO(), "w", "mp4") as film:
        video = film.add_stream("libx264", RATE, X264 | COLOURS, thread_type="FRAME")
        audio = (
            film.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=128_000) if sound.any() else None
        )
        for number, picture in enumerate(pictures_of(file, stretch, (side, side))):
            if number == 0:
                video.cctx.height, video.cctx.width = picture.shape[:2]
            if number <= middle:
                poster = picture
            film.mux(video.encode(av.VideoFrame.from_numpy_buffer(as_frame(picture), "yuv420p")))
        film.mux(video.encode())
        if audio:
            piece = av.AudioFrame.from_ndarray(sound.astype(np.float32), "fltp", "stereo")
            piece.sample_rate, piece.time_base, piece.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), 0
            film.mux([*audio.encode(piece), *audio.encode()])
    Image.fromarray(shrink(poster, POSTER_SIDE)).save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return Excerpt(mp4.getvalue(), jpeg.getvalue())


def _fitted(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, room[0] / size[0], room[1] / size[1])
    return 2 * max(1, round(scale * size[0]) // 2), 2 * max(1, round(scale * size[1]) // 2)


def _sound_of(file: IO[bytes], stretch: Stretch) -> Floats:
    """(2, samples), which are all 0 where it has none."""
    sound = np.zeros((2, total := round(stretch.seconds * SAMPLE_RATE)))
    at = None
    for second, piece in _pieces(file, stretch):
        at = round(second * SAMPLE_RATE) if at is None else at
        if len(places := np.arange(max(0, at), min(total, at + piece.shape[1]))):
            sound[:, places] = piece[:, places - at] / 2**15
        if (at := at + piece.shape[1]) >= total:
            break
    return np.asarray(sound * np.minimum(1, np.minimum(np.arange(total), np.arange(total)[::-1]) / EDGE))


def _pieces(file: IO[bytes], stretch: Stretch) -> Iterator[tuple[float, Pixels]]:
    """Each with its time from the stretch's start."""
    resampler = av.AudioResampler("s16p", "stereo", SAMPLE_RATE)
    with open_video(file) as (container, video):
        if not (stream := next((one for one in container.streams.audio if one.codec_context), None)):
            return
        start = stretch.start - second_of(0, video)
        if stretch.start > LEAD:
            container.seek(int((start - LEAD) * av.time_base))
        for packet in container.demux(stream):
            for frame in decoded(packet, stream):
                yield from (
                    ((frame.time or 0) - start, one.to_ndarray()) for one in resampler.resample(frame)
                )
