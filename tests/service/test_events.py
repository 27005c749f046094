import pytest
from made import photo

from photoplay.service.library import events as workflow

HOME, LISBON, SINTRA = (52.52, 13.40), (38.72, -9.14), (38.80, -9.38)
DAY = 24 * 60  # day 0 is Saturday 18 May 2024, and its minute 0 is 9:00


def shoot(day, count, gps, hour=14, every=6):
    return [photo(day * DAY + (hour - 9) * 60 + n * every, gps=gps) for n in range(count)]


def strays(days, gps=HOME):
    return [one for day in days if day % 3 for one in shoot(day, 1 + day % 2, gps, hour=8 + day % 11)]


def trip(gps=LISBON):
    """Seven days, of which the fourth is for resting."""
    return [one for day in (35, 36, 37, 39, 40, 41) for hour in (10, 18) for one in shoot(day, 6, gps, hour)]


def roll(home=HOME, away=LISBON):
    party, cat = shoot(14, 40, home, hour=20, every=8), shoot(20, 30, home, hour=6, every=0.03)
    return strays([*range(34), *range(43, 80)], home) + party + cat + trip(away)


def found(user):
    return [(event["title"], event["photos"]) for event in user.items("/events")]


def test_a_trip_and_a_party_are_found_among_strays(ada):
    ada.stock(roll())
    assert found(ada) == [("A week in Lisbon", 72), ("A Saturday night in June", 40)]


def test_they_are_found_without_places_too(ada):
    ada.stock(roll(home=None, away=None))
    assert found(ada) == [("A week in June", 72), ("A Saturday night in June", 40)]


def test_the_last_mornings_one_photo_belongs_to_the_event_unless_strays_are_a_habit(ada):
    ada.stock(shoot(35, 12, None) + shoot(36, 6, None) + shoot(37, 1, None, hour=9) + shoot(39, 1, None))
    assert found(ada) == [("A long weekend in June", 19)]
    ada.stock(strays([*range(34), *range(43, 80)], None))
    assert found(ada) == [("A weekend in June", 18)]


def test_the_order_of_arrival_does_not_matter(ada):
    photos = sorted(roll(), key=lambda one: one.time)
    for start in range(0, len(photos), 25):
        ada.stock(photos[start : start + 25])
    assert found(ada) == [("A week in Lisbon", 72), ("A Saturday night in June", 40)]


def test_home_stops_being_named_once_it_is_known(ada):
    ada.stock(shoot(14, 40, HOME, hour=18))
    assert found(ada) == [("An evening in Berlin", 40)]
    ada.stock(strays(range(40, 90)))
    assert found(ada) == [("A Saturday evening in June", 40)]


def test_a_long_holiday_alone_is_not_taken_for_home(ada):
    ada.stock([one for day in range(20) for one in shoot(day, 10, LISBON)])
    assert found(ada) == [("Three weeks in Lisbon", 200)]


def test_two_parties_at_home_are_two_events_and_a_stop_for_fuel_is_none(ada):
    ada.stock(strays(range(10, 70)) + shoot(0, 20, HOME) + shoot(1, 20, HOME) + shoot(5, 2, SINTRA))
    assert [count for _, count in found(ada)] == [20, 20]


def test_a_stray_from_home_does_not_split_a_trip(ada):
    ada.stock(roll() + shoot(36, 1, HOME, hour=23))
    assert found(ada)[0] == ("A week in Lisbon", 73)


def test_what_is_already_shared_is_not_suggested(ada):
    album, _ = ada.stock(trip())
    for shared, events in ((True, 0), (False, 1)):
        ada(f"PATCH /albums/{album}", shared=shared)
        ada.work()
        assert len(found(ada)) == events


def test_undated_photos_go_with_their_album(ada):
    ada.stock([*trip(), photo()])
    assert found(ada) == [("A week in Lisbon", 73)]


def test_corrections_survive_late_photos(ada):
    _, ids = ada.stock(trip())
    ada.stock(shoot(50, 20, LISBON) + shoot(60, 20, LISBON) + shoot(300, 20, SINTRA))
    last, third, second, first = (event["id"] for event in ada.items("/events"))
    later = ada(f"POST /events/{first}/split", photo=ids[36])["id"]
    ada(f"POST /events/{first}/split", 422, photo=ids[0])
    ada("POST /events/merge", ids=[second, third])
    ada(f"PATCH /events/{last}", dismissed=True)

    ada.stock([one for day in (36, 40, 60, 300) for one in shoot(day, 1, LISBON, hour=15)])
    assert [(event["id"], event["photos"]) for event in ada.items("/events")] == [
        (second, 41),
        (later, 37),
        (first, 37),
    ]
    assert [event["photos"] for event in ada.items("/events?view=dismissed")] == [21]


@pytest.mark.parametrize("late", [shoot(2000, 20, LISBON), [photo()]])
def test_new_photos_regroup_only_their_own_weeks(ada, monkeypatch, late):
    ada.stock(roll())
    read, find = [], workflow.find_events
    monkeypatch.setattr(
        workflow, "find_events", lambda seconds, away: read.extend(seconds) or find(seconds, away)
    )
    ada.stock(late)
    assert len(read) == sum(bool(one.time) for one in late)
    assert found(ada)[-2:] == [("A week in Lisbon", 72), ("A Saturday night in June", 40)]
