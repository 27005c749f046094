"""Fitting and measuring `photoplay.analysis.faces.printed`."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.faces.printed import MIN_LOG_ODDS, surroundings
from photoplay.analysis.models.head import Head
from training.common import as_head
from training.kinds.examples import made_up_faces
from training.kinds.staging import NO_FACES, spoiled
from training.kinds.stock import (
    HELD_OUT_ALBUMS,
    MIN_FACE,
    NEW_YORK,
    Stock,
    content_of,
    faces_in,
    load,
    photos,
    training_photos,
)

MADE_UP = 3000

Scene = tuple[Image.Image, Floats, Floats]  # a picture, its real faces and its printed ones
Examples = tuple[Floats, Indices]


def describe(scenes: Iterable[Scene]) -> Examples:
    features, labels = [], []
    for picture, *faces in scenes:
        content = content_of(picture)
        for label, boxes in enumerate(faces):
            for x, y, width, height in boxes / (picture.size * 2):
                if width * height >= MIN_FACE**2 and 0 < x + width / 2 < 1 and 0 < y + height / 2 < 1:
                    features.append(surroundings(content, (x, y, width, height)))
                    labels.append(label)
    return np.array(features), np.array(labels)


def as_taken(files: list[Path]) -> Iterator[Scene]:
    """Every face counts as real, though a few are not."""
    return ((load(file), faces_in(file), NO_FACES) for file in files)


def gather(data: Path) -> tuple[Examples, dict[str, Examples]]:
    random.seed(0)
    # The labelled sets are mostly portraits. New York has rooms and small faces, so it counts threefold.
    stock = Stock.of(training_photos(data) + 3 * photos(data, NEW_YORK))
    made_up = (made_up_faces(stock) for _ in range(MADE_UP))
    examples = describe(chain(as_taken(stock.people), made_up))
    unseen = Stock.of(photos(data, *HELD_OUT_ALBUMS))
    return examples, {
        "albums": describe(as_taken(unseen.people)),
        "albums, spoiled": describe(
            (spoiled(picture), real, NO_FACES) for picture, real, _ in as_taken(unseen.people)
        ),
        "made up from the albums": describe(made_up_faces(unseen) for _ in range(250)),
    }


def fit(examples: Examples) -> Head:
    network = MLPClassifier((24,), alpha=1, early_stopping=True, n_iter_no_change=5, random_state=0)
    return as_head(make_pipeline(StandardScaler(), network).fit(*examples))


def fit_printed(data: Path) -> None:
    examples, held_out = gather(data)
    model = fit(examples)
    for name, (features, labels) in held_out.items():
        called = model(features)[:, 0] > MIN_LOG_ODDS
        real, printed = (f"{called[labels == label].sum()} of {(labels == label).sum()}" for label in (0, 1))
        print(f"{name}: called printed are {real} real faces and {printed} printed ones")
    model.save("printed")
