import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter
from skimage import data

from photoplay.analysis.appeal.score import rate_picture
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.analysis.picture.views import views_of
from photoplay.analysis.records import Damage

PHOTOS = data.astronaut, data.coffee, data.chelsea


def grain(photo):
    return np.clip(photo + np.random.default_rng(0).normal(0, 25, photo.shape), 0, 255).astype(np.uint8)


# These are not the spoilers that the models were fitted on.
SPOILERS = {
    "defocus": ("blurred", lambda photo: Image.fromarray(photo).filter(ImageFilter.BoxBlur(4))),
    "shake": ("blurred", lambda photo: cv2.blur(photo, (17, 1))),
    "gain": ("dark", lambda photo: photo // 5),
    "glare": ("overexposed", lambda photo: ImageEnhance.Brightness(Image.fromarray(photo)).enhance(3)),
    "grain": ("grainy", grain),
    "haze": ("flat", lambda photo: photo // 4 + 110),
}


@pytest.fixture(scope="module")
def rate(model_files):
    network = Network(model_files.content)

    def rate(picture, coarseness=None):
        views = views_of(Image.fromarray(np.asarray(picture)))
        return rate_picture(views, read_content(network, views.small), coarseness)

    return rate


@pytest.mark.parametrize("photo", PHOTOS)
@pytest.mark.parametrize("manner", SPOILERS)
def test_a_spoiled_take_is_named_and_loses(rate, photo, manner):
    defect, spoil = SPOILERS[manner]
    (appeal, damage), (spoiled_appeal, spoiled_damage) = rate(photo()), rate(spoil(photo()))
    assert damage.defects == []
    assert spoiled_damage.defects == [defect]
    assert spoiled_damage.total > damage.total + Damage.MARGIN
    assert spoiled_appeal.overall < appeal.overall


@pytest.mark.parametrize("photo", PHOTOS)
def test_sound_takes_tie(rate, photo):
    assert abs(rate(photo()[:-9, :-14])[1].total - rate(photo()[9:, 14:])[1].total) < Damage.MARGIN


def test_grain_does_not_hide_blur(rate):
    blurred = cv2.GaussianBlur(data.astronaut(), (0, 0), 3)
    assert rate(grain(blurred))[1].total > rate(blurred)[1].total


def test_heavy_compression_is_named_but_a_messengers_is_not(rate):
    assert [rate(data.coffee(), k)[1].defects for k in (None, 13, 60)] == [[], [], ["compressed"]]


def test_dusk_is_no_defect(rate):
    assert rate(data.rocket())[1].defects == []


def test_a_small_picture_is_not_blurred(rate):
    assert rate(cv2.resize(data.astronaut(), (120, 120), interpolation=cv2.INTER_AREA))[1].defects == []


def test_a_soft_or_white_background_is_no_defect(rate):
    photo = data.astronaut()
    subject = cv2.GaussianBlur(cv2.circle(np.zeros((512, 512)), (225, 190), 170, 1, -1), (0, 0), 4)[..., None]
    for background in cv2.GaussianBlur(photo, (0, 0), 8), 255:
        assert rate((photo * subject + background * (1 - subject)).astype(np.uint8))[1].defects == []


@pytest.mark.parametrize(("value", "defect"), [(2, "dark"), (254, "overexposed")])
def test_a_blank_frame_is_named(rate, value, defect):
    assert defect in rate(np.full((300, 400, 3), value, np.uint8))[1].defects


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 2000), (2000, 3), (1, 1999), (33, 31), (600, 800)])
def test_any_picture_gets_values_in_range(rate, shape):
    static = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    for picture in static, static * 0, static | 255:
        appeal, damage = rate(picture)
        assert all(0 <= value <= 1 for value in (appeal.overall, appeal.learned, *vars(damage).values()))
