import cv2
import numpy as np
import pytest
from skimage import data

from photoplay.analysis.appeal import factors
from photoplay.analysis.appeal.regions import Regions, segment
from photoplay.analysis.appeal.sharpness import (
    contrast_correction,
    face_sharpness,
    filter_bank,
    highlights,
    region_sharpness,
    sharpness_density,
)
from photoplay.analysis.appeal.thesis import Terms, appeal_map, measure_terms
from photoplay.analysis.picture.views import Views

HALVES = Regions(np.tile(np.repeat([0, 1], 32), (64, 1)))


def soft(picture, sigma):
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def noisy(picture, sigma):
    noise = np.random.default_rng(0).normal(0, sigma, picture.shape)
    return np.clip(picture + noise, 0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def face():
    return cv2.resize(data.astronaut()[60:180, 165:285], (150, 150))


def test_regions_follow_colour_and_absorb_specks():
    lab = np.full((40, 90, 3), (60, 128, 128), np.uint8)
    lab[:, 30:60] = 200, 170, 128
    lab[5, 5] = 255, 128, 128
    labels = segment(lab).labels
    assert len({labels[20, 10], labels[20, 45], labels[20, 80]}) == 3
    assert labels[5, 5] == labels[20, 10]


def test_region_statistics_agree_with_numpy():
    values = np.random.default_rng(0).random((64, 64))
    halves = np.hsplit(values, 2)
    assert HALVES.mean(values) == pytest.approx([half.mean() for half in halves])
    assert HALVES.spread(values) == pytest.approx([half.std() for half in halves])
    assert HALVES.maximum(values) == pytest.approx([half.max() for half in halves])


def test_blur_drains_the_finest_octave_most():
    sharp, blurred = (
        filter_bank(grey, 64, 64).mean(axis=(1, 2)) for grey in (data.camera(), soft(data.camera(), 2))
    )
    assert np.all(np.diff(blurred / sharp) > 0)
    assert np.all(blurred < sharp)


def test_harsh_edges_are_discounted():
    step = HALVES.labels.astype(np.float32)
    gentle, harsh = contrast_correction(step * 30), contrast_correction(step * 255)
    assert harsh[0, 0] == pytest.approx(1)
    assert harsh[0, 32] < 0.2 < 0.9 < gentle[0, 32] < 1


def test_each_region_has_its_own_highlight():
    grey = HALVES.labels.astype(np.float32) * 150
    grey[10:14, 10:13], grey[40:44, 50:53] = 100, 255
    mask = highlights(grey, HALVES)
    assert mask[11, 11] and mask[41, 51]
    assert mask.sum() <= 2 * 6 * 5


def test_the_textured_region_is_sharper_and_denser():
    picture = data.gravel().copy()
    picture[:, 256:] = soft(picture, 12)[:, 256:]
    grey = cv2.resize(picture, (64, 64), interpolation=cv2.INTER_AREA).astype(np.float32)
    bands, correction = filter_bank(picture, 64, 64), contrast_correction(grey)
    textured, smooth = region_sharpness(bands, correction, grey, HALVES)
    assert textured > 3 * smooth
    textured, smooth = sharpness_density(bands, correction, HALVES)
    assert 1 >= textured > 0.33 > 0.1 > smooth >= 0


def test_the_relevant_region_is_the_part_in_focus():
    picture = data.astronaut().copy()
    picture[:, 256:] = soft(picture, 8)[:, 256:]
    left, right = np.hsplit(appeal_map(picture).relevant, 2)
    assert left.sum() > 3 * right.sum()


def test_colour_makes_a_smooth_region_relevant():
    picture = np.full((96, 96, 3), 120, np.uint8)
    picture[30:70, 30:70] = 230, 70, 70
    planes = appeal_map(picture)
    assert planes.appeal[50, 50] > planes.appeal[5, 5] + 5


def test_colourfulness_counts_both_variety_and_purity():
    red, red_and_green = np.array([[40.0, 40], [0, 0]]), np.array([[40.0, -40], [0, 0]])
    assert factors.colour_contrast(red) == 0
    assert factors.colourfulness(red) == pytest.approx(0.37 * 40)
    assert factors.colourfulness(red_and_green) == factors.colour_contrast(red_and_green) == 40


def test_colour_is_rewarded_and_its_absence_is_not_punished():
    assert [factors.colour_factor(measure) for measure in (0, 14, 20, 26, 80)] == pytest.approx(
        [1, 1, 1.2, 1.4, 1.4]
    )


@pytest.mark.parametrize(
    ("mean", "spread", "factor"), [(120, 45, 1), (35, 35, 0.9), (0, 0, 0.64), (255, 0, 0.64), (120, 0, 0.8)]
)
def test_exposure_factor(mean, spread, factor):
    assert factors.exposure_factor(np.array([mean - spread, mean + spread])) == pytest.approx(factor)


def test_a_distraction_takes_away_the_reward_for_isolation():
    appeal = np.zeros((90, 90))
    appeal[:40, :40] = 100
    assert factors.isolation_factor(appeal) == 1.25
    appeal[50:, 50:] = 30
    assert factors.isolation_factor(appeal) == 1


def test_coloured_grain_is_penalised_and_texture_is_not():
    photo = data.astronaut()
    assert factors.noise_factor(factors.chroma_noise(np.dstack([data.gravel()] * 3))) == 1
    assert factors.noise_factor(factors.chroma_noise(photo)) > 0.9
    assert factors.noise_factor(factors.chroma_noise(noisy(photo, 10))) == 0.5


def test_the_two_models_take_their_own_factors():
    terms = Terms(100, exposure=0.8, isolation=1.25, colourfulness=1.4, colour_contrast=1.2, noise=0.5)
    assert (terms.colourful_model, terms.noise_model) == pytest.approx((140, 60))


def test_the_thesis_score_falls_with_blur():
    pictures = [data.astronaut(), soft(data.astronaut(), 1.5), soft(data.astronaut(), 4)]
    sharp, softer, softest = (measure_terms(Views(each, each)).colourful_model for each in pictures)
    assert sharp > softer > softest


def test_face_sharpness_falls_with_blur_and_shake(face):
    assert 1 >= face_sharpness(face) > face_sharpness(soft(face, 1.5)) > face_sharpness(soft(face, 4)) >= 0
    for smear in (9, 1), (1, 9):
        assert face_sharpness(cv2.blur(face, smear)) < face_sharpness(face) - 0.15


def test_face_sharpness_ignores_how_light_the_face_is(face):
    assert face_sharpness((face * 0.3).astype(np.uint8)) == pytest.approx(face_sharpness(face), abs=0.03)


@pytest.mark.parametrize("grain", [5, 12, 25])
def test_grain_does_not_sharpen_a_face(face, grain):
    assert face_sharpness(noisy(soft(face, 2), grain)) <= face_sharpness(soft(face, 2)) + 0.02


def test_a_blank_face_is_not_sharp():
    assert face_sharpness(np.full((150, 150, 3), 90, np.uint8)) == 0
