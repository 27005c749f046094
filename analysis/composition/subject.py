"""What a page or a frame needs to know of a photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from photoplay.analysis.appeal.thesis import appeal_map
from photoplay.analysis.arrays import Box, Floats, Pixels, fractions_of
from photoplay.analysis.composition.patches import Patches, find_patches
from photoplay.analysis.faces.find import find_faces
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.crop import head_of
from photoplay.analysis.picture.scale import resize, shrink
from photoplay.analysis.records import Features

CELLS = 32  # of the maps, each way
VIEW_SIDE = 512
SMALL_SIDE = 256
DOUBTFUL = 0.5  # confidence: enough for most profiles, and for faces in shadow
LANDMARKS = 6
FACE_WEIGHT = 0.4  # of a people photo's weight


@dataclass(frozen=True)
class View:
    """What only the pixels tell. It is worked out for the photos that are laid out, and not stored."""

    patches: Patches
    weight: Floats  # the appeal map, which stands for visual weight (Obrador C.2); it adds up to 1
    grey: Floats  # 0 to 1
    detail: Floats  # 0 where it is plain, and about 0.1 in foliage
    faces: list[Box]  # the doubtful ones too, since a false one only spares a crop


def view_of(picture: Pixels, finder: Network) -> View:
    """`finder` is the network that finds faces."""
    (height, width), small = picture.shape[:2], shrink(picture, SMALL_SIDE)
    faces = [fractions_of((0, 0, width, height), face.box) for face in find_faces(finder, picture, DOUBTFUL)]
    appeal = resize(appeal_map(small).appeal.astype(np.float32), CELLS, CELLS) ** 2 + 1e-3
    grey = resize(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), 4 * CELLS, 4 * CELLS).astype(np.float32) / 255
    detail = resize(np.abs(cv2.Laplacian(grey, cv2.CV_32F)), CELLS, CELLS)
    return View(find_patches(small), appeal / appeal.sum(), resize(grey, CELLS, CELLS), detail, faces)


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    features: Features
    view: View

    @property
    def aspect(self) -> float:
        return self.features.width / self.features.height

    @cached_property
    def heads(self) -> list[Box]:
        """Of everyone, passers-by too."""
        return [head_of(box) for box in (*(face.box for face in self.features.faces), *self.view.faces)]

    @cached_property
    def landmarks(self) -> Floats:
        """The centres of its largest relevant patches, and of its subjects' faces."""
        patches, faces = (
            self.view.patches,
            np.array([face.box for face in self.features.subjects]).reshape(-1, 4),
        )
        largest = np.argsort(-patches.areas[patches.is_relevant])[:LANDMARKS]
        return np.concatenate(
            [patches.centres[patches.is_relevant][largest], faces[:, :2] + faces[:, 2:] / 2]
        )

    @cached_property
    def weight(self) -> Floats:
        """The view's, with that of the faces. It adds up to 1."""
        faces = np.zeros((CELLS, CELLS))
        for face in self.features.subjects:
            faces[cells_of(head_of(face.box))] = 1
        share = FACE_WEIGHT * faces.any()
        return np.asarray((1 - share) * self.view.weight + share * faces / max(1, faces.sum()))


def cells_of(box: Box) -> tuple[slice, slice]:
    """The rows and columns of a map that a box touches, and never none."""
    x, y, width, height = (part * CELLS for part in box)
    left, top = (min(max(0, int(start)), CELLS - 1) for start in (x, y))
    return slice(top, max(top + 1, round(y + height))), slice(left, max(left + 1, round(x + width)))
