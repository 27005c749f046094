import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made import face, photo
from PIL import Image
from skimage import data
from subjects import painted

from photoplay.analysis.appeal.score import TYPICAL_DAMAGE, join
from photoplay.analysis.appeal.thesis import Terms, appeal_map
from photoplay.analysis.explaining.pictures import EYES, SMILE, draw_pictures, regions_of
from photoplay.analysis.explaining.words import PICTURES, explain
from photoplay.analysis.picture.views import Views


def scored(detail=80, noise=1, **damage):
    features = photo(0, **{"grainy": TYPICAL_DAMAGE} | damage).features
    return replace(features, appeal=join(0.4, Terms(detail, 1, 1, 1, 1, noise), features.damage))


@pytest.mark.parametrize(
    ("features", "signs"),
    [
        (scored(), [0, 0]),
        (scored(detail=200), [1, 0]),
        (scored(noise=0.5), [-1, 0]),
        (scored(blurred=0.8), [0, -1]),
        (scored(grainy=0), [0, 1]),
    ],
)
def test_each_part_moves_with_its_own_term_and_they_add_up(features, signs):
    why = explain(features)
    first, *rest = [part.points for part in why.parts]
    assert (first, np.sign(rest).tolist()) == (60, signs)
    assert first + sum(rest) == why.appeal == round(100 * features.appeal.overall)


def test_the_words_name_what_is_wrong():
    parts = explain(scored(noise=0.5, blurred=0.8)).parts
    assert "colour noise (×0.50)" in parts[1].words
    assert parts[2].words.startswith("It is blurred.")
    left = face("ann", smile=0.1, eyes_open=0.05, box=(0.1, 0.3, 0.2, 0.2))
    faces = explain(photo(0, face("ben", smile=0.9), left, replace(left, prominent=False)).features).faces
    assert [one.words for one in faces] == [
        "No smile (10%), eyes closed (5% open).",
        "Smiling (90%), eyes open (100% open).",
    ]


def test_the_regions_are_those_that_were_scored():
    regions, appeal = regions_of(data.coffee()), appeal_map(data.coffee()).appeal
    assert len(regions.areas) > 20
    assert appeal == pytest.approx(regions.mean(appeal)[regions.labels])


@pytest.mark.parametrize("name", ["appeal", "saliency"])
def test_a_map_is_brightest_on_the_subject(name):
    picture = painted(at=(0.25, 0.3), size=(400, 300))
    drawn = draw_pictures(Views(picture, picture), [])[name].mean(axis=2)
    assert drawn[150:210, 170:230].mean() > drawn[400:, 500:].mean() + 40


def test_the_bars_are_as_long_as_the_smile_and_the_eyes():
    picture = painted()
    drawn = draw_pictures(Views(picture, picture), [face("ann", smile=0.25, eyes_open=1)])["faces"]
    smile, eyes = ((drawn == colour).all(axis=2).sum() for colour in (SMILE, EYES))
    assert smile / eyes == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (2, 512), (512, 3)])
def test_any_shape_can_be_drawn(shape):
    picture = np.zeros((*shape, 3), np.uint8)
    assert draw_pictures(Views(picture, picture), [face("ann")]).keys() == PICTURES.keys()


def test_the_command_writes_pictures_and_a_page(run, staged, tmp_path):
    (bad := tmp_path / "<b>.jpg").write_text("no picture")
    sources, out = (staged / "astronaut.jpg", staged / "cat-blurred.jpg", bad), tmp_path / "why"
    run("inspect", *sources, "--explain", out)
    astronaut, cat, unread = run("inspect", *sources, "--explain", out, "--json")
    assert astronaut["explanation"]["appeal"] == round(100 * astronaut["appeal"])
    assert astronaut["explanation"]["faces"][0]["words"].startswith("Smiling")
    assert "explanation" not in unread
    files = {Path(path) for one in (astronaut, cat) for path in one["explanation"]["pictures"].values()}
    page = (out / "index.html").read_text()
    assert files == set(out.glob("*.jpg")) == {out / name for name in re.findall(r'src="(.*?)"', page)}
    assert len(files) == 8
    assert not any(Image.open(file).getexif() for file in files)
    assert "It is blurred." in page
    assert "&lt;b&gt;.jpg" in page
