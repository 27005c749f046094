"""Fit the defect models on spoiled copies of sound photos: `python -m training.defects DATA`.

Each photo gives a shot of seven takes: itself, a sound retake, and one take for each way of spoiling it.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photoplay.analysis.appeal.defects import measure
from photoplay.analysis.arrays import Floats, Indices, Pixels, sigmoid
from photoplay.analysis.models.head import Head
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.picture.views import Views, views_of
from photoplay.analysis.records import Damage
from training.appeal import group_of
from training.common import LABELS, as_head, data_argument, model_files, read_rows, read_views
from training.spoil import SPOILERS

MOSAICS = 50
# For each take of a shot, which of blurred, dark, overexposed and grainy it has.
DEFECT_OF_TAKE = np.vstack([np.zeros((2, 4)), np.eye(4)[[0, 0, 1, 2, 3]]])
SOUND, MILDEST, WORST = 0.04, 0.27, 0.97  # the severities aimed at
HIDDEN = 64
STEPS = 4000
DECAY = 1
FALSE_ALARM, RANK, TIE = 6, 10, 8  # weights in the loss
LEAD = 0.27  # aimed well past the margin, so that unseen photos still clear it


@dataclass(frozen=True)
class Shots:
    """Arrays indexed [shot, take]."""

    strengths: Floats  # of the spoiled takes only
    summaries: Floats
    measures: Floats

    def __getitem__(self, chosen: Indices) -> Shots:
        return Shots(self.strengths[chosen], self.summaries[chosen], self.measures[chosen])

    @property
    def targets(self) -> Floats:
        severities = np.pad(MILDEST + (WORST - MILDEST) * self.strengths, ((0, 0), (2, 0)))
        return np.maximum(severities[..., None] * DEFECT_OF_TAKE, SOUND)


def sound_photos(data: Path, random: Generator) -> Iterator[tuple[str, Pixels]]:
    """Each with the group that it stays with in a split."""
    names = [row["file"] for row in read_rows(LABELS / "craft.csv")]
    for name in names:
        yield group_of(name), restaged(read_views(data / "labelled" / name).decoded, random)
    for file in sorted([*data.glob("albums/workshop-new-york/**/*.jpg"), *data.glob("full-size/*.jpg")]):
        picture = read_views(file).decoded
        side = random.choice([random.integers(600, 1000), 1008, max(picture.shape)], p=[0.2, 0.4, 0.4])
        yield file.name[:13], restaged(np.asarray(_fitted(picture, side)), random)  # grouped by the hour
    # The only large photos are of one workshop, so mosaics supply other subjects at that size.
    for _ in range(MOSAICS):
        parts = [read_views(data / "labelled" / name).decoded for name in random.choice(names, 9)]
        rows = np.array([cv2.resize(part, (340, 256), interpolation=cv2.INTER_AREA) for part in parts])
        yield "mosaic", restaged(np.vstack([np.hstack(row) for row in np.split(rows, 3)]), random)


def restaged(picture: Pixels, random: Generator) -> Pixels:
    """Some photos get a spotlight, a soft background or stage lights: no defects, and rare in the data."""
    manner = random.random()
    if manner > 0.36:
        return picture
    subject = np.clip(3 - 2.5 * _oval(picture, 0.2, random), 0, 1)
    if manner < 0.1:
        background = cv2.convertScaleAbs(picture, alpha=random.uniform(0.02, 0.2))
    elif manner < 0.18:
        background = cv2.GaussianBlur(picture, (0, 0), max(picture.shape) * random.uniform(0.005, 0.015))
    else:
        return _backlit(picture, subject, random)
    return cv2.blendLinear(picture, background, subject, 1 - subject)


def _backlit(picture: Pixels, subject: Floats, random: Generator) -> Pixels:
    """Deep shadows, and coloured lamps that burn out to white."""
    tones = picture.astype(np.float32) / 255
    light = tones**2 * (random.uniform(0.05, 0.4) + random.uniform(0.5, 1.2) * subject[..., None])
    haze = np.clip(2.5 * tones.mean(axis=2, keepdims=True), 0, 1)
    for _ in range(random.integers(1, 4)):
        glow = random.uniform(1, 4) * np.exp(-random.uniform(2, 6) * _oval(picture, 0.45, random) ** 1.5)
        light += glow[..., None] * haze * random.permutation([1, *random.uniform(0.15, 1, 2)])
    return cv2.convertScaleAbs(np.maximum(light - random.uniform(0, 0.03), 0), alpha=255)


def _oval(picture: Pixels, wander: float, random: Generator) -> Floats:
    """Each pixel's distance, in radii, from the centre of an oval within `wander` of the picture's middle."""
    down, across = np.mgrid[:48, :48] / 48 - random.uniform(0.5 - wander, 0.5 + wander, (2, 1, 1))
    distance = np.hypot(down / random.uniform(0.2, 0.45), across / random.uniform(0.15, 0.35))
    return cv2.resize(distance.astype(np.float32), picture.shape[1::-1])


def takes_of(picture: Pixels, strengths: Floats, random: Generator) -> Iterator[Views]:
    quality = random.integers(85, 99) if max(picture.shape) >= 1000 else random.integers(72, 96)
    yield saved(picture, quality) if random.random() < 0.6 else Views(picture, shrink(picture, 512))
    yield saved(cv2.convertScaleAbs(_reframed(picture, random), alpha=random.uniform(0.93, 1.06)), quality)
    for spoiler, strength in zip(SPOILERS.values(), strengths, strict=True):
        yield saved(spoiler(_reframed(picture, random), strength, random), quality)


def fit_readouts(shots: Shots) -> Head:
    """Eight readings of the summary: each severity, and each as it differs between takes of one shot."""
    parts = []
    for shared in 0, 0.8:
        inputs, targets = (
            np.concatenate(values - shared * values.mean(axis=1, keepdims=True))
            for values in (shots.summaries, shots.targets)
        )
        parts += as_head(make_pipeline(StandardScaler(), Ridge(500)).fit(inputs, targets)).layers
    matrices, biases = zip(*parts, strict=True)
    return Head(((np.hstack(matrices), np.hstack(biases)),))


def loss_gradient(severities: Floats, targets: Floats) -> Floats:
    """Severities should meet their targets, spoiled takes should lose clearly, and retakes should tie."""
    gradient = (severities - targets) * np.where(DEFECT_OF_TAKE, 1, 0.5)
    gradient[:, :2] += FALSE_ALARM * np.maximum(severities[:, :2] - 0.3, 0)
    totals = severities.sum(axis=2)
    shortfall = RANK * np.clip(LEAD - (totals[:, 2:, None] - totals[:, None, :2]), 0, 0.2)
    drift = TIE * (totals[:, :2] - totals[:, 1::-1])
    return gradient + np.hstack([shortfall.sum(axis=1) + drift, -shortfall.sum(axis=2)])[..., None]


def fit_severities(evidence: Floats, targets: Floats, random: Generator) -> Head:
    """One hidden layer, by AdamW. It is written out because scikit-learn cannot compare takes in its loss."""
    mean, spread = evidence.mean(axis=(0, 1)), evidence.std(axis=(0, 1)) + 1e-3
    scaled = ((evidence - mean) / spread).astype(np.float32)
    first, second = random.normal(0, 0.03, (len(mean), HIDDEN)), random.normal(0, 0.05, (HIDDEN, 4))
    first_bias, second_bias = np.zeros(HIDDEN), np.full(4, -2.0)
    weights = first, first_bias, second, second_bias
    moments = [np.zeros((2, *weight.shape)) for weight in weights]
    for step in range(STEPS):
        batch = random.integers(len(scaled), size=32)
        inputs = np.concatenate(scaled[batch])
        hidden = np.maximum(inputs @ first + first_bias, 0)
        severities = sigmoid(hidden @ second + second_bias)
        error = loss_gradient(severities.reshape(len(batch), -1, 4), targets[batch]).reshape(-1, 4)
        error *= severities * (1 - severities)
        inner = error @ second.T * (hidden > 0)
        gradients = inputs.T @ inner, inner.sum(axis=0), hidden.T @ error, error.sum(axis=0)
        rate = 0.002 * min(step / 200, 1 - step / STEPS)
        for weight, gradient, (drift, power) in zip(weights, gradients, moments, strict=True):
            drift += 0.1 * (gradient - drift)
            power += 0.01 * (gradient**2 - power)
            weight -= rate * (drift / (np.sqrt(power) + 1e-8) + DECAY * weight * (weight.ndim == 2))
    return Head(((first / spread[:, None], first_bias - mean / spread @ first), (second, second_bias)))


def fit(shots: Shots, groups: Pixels, random: Generator) -> tuple[Head, Head]:
    # The second model must learn how far to trust readings of photos that the first has not seen.
    readings = np.zeros((*shots.summaries.shape[:2], 8))
    for seen, unseen in GroupKFold(4).split(groups, groups=groups):
        readings[unseen] = fit_readouts(shots[seen])(shots.summaries[unseen])
    evidence = np.concatenate([readings, shots.measures], axis=2)
    return fit_readouts(shots), fit_severities(evidence, shots.targets, random)


def report(severities: Floats) -> None:
    totals, named = severities.sum(axis=2), severities >= Damage.NAMED
    gaps = totals - totals[:, :1]
    click.echo(
        f"{len(totals)} unseen shots; sound photos with a named defect: {named[:, 0].any(axis=1).mean():.1%}"
    )
    click.echo(f"retakes within the margin: {np.mean(np.abs(gaps[:, 1]) <= Damage.MARGIN):.1%}")
    for take, name in enumerate(SPOILERS, start=2):
        click.echo(f"{name} takes that lose by more: {np.mean(gaps[:, take] > Damage.MARGIN):.1%}")


@click.command()
@data_argument
def main(data: Path) -> None:
    network, random, rows = Network(model_files().content), np.random.default_rng(0), []
    for group, picture in sound_photos(data, random):
        strengths = random.random(len(SPOILERS)) ** 1.3  # mild ones are the hard ones
        takes = list(takes_of(picture, strengths, random))
        summaries = [read_content(network, take.small).summary for take in takes]
        rows.append((group, strengths, summaries, [measure(take) for take in takes]))
    groups, *columns = map(np.array, zip(*rows, strict=True))
    shots = Shots(*columns)

    seen, unseen = next(GroupShuffleSplit(test_size=0.25, random_state=0).split(groups, groups=groups))
    readouts, model = fit(shots[seen], groups[seen], np.random.default_rng(0))
    report(
        sigmoid(model(np.concatenate([readouts(shots.summaries[unseen]), shots.measures[unseen]], axis=2)))
    )
    readouts, model = fit(shots, groups, np.random.default_rng(0))
    readouts.save("defects-content")
    model.save("defects")


def _fitted(picture: Pixels, side: int) -> Image.Image:
    image = Image.fromarray(picture)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def _reframed(picture: Pixels, random: Generator) -> Pixels:
    height, width = picture.shape[:2]
    top, left, bottom, right = (random.uniform(0, 0.04, 4) * [height, width, height, width]).astype(int)
    crop = np.ascontiguousarray(picture[top : height - bottom, left : width - right])
    return cv2.resize(crop, (width, height), interpolation=cv2.INTER_CUBIC) if random.random() < 0.3 else crop


def saved(picture: Pixels, quality: int) -> Views:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=int(quality))
    return views_of(Image.open(file))


if __name__ == "__main__":
    main()
