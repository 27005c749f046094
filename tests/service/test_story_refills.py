"""While a person is excluded, no selection picks a photo that may show them."""

from dataclasses import replace

import numpy as np
import pytest
from made import face, noise, photo
from postable_photos import create_story
from skimage import data
from story_factories import create_album, get_photo_ids, reload_story, replace_embedding

from photoplay.analysis.arrays import unit_length
from photoplay.analysis.faces.presence import estimate_human_presence
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.service.stories.uncertain_photos import MIN_HUMAN_PRESENCE

NEXT_MONTH = 30 * 24 * 60  # in minutes


def make_similar_face(person, similarity):
    """Return a face whose encoding has the cosine `similarity` with that of `person`."""
    encoding, offset = face(person).encoding.astype(float), noise(f"offset {similarity}", 128)
    offset = unit_length(offset - offset @ encoding * encoding)
    similar = similarity * encoding + np.sqrt(1 - similarity**2) * offset
    return replace(face(person), encoding=similar.astype(np.float16))


@pytest.fixture(scope="module")
def compute_embedding(model_files):
    network = Network(model_files.content)
    return lambda image: unit_length(read_content(network, np.ascontiguousarray(image)).token)


def exclude_after_drafting(user, candidate):
    """Return a story of two photos, after the exclusion of the person in one. `candidate` has the id 3."""
    album, _ = create_album(user, [photo(0, "ex", scene="table", appeal=1), photo(300, appeal=1), candidate])
    story = user("POST /stories", album=album, length=1)
    for photo_id in {1, 2} - set(get_photo_ids(story)):
        story = user.edit(story, "POST /photos", photo=photo_id)
    assert get_photo_ids(story) == [1, 2]
    user("PATCH /people/1", show="never")
    return reload_story(user, story)


UNCERTAIN_PHOTOS = {
    "another person, who may be hiding them": photo(100, "ann", appeal=0),
    "small face": photo(100, "ann", replace(face("ex"), encoding=None, prominent=False), appeal=0),
    "turned face": photo(100, face("unknown", frontal=0.2), appeal=0),
    "near-threshold face": photo(100, make_similar_face("ex", 0.91), appeal=0),
    "same scene": photo(5, scene="table", appeal=0),
    "same moment": photo(1, appeal=0),
    "undated": photo(None, face("unknown", frontal=0.2), appeal=0),
    "similar face in another month": photo(NEXT_MONTH, make_similar_face("ex", 0.928), appeal=0),
}
SAFE_PHOTOS = {
    "scenery": photo(100, appeal=0),
    "turned face in another month": photo(NEXT_MONTH, face("unknown", frontal=0.2), appeal=0),
    "near-threshold face in another month": photo(NEXT_MONTH, make_similar_face("ex", 0.91), appeal=0),
}


@pytest.mark.parametrize("case", UNCERTAIN_PHOTOS)
def test_the_story_is_shortened_rather_than_refilled_with_an_uncertain_photo(ada, case):
    story = exclude_after_drafting(ada, UNCERTAIN_PHOTOS[case])
    assert (get_photo_ids(story), "1 photo shorter" in story["notice"]) == ([2], True)


@pytest.mark.parametrize("case", SAFE_PHOTOS)
def test_a_safe_photo_is_a_marked_replacement(ada, case):
    story = exclude_after_drafting(ada, SAFE_PHOTOS[case])
    assert {pick["id"]: pick["replacement"] for pick in story["photos"]} == {2: False, 3: True}


def test_a_body_without_a_face_is_uncertain(ada, compute_embedding):
    scenery = np.array([compute_embedding(image) for image in (data.rocket(), data.chelsea())])
    assert (estimate_human_presence(scenery) < MIN_HUMAN_PRESENCE).all()
    candidate = replace_embedding(photo(100, appeal=0), compute_embedding(data.astronaut()[200:]))
    assert get_photo_ids(exclude_after_drafting(ada, candidate)) == [2]


def test_later_selections_omit_an_uncertain_photo_but_the_user_can_add_it(ada):
    story = exclude_after_drafting(ada, UNCERTAIN_PHOTOS["turned face"])
    assert not any(ada("GET /stories/1/photos/2/alternatives").values())
    for request_line, body in (("POST /adjust", {"length": 9}), ("POST /regenerate", {"method": "scalable"})):
        story = ada.edit(story, request_line, **body)
        assert get_photo_ids(story) == [2]
    story = ada.edit(story, "POST /approve")
    second_story = ada("POST /stories", album=story["album"])
    assert (get_photo_ids(second_story), "Left out" in second_story["notice"]) == ([2], True)
    story = ada.edit(ada.edit(story, "POST /photos", photo=3), "POST /regenerate")
    assert {pick["id"]: pick["uncertain"] for pick in story["photos"]} == {3: True, 2: False}


@pytest.mark.parametrize(("name", "expected_ids"), [("sam", [3]), ("Sam’s sister", [2, 3])])
def test_a_name_decides_whether_a_similar_face_is_the_excluded_person(ada, name, expected_ids):
    photos = [
        photo(0, "ex"),
        photo(NEXT_MONTH, make_similar_face("ex", 0.928)),
        photo(NEXT_MONTH + 60),
    ]
    album, _ = create_album(ada, photos)
    ada("PATCH /people/1", name="Sam", show="never")
    ada("PATCH /people/2", name=name)
    assert get_photo_ids(ada("POST /stories", album=album)) == expected_ids


def test_uncertain_photos_leave_with_the_person_and_return_with_them(ada):
    turned_photos = [photo(minute, face(minute, frontal=0.2)) for minute in (100, 200)]
    album, _ = create_album(ada, [photo(0, "ex"), *turned_photos, photo(300)])
    story = ada.edit(ada("POST /stories", album=album), "PATCH /photos/3", pinned=True)
    ada.edit(story, "POST /approve")
    ada("PATCH /people/1", show="never")
    story = reload_story(ada, story)
    assert {pick["id"]: pick["uncertain"] for pick in story["photos"]} == {3: True, 4: False}
    story = ada.edit(story, "POST /photos", photo=2)
    assert get_photo_ids(story) == [2, 3, 4]
    story = ada.edit(story, "POST /undo")
    ada("PATCH /people/1", show="usual")
    story = reload_story(ada, story)
    assert (get_photo_ids(story), story["state"]) == ([1, 2, 3, 4], "approved")


def test_uncertain_photos_of_a_story_without_the_person_are_marked_and_can_be_replaced(ada):
    turned_photos = [photo(minute, face(minute, frontal=0.2)) for minute in (100, 200)]
    album, _ = create_album(ada, [photo(0, "ex"), *turned_photos, photo(300)])
    story = ada.edit(ada("POST /stories", album=album), "PATCH /photos/3", pinned=True)
    story = ada.edit(story, "POST /photos/1/remove")
    ada("PATCH /people/1", show="never")
    story = reload_story(ada, story)
    assert {pick["id"]: pick["uncertain"] for pick in story["photos"]} == {2: True, 3: True, 4: False}
    assert "/replace-uncertain" in ada.client.get("/stories/1").text
    story = ada.edit(story, "POST /replace-uncertain")
    assert get_photo_ids(story) == [3, 4]
    assert get_photo_ids(ada.edit(story, "POST /undo")) == [2, 3, 4]


def test_a_draft_for_an_audience_prefers_photos_that_it_has_not_received(ada, fediverse):
    link = ada.link_by_oauth("mastodon", fediverse)
    story, photo_ids = create_story(ada, [photo(10 * index) for index in range(8)])
    story = ada.edit(story, "POST /adjust", length=3)
    ada.post(story, link)
    ada.work("post")
    second_story = ada("POST /stories", album=story["album"], audience=link, length=5)
    assert set(get_photo_ids(second_story)) == set(photo_ids) - set(get_photo_ids(story))
    assert ada.edit(second_story, "POST /adjust", length=7)["length"] == 7
