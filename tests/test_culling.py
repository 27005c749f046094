from dataclasses import replace

import numpy as np
import pytest
from made import face, photo
from PIL import Image

from photoplay.analysis.culling.faces import SIDE, face_strip
from photoplay.analysis.culling.files import cull
from photoplay.analysis.culling.retakes import narrowed
from photoplay.analysis.event import read_event


def judged(*photos, documents=()):
    """In the order given."""
    groups = cull(narrowed(read_event(photos, with_rejected=True)), photos, documents)
    found = {one.photo.name: one for group in groups for one in group.files}
    assert len(found) == sum(len(group.files) for group in groups) == len(photos) + len(documents)
    return [found[one.name] for one in (*photos, *documents)]


def verdicts(*photos, **more):
    return " ".join(one.verdict for one in judged(*photos, **more))


def said(one, **metadata):
    return one.described(replace(one.metadata, **metadata))


def take(number, *faces, **more):
    return photo(number / 10, *faces, shot="one", **more)


def copy_of(one, name, size=(4000, 3000), damage=None, **metadata):
    features = replace(one.features, width=size[0], height=size[1], damage=damage or one.features.damage)
    return said(replace(one, name=name, digest=name, features=features), **metadata)


def test_the_best_take_is_kept_a_sound_one_is_spare_and_a_spoiled_one_rejected():
    best, spare, blurred = judged(take(0, appeal=0.8), take(1), take(2, appeal=0.9, blurred=0.55))
    assert [one.verdict for one in (best, spare, blurred)] == ["keep", "spare", "reject"]
    assert "of 3 takes" in best.reason
    assert blurred.reason.startswith("Blurred")
    assert spare.instead.name == blurred.instead.name == best.photo.name


@pytest.mark.parametrize(
    ("damage", "verdict"),
    [
        ({"blurred": 0.55}, "keep"),
        ({"blurred": 0.8}, "reject"),
        ({"dark": 0.8}, "keep"),
        ({"dark": 1}, "reject"),
        ({"grainy": 1}, "keep"),
    ],
)
def test_an_only_take_is_rejected_only_when_hopeless(damage, verdict):
    assert verdicts(photo(0, **damage)) == verdict


def test_a_defect_that_most_shots_of_a_day_share_is_its_look():
    concert = [photo(600 + n * 20, dark=0.95) for n in range(5)]
    days = [photo(day * 1440 + n * 20) for day in (1, 2) for n in range(5)]
    found = judged(*concert, *days, photo(2000, dark=0.95), photo(800, dark=0.95, blurred=0.9))
    assert [one.verdict for one in found] == ["keep"] * 15 + ["reject"] * 2
    assert "like most photos" in found[0].reason
    assert found[-1].reason == "Far too blurred."


def test_like_pictures_that_are_framed_differently_are_both_kept():
    first, other = take(0), photo(0.05)
    look = replace(other.features.look, embedding=first.features.look.embedding)
    other = replace(other, features=replace(other.features, look=look))
    assert len(read_event([first, other]).shots) == 1
    assert verdicts(first, other) == "keep keep"


def test_the_users_marks_rule():
    starred, rejected = said(take(0, blurred=0.9), rating=1), said(take(1, appeal=0.9), rating=-1)
    assert verdicts(starred, rejected, take(2)) == "keep reject spare"
    assert verdicts(rejected, take(2, blurred=0.55)) == "reject keep"
    assert verdicts(said(take(0), rating=5), said(take(1), rating=2)) == "keep keep"


def test_a_star_that_every_photo_has_decides_nothing():
    imported = [said(photo(20 * n + 20), rating=1) for n in range(10)]
    takes = [said(take(0), rating=1), said(take(1, blurred=0.6), rating=1)]
    assert verdicts(*takes, *imported).startswith("keep reject keep")
    assert verdicts(*takes, *imported, photo(500)).startswith("keep keep keep")


def test_blinks():
    def pair(number, eyes_open, **more):
        return take(number, "ann", face("ben", eyes_open=eyes_open, box=(0.1, 0.3, 0.2, 0.2)), **more)

    assert verdicts(pair(0, 1), pair(1, 0.05), pair(2, 0.4)) == "keep reject spare"
    assert verdicts(pair(0, 0.05)) == "keep"
    assert verdicts(pair(0, 0.05), pair(1, 1, blurred=0.3)) == "keep keep"
    assert verdicts(take(0, "ann", appeal=0.9), pair(1, 0.05), photo(90, "ben")) == "keep spare keep"


def test_someones_only_photo_is_kept_unless_the_user_rejected_it():
    only = photo(0, "gran", blurred=0.9)
    assert verdicts(only, photo(50, "ann"), photo(90, "ann", blurred=0.9)) == "keep keep reject"
    assert verdicts(only, photo(50, "gran", blurred=0.7)) == "reject keep"
    assert verdicts(said(only, rating=-1)) == "reject"
    assert verdicts(take(0, "ann"), take(1, "ann", "gran", blurred=0.6)) == "keep keep"


def test_a_face_that_blur_has_made_strange_saves_no_take():
    assert verdicts(take(0, "ann"), take(1, face("smear", sharpness=0.1), blurred=0.8)) == "keep reject"


def test_raw_files_and_originals_share_their_pictures_verdict_and_other_copies_are_spare():
    jpeg = said(take(0, name="a.jpg"), camera="Canon", stem="a")
    raw, twin = copy_of(jpeg, "a.cr2", is_raw=True), replace(jpeg, name="backup/a.jpg")
    small = copy_of(jpeg, "sent.jpg", (800, 600), camera=None, time=None)
    found = judged(jpeg, raw, twin, small)
    assert [one.verdict for one in found] == ["keep", "keep", "spare", "spare"]
    assert [one.copy_of for one in found] == [None, jpeg, jpeg, jpeg]
    assert verdicts(jpeg, copy_of(jpeg, "a-edited.jpg", (3000, 3000), is_edit=True)) == "keep keep"
    assert verdicts(jpeg, raw, said(take(1, appeal=0.9), camera="Canon")) == "spare spare keep"


def test_a_dark_raw_file_and_an_edit_are_not_hopeless():
    dark = said(photo(0, name="a.jpg", dark=1), camera="Canon")
    assert verdicts(dark, copy_of(dark, "a.cr2", is_raw=True)) == "keep keep"
    assert verdicts(said(photo(0, blurred=1), is_edit=True)) == "keep"


def test_rejecting_one_copy_never_rejects_the_last_unless_it_is_the_raw_file():
    jpeg = said(take(0, name="a.jpg"), camera="Canon")
    raw, twin = copy_of(jpeg, "a.cr2", is_raw=True), replace(jpeg, name="backup/a.jpg")
    assert verdicts(said(jpeg, rating=-1), twin) == "reject keep"
    assert verdicts(jpeg, said(twin, rating=-1)) == "keep reject"
    assert verdicts(said(jpeg, rating=-1), raw) == "reject keep"
    assert verdicts(jpeg, said(raw, rating=-1)) == "reject reject"


def test_documents_are_kept_however_they_look():
    page = photo(0, blurred=1)
    page = replace(page, features=replace(page.features, kind="document"))
    assert verdicts(documents=[page, replace(page, name=f"copy of {page.name}")]) == "keep spare"


def test_faces_are_enlarged_from_left_to_right_even_at_the_edge():
    pixels = np.zeros((300, 400, 3), np.uint8)
    pixels[:80, :80], pixels[-80:, -80:] = (255, 0, 0), (0, 0, 255)
    features = photo(0, face("a", box=(0.9, 0.9, 0.1, 0.1)), face("b", box=(0, 0, 0.1, 0.1))).features
    strip = np.asarray(face_strip(Image.fromarray(pixels), features))
    assert strip.shape == (SIDE, 2 * SIDE, 3)
    assert (strip[:, :SIDE] == (255, 0, 0)).all()
    assert (strip[:, SIDE:] == (0, 0, 255)).all()
