from dataclasses import replace
from datetime import datetime

import pytest
from made import face, photo

from photoplay.analysis import clustering
from photoplay.analysis.event import read_event
from photoplay.analysis.records import Metadata
from photoplay.analysis.structure import likeness
from photoplay.analysis.structure.acts import find_acts
from photoplay.analysis.structure.timeline import timeline_of


def takes(photos):
    return [list(shot.takes) for shot in read_event(photos).shots]


def copy_of(original, minutes=None, **changes):
    other = photo(minutes, **changes)
    return replace(
        other, features=replace(other.features, look=original.features.look, faces=original.features.faces)
    )


def test_retakes_are_one_shot_with_the_best_first():
    dull, other, fine = photo(0, shot="a"), photo(0.1), photo(0.2, shot="a", appeal=0.8)
    assert takes([dull, other, fine]) == [[other], [fine, dull]]


@pytest.mark.parametrize("defect", ["blurred", "dark", "overexposed", "grainy"])
def test_defects_decide_before_appeal_and_smiles(defect):
    spoiled = photo(0, face("ann", smile=1), shot="a", appeal=1, **{defect: 0.4})
    sound = photo(0.1, face("ann", smile=0), shot="a", appeal=0.2)
    assert takes([spoiled, sound]) == [[sound, spoiled]]


def test_open_eyes_decide_between_sound_takes():
    blink, good = photo(0, face("ann", eyes_open=0), shot="a"), photo(0.1, face("ann"), shot="a")
    assert takes([blink, good]) == [[good, blink]]


def test_the_same_view_hours_later_is_another_shot_but_a_copy_is_not():
    first, later = photo(0, shot="a"), photo(300, shot="a")
    resent = copy_of(first, 5000, size=(1280, 960))
    assert takes([first, later, resent]) == [[first, resent], [later]]


def test_different_guests_before_one_wall_are_different_shots():
    assert len(takes([photo(0, "ann", shot="wall"), photo(0.2, "bob", shot="wall")])) == 2


def test_scenes_need_likeness_and_nearness_in_time():
    photos = [photo(0, scene="beach"), photo(1), photo(2, scene="beach"), photo(900, scene="beach")]
    assert [shot.scene for shot in read_event(photos).shots] == [1, 2, 1, 3]


def test_acts_are_cut_at_the_longest_pauses():
    shots = read_event([photo(minutes) for minutes in (0, 1, 2, 60, 61, 62, 500, 501)]).shots
    assert find_acts(shots, 5).tolist() == [0, 0, 0, 0, 0, 0, 1, 1]
    assert find_acts(shots, 8).tolist() == [0, 0, 0, 1, 1, 1, 2, 2]


def test_undated_photos_keep_their_order_and_are_cut_where_they_change():
    photos = [photo(scene=scene) for scene in ["park"] * 4 + ["dinner"] * 6]
    shots = read_event(photos).shots
    assert [shot.best for shot in shots] == photos
    assert find_acts(shots, 5).tolist() == [0] * 4 + [1] * 6


def test_an_undated_photo_follows_its_scene():
    beach, dinner, stray = photo(0, scene="beach"), photo(600), photo(scene="beach")
    assert takes([stray, dinner, beach]) == [[beach], [stray], [dinner]]


def test_a_flight_west_keeps_its_order_and_a_camera_without_offset_fits_in():
    def taken(text):
        made = photo()
        return replace(made, features=replace(made.features, metadata=Metadata(datetime.fromisoformat(text))))

    photos = [taken(t) for t in ("2024-05-18T18:00+09:00", "2024-05-18T10:00-07:00", "2024-05-18T10:30")]
    assert list(timeline_of(photos[::-1])) == photos


def test_a_photo_in_both_event_and_context_counts_once():
    ann = photo(0, "ann")
    event = read_event(
        [ann, photo(10)], [ann, copy_of(ann, size=(1080, 810)), photo(None), photo(None, "ann")]
    )
    assert (event.collection.appearances[1], event.context.appearances[1]) == (1, 1)
    assert (event.collection.face_ratio, event.context.face_ratio) == (0.5, 0.5)


def test_a_crowd_is_grouped_like_a_small_event(monkeypatch):
    """Its copies are found however far apart they lie, and its people across the parts."""
    photos = [photo(None, f"guest {n % 7}", scene=f"room {n // 3}") for n in range(900)]
    photos += [copy_of(original) for original in photos[:400]]

    def groups():
        event = read_event(photos)
        return [(shot.scene, shot.takes) for shot in event.shots], event.collection

    expected = groups()
    for module in clustering, likeness:
        monkeypatch.setattr(module, "CROWD", 300)
        monkeypatch.setattr(module, "BLOCK", 32)
    assert groups() == expected
    assert (len(expected[0]), len(expected[1].appearances)) == (900, 7)
    assert {(n, n + 900) for n in range(400)} <= {(p.first, p.second) for p in likeness.close_pairs(photos)}
