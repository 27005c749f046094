import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import photo
from scipy.ndimage import gaussian_filter
from subjects import BLUE, GREY, RED, finder, painted, photos, studio_of, view

from photoplay.analysis.composition.features import composition_features
from photoplay.analysis.composition.framing import best_crop
from photoplay.analysis.composition.patches import find_patches
from photoplay.analysis.composition.subject import view_of
from photoplay.analysis.composition.templates import template_values


def features(picture):
    """By the thesis's numbers."""
    values = composition_features(find_patches(picture), picture.shape[1] / picture.shape[0])
    assert values.shape == (55,)
    assert np.isfinite(values).all()
    return dict(enumerate(values, start=1))


def test_simplicity_counts_regions_and_accents():
    plain = np.full((150, 200, 3), GREY, np.uint8)
    assert [features(plain)[n] for n in (1, 2, 3, 4)] == [1, 1, 0, 0]
    plain[20:50, 20:50] = BLUE
    assert features(plain)[3] >= 1
    assert features(plain)[4] == pytest.approx(features(plain)[6] / 1.25)
    assert features(np.zeros((1, 1, 3), np.uint8))[1] == 1


def test_a_subject_on_a_power_point_scores_higher():
    on, off = (features(painted(at=at)) for at in ((1 / 3, 1 / 3), (0.12, 0.85)))
    assert on[38] > 2 * off[38]
    assert on[38] == pytest.approx(on[16] / on[2])


def test_a_template_is_its_lines_blurred():
    lines = np.zeros((600, 900))
    lines[:, [300, 600]] += 1
    lines[[200, 400]] += 1
    blurred = gaussian_filter(lines, 45, mode="reflect") * 45 * np.sqrt(2 * np.pi)
    points = np.random.default_rng(0).uniform(0.2, 0.8, (50, 2))
    expected = blurred[(points[:, 1] * 600).astype(int), (points[:, 0] * 900).astype(int)]
    assert template_values(points, 1.5)[:, 4] == pytest.approx(expected, abs=0.03)


def test_a_golden_triangle_has_a_right_angle():
    foot = np.array([[4 / 5, 4 / 5]])  # of the perpendicular from the top right corner, in a frame of 2 by 1
    assert template_values(foot, 2)[0, 10:14] == pytest.approx([1, 1, 0, 2], abs=1e-6)


@pytest.mark.parametrize("x", [0.1, 0.9])
def test_a_crop_follows_the_subject(x):
    one = photo()
    left, _, width, _ = best_crop(
        studio_of([one], {one.name: view(GREY, RED, (x, 0.5))}).subject(one.name), 1
    )
    assert left < x - 0.05
    assert x + 0.05 < left + width


def test_the_sides_are_not_cut_where_both_hold_something():
    one, picture = photo(), np.hstack([painted(at=(x, 0.5), size=(100, 150)) for x in (0.2, 0.8)])
    assert best_crop(studio_of([one], {one.name: view_of(picture, finder())}).subject(one.name), 1) is None


@given(photos(), st.floats(0.4, 2.5))
def test_a_crop_has_its_shape_and_every_face(one, aspect):
    subject = studio_of([one]).subject(one.name)
    if not (crop := best_crop(subject, aspect)):
        assert one.features.faces or aspect < subject.aspect
        return
    x, y, width, height = crop
    assert width / height * subject.aspect == pytest.approx(aspect)
    assert min(x, y) >= 0
    assert max(x + width, y + height) <= 1 + 1e-6
    for left, top, across, down in (face.box for face in one.features.faces):
        assert min(left - x, top - y, x + width - left - across, y + height - top - down) >= -1e-5
