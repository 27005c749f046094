"""The real pictures: what is fitted on, what made-up pictures are made from, and what is held out."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Floats
from photoplay.analysis.faces.find import find_faces
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import Content, read_content
from photoplay.analysis.picture.scale import shrink
from photoplay.analysis.picture.views import SMALL_SIDE
from training.common import LABELS, model_files, read_rows, read_views

NEW_YORK = "albums/workshop-new-york"
HELD_OUT_ALBUMS = [
    f"albums/{name}" for name in ("workshop-paris", "theme-park", "concert", "birthday-dinner")
]
MIN_FACE = 0.03  # of the picture's side: smaller faces are never subjects

network = cache(Network)


@cache
def load(file: Path) -> Image.Image:
    return Image.fromarray(read_views(file).small)


@cache
def faces_in(file: Path) -> Floats:
    """Boxes in pixels, the largest first: (faces, 4)."""
    picture = load(file)
    boxes = [face.box for face in find_faces(network(model_files().face_finder), np.asarray(picture))]
    large = [box for box in boxes if box[2] * box[3] >= MIN_FACE**2 * picture.width * picture.height]
    return np.array(sorted(large, key=lambda box: -box[2])).reshape(-1, 4)


def content_of(picture: Image.Image) -> Content:
    return read_content(network(model_files().content), shrink(np.asarray(picture), SMALL_SIDE))


def labelled(data: Path, *folders: str) -> dict[Path, str]:
    """The kind of each picture. The model-labelled list names only what is not a plain photo."""
    labels = {data / row["file"]: row["kind"] for row in read_rows(LABELS / "kinds.csv")}
    suffixes = {".jpg", ".png", ".heic", ".webp", ".avif"}
    files = [file for folder in folders for file in sorted((data / folder).rglob("*"))]
    kinds = {file: labels.get(file, "photo") for file in files if file.suffix.lower() in suffixes}
    return {file: kind for file, kind in kinds.items() if kind != "unclear"}


def photos(data: Path, *folders: str) -> list[Path]:
    return [file for file, kind in labelled(data, *folders).items() if kind == "photo"]


@dataclass(frozen=True)
class Stock:
    places: list[Path]  # no faces
    people: list[Path]

    @classmethod
    def of(cls, files: list[Path]) -> Stock:
        return cls([f for f in files if not len(faces_in(f))], [f for f in files if len(faces_in(f))])

    def place(self) -> Image.Image:
        return load(random.choice(self.places)).copy()

    def photo(self) -> Image.Image:
        return load(random.choice(self.places + self.people)).copy()

    def person(self) -> tuple[Image.Image, Floats]:
        file = random.choice(self.people)
        return load(file).copy(), faces_in(file)

    def portrait(self) -> tuple[Image.Image, Floats]:
        """Head and shoulders, and the one box of that face."""
        picture, boxes = self.person()
        x, y, width, height = boxes[0].tolist()
        reach = random.uniform(0.4, 1.2)
        left, top = int(max(0, x - reach * width)), int(max(0, y - 0.7 * reach * height))
        right, bottom = min(picture.width, x + (1 + reach) * width), y + (1 + 1.3 * reach) * height
        return picture.crop((left, top, right, min(picture.height, bottom))), boxes[:1] - (left, top, 0, 0)


def training_photos(data: Path) -> list[Path]:
    """Without New York, which is cross-validated. Face crops are thinned out, or they would be most of it."""
    whole = photos(data, "labelled/beauty", "labelled/scenes", "labelled/faces")
    return whole + photos(data, "labelled/identity")[::5] + photos(data, "labelled/smile")[::20]
