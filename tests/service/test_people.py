"""People outlive their photos, are deleted only by the user, and can be merged and unmerged."""

from dataclasses import replace

import numpy as np
import pytest
from made import face, noise, photo

from photoplay.analysis.arrays import unit_length
from photoplay.analysis.faces.people import SAME_PERSON
from photoplay.service.library.grouping import recount_people_in, vectors


def create_people(user, *names):
    """Return the ids of one new person for each of `names`, each with two photos."""
    person_ids = []
    for name in names:
        _, photo_ids = user.stock([photo(0, name), photo(30, name)])
        person_ids.append(get_person_id(user, photo_ids[0]))
    return person_ids


def get_person_id(user, photo_id):
    return user(f"GET /photos/{photo_id}")["faces"][0]["person"]


def get_state(user):
    return {
        person["id"]: (person, user.items(f"/people/{person['id']}/faces"))
        for person in user.items("/people")
    }


def count_rows(user, table):
    return user.library.site._database.table(table).count


def create_face(offset):
    """Return a face of one person, whose encoding deviates from the others' in proportion to `offset`."""
    encoding = unit_length(unit_length(noise("ann", 128)) + offset * unit_length(noise("pose", 128)))
    return replace(face("ann"), encoding=encoding.astype(np.float16))


@pytest.mark.parametrize("settings", [{"name": "Ann"}, {"show": "never"}, {"show": "less"}, {"role": "me"}])
def test_person_with_settings_outlives_their_album(ada, settings):
    album, photo_ids = ada.stock([photo(0, "ann", "stranger"), photo(30, "ann")])
    person = ada(f"PATCH /people/{get_person_id(ada, photo_ids[1])}", **settings)
    ada(f"DELETE /albums/{album}")
    assert ada.items("/people") == [person | {"photos": 0, "portrait": None}]
    assert (count_rows(ada, "face_groups"), count_rows(ada, "portraits")) == (1, 0)
    assert "Delete person" in ada.client.get(f"/people/{person['id']}").text
    for path in ("/people", "/settings"):
        assert ada.client.get(path).status_code == 200

    _, [photo_id] = ada.stock([photo(60, create_face(0.25))])
    assert get_person_id(ada, photo_id) == person["id"]
    assert ada(f"GET /photos/{photo_id}")["barred"] == (person["show"] == "never")
    assert ada(f"GET /people/{person['id']}")["photos"] == 1


def test_exclusion_holds_for_a_reimported_face_that_the_mean_does_not_match(ada):
    outlier = photo(0, create_face(0.45))
    albums = [ada.stock([outlier])[0]]
    for index, offset in enumerate([0.2, 0.1, *[0] * 20, *[-0.1] * 20], start=1):
        albums.append(ada.stock([photo(index, create_face(offset))])[0])
    [person] = ada.items("/people")
    ada(f"PATCH /people/{person['id']}", show="never")
    for album in albums:
        ada(f"DELETE /albums/{album}")
    [(_, _, mean)] = ada.library.face_groups.all()
    assert vectors([mean])[0] @ outlier.features.faces[0].encoding < SAME_PERSON

    _, [photo_id] = ada.stock([outlier])
    assert ada(f"GET /photos/{photo_id}")["barred"]
    assert count_rows(ada, "retained_faces") == len(albums) - 1


def test_each_group_of_a_merged_person_is_retained(ada):
    adult, child = create_people(ada, "adult", "child")
    ada(f"PATCH /people/{adult}", name="Ann")
    ada("POST /people/merge", ids=[adult, child])
    ada("DELETE /albums/2")
    assert create_people(ada, "child") == [adult]


def test_clearing_the_name_does_not_delete_a_person_without_photos(ada):
    [ann] = create_people(ada, "ann")
    ada(f"PATCH /people/{ann}", name="Ann")
    ada("DELETE /albums/1")
    ada(f"PATCH /people/{ann}", name="")
    assert [person["id"] for person in ada.items("/people")] == [ann]


def test_deleting_a_person_without_photos_erases_them(ada):
    [ann] = create_people(ada, "ann")
    ada(f"PATCH /people/{ann}", name="Unmistakable", show="never")
    ada("DELETE /albums/1")
    ada(f"DELETE /people/{ann}", 204)
    stored = b"".join(file.read_bytes() for file in ada.library.site.home.glob("library.db*"))
    assert b"Unmistakable" not in stored
    assert face("ann").encoding.tobytes() not in stored
    assert create_people(ada, "ann") != [ann]


def test_deleting_a_person_keeps_their_photos_and_never_lifts_an_exclusion(ada):
    [ann] = create_people(ada, "ann")
    ada.stock([photo(60, "ann")])
    ada(f"PATCH /people/{ann}", name="Ann", show="never", role="me")
    ada("DELETE /albums/2")
    ada(f"DELETE /people/{ann}", 409)
    ada(f"PATCH /people/{ann}", show="less")
    ada(f"DELETE /people/{ann}", 204)
    ada(f"GET /people/{ann}", 404)
    [person] = ada.items("/people")
    assert (person["name"], person["show"], person["role"], person["photos"]) == ("", "usual", "", 2)
    assert count_rows(ada, "retained_faces") == 0


def test_deleting_a_user_deletes_retained_faces_and_merges(ada, bob):
    ann, ben = create_people(bob, "ann", "ben")
    bob("POST /people/merge", ids=[ann, ben], name="Ann")
    bob("DELETE /albums/1")
    ada.library.site._database.execute("delete from users where id = ?", [bob.library.user])
    assert [count_rows(ada, table) for table in ("people", "retained_faces", "person_merges")] == [0, 0, 0]


def test_retained_faces_are_not_matched_across_users(ada, bob):
    [ann] = create_people(ada, "ann")
    ada(f"PATCH /people/{ann}", name="Ann")
    ada("DELETE /albums/1")
    assert create_people(bob, "ann") != [ann]


def test_count_and_portrait_skip_missing_photos(ada):
    [ann] = create_people(ada, "ann")
    photo_of = {one["id"]: one["photo"] for one in ada.items(f"/people/{ann}/faces")}
    original = ada(f"GET /people/{ann}")

    def set_missing(photo_ids, missing):
        for photo_id in photo_ids:
            ada.library.photos.change(photo_id, missing=missing)
        recount_people_in(ada.library, photo_ids)
        return ada(f"GET /people/{ann}")

    person = set_missing([photo_of[original["portrait"]]], True)
    assert (person["photos"], {person["portrait"], original["portrait"]}) == (1, set(photo_of))
    person = set_missing(list(photo_of.values()), True)
    assert (person["photos"], person["portrait"] in photo_of, ada.items("/people")) == (0, True, [])
    assert set_missing(list(photo_of.values()), False) == original


def test_merge_keeps_each_name(ada):
    person_ids = create_people(ada, "a", "b", "c", "d")
    for person_id, name in zip(person_ids, ["Ann", "", "Nan", "ann"], strict=True):
        ada(f"PATCH /people/{person_id}", name=name)
    assert ada("POST /people/merge", ids=person_ids)["name"] == "Ann / Nan"
    assert [ada(f"GET /search?q={name}")["total"] for name in ("Ann", "Nan")] == [8, 8]


def test_merge_refuses_names_that_are_too_long_unless_one_is_given(ada):
    person_ids = create_people(ada, "a", "b")
    for person_id, letter in zip(person_ids, "ab", strict=True):
        ada(f"PATCH /people/{person_id}", name=letter * 150)
    ada("POST /people/merge", 422, ids=person_ids)
    assert ada("POST /people/merge", ids=person_ids, name="Ann")["name"] == "Ann"


def test_undo_restores_nested_merges_in_reverse_order(ada):
    ann, ben, cy = create_people(ada, "ann", "ben", "cy")
    ada(f"PATCH /people/{ann}", name="Ann", show="more", role="us")
    ada(f"PATCH /people/{ben}", name="Ben", show="never", role="me")
    initial_state = get_state(ada)
    assert ada("POST /people/merge", ids=[ann, ben])["can_undo_merge"]
    intermediate_state = get_state(ada)
    ada("POST /people/merge", ids=[cy, ann, cy])
    assert "Undo merge" in ada.client.get(f"/people/{cy}").text

    assert [person["id"] for person in ada(f"POST /people/{cy}/undo-merge")["items"]] == [cy, ann]
    assert get_state(ada) == intermediate_state
    ada(f"POST /people/{ann}/undo-merge")
    assert get_state(ada) == initial_state
    ada(f"POST /people/{ann}/undo-merge", 409)
    assert ada("GET /search?q=Ben&everything=true")["total"] == 2


def test_undo_keeps_what_changed_after_the_merge(ada):
    ann, ben, cy = create_people(ada, "ann", "ben", "cy")
    ada(f"PATCH /people/{ben}", name="Ben", role="me")
    ada("POST /people/merge", ids=[ann, ben])
    ada(f"PATCH /people/{ann}", name="Ann", show="never")
    ada(f"PATCH /people/{cy}", role="me")
    ada.stock([photo(90, "ben")])
    restored = ada(f"POST /people/{ann}/undo-merge")["items"]
    assert [(one["name"], one["show"], one["role"], one["photos"]) for one in restored] == [
        ("Ann", "never", "", 2),
        ("Ben", "never", "", 3),
    ]


def test_split_faces_of_an_excluded_person_stay_excluded(ada):
    [ann] = create_people(ada, "ann")
    ada(f"PATCH /people/{ann}", show="never")
    split_face = ada.items(f"/people/{ann}/faces")[0]
    assert ada(f"POST /people/{ann}/split", faces=[split_face["id"]])["show"] == "never"
    assert ada(f"GET /photos/{split_face['photo']}")["barred"]
