from datetime import date

import pytest

from photoplay.analysis.places import Gazetteer, Place
from photoplay.analysis.title import span_of, title_of


@pytest.fixture(scope="module")
def gazetteer(model_files):
    return Gazetteer(model_files.places)


@pytest.mark.parametrize(
    ("position", "town"),
    [
        ((48.8584, 2.2945), "Paris"),  # the Eiffel Tower, nearer to "Paris 16 Passy"
        ((48.8049, 2.1204), "Versailles"),
        ((40.7580, -73.9855), "New York City"),
        ((-33.8568, 151.2153), "Sydney"),
        ((46.0207, 7.7491), "Zermatt"),
    ],
)
def test_a_place_is_what_a_person_would_say(gazetteer, position, town):
    assert gazetteer.place_at(position).town == town


def test_the_open_sea_has_no_name(gazetteer):
    assert gazetteer.places_at([(30, -40)]) == []


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2016-05-21", "2016-05-21", "21 May 2016"),
        ("2016-05-21", "2016-05-22", "21–22 May 2016"),
        ("2016-05-30", "2016-06-02", "30 May – 2 June 2016"),
        ("2016-12-31", "2017-01-01", "31 December 2016 – 1 January 2017"),
    ],
)
def test_dates(first, last, words):
    assert span_of(date.fromisoformat(first), date.fromisoformat(last)) == words


def test_a_title_names_the_main_towns_or_else_the_country():
    def where(*towns):
        return title_of([Place(town, "Italy") for town in towns], [])

    assert where(*["Rome"] * 9, "Fiumicino") == "Rome"
    assert where("Rome", "Rome", "Pisa") == "Rome and Pisa"
    assert where("Rome", "Pisa", "Siena", "Lucca", "Bari") == "Italy"
