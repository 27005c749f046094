import random

import pytest
from made import face, photo

from photoplay.analysis.event import read_event
from photoplay.analysis.selection.taste import taste_of
from photoplay.analysis.story import compose

DAY = 24 * 60


def picks(photos, length, shared=()):
    event = read_event(photos, shared)
    return compose(event, taste_of(event), length).picks


def chosen(photos, length, shared=()):
    return [pick.photo for pick in picks(photos, length, shared)]


def random_event(seed):
    """Days of very different sizes, some with only people photos and some with none."""
    dice, photos = random.Random(seed), []
    for day in range(dice.randint(1, 7)):
        people_share = dice.choice([0, 0.3, 0.7, 1])
        for shot in range(dice.choice([1, 2, 15, 40])):
            minutes = day * DAY + dice.uniform(0, 700)
            people = (
                dice.sample("abcdefghijklmnopqrstuvwxyz", dice.randint(1, 3))
                if dice.random() < people_share
                else []
            )
            for take in range(dice.choice([1, 1, 3])):
                photos.append(
                    photo(minutes + take / 10, *people, shot=(seed, day, shot), appeal=dice.random())
                )
    return photos


@pytest.mark.parametrize("seed", range(40))
def test_promises_hold_for_any_event(seed):
    photos, length = random_event(seed), random.Random(seed).choice([8, 12, 20])
    event = read_event(photos)
    story = compose(event, taste_of(event), length).picks
    length = min(length, len(event.shots))

    assert len({pick.shot for pick in story}) == len(story) == length
    assert [pick.photo.time for pick in story] == sorted(pick.photo.time for pick in story)
    assert [pick.act for pick in story] == sorted(pick.act for pick in story)
    days = {p.time.date() for p in photos}
    assert {pick.photo.time.date() for pick in story} == days
    assert not {other for pick in story for other in pick.alternatives} & {pick.photo for pick in story}

    def fewest_and_most(wanted):
        shots = [shot.best for shot in event.shots if bool(shot.best.features.faces) == wanted]
        return len(days - {p.time.date() for p in photos if bool(p.features.faces) != wanted}), len(shots)

    (need_people, people), (need_others, others) = fewest_and_most(True), fewest_and_most(False)
    possible = min(
        max(length * event.collection.face_ratio, need_people, length - others), people, length - need_others
    )
    assert abs(sum(bool(pick.photo.features.faces) for pick in story) - possible) <= 1

    shuffled = random.Random(seed).sample(photos, len(photos))
    assert chosen(shuffled, length) == [pick.photo for pick in story]


def test_the_face_ratio_is_halfway_between_the_event_and_the_context():
    photos = [photo(n * 7, *["ann"] * (n % 5 == 0)) for n in range(100)]
    story = chosen(photos, 10, [photo(None, "bob") for _ in range(10)])
    assert sum(bool(p.features.faces) for p in story) == 6


def test_someone_seen_once_and_often_shared_is_in_the_story():
    gran = photo(33, face("gran", smile=0), appeal=0.1)
    photos = [
        gran,
        *(photo(n * 5, f"guest {n % 8}", appeal=0.7) for n in range(40)),
        *(photo(n * 5 + 2) for n in range(40)),
    ]
    assert gran not in chosen(photos, 8)
    [pick] = [p for p in picks(photos, 8, [photo(None, "gran") for _ in range(9)]) if p.photo is gran]
    assert "someone from 9 of your shared photos" in pick.reason.lower()


def test_a_character_may_claim_a_spare_take():
    best, spare = photo(0, "ann", shot="a", appeal=0.9), photo(0.1, "ann", "gran", shot="a", appeal=0.3)
    assert chosen([best, spare], 1) == [best]
    [pick] = picks([best, spare], 1, [photo(None, "gran") for _ in range(5)])
    assert (pick.photo, pick.alternatives) == (spare, [best])


@pytest.mark.parametrize("flaw", [{"eyes_open": 0.1}, {"sharpness": 0.1}])
def test_only_someone_who_is_shared_is_worth_a_flawed_face(flaw):
    poor = [photo(n * 50 + 3, face("uncle", **flaw), appeal=0.9) for n in range(2)]
    photos = poor + [photo(n * 9, "ann") for n in range(12)]
    assert not set(poor) & set(chosen(photos, 4))
    assert len(set(poor) & set(chosen(photos, 4, [photo(None, "uncle") for _ in range(3)]))) == 1


def test_a_mild_defect_counts_only_beside_photos_without_it():
    hazy = photo(4, appeal=1, flat=0.3)
    assert hazy not in chosen([hazy, *(photo(n * 9) for n in range(6))], 3)
    assert hazy in chosen([hazy, *(photo(n * 9, flat=0.25) for n in range(6))], 3)


def test_one_people_photo_too_many_is_better_than_a_repeat():
    beach = [photo(n * 30, scene="beach") for n in range(12)]
    people = [photo(n * 30 + 9, "ann") for n in range(4)]
    assert len(set(chosen(beach + people, 4)) & set(people)) == 2
    assert len(set(chosen([photo(n * 30) for n in range(12)] + people, 4)) & set(people)) == 1


def test_acts_get_slots_by_their_size():
    photos = [photo(n) for n in range(40)] + [photo(600 + n, appeal=0.9) for n in range(10)]
    assert [pick.act for pick in picks(photos, 5)] == [1, 1, 1, 1, 2]


def test_a_scene_is_shown_twice_only_when_no_other_is_left():
    beach = [photo(n / 2, scene="beach", appeal=0.9) for n in range(6)]
    others = [photo(4, appeal=0.3), photo(5, appeal=0.3)]
    assert set(others) < set(chosen(beach + others, 3))
    assert len(chosen(beach + others, 6)) == 6


def test_a_moment_photographed_often_beats_a_prettier_stray():
    cake = [photo(n / 10, shot="cake", appeal=0.5, blurred=0.3 * n) for n in range(3)]
    [pick] = picks([*cake, photo(20, appeal=0.6)], 1)
    assert pick.photo is cake[0]
    assert pick.reason.startswith("The sharpest of 3 takes")
    assert pick.alternatives[0] is cake[1]


def test_a_spoiled_photo_is_a_last_resort_and_says_so():
    spoiled, sound = photo(DAY, appeal=1, blurred=0.7), [photo(n * 9, appeal=0.2) for n in range(3)]
    assert chosen([spoiled, *sound], 3) == sound
    assert picks([spoiled, *sound], 4)[-1].reason.startswith("Blurred, but")


def test_an_event_that_is_dark_throughout_is_not_thrown_out():
    stage = [photo(n * 9, appeal=0.9, dark=0.6) for n in range(8)]
    assert set(chosen([*stage, photo(30, appeal=0.2), photo(40, appeal=0.2)], 2)) < set(stage)
