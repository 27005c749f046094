"""Recall and false matches of the face search in clips: python -m benchmarks.clip_faces DATA

Each clip pans over one CFP photo on a 1280x720 background. The person is known from two other frontal photos.
The threshold was chosen on LFW, not on these.
"""

import io
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image, ImageOps

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.faces.describe import FaceReader
from photoplay.analysis.video.excerpt import cut_excerpt
from photoplay.analysis.video.records import Stretch
from photoplay.analysis.video.sampling import FRAME_STEP, sample_frames
from photoplay.service.folders import Folders
from photoplay.service.models import ensure_models
from photoplay.service.videos.exclusions import MIN_SIMILARITY
from tests.filmed import RATE, video_bytes
from training.common import data_argument, read_rows

SIZE, SECONDS = (1280, 720), 1.5
# The pose, the scale (a head is at most 160 px tall at 1), and the seconds for which it is in view.
CONDITIONS = {
    "large face": ("frontal", 1.5, SECONDS),
    "60 px head": ("frontal", 0.375, SECONDS),
    "in view for 0.25 s": ("frontal", 1, 0.25),
    "large profile": ("profile", 1.5, SECONDS),
}


def load_padded(file: Path) -> Pixels:
    """Return the tightly cropped head in `file` on a grey square of 250 px."""
    head = ImageOps.pad(Image.open(file).convert("RGB"), (160, 160), color="grey")
    return np.asarray(ImageOps.expand(head, 45, "grey"))


def render_frames(image: Pixels, scale: float, visible_seconds: float, seed: int) -> Iterator[Pixels]:
    """Yield frames in which `image` drifts and rotates, with horizontal motion blur of varying length."""
    random = np.random.default_rng(seed)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    start = random.uniform(0, SECONDS - visible_seconds)
    for index in range(round(SECONDS * RATE)):
        frame = np.full((SIZE[1], SIZE[0], 3), 110, np.uint8)
        if start <= index / RATE < start + visible_seconds:
            matrix = cv2.getRotationMatrix2D((len(image) / 2, len(image) / 2), 6 * np.sin(index / 9), 1)
            matrix[:, 2] += (300 + 4 * index, 150)
            blurred = cv2.blur(image, (int(random.integers(1, 6)), 1))
            cv2.warpAffine(blurred, matrix, SIZE, frame, borderMode=cv2.BORDER_TRANSPARENT)
        yield frame


@click.command()
@data_argument
@click.option("--people", "person_count", default=100, help="How many people get a clip per condition.")
def main(data: Path, person_count: int) -> None:
    cv2.setNumThreads(1)
    face_reader = FaceReader(ensure_models(Folders.from_environment().models))
    directory, images = data / "labelled/profiles", defaultdict(list)
    for row in read_rows(directory / "labels.csv"):
        images[row["identity"], row["pose"]].append(load_padded(directory / row["file"]))
    mean_by_name = {
        name: np.mean(np.array(encodings, np.float32), axis=0)
        for (name, pose), own_images in images.items()
        if pose == "frontal"
        if (encodings := [e for image in own_images[1:] for e in face_reader.encode_faces(image)[:1]])
    }
    names = list(mean_by_name)[:person_count]
    means = np.array([mean_by_name[name] for name in names])
    for condition, (pose, scale, visible_seconds) in CONDITIONS.items():
        similarities, cpu_seconds = np.zeros((len(names), len(means))), 0.0
        for index, name in enumerate(names):
            video = video_bytes(render_frames(images[name, pose][0], scale, visible_seconds, index))
            excerpt = cut_excerpt(io.BytesIO(video), Stretch(0, SECONDS, 1), max(SIZE))
            start = time.process_time()
            for frame in sample_frames(io.BytesIO(excerpt.mp4), FRAME_STEP):
                for encoding in face_reader.encode_faces(frame):
                    similarities[index] = np.maximum(similarities[index], means @ encoding)
            cpu_seconds += time.process_time() - start
        is_same = np.eye(*similarities.shape, dtype=bool)
        click.echo(f"{condition}: {cpu_seconds / len(names) / SECONDS:.2f} s of CPU per second of clip")
        for threshold in (MIN_SIMILARITY, MIN_SIMILARITY + 0.01, MIN_SIMILARITY + 0.02):
            is_match = similarities >= threshold
            click.echo(
                f"  at {threshold:.3f}: found {is_match[is_same].sum()} of {len(names)};"
                f" false matches {is_match[~is_same].sum()} of {(~is_same).sum()} pairs of clip and person"
            )


if __name__ == "__main__":
    main()
