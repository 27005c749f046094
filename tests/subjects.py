"""Made-up photos with views, to lay out and to film."""

from functools import cache

import cv2
import numpy as np
from hypothesis import strategies as st
from made import face, photo

from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.composition.subject import view_of
from photoplay.analysis.models.network import Network
from photoplay.service.folders import Folders
from photoplay.service.keepsakes.fonts import fonts_with
from photoplay.service.models import ensure_models

GREY, RED, BLUE, GREEN = (120, 120, 120), (210, 40, 30), (30, 70, 200), (40, 150, 60)
SIZES = [
    (4000, 3000),
    (3000, 4000),
    (6000, 4000),
    (2268, 4032),
    (3000, 3000),
    (9000, 2500),
    (500, 375),
    (40, 900),
]


def painted(ground=GREY, colour=RED, at=(0.5, 0.5), size=(200, 150)):
    """A striped disc on plain ground."""
    width, height = size
    picture = np.full((height, width, 3), ground, np.uint8)
    disc = cv2.circle(
        np.zeros((height, width), np.uint8), (int(at[0] * width), int(at[1] * height)), height // 7, 1, -1
    )
    picture[disc > 0] = colour
    picture[::4][disc[::4] > 0] = np.array(colour) * 0.7
    return picture


@cache
def view(*arguments, **keywords):
    return view_of(painted(*arguments, **keywords), finder())


@cache
def finder():
    return Network(ensure_models(Folders.from_environment().models).face_finder)


def studio_of(photos, views={}):  # noqa: B006 - never changed
    return Studio(
        {one.name: one for one in photos}, lambda names: [views.get(n) or view() for n in names], fonts_with()
    )


@st.composite
def face_boxes(draw):
    side = draw(st.sampled_from([0.03, 0.1, 0.3]))
    x, y = (draw(st.integers(0, 10)) / 10 * (1 - side) for _ in range(2))
    return x, y, side, side


@st.composite
def photos(draw, minutes=0):
    faces = [face("ann", smile=0.9, box=box) for box in draw(st.lists(face_boxes(), max_size=2))]
    return photo(minutes, *faces, size=draw(st.sampled_from(SIZES)), appeal=draw(st.integers(3, 9)) / 10)
