"""The eye model, fitted on real open eyes and on closed ones that are nearly all synthetic.

`labels/eyes.csv` is model-labelled. It names the faces whose eyes are `closed` or `unsure` (left out), found
by viewing the 500 likeliest; every other face is taken as open. For clear open eyes it gives an `outline`
from MediaPipe's face and iris models: x and y of four points an eye, in the pixels of the picture.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.faces.align import Aligner
from photoplay.analysis.faces.expression import eye_patches, eyes_open, standardised
from photoplay.analysis.models.head import Head
from training.common import LABELS, read_rows, read_views
from training.expression.convolution import fit_network
from training.expression.eyelids import lower_lid
from training.expression.samples import Sample, people, read_samples

STEPS = 14_000
CLOSED_PER_BATCH, OPEN_PER_BATCH, ILLEGIBLE_PER_BATCH = 16, 44, 4
REAL_CLOSED_REPEATS = 12
HELD_OUT = 4  # one person in so many


def fit_eyes(labelled: Path, samples: list[Sample]) -> Head:
    random = np.random.default_rng(0)
    rows = {(row["file"], int(row["face"])): row for row in read_rows(LABELS / "eyes.csv")}
    labels = [rows.get((face.file, face.number), {"eyes": "open", "outline": ""}) for face in samples]
    unseen = people(samples) % HELD_OUT == 0

    align = Aligner()
    patches: dict[str, list[Pixels]] = defaultdict(list)
    for sample, label in compress(zip(samples, labels, strict=True), ~unseen):
        repeats = REAL_CLOSED_REPEATS if label["eyes"] == "closed" else 1
        patches[label["eyes"]] += [*np.concatenate(eye_patches(sample.chips))] * repeats
        if label["outline"]:
            outline = np.array(label["outline"].split(), float).reshape(2, 4, 2)
            for state, picture in _retouched(read_views(labelled / sample.file).decoded, outline, random):
                patches[state] += [*np.concatenate(eye_patches(align(picture, sample.detection)))]

    network = fit_network(lambda: _batch(patches, random), STEPS, random)
    states = [label["eyes"] for label in compress(labels, unseen)]
    _report("unseen people", network, list(compress(samples, unseen)), states)
    yale = read_samples(labelled, "eyes")
    poses = [Path(sample.file).stem.split("_")[1] for sample in yale]
    _report("Yale", network, yale, [pose if pose in ("sleepy", "wink") else "open" for pose in poses])
    return network


def _retouched(picture: Pixels, outline: Floats, random: np.random.Generator) -> Iterator[tuple[str, Pixels]]:
    """Lids are also lowered a little on eyes that stay open, so that retouching alone is no cue."""
    for state, closures in [("open", (0, 0.3)), *[("closed", (0.85, 1.1))] * 3]:
        retouched = picture
        for eye in outline:
            retouched = lower_lid(retouched, eye, random.uniform(*closures), random)
        yield state, retouched


def _batch(patches: dict[str, list[Pixels]], random: np.random.Generator) -> tuple[Floats, Floats]:
    """Eyes too small to read are only ever shown as open, so that the network leans that way."""
    batch, targets = [], []
    for state, count, scales in (
        ("closed", CLOSED_PER_BATCH, (0.35, 1.3)),
        ("open", OPEN_PER_BATCH, (0.25, 1.3)),
        ("open", ILLEGIBLE_PER_BATCH, (0.08, 0.25)),
    ):
        for index in random.integers(len(patches[state]), size=count):
            batch.append(_degraded(patches[state][index], min(1, random.uniform(*scales)), random))
        targets += [state == "open"] * count
    return standardised(np.array(batch)), np.array(targets, np.float32)


def _degraded(patch: Pixels, scale: float, random: np.random.Generator) -> Pixels:
    """The eye as another photo might show it: shifted, turned, smaller, darker, side-lit and grainier."""
    height, width = patch.shape
    centre = np.array([width, height]) / 2
    linear = np.eye(2) + random.normal(0, [[0.1, 0.06], [0.08, 0.08]])
    matrix = np.c_[linear, centre - linear @ centre + random.normal(0, 1.5, 2)]
    moved = cv2.warpAffine(patch, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(moved, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    light = cv2.resize(random.uniform(0.7, 1.2, (2, 2)), small.shape[::-1]) * random.uniform(0.3, 1.3)
    lit = 255 * light * (small / 255) ** random.lognormal(0.1, 0.3)
    grainy = np.clip(lit + random.normal(0, random.exponential(1.5), small.shape), 0, 255)
    return cv2.resize(grainy, (width, height))


def _report(title: str, network: Head, samples: list[Sample], states: list[str]) -> None:
    closed = np.array([eyes_open(network, face.chips) < 0.5 for face in samples])
    for state in sorted(set(states)):
        calls = closed[np.array(states) == state]
        print(f"Eyes, {title}: {calls.sum()} of {len(calls)} {state} read as closed")
