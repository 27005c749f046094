import cv2
import numpy as np
import pytest
from skimage import data

from photoplay.analysis.faces.align import CHIP_SIDE, Aligner, Chips
from photoplay.analysis.faces.expression import read_expression
from photoplay.analysis.faces.find import find_faces
from photoplay.analysis.models.network import Network


@pytest.fixture(scope="module")
def chips(model_files):
    picture = data.astronaut()
    return Aligner()(picture, find_faces(Network(model_files.face_finder), picture)[0])


def read_changed(chips, change):
    return read_expression(Chips(change(chips.fine.copy()), change(chips.steady.copy())))


def paint_lids(chip, columns):
    skin = chip[68, 45].tolist()
    for column in columns:
        cv2.ellipse(chip, (column, 44), (15, 8), 0, 0, 360, skin, -1)
        cv2.ellipse(chip, (column, 45), (13, 4), 0, 0, 180, (70, 45, 35), 2)
    return cv2.GaussianBlur(chip, (0, 0), 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda chip: chip,
        lambda chip: chip // 5,
        lambda chip: cv2.flip(chip, 1),
        lambda chip: cv2.GaussianBlur(chip, (0, 0), 2),
    ],
    ids=["as taken", "dark", "mirrored", "blurred"],
)
def test_the_astronaut_smiles_with_open_eyes(chips, change):
    assert min(read_changed(chips, change)) > 0.8


@pytest.mark.parametrize("columns", [(46, 103), (46,), (103,)], ids=["blink", "left wink", "right wink"])
def test_shut_lids_read_as_closed(chips, columns):
    assert read_changed(chips, lambda chip: paint_lids(chip, columns))[1] < 0.5


def test_sunglasses_read_as_open(chips):
    def paint_sunglasses(chip):
        for column in (46, 103):
            cv2.ellipse(chip, (column, 47), (24, 16), 0, 0, 360, (15, 15, 15), -1)
        return chip

    assert read_changed(chips, paint_sunglasses)[1] > 0.5


def test_a_straight_closed_mouth_is_no_smile(chips):
    def paint_mouth(chip):
        cv2.ellipse(chip, (75, 100), (42, 20), 0, 0, 360, chip[68, 45].tolist(), -1)
        cv2.line(chip, (58, 104), (92, 104), (140, 80, 75), 3)
        return cv2.GaussianBlur(chip, (0, 0), 1.5)

    assert read_changed(chips, paint_mouth)[0] < 0.5


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_face_leans_to_open_eyes(level):
    blank = np.full((CHIP_SIDE, CHIP_SIDE, 3), level, np.uint8)
    smile, eyes_open = read_expression(Chips(blank, blank))
    assert 0 <= smile <= 1
    assert eyes_open > 0.5
