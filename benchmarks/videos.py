"""Video appeal and its speed: python -m benchmarks.videos DATA [FOLDER...]

Each real clip in DATA/formats and in the folders is spoiled in six ways, and ranked against a copy that was
encoded alike. Speed is that of the whole command with an empty cache, on 1080p made from a photo of
DATA/full-size with grain, at the bit rates of phones.
"""

import io
import resource
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import click
import cv2
import numpy as np
from PIL import Image

from benchmarks.command import photoplay
from photoplay.analysis.arrays import Pixels
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.video.analyser import analyse_video
from photoplay.analysis.video.records import UnreadableVideo
from photoplay.connectors.listing import list_sources
from tests.filmed import SPOILERS, frames_in, pan, video_bytes

FRAMES = 120  # of each real clip
# The codec, frames a second, Mbit/s, pixel format, and seconds between key frames.
KINDS = (
    ("libx264", 30, 17, "yuv420p", 1),
    ("libx264", 60, 26, "yuv420p", 1),
    ("libx265", 30, 8, "yuv420p", 1),
    ("libx265", 60, 13, "yuv420p10le", 1),
    ("libx264", 30, 17, "yuv420p", 4),
    ("libx265", 60, 13, "yuv420p10le", 4),
)
MADE, REPEATS = 4, 15  # seconds, and how often they are played in a row


def appeal(content: bytes) -> float:
    return analyse_video(io.BytesIO(content)).appeal


def ranking(folders: list[Path]) -> None:
    below = total = 0
    for file in list_sources(folders, sought="videos").videos:
        try:
            rate = round(analyse_video(io.BytesIO(content := file.read())).features["actual-fps"])
        except UnreadableVideo as error:
            click.echo(f"{file.name}: {error}")
            continue
        small = (shrink(frame, 1920) for frame in islice(frames_in(content), FRAMES))
        frames = [frame[: len(frame) // 2 * 2, : frame.shape[1] // 2 * 2] for frame in small]
        sound = appeal(video_bytes(frames, rate, crf="18"))
        spoiled = {spoil.__name__: appeal(video_bytes(spoil(frames), rate, crf="18")) for spoil in SPOILERS}
        spoiled["starved of bits"] = appeal(video_bytes(frames, rate, crf="45", preset="veryfast"))
        below, total = below + sum(score < sound for score in spoiled.values()), total + len(spoiled)
        click.echo(f"{file.name}: {sound:.3f}; " + ", ".join(f"{k} {v:.3f}" for k, v in spoiled.items()))
    click.echo(f"{below} of {total} spoiled copies rank below their clip.")


def grainy(photo: Path, rate: int) -> Iterator[Pixels]:
    random = np.random.default_rng(0)
    grain = random.normal(0, 2.5, (1200, 2000, 1)).round().astype(np.int16).repeat(3, axis=2)
    for frame in pan(MADE, shrink(np.asarray(Image.open(photo).convert("RGB")), 2400), (1920, 1080), rate):
        y, x = random.integers(0, 80, 2)
        yield cv2.add(frame, grain[y : y + 1080, x : x + 1920], dtype=cv2.CV_8U)


def repeat(content: bytes, file: Path) -> None:
    with av.open(file, "w") as target:
        for turn in range(REPEATS):
            with av.open(io.BytesIO(content)) as source:
                if not turn:
                    stream = target.add_stream_from_template(source.streams.video[0])
                for packet in (packet for packet in source.demux() if packet.size):
                    later = round(turn * MADE / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + later, packet.dts + later, stream
                    target.mux(packet)


def speed(photo: Path) -> None:
    for codec, rate, megabits, pixels, group in KINDS:
        options = {"b": f"{megabits}M", "g": str(group * rate), "preset": "superfast"}
        options |= {"bf": "0"} if codec == "libx264" else {}  # as on Android, and the slowest to pass over
        with TemporaryDirectory() as work:
            file, seconds = Path(work, "video.mp4"), MADE * REPEATS
            repeat(video_bytes(grainy(photo, rate), rate, codec, pixels=pixels, **options), file)
            start, used = time.perf_counter(), _processor_seconds()
            photoplay(Path(work), "clips", file)
            taken, used = time.perf_counter() - start, _processor_seconds() - used
            click.echo(
                f"{codec} {pixels}, {rate} fps, {8 * file.stat().st_size / seconds / 1e6:.0f} Mbit/s, a key "
                f"frame every {group} s: {seconds / taken:.1f} times playback; {used:.1f} s of processor "
                f"for {seconds} s"
            )


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["ranking", "speed"]))
def main(data: Path, folders: tuple[Path, ...], only: str | None) -> None:
    if only != "speed":
        ranking([data / "formats", *folders])
    if only != "ranking":
        speed(min((data / "full-size").iterdir()))


if __name__ == "__main__":
    main()
