"""Finding faces with YuNet."""

from dataclasses import dataclass

import cv2
import numpy as np

from photoplay.analysis.arrays import Box, Floats, Pixels
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.scale import resize

SIDE = 640
STRIDES = (8, 16, 32)
MAX_ENLARGEMENT = 1.5  # the network is surer of larger faces
MIN_CONFIDENCE = 0.8
MAX_OVERLAP = 0.3


@dataclass(frozen=True)
class Detection:
    """In the pixels of the picture that was searched."""

    box: Box
    landmarks: Floats  # (5, 2): the eyes, the nose and the corners of the mouth, left to right as seen
    confidence: float


def find_faces(network: Network, picture: Pixels, least: float = MIN_CONFIDENCE) -> list[Detection]:
    """The faces in the picture, the surest first."""
    scale = min(MAX_ENLARGEMENT, SIDE / max(picture.shape[:2]))
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    padded = cv2.copyMakeBorder(
        resize(picture, width, height), 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT
    )
    names = [f"{head}_{stride}" for stride in STRIDES for head in ("cls", "obj", "bbox", "kps")]
    outputs = iter(network.run(cv2.cvtColor(padded, cv2.COLOR_RGB2BGR), names))
    found = []
    for stride in STRIDES:
        is_face, is_object, boxes, landmarks = (next(outputs) for _ in range(4))
        confidence = np.sqrt(is_face * is_object)[:, 0]
        step = stride / scale
        for cell in np.flatnonzero(confidence >= least):
            origin = np.array(divmod(cell, padded.shape[1] // stride))[::-1]
            size = np.exp(boxes[cell, 2:]) * step
            x, y, w, h = np.concatenate([(origin + boxes[cell, :2]) * step - size / 2, size]).tolist()
            points = (origin + landmarks[cell].reshape(5, 2)) * step
            found.append(Detection((x, y, w, h), points, float(confidence[cell])))
    kept = cv2.dnn.NMSBoxes([face.box for face in found], [face.confidence for face in found], 0, MAX_OVERLAP)
    return [found[index] for index in kept]
