"""Cutting a face out of a picture, level and at a fixed size."""

from dataclasses import dataclass

import cv2
import dlib
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels
from photoplay.analysis.faces.find import Detection
from photoplay.analysis.models.files import dlib_model

CHIP_SIDE = 150
# Where YuNet's landmarks lie, on average, in the chips that dlib cuts for its encoder.
CHIP_LANDMARKS = np.array([[46.3, 45], [102.7, 45], [74.5, 77], [50.5, 101], [98.5, 101]])


@dataclass(frozen=True)
class Chips:
    """One face, aligned in two ways. Each is CHIP_SIDE square."""

    fine: Pixels  # by dlib's eye corners: exact on frontal faces
    steady: Pixels  # by the detector's landmarks: also holds on turned and tilted faces


class Aligner:
    def __init__(self) -> None:
        self._corners = dlib.shape_predictor(str(dlib_model("shape_predictor_5_face_landmarks.dat")))

    def __call__(self, picture: Pixels, face: Detection) -> Chips:
        # dlib expects a square box, a little lower than YuNet's and centred on the features.
        x, y, width, height = face.box
        half = (width + height) / 4
        centre_x, centre_y = (x + width / 2 + face.landmarks[:, 0].mean()) / 2, y + 0.56 * height
        square = (centre_x - half, centre_y - half, centre_x + half, centre_y + half)
        corners = self._corners(picture, dlib.rectangle(*(round(float(edge)) for edge in square)))
        return Chips(dlib.get_face_chip(picture, corners, CHIP_SIDE, 0.25), _warp(picture, face.landmarks))


def _warp(picture: Pixels, landmarks: Floats) -> Pixels:
    """The least-squares similarity transform, with points as complex numbers."""
    source, target = landmarks @ [1, 1j], CHIP_LANDMARKS @ [1, 1j]
    turn, shift = np.polyfit(source, target, 1)
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(picture, matrix, (CHIP_SIDE, CHIP_SIDE), borderMode=cv2.BORDER_REPLICATE)
