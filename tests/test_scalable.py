from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made import face, photo

from benchmarks.made_up import Photographer
from photoplay.analysis.event import read_event
from photoplay.analysis.selection.scalable import Priorities, Tier, order_album
from photoplay.analysis.selection.taste import taste_of
from photoplay.analysis.story import compose_scalable
from photoplay.analysis.structure.hierarchy import find_hierarchy

DAY = 24 * 60


def ordered(photos, **priorities):
    event, by_name = read_event(photos), {one.name: one for one in photos}
    return [
        by_name[one.photo] for one in order_album(event, taste_of(event), Priorities(**priorities)).ranked
    ]


def days(*sizes, appeals=(0.5,) * 9):
    return [
        photo(day * DAY + 20 * n, appeal=appeals[day]) for day, size in enumerate(sizes) for n in range(size)
    ]


def by_day(photos):
    counts = Counter(one.time.day - 18 for one in photos)
    return [counts[day] for day in range(max(counts) + 1)]


def shot_roll(seed, count, undated):
    photos = Photographer(np.random.default_rng(seed), friends=6).shoot(0, count)
    return [
        p.described(replace(p.metadata, time=None)) if n >= count * (1 - undated) else p
        for n, p in enumerate(photos)
    ]


ROLLS = st.builds(shot_roll, st.integers(0, 999), st.integers(1, 160), st.sampled_from([0, 0, 0.3, 1]))
PRIORITIES = st.builds(
    Priorities,
    character_share=st.none() | st.floats(0, 1),
    prominence=st.dictionaries(st.integers(1, 4), st.sampled_from([0, 0.5, 3])),
    draw=st.sampled_from(["size", "relevance"]),
)


@settings(max_examples=40)
@given(ROLLS, PRIORITIES, st.lists(st.integers(1, 170), min_size=2, max_size=4))
def test_any_count_is_met_and_a_longer_story_holds_a_shorter(photos, priorities, lengths):
    event = read_event(photos)
    taste, pictures = taste_of(event), sum(len(shot.takes) for shot in event.shots)
    stories = []
    for length in sorted(lengths):
        picks = compose_scalable(event, taste, order_album(event, taste, priorities), length).picks
        assert len({pick.photo for pick in picks}) == len(picks) == min(length, pictures)
        assert len({pick.shot for pick in picks}) == min(length, len(event.shots))
        assert [pick.shot.number for pick in picks] == sorted(pick.shot.number for pick in picks)
        stories.append({pick.photo for pick in picks})
    assert all(shorter <= longer for shorter, longer in pairwise(stories))


@settings(max_examples=25)
@given(ROLLS)
def test_every_cluster_lies_within_one_above_it(photos):
    levels = find_hierarchy(read_event(photos).shots)
    for level in levels:
        assert set(np.diff(level.time, prepend=0)) <= {0, 1}
        assert len(set(zip(level.similar, level.time, strict=True))) == len(set(level.similar))
    for upper, lower in pairwise(levels):
        assert len(set(zip(lower.time, upper.time, strict=True))) == len(set(lower.time))
        assert len(set(zip(lower.similar, upper.similar, strict=True))) == len(set(lower.similar))
    assert np.bincount(levels[-1].time).max() <= 4


def test_both_ways_of_drawing():
    photos = days(20, 10, 6, appeals=(0.50, 0.51, 0.52))
    photos += [photo(day * DAY + 7 + 20 * n, appeal=0.1) for day in range(3) for n in range(4)]
    by_size, by_relevance = ordered(photos), ordered(photos, draw="relevance")
    assert [one.time.day for one in by_size[:3]] == [18, 19, 20]
    assert by_day(by_size[:14]) == [7, 4, 3]  # of 24, 14 and 10
    assert by_day(by_relevance[:12]) == [4, 4, 4]


def test_the_most_relevant_chapter_is_drawn_from_first():
    order = ordered(days(14, 12, 10, appeals=(0.5, 0.7, 0.6)), draw="relevance")
    assert [one.time.day for one in order[:3]] == [19, 20, 18]


def test_prominence_moves_photos_between_chapters():
    photos = days(12, 12, 12)
    assert by_day(ordered(photos)[:12]) == [4, 4, 4]
    assert by_day(ordered(photos, prominence={2: 2})[:12]) == [3, 6, 3]
    assert by_day(ordered(photos, prominence={2: 0})[:24]) == [12, 0, 12]


def test_the_order_within_a_cluster():
    favourite = photo(0, appeal=0.1)
    favourite = favourite.described(replace(favourite.metadata, rating=5))
    smiling, plain = photo(1, face("ann", smile=0.9)), photo(2, face("ann", smile=0.1))
    view, retake = (photo(3 + n / 10, shot="view", appeal=0.9 - n / 10) for n in range(2))
    blurred = photo(4, appeal=0.95, blurred=0.9)
    photos = [favourite, smiling, plain, view, retake, blurred]
    assert ordered(photos, character_share=0.3) == [favourite, smiling, view, plain, blurred, retake]
    assert ordered(photos, character_share=1)[:3] == [favourite, smiling, plain]


def test_a_scene_is_not_repeated_while_another_is_left():
    alike = [photo(30 * n, scene="lake", appeal=0.8) for n in range(3)]
    other = photo(100, appeal=0.8 - 1e-3)
    event = read_event([*alike, other, photo(101, appeal=0.1)])
    order = order_album(event, taste_of(event), Priorities())
    assert other.name in [one.photo for one in order.ranked[:2]]
    assert order.count(Tier.SPARE_TAKE) == 5


@pytest.mark.parametrize("share", [0, 0.25, 0.75])
def test_the_share_of_the_chosen_characters_holds_at_every_length(share):
    photos = [photo(10 * n, *[["ann"], ["ben"], []][n % 3]) for n in range(150)]
    event = read_event(photos)
    [ben] = event.cast[photos[1]]
    order = ordered(photos, character_share=share, characters=(ben,))
    for length in (8, 20, 32):
        assert abs(sum(photos.index(one) % 3 == 1 for one in order[:length]) - share * length) <= 1
