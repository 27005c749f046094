"""Fitting and measuring `photoplay.analysis.picture.kind`."""

import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.models.head import Head
from photoplay.analysis.picture.kind import KINDS, kind_from
from training.common import as_head
from training.kinds.examples import made_up_kind, retaken
from training.kinds.staging import lit, spoiled, surface
from training.kinds.stock import (
    HELD_OUT_ALBUMS,
    NEW_YORK,
    Stock,
    content_of,
    labelled,
    load,
    photos,
    training_photos,
)

MADE_UP = 3000
SURFACES = 300
RETAKES = 3
BLOCKS = 5
SAMPLES = {"page": "document", "text": "document"} | dict.fromkeys(
    ("astronaut", "chelsea", "coffee", "rocket"), "photo"
)

Examples = tuple[Floats, Indices]


def describe(pictures: Iterable[tuple[Image.Image, str]]) -> Examples:
    features, kinds = zip(
        *((content_of(picture).summary, KINDS.index(kind)) for picture, kind in pictures), strict=True
    )
    return np.array(features), np.array(kinds)


def gather(data: Path) -> tuple[Examples, list[tuple[Examples, Examples]], dict[str, Examples]]:
    """General examples; New York's blocks, each with its retakes; and the held-out sets."""
    random.seed(0)
    files = training_photos(data)
    stock = Stock.of(files)
    general = joined(
        [
            describe((load(file), "photo") for file in files),
            describe(made_up_kind(stock) for _ in range(MADE_UP)),
        ]
    )

    # The names follow the order of shooting, so retakes stay in one block.
    album = [(load(file), kind) for file, kind in labelled(data, NEW_YORK).items()]
    blocks = [album[len(album) * n // BLOCKS : len(album) * (n + 1) // BLOCKS] for n in range(BLOCKS)]
    new_york = [
        (describe(block), describe(retaken(*one, stock) for one in block * RETAKES)) for block in blocks
    ]

    held_out = {
        folder: describe((load(file), kind) for file, kind in labelled(data, folder).items())
        for folder in (*HELD_OUT_ALBUMS, "formats", "labelled/blur")
    }
    held_out["scikit-image"] = describe(
        (Image.fromarray(getattr(skimage.data, name)()).convert("RGB"), kind)
        for name, kind in SAMPLES.items()
    )
    unseen = photos(data, *HELD_OUT_ALBUMS)
    held_out["albums, spoiled"] = describe((spoiled(load(file)), "photo") for file in unseen)
    unseen_stock = Stock.of(unseen)
    held_out["made up from the albums"] = describe(made_up_kind(unseen_stock) for _ in range(250))
    return joined([general, bare_surfaces(stock)]), new_york, held_out


def bare_surfaces(stock: Stock) -> Examples:
    """What documents lie on, without a document, or a wall or a table top would pass for one."""
    random.seed(0)
    return describe((random.choice([lit, spoiled])(surface(stock)), "photo") for _ in range(SURFACES))


def joined(parts: list[Examples]) -> Examples:
    features, kinds = zip(*parts, strict=True)
    return np.concatenate(features), np.concatenate(kinds)


def fit(general: Examples, blocks: list[tuple[Examples, Examples]]) -> Head:
    examples = joined([general, *(part for block in blocks for part in block)])
    return as_head(make_pipeline(StandardScaler(), LogisticRegression(C=0.003, max_iter=300)).fit(*examples))


def report(name: str, scores: Floats, kinds: Indices) -> None:
    """From the pixels alone, without the help of faces or EXIF."""
    found = [kind_from(row, shows_someone=False, from_camera=False) for row in scores]
    pairs = Counter(zip((KINDS[kind] for kind in kinds), found, strict=True))
    print(f"{name}:", ", ".join(f"{count} {true} as {told}" for (true, told), count in sorted(pairs.items())))


def fit_kind(data: Path) -> None:
    general, blocks, held_out = gather(data)
    new_york = joined([real for real, _ in blocks])
    unseen = [fit(general, blocks[:n] + blocks[n + 1 :])(blocks[n][0][0]) for n in range(BLOCKS)]
    report("New York, cross-validated", np.concatenate(unseen), new_york[1])
    model = fit(general, blocks)
    for name, (features, kinds) in {"New York, fitted on": new_york, **held_out}.items():
        report(name, model(features), kinds)
    model.save("kind")
