"""The user's music, cut or repeated to the length of a film."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from photoplay.analysis.film.formats import SAMPLE_RATE
from photoplay.service.errors import Problem

Samples = NDArray[Any]

FADE_IN, FADE_OUT = 0.3, 3  # seconds
# Not playlists, which would make FFmpeg open other files and addresses.
FORMATS = "mp3,mov,mp4,m4a,aac,flac,ogg,wav,aiff,matroska,webm,asf,caf"


@dataclass(frozen=True)
class Music:
    name: str
    open: Callable[[], BinaryIO]

    def check(self) -> None:
        """That its start can be played."""
        for _ in self.soundtrack(1):
            pass

    def soundtrack(self, seconds: int) -> Generator[Samples]:
        """Exactly that long, in stereo pieces of (2, samples)."""
        done, total = 0, seconds * SAMPLE_RATE
        fade_in, fade_out = (min(length * SAMPLE_RATE, total / 4) for length in (FADE_IN, FADE_OUT))
        while done < total:
            before = done
            for piece in self._pieces():
                at = np.arange(done, done := min(total, done + piece.shape[1]))
                gain = np.minimum(1, np.minimum(at / fade_in, (total - 1 - at) / fade_out))
                yield (piece[:, : len(at)] * gain / 2**15).astype(np.float32)
                if done == total:
                    return
            if done - before < SAMPLE_RATE // 10:
                raise Problem(f"{self.name} has no sound.")

    def _pieces(self) -> Iterator[Samples]:
        """A packet that cannot be decoded is passed over, as players do: MP3 files often end in one."""
        resampler = av.AudioResampler("s16p", "stereo", SAMPLE_RATE)  # as integers, a downmix cannot clip
        with self.open() as stream:
            if not stream.read(1) or stream.seek(0):
                raise Problem(f"{self.name} is empty.")
            try:
                with av.open(stream, "r", options={"format_whitelist": FORMATS}) as source:
                    for packet in source.demux(source.streams.audio[0]) if source.streams.audio else ():
                        with suppress(av.InvalidDataError):
                            for frame in packet.decode():
                                yield from (piece.to_ndarray() for piece in resampler.resample(frame))
            except (av.FFmpegError, OSError, ValueError) as error:
                why = "it is damaged, or not MP3, AAC, FLAC, Ogg, WAV or AIFF"
                raise Problem(f"Cannot play {self.name}: {why}.") from error
