"""Words, dates and the order of results, without a library."""

from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photoplay.analysis.search.dates import Calendar
from photoplay.analysis.search.ranking import fused, spread_in_time
from photoplay.storage.words import folded

FRIDAY = Calendar(date(2025, 8, 15))
DAY = 86400


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("2024", "1 January – 31 December 2024"),
        ("may 2024", "1–31 May 2024"),
        ("2024-02", "1–29 February 2024"),
        ("2024-05-18", "18 May 2024"),
        ("18.5.2024", "18 May 2024"),
        ("5/18/2024", "18 May 2024"),
        ("may 18th 2024", "18 May 2024"),
        ("18th of sept 2024", "18 September 2024"),
        ("2024年5月", "1–31 May 2024"),
        ("1990s", "1 January 1990 – 31 December 1999"),
        ("may", "1 May – 31 May, any year"),
        ("new year’s eve", "31 December, any year"),
        ("winter 2023", "1 December 2023 – 29 February 2024"),
        ("yesterday", "14 August 2025"),
        ("last weekend", "9–10 August 2025"),
        ("last week", "4–10 August 2025"),
        ("this month", "1–31 August 2025"),
        ("last year", "1 January – 31 December 2024"),
        ("two years ago", "1 January – 31 December 2023"),
        ("last 3 days", "13–15 August 2025"),
        ("past year", "16 August 2024 – 15 August 2025"),
        ("this summer", "1 June – 31 August 2025"),
        ("last summer", "1 June – 31 August 2024"),
        ("last spring", "1 March – 31 May 2025"),
        ("last christmas", "24–26 December 2024"),
        ("may last year", "1–31 May 2024"),
        ("2020-2022", "1 January 2020 – 31 December 2022"),
        ("2024-05-18..2024-06-02", "18 May – 2 June 2024"),
        ("2024-06-02 to 2024-05-18", "18 May – 2 June 2024"),
        ("3–5 may 2024", "3–5 May 2024"),
        ("may 3-5 2024", "3–5 May 2024"),
        ("november to february 2024", "1 November 2023 – 29 February 2024"),
        ("november to february", "1 November – 29 February, any year"),
        ("between 2020 and 2021", "1 January 2020 – 31 December 2021"),
        ("before 2020", "until 31 December 2019"),
        ("since march", "since 1 March 2025"),
        *(
            (text, "None")
            for text in ("2024-02-30", "2024-13", "12", "3-5", "last", "", "mayo", "ann to ben")
        ),
    ],
)
def test_dates_are_read_as_people_type_them(typed, meaning):
    assert str(FRIDAY.read(typed)) == meaning


def test_the_seasons_are_those_of_the_hemisphere():
    assert str(Calendar(FRIDAY.today, south=True).read("last summer")) == "1 December 2024 – 28 February 2025"


def test_days_hold_from_midnight_to_midnight_and_never_the_undated():
    times = ["1965-12-01T00:00", "2024-02-29T23:59", "2024-03-01T00:00", "2023-11-30T23:59"]
    seconds = np.array([*(datetime.fromisoformat(t).replace(tzinfo=UTC).timestamp() for t in times), np.nan])
    assert FRIDAY.read("winter").hold(seconds).tolist() == [True, True, False, False, False]
    assert FRIDAY.read("since 2024-03").hold(seconds).tolist() == [False, False, True, False, False]


PARTS = "last this 2024 1800 may 31 0 999 years ago to - .. since before winter between and 2月 29 feb"


@given(st.lists(st.sampled_from(PARTS.split()) | st.text(max_size=3), max_size=6))
def test_any_text_is_days_in_order_or_none(parts):
    days = FRIDAY.read(" ".join(parts))
    assert days is None or (days.first <= days.last and str(days) and len(days.hold(np.zeros(1))) == 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Chloé", "CHLOE\u0301"),
        ("Łódź", "lodz"),
        ("Straße", "strasse"),
        ("Αθήνα", "ΑΘΗΝΑ"),
        ("ｶﾞ", "ガ"),
        ("❤️", "❤"),
    ],
)
def test_spellings_of_one_word_are_equal(one, other):
    assert folded(one) == folded(other) != ""


def test_marks_that_are_spelling_stay():
    assert folded("दिल्ली") == "दिल्ली"
    assert folded("ガ") != folded("カ")


@given(st.text())
def test_folded_text_has_no_syntax(text):
    assert all(char.isalnum() or char == " " for char in folded(text) if char.isascii())


def test_the_score_is_equation_9_2():
    relevance, appeal = np.array([6.0, 10, 20]), np.array([0.9, 0.5, 0.1])
    assert fused(relevance, appeal, 0) == pytest.approx([0.3, 0.5, 1])
    assert fused(relevance, appeal, 1) == pytest.approx([1, 0.5, 0])
    assert fused(relevance, appeal, 0.5) == pytest.approx([0.545**0.5, 0.5, 0.5**0.5])
    assert fused(np.ones(3), appeal, 0.5).argsort().tolist() == [2, 1, 0]


def test_a_sample_gives_quiet_days_their_say_and_takes_the_best():
    seconds = np.concatenate([np.arange(900.0), DAY * np.arange(1, 31), [np.nan] * 50])
    scores = np.arange(len(seconds)) % 2.0
    sample = spread_in_time(seconds, scores, 20)
    assert len(set(sample)) == 20
    assert 8 <= np.sum(seconds[sample] >= DAY) <= 10
    assert np.isnan(seconds[sample]).any()
    assert scores[sample].all()
