from dataclasses import replace
from datetime import timedelta
from math import inf

import numpy as np
import pytest
from made import photo, written
from messy import CAMERA, PHONE, messy, outing

from photoplay.analysis.origin.clocks import Shift, find_shifts, shifted
from photoplay.analysis.structure.likeness import embeddings_of
from photoplay.service.cameras import parse_shift, shift_text
from photoplay.service.errors import Problem

YEAR = 365 * 86400


def shot_by_both(wrong_by, scenes=8, start=0):
    """Each photo with its camera. The two people shoot a scene within a minute of each other."""
    random, photos = np.random.default_rng(0), []
    for minute in start + np.cumsum(random.uniform(8, 90, scenes)):
        photos.append((photo(minute, scene=f"at {minute}"), PHONE))
        photos.append((photo(minute + random.uniform(-1, 1) + wrong_by / 60, scene=f"at {minute}"), CAMERA))
    return photos


def shifts_of(photos, given=()):
    pictures = [replace(one.metadata, camera=camera) for one, camera in photos]
    return find_shifts(pictures, embeddings_of([one for one, _ in photos]), lambda _: None, given)


@pytest.mark.parametrize("wrong_by", [300, -1500, 3600, -9 * 3600, YEAR, -20 * YEAR])
def test_a_wrong_clock_is_recovered(wrong_by):
    [shift] = shifts_of(shot_by_both(wrong_by))
    assert (shift.camera, shift.seconds) == (CAMERA, pytest.approx(-wrong_by, abs=60))


def test_nothing_changes_in_step_or_on_thin_evidence():
    assert shifts_of(shot_by_both(0)) == shifts_of(shot_by_both(3600, scenes=2)) == []
    one_view = [(photo(20 * n + 600 * (n > 5), scene="stage"), PHONE if n > 5 else CAMERA) for n in range(12)]
    assert shifts_of(one_view) == []


def test_a_clock_that_was_set_between_two_trips_is_moved_for_one():
    first, second = shot_by_both(3600), shot_by_both(0, start=60 * 24 * 60)
    shifts = shifts_of(first + second)
    moved = [
        shifted(replace(one.metadata, camera=camera), shifts).shift != 0 for one, camera in first + second
    ]
    assert moved == [False, True] * 8 + [False] * 16


def test_a_camera_that_the_user_has_set_moves_no_other():
    assert shifts_of(shot_by_both(3600), [Shift(CAMERA, 0, -inf, inf, given=True)]) == []


@pytest.mark.parametrize(
    ("text", "seconds"), [("+1h30m", 5400), ("-365d 2 min", -YEAR - 120), ("0", 0), ("9S", 9)]
)
def test_shifts_are_read_and_written(text, seconds):
    assert parse_shift(text) == parse_shift(shift_text(seconds)) == seconds


@pytest.mark.parametrize("text", ["", "+", "90", "1:30", "1m1h", "99999d"])
def test_an_unclear_shift_is_refused(text):
    with pytest.raises(Problem):
        parse_shift(text)


def test_the_command_shows_a_shift_and_lets_the_user_set_it(run, tmp_path):
    source = written(tmp_path, messy(outing(), wrong_by=timedelta(hours=-2)))
    assert f"Clock of {CAMERA}: 10 photos moved by +2h" in run("story", source).stdout
    pictures = run("inspect", source, "--shift", "canon=+1d", "--shift", "iphone=0", "--json")
    [temple] = [picture for picture in pictures if picture["path"].endswith("temple.JPG")]
    assert (temple["taken_at"], temple["shift"]) == ("2024-05-19T07:46:00", 86400)
    left_alone = run("story", source, "--shift", f"{CAMERA}=0", "--json")["cameras"]
    assert [(camera["shift"], camera["given"]) for camera in left_alone] == [
        (0, True),
        (0, False),
        (0, False),
    ]
    assert f"Name one of: {PHONE}, {CAMERA}" in run("story", source, "--shift", "nikon=1h", status=1).stderr
    assert "+1h30m" in run("story", source, "--shift", "canon=soon", status=2).stderr
