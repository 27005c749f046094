"""A film as an MP4 that phones play: H.264 in 4:2:0, AAC, and the index first."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av

from photoplay.analysis.arrays import box_in
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.film.formats import COLOURS, RATE, SAMPLE_RATE
from photoplay.analysis.film.frames import OVERSAMPLING, MovingTake, Overlay, Take, frames_of, stage_of
from photoplay.analysis.film.moves import plan_move
from photoplay.analysis.film.script import Scene
from photoplay.analysis.film.titles import titles_of
from photoplay.analysis.memory import decode_scope
from photoplay.connectors.out_file import MAKER
from photoplay.service.keepsakes.fonts import check_letters
from photoplay.service.keepsakes.music import Music
from photoplay.service.keepsakes.originals import Originals
from photoplay.service.keepsakes.typesetting import Stencils
from photoplay.service.progress import Progress, silent
from photoplay.service.threads import worked_ahead
from photoplay.service.videos.clip import Clip

# Looking ahead lets a photo be sent once and then only moved, which halves the file and is faster too.
X264 = {
    "preset": "superfast",
    "crf": "19",
    "profile": "high",
    "level": "4.0",
    "maxrate": "12M",
    "bufsize": "24M",
}
X264["x264-params"] = "mbtree=1:rc-lookahead=10:keyint=120"


def write_mp4(
    scenes: Sequence[Scene],
    size: tuple[int, int],
    studio: Studio,
    originals: Originals,
    music: Music | None,
    file: Path,
    progress: Progress = silent,
    clips: Mapping[str, Clip] = {},
) -> None:
    """Clips are by their scenes' names. They play without their own sound."""
    total, samples = sum(scene.frames for scene in scenes), 0
    sound = music.soundtrack(total // RATE) if music else None
    check_letters((text for scene in scenes for text in (scene.words, scene.subtitle)), studio.fonts)
    with (
        closing(_takes([s for s in scenes if s.kind != "clip"], size, studio, originals)) as stills,
        av.open(f"file:{file}", "w", "mp4", options={"movflags": "+faststart"}) as film,
    ):
        takes = (
            MovingTake(clips[s.photo].pictures(size), size, s.frames) if s.kind == "clip" else next(stills)
            for s in scenes
        )
        film.metadata["comment"] = MAKER
        video = film.add_stream(
            "libx264", RATE, X264 | COLOURS, width=size[0], height=size[1], thread_type="FRAME"
        )
        audio = sound and film.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=160_000)
        for number, pixels in enumerate(frames_of(takes, total), start=1):
            film.mux(video.encode(av.VideoFrame.from_numpy_buffer(pixels, "yuv420p")))
            while sound and audio and samples < number * SAMPLE_RATE // RATE:
                piece = av.AudioFrame.from_ndarray(next(sound), "fltp", "stereo")
                piece.sample_rate, piece.time_base, piece.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), samples
                samples += piece.samples
                film.mux(audio.encode(piece))
            if number % RATE == 0:
                progress("Filming", number // RATE, total // RATE)
        film.mux(video.encode())
        if audio:
            film.mux(audio.encode())


def _takes(
    scenes: Sequence[Scene], size: tuple[int, int], studio: Studio, originals: Originals
) -> Generator[Take]:
    subjects = studio.subjects([scene.photo for scene in scenes])
    moves = [plan_move(subjects[i], size, s.frames / RATE, inward=i % 2 == 0) for i, s in enumerate(scenes)]
    titles = [
        titles_of(scene, [box_in(move.photo, head) for head in subject.heads], size, studio.fonts)
        for scene, subject, move in zip(scenes, subjects, moves, strict=True)
    ]
    stencils = Stencils([one.lines for one in titles], size, studio.fonts)

    @decode_scope()
    def take(index: int) -> Take:
        scene, move, words = scenes[index], moves[index], titles[index]
        at = None if scene.kind == "chapter" else move.photo
        width = OVERSAMPLING * size[0] * move.photo[2] if at else 256
        picture = originals.picture(scene.photo, width / subjects[index].features.width)
        overlay = Overlay.of(stencils.draw(index), words.shade) if words.lines else None
        return Take(stage_of(picture, at, size), size, move, scene.frames, overlay)

    return worked_ahead(take, range(len(scenes)))
