"""A photo's faces, enlarged for comparing takes."""

import numpy as np
from PIL import Image

from photoplay.analysis.arrays import Box
from photoplay.analysis.picture.scale import part_of
from photoplay.analysis.records import Face, Features

SIDE = 192
REACH = 1.3  # in heights of the face
MOST = 8


def faces_shown(features: Features) -> list[Face]:
    """From left to right, so that each keeps its place from take to take. In a crowd, blinks come first."""
    chosen = sorted(features.subjects, key=lambda face: (face.eyes_open >= 0.5, -face.size))[:MOST]
    return sorted(chosen, key=lambda face: face.box[0])


def scale_for_faces(features: Features) -> float:
    """The scale of the original, up to 1, at which none has to be made up."""
    sides = (REACH * face.box[3] * features.height for face in faces_shown(features))
    return min(1, max((SIDE / side for side in sides), default=0))


def face_strip(picture: Image.Image, features: Features) -> Image.Image:
    """Squares in one row, so that a page needs one picture for them all. The photo must have a subject."""
    squares = [part_of(picture, _square(face, picture), SIDE, SIDE) for face in faces_shown(features)]
    return Image.fromarray(np.hstack(squares))


def _square(face: Face, picture: Image.Image) -> Box:
    x, y, width, height = face.box
    side = min(REACH * height * picture.height, *picture.size)
    across, down = side / picture.width, side / picture.height
    left, top = x + (width - across) / 2, y + (height - down) / 2
    return min(max(0, left), 1 - across), min(max(0, top), 1 - down), across, down
