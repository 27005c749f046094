"""Opening a video, and what its container says about it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, Any

import av
from av.container import InputContainer
from av.stream import Disposition

from photoplay.analysis.picture.times import parse_time
from photoplay.analysis.records import Metadata, position_of
from photoplay.analysis.video.records import UnreadableVideo

# Not playlists, which would make FFmpeg open other files and addresses. Those of sound alone are here so
# that such a file can be named for what it is.
FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,mp3,aac,flac,ogg,wav"
DAMAGED = "it is damaged, or not an MP4, MOV, WebM, MKV, AVI, MPEG or WMV video"
POSITION = re.compile(r"([+-]\d\d(?:\.\d+)?)([+-]\d{3}(?:\.\d+)?)", re.ASCII)  # ISO 6709


@contextmanager
def open_video(file: IO[bytes]) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """This and FFmpeg's errors inside the block raise `UnreadableVideo`."""
    file.seek(0)
    if not file.read(1) or file.seek(0):
        raise UnreadableVideo("it is empty")
    options: dict[str, Any] = {"format_whitelist": FORMATS, "fflags": "+genpts"}
    try:
        with av.open(file, "r", container_options=options) as container:
            films = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
            if not films:
                raise UnreadableVideo("it has sound and no picture" if container.streams.audio else DAMAGED)
            if not films[0].codec_context:
                raise UnreadableVideo("its codec is not known")
            films[0].cctx.thread_type = "AUTO"
            yield container, films[0]
    except (av.FFmpegError, OSError, ValueError) as error:
        raise UnreadableVideo(DAMAGED) from error


def second_of(stamp: int, stream: av.VideoStream) -> float:
    """From the first frame."""
    return (stamp - (stream.start_time or 0)) * float(stream.time_base)


def decoded(packet: av.Packet[Any] | None, stream: Any) -> list[Any]:
    """A packet that cannot be decoded is passed over, as players do. None drains the decoder."""
    with suppress(av.InvalidDataError):
        return list(stream.decode(packet))
    return []


def metadata_in(tags: Mapping[str, str]) -> Metadata:
    """Apple writes the local time with its offset. The standard field is in UTC."""
    time = parse_time(tags.get("com.apple.quicktime.creationdate", ""))
    if not time and (time := parse_time(tags.get("creation_time", ""))) and time.time and time.time.tzinfo:
        time = replace(time, precision="utc")
    place = POSITION.match(tags.get("com.apple.quicktime.location.ISO6709") or tags.get("location", ""))
    return replace(time or Metadata(), gps=position_of(*map(float, place.groups())) if place else None)
