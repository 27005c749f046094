"""Lifting an exclusion restores a story, and a deletion is announced."""

import random

import pytest
from made import photo
from story_factories import (
    create_album,
    create_video,
    get_photo_ids,
    make_photos,
    publish_story,
    reload_story,
)


def get_content(story):
    return {key: story[key] for key in ("state", "link", "title", "cover", "photos", "clips", "can_undo")}


def set_excluded(user, photo_id, excluded=True):
    user(f"PATCH /photos/{photo_id}", hidden=excluded)
    return user("GET /stories/1")


@pytest.fixture
def story(ada):
    """Published, with 8 of 21 photos, a caption, a chosen cover, a moved photo and a clip."""
    album, _ = create_album(ada, [*make_photos(20), photo(2000, "ann", appeal=0.9)])
    story = ada("POST /stories", album=album, length=8)
    photo_ids = get_photo_ids(story)
    assert 21 in photo_ids
    story = ada.edit(story, f"PATCH /photos/{photo_ids[1]}", caption="At the lake")
    story = ada.edit(story, f"PATCH /photos/{photo_ids[5]}", position=1)
    story = ada.edit(story, "POST /clips", video=create_video(ada, album))
    return publish_story(ada, ada.edit(story, "PATCH", cover=photo_ids[1]))


@pytest.mark.parametrize("subject", ["album", "person", "period", "photo", "rating"])
def test_lifting_an_exclusion_restores_the_story_and_its_link(app, ada, story, subject):
    def set_exclusion(excluded):
        if subject == "album":
            ada(f"PATCH /albums/{story['album']}", hidden=excluded)
        elif subject == "person":
            ada("PATCH /people/1", show="never" if excluded else "usual")
        elif subject == "photo":
            ada(f"PATCH /photos/{story['cover']}", hidden=excluded)
        elif subject == "rating":
            ada.library.photos.change(story["cover"], rating=-1 if excluded else None)
        elif excluded:
            ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
        else:
            ada("DELETE /hidden-periods/1")

    set_exclusion(True)
    changed = reload_story(ada, story)
    assert get_photo_ids(changed) != get_photo_ids(story)
    assert (changed["state"], app.test_client().get(story["link"]).status_code) == ("draft", 404)
    set_exclusion(False)
    assert "At the lake" in app.test_client().get(story["link"]).text
    assert get_content(reload_story(ada, story)) == get_content(story)


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_exclusions_can_be_lifted_in_any_order(ada, story, seed):
    generator, current, excluded_ids = random.Random(seed), story, set()
    for _ in range(14):
        photo_id = generator.choice([*get_photo_ids(current), *sorted(excluded_ids)])
        excluded_ids ^= {photo_id}
        current = set_excluded(ada, photo_id, photo_id in excluded_ids)
        assert (current["length"], excluded_ids & set(get_photo_ids(current))) == (8, set())
    for photo_id in generator.sample(sorted(excluded_ids), len(excluded_ids)):
        current = set_excluded(ada, photo_id, False)
    assert get_content(current) == get_content(story)


def test_edits_made_during_an_exclusion_survive_its_lifting(app, ada, story):
    photo_ids = get_photo_ids(story)
    changed = set_excluded(ada, story["cover"])
    [replacement_id] = [pick["id"] for pick in changed["photos"] if pick["replacement"]]
    assert "Replacement" in ada.client.get("/stories/1").text
    changed = ada.edit(changed, f"PATCH /photos/{replacement_id}", caption="Mine now")
    changed = ada.edit(changed, f"POST /photos/{photo_ids[4]}/remove")
    ada.edit(changed, f"PATCH /photos/{photo_ids[-1]}", position=1)
    restored = set_excluded(ada, story["cover"], False)
    expected_ids = [photo_ids[-1], *photo_ids[:4], *photo_ids[5:-1]]
    assert [photo_id for photo_id in get_photo_ids(restored) if photo_id != replacement_id] == expected_ids
    assert {pick["caption"] for pick in restored["photos"]} == {"", "At the lake", "Mine now"}
    assert not any(pick["replacement"] for pick in restored["photos"])
    assert (restored["cover"], restored["state"]) == (story["cover"], "draft")
    assert app.test_client().get(story["link"]).status_code == 404


def test_lifting_does_not_withdraw_a_later_approval(ada, story):
    changed = ada.edit(set_excluded(ada, story["cover"]), "PATCH", title="Without it")
    approved = ada.edit(changed, "POST /approve")
    lifted = set_excluded(ada, story["cover"], False)
    assert get_content(lifted) == get_content(approved)
    assert "stays as you have approved it" in lifted["notice"]
    assert story["cover"] not in get_photo_ids(ada.edit(lifted, "PATCH", title="Edited"))


def test_lifting_revives_neither_a_revoked_link_nor_a_rejected_story(ada, story):
    set_excluded(ada, story["cover"])
    ada("DELETE /stories/1/link")
    restored = set_excluded(ada, story["cover"], False)
    assert (restored["state"], restored["link"]) == ("approved", None)
    ada.edit(set_excluded(ada, story["cover"]), "POST /reject")
    restored = set_excluded(ada, story["cover"], False)
    assert (restored["state"], restored["photos"]) == ("rejected", story["photos"])


def test_a_photo_deleted_during_its_exclusion_is_not_restored(ada, story):
    ada("PATCH /albums/1", hidden=True)
    assert reload_story(ada, story)["photos"] == []
    ada(f"DELETE /photos/{story['cover']}")
    ada("PATCH /albums/1", hidden=False)
    restored = reload_story(ada, story)
    expected_ids = [photo_id for photo_id in get_photo_ids(story) if photo_id != story["cover"]]
    assert (get_photo_ids(restored), restored["state"]) == (expected_ids, "draft")


def test_undo_reverts_the_exclusion_of_a_photo_and_no_earlier_edit(ada, story):
    photo_id = story["cover"]
    assert f"/photos/{photo_id}/exclude" in ada.client.get(f"/stories/1/photos/{photo_id}").text
    changed = ada.edit(story, f"POST /photos/{photo_id}/exclude")
    assert ada(f"GET /photos/{photo_id}")["hidden"]
    assert (changed["length"], photo_id in get_photo_ids(changed)) == (8, False)
    changed = ada.edit(ada.edit(changed, "PATCH", title="Later"), "POST /undo")
    assert (changed["title"], ada(f"GET /photos/{photo_id}")["hidden"]) == ("", True)
    assert get_content(ada.edit(changed, "POST /undo")) == get_content(story)
    assert not ada(f"GET /photos/{photo_id}")["hidden"]
    assert "no longer set to" in reload_story(ada, story)["notice"]


def test_undo_never_lifts_an_exclusion_made_outside_the_story(ada, story):
    changed = set_excluded(ada, story["cover"])
    while changed["can_undo"]:
        changed = ada.edit(changed, "POST /undo")
        assert story["cover"] not in get_photo_ids(changed)


def test_the_losses_of_a_deletion_are_listed_beforehand_and_reported_afterwards(ada, bob):
    photos = make_photos(3)
    album, _ = create_album(ada, photos)
    other_album, _ = create_album(ada, photos[:1])
    story = ada.edit(ada("POST /stories", album=album), "POST /clips", video=create_video(ada, album))
    publish_story(ada, story)
    [loss] = ada.items(f"/stories/losses?album={album}")
    assert (loss["id"], loss["lost_photo_count"], loss["lost_clip_count"]) == (story["id"], 2, 1)
    assert ada.items(f"/stories/losses?album={other_album}") == []
    assert [loss["lost_photo_count"] for loss in ada.items("/stories/losses?photo=1")] == [1]
    assert "loses 2 of its 3 photos and 1 clip, and its approval" in ada.client.get(f"/albums/{album}").text
    bob(f"GET /stories/losses?album={album}", 404)

    ada(f"DELETE /albums/{album}")
    notice = reload_story(ada, story)["notice"]
    assert "2 photos and 1 clip were taken out, being deleted" in notice
    assert "2 photos shorter" in notice
