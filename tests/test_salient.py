import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made import file_bytes, photo
from PIL import Image, ImageEnhance
from skimage import data

from photoplay.analysis.event import read_event
from photoplay.analysis.picture.crop import focus_of, frame_within
from photoplay.analysis.records import Salience
from photoplay.analysis.salience.faults import coarseness
from photoplay.analysis.salience.measure import measure_salience
from photoplay.analysis.salience.saliency import centre_of, saliency_map
from photoplay.analysis.selection.median_cut import median_cut, plane_of
from photoplay.analysis.selection.taste import taste_of
from photoplay.analysis.story import compose


def seen(one, camera=None, rating=None, **salience):
    one = one.described(replace(one.metadata, camera=camera, rating=rating))
    return replace(one, features=replace(one.features, salience=Salience(**salience)))


def picked(photos, length):
    event = read_event(photos)
    return [pick.photo.name for pick in compose(event, taste_of(event), length, method="salient").picks]


def faults(pixels):
    return [name for name, excess in measure_salience(np.asarray(pixels), None).faults.items() if excess > 0]


@pytest.mark.parametrize("odd", ["colour", "brightness", "direction"])
def test_the_odd_one_out_is_the_most_salient(odd):
    picture = np.full((384, 512, 3), 90, np.uint8)
    for x, y in np.mgrid[32:512:64, 32:384:64].reshape(2, -1).T.tolist():
        is_odd = (x, y) == (416, 96)
        across, down = (0, 22) if is_odd and odd == "direction" else (22, 0)
        colour = {"colour": (255, 60, 60), "brightness": (255, 255, 255)}.get(is_odd and odd, (125, 125, 125))
        cv2.line(picture, (x - across, y - down), (x + across, y + down), colour, 8)
    saliency = saliency_map(picture)
    row, column = np.unravel_index(saliency.argmax(), saliency.shape)
    assert (column + 0.5) * 16 == pytest.approx(416, abs=24)
    assert (row + 0.5) * 16 == pytest.approx(96, abs=24)


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (500, 3), (300, 400)])
def test_nothing_stands_out_of_a_plain_wall(shape):
    wall = np.full((*shape, 3), (200, 30, 30), np.uint8)
    assert measure_salience(wall, None).index < 1
    assert centre_of(saliency_map(wall)) == pytest.approx((0.5, 0.5), abs=0.01)


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee"])
def test_the_committees_tell_faults(name):
    picture = Image.fromarray(getattr(data, name)())
    assert faults(picture) == []
    assert faults(cv2.GaussianBlur(np.asarray(picture), (0, 0), 4)) == ["blur"]
    assert "exposure" in faults(ImageEnhance.Contrast(picture).enhance(0.25))
    assert "exposure" in faults(ImageEnhance.Brightness(picture).enhance(0.15))


def test_compression_is_read_from_the_table():
    def too_coarse(kind, quality):
        image = Image.open(io.BytesIO(file_bytes(data.chelsea(), kind=kind, quality=quality)))
        return Salience(coarseness=coarseness(image)).faults["compression"] > 0

    assert [too_coarse("JPEG", quality) for quality in (95, 77, 75, 20)] == [False, False, True, True]
    assert not too_coarse("WEBP", 20)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 3), st.integers(1, 9)), min_size=1), st.data())
def test_the_cut_gives_the_count_and_loses_no_point(rows, data):
    rows, count = np.array(rows), data.draw(st.integers(1, 30))
    groups = median_cut(rows[:, :2].astype(float), rows[:, 2], count)
    assert len(groups) == min(count, len(rows))
    assert sorted(np.concatenate(groups)) == list(range(len(rows)))


def test_the_busiest_camera_lies_between_the_others():
    cameras = ["few"] + ["most"] * 5 + ["some"] * 3
    shots = read_event([seen(photo(10 * n), camera) for n, camera in enumerate(cameras)]).shots
    step = 2 * 40 * 60 / 4
    assert dict(zip(cameras, plane_of(shots, 4)[:, 1] / step, strict=True)) == {
        "few": 1,
        "most": 2,
        "some": 3,
    }


def test_two_cameras_at_once_both_get_a_photo():
    photos = [seen(photo(n, name=f"{c}{n}"), c, index=50 * (c == "a") + n) for n in range(6) for c in "ab"]
    assert sorted(picked(photos, 2)) == ["a5", "b5"]


def test_each_part_gives_its_most_salient_sound_photo():
    photos = [
        seen(photo(0, name="dull"), index=10),
        seen(photo(1, name="striking"), index=60),
        seen(photo(2, name="blurred"), index=200, blur=2),
        seen(photo(3, name="compressed"), index=200, coarseness=20),
        seen(photo(100, name="view"), index=60),
        seen(photo(101, "ann", name="portrait"), index=40),
        seen(photo(102, name="backlit"), index=200, exposure=1),
    ]
    assert picked(photos, 2) == ["striking", "portrait"]
    assert picked(photos, 5) == ["dull", "striking", "view", "portrait", "backlit"]
    assert picked([*photos[:-1], seen(photos[-1], rating=5, exposure=1)], 2) == ["striking", "backlit"]


def test_a_fault_of_the_whole_event_excludes_nothing():
    photos = [seen(photo(n, name=f"night {n}"), index=50 + n, exposure=1 + n) for n in range(4)]
    assert picked([*photos, seen(photo(4, name="foyer"), index=5)], 1) == ["night 3"]


def test_a_crop_without_faces_follows_the_saliency():
    features = seen(photo(0, size=(900, 1800)), centre=(0.5, 0.7)).features
    assert frame_within(features, 1, 2) == pytest.approx((0, 0.45, 1, 0.5))
    assert focus_of(features) == pytest.approx((0.5, 0.7))


def test_the_command(run, staged):
    story = run("story", staged, "--method", "salient", "-n", 5, "--json")
    assert len({pick["shot"] for pick in story["photos"]}) == 5
    assert [pick["path"] for pick in story["photos"] if "blurred" in pick["path"]] == []
    assert all("draws the eye" in pick["reason"].lower() for pick in story["photos"])
