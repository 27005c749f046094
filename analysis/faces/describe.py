"""From a picture to the records of its faces."""

from dataclasses import replace

import cv2
import numpy as np

from photoplay.analysis.appeal.sharpness import face_sharpness
from photoplay.analysis.arrays import Box, Floats, Pixels, ramp
from photoplay.analysis.faces.align import Aligner, Chips
from photoplay.analysis.faces.encode import encode_face
from photoplay.analysis.faces.expression import read_expression
from photoplay.analysis.faces.find import Detection, find_faces
from photoplay.analysis.faces.printed import is_printed
from photoplay.analysis.faces.prominence import subjects_among
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import Content
from photoplay.analysis.records import Face


class FaceReader:
    def __init__(self, models: ModelFiles, everyone: bool = False) -> None:
        self._everyone = everyone
        self._finder = Network(models.face_finder)
        self._encoder = Network(models.face_encoder)
        self._align = Aligner()

    def __call__(self, picture: Pixels, content: Content) -> tuple[Face, ...]:
        chips = self._extract_chips(picture)
        subjects = subjects_among([face for face in chips if not is_printed(content, face.box)])

        def encoded(face: Face) -> Face:
            encoding = self._encode_face(face, chips[face], picture)
            return replace(face, prominent=face in subjects, encoding=encoding)

        return tuple(encoded(face) if self._everyone or face in subjects else face for face in chips)

    def encode_faces(self, image: Pixels) -> list[Floats]:
        """Return the encoding of every recognisable face in `image`, whether or not it is a subject."""
        image = np.ascontiguousarray(image)  # for dlib: the rows of a decoded video frame may be padded
        encodings = (
            self._encode_face(face, chips, image) for face, chips in self._extract_chips(image).items()
        )
        return [encoding for encoding in encodings if encoding is not None]

    def _extract_chips(self, image: Pixels) -> dict[Face, Chips]:
        """Return the detected faces with their aligned crops, the tallest face first."""
        height, width = image.shape[:2]
        chips: dict[Face, Chips] = {}
        for found in sorted(find_faces(self._finder, image), key=lambda found: -found.box[3]):
            aligned = self._align(image, found)
            chips[_describe(found, aligned, width, height)] = aligned
        return chips

    def _encode_face(self, face: Face, chips: Chips, image: Pixels) -> Floats | None:
        return encode_face(self._encoder, chips, face, pixels=face.box[3] * image.shape[0])


def _describe(found: Detection, chips: Chips, width: int, height: int) -> Face:
    smile, eyes_open = read_expression(chips)
    frontal = _frontal(found.landmarks)
    return Face(
        box=_in_fractions(found.box, width, height),
        sharpness=float(face_sharpness(chips.steady)),
        exposure=_exposure(chips.steady),
        frontal=frontal,
        smile=float(smile),
        eyes_open=max(float(eyes_open), ramp(frontal, 0.75, 0.55)),  # seen from the side, eyes look shut
    )


def _in_fractions(box: Box, width: int, height: int) -> Box:
    x, y, w, h = box
    left, top = max(0.0, x / width), max(0.0, y / height)
    right, bottom = min(1.0, (x + w) / width), min(1.0, (y + h) / height)
    return left, top, max(right - left, 1 / width), max(bottom - top, 1 / height)


def _frontal(landmarks: Floats) -> float:
    """1 when the nose lies midway between the eyes, 0 in full profile."""
    eyes, nose, mouth = landmarks[:2] @ [1, 1j], landmarks[2] @ [1, 1j], landmarks[3:] @ [1, 1j]
    downward = mouth.mean() - eyes.mean()
    sideways = abs(((nose - eyes.mean()) / (downward or 1)).imag)
    return ramp(float(sideways / max(abs(eyes[1] - eyes[0]) / abs(downward or 1), 1e-3)), 1.0, 0.1)


def _exposure(chip: Pixels) -> float:
    """1 for a well-lit face, 0 for one lost in shadow or glare (Obrador 6.1.2).

    Eq. 6.1 wants a mean of 110 to 155, which would mark down dark skin. This asks only that the face's
    highlights be visible and its mid-tones not clipped.
    """
    middle, highlights = np.percentile(cv2.cvtColor(chip[35:120:3, 40:110:3], cv2.COLOR_RGB2GRAY), [50, 95])
    return min(ramp(float(highlights), 20, 80), ramp(float(middle), 255, 230))
