"""The planes behind a score, drawn over the photo. They come from the functions that made the score."""

from collections.abc import Sequence

import cv2
import numpy as np

from photoplay.analysis.appeal.regions import Regions, segment
from photoplay.analysis.appeal.thesis import MAP_SIDE, appeal_map
from photoplay.analysis.arrays import Floats, Pixels, box_in
from photoplay.analysis.explaining.words import numbered_faces
from photoplay.analysis.picture.scale import resize, shrink
from photoplay.analysis.picture.views import Views
from photoplay.analysis.records import Face
from photoplay.analysis.salience.saliency import saliency_map

SIDE = 800
HEAT_SHARE = 0.65
WHITE, BLACK, GREY = (255, 255, 255), (0, 0, 0), (170, 170, 170)
SMILE, EYES = (255, 200, 40), (70, 190, 255)
THINNEST, THICKEST = 4, 14  # pixels of a bar


def draw_pictures(views: Views, faces: Sequence[Face]) -> dict[str, Pixels]:
    """By the names in `words.PICTURES`."""
    height, width = views.small.shape[:2]
    scale = SIDE / max(height, width)
    photo = resize(views.decoded, max(1, round(scale * width)), max(1, round(scale * height)))
    planes, saliency = appeal_map(views.small), saliency_map(views.small)
    appeal = _blocks(planes.appeal / max(float(planes.appeal.max()), 1e-6), photo)
    smooth = np.asarray(cv2.resize(saliency, photo.shape[1::-1], interpolation=cv2.INTER_CUBIC), float).clip(
        0, 1
    )
    return {
        "faces": _with_faces(photo, faces),
        "regions": _regions(views.small, photo),
        "appeal": _outlined(_heated(photo, appeal), _blocks(planes.relevant, photo)),
        "saliency": _heated(photo, smooth),
    }


def regions_of(small: Pixels) -> Regions:
    """As `appeal_map` cuts them."""
    return segment(cv2.cvtColor(shrink(small, MAP_SIDE), cv2.COLOR_RGB2Lab))


def _regions(small: Pixels, photo: Pixels) -> Pixels:
    regions = Regions(_blocks(regions_of(small).labels, photo).astype(np.intp))
    colours = np.stack([regions.mean(photo[..., channel]) for channel in range(3)], axis=1)
    flat = colours.round().astype(np.uint8)[regions.labels]
    return _outlined(flat, regions.labels, thickness=1)


def _blocks(plane: Pixels, photo: Pixels) -> Pixels:
    """Enlarged with no smoothing, so that it looks as coarse as it is."""
    size = photo.shape[1::-1]
    return cv2.resize(plane.astype(np.float32), size, interpolation=cv2.INTER_NEAREST_EXACT)


def _heated(photo: Pixels, heat: Floats) -> Pixels:
    """From dark at 0 to yellow at 1, in colours whose order holds without colour vision."""
    colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)[..., None]
    return np.asarray(HEAT_SHARE * colours + (1 - HEAT_SHARE) * grey, np.uint8)


def _outlined(picture: Pixels, labels: Pixels, thickness: int = 2) -> Pixels:
    square = np.ones((thickness + 1, thickness + 1), np.uint8)
    edges = cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, square) > 0
    return np.where(edges[..., None], np.uint8(255), picture)


def _with_faces(photo: Pixels, faces: Sequence[Face]) -> Pixels:
    picture, numbers = photo.copy(), numbered_faces(faces)
    for face in sorted(faces, key=lambda face: face.prominent):
        x, y, width, height = map(round, box_in((0, 0, photo.shape[1], photo.shape[0]), face.box))
        unit = min(max(width // 8, THINNEST), THICKEST)  # the marks are smaller in a crowd
        cv2.rectangle(picture, (x, y, width, height), WHITE if face.prominent else GREY, 1 + unit // 4)
        if not face.prominent:
            continue
        top, length = min(y + height + 2, len(photo) - 2 * unit), max(width, 4 * unit)
        for row, (colour, value) in enumerate([(SMILE, face.smile), (EYES, face.eyes_open)]):
            cv2.rectangle(picture, (x, top + row * unit, length, unit), BLACK, cv2.FILLED)
            cv2.rectangle(picture, (x, top + row * unit, round(value * length), unit - 1), colour, cv2.FILLED)
        label, above = str(numbers[face]), max(0, y - 3 * unit)
        cv2.rectangle(picture, (x - 1, above, unit * (1 + 2 * len(label)), 3 * unit), WHITE, cv2.FILLED)
        corner = x + unit // 2, above + 5 * unit // 2
        cv2.putText(picture, label, corner, cv2.FONT_HERSHEY_SIMPLEX, unit / 11, BLACK, 2, cv2.LINE_AA)
    return picture
