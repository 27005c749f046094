"""A story keeps the slot of a missing photo or clip, and others do not see it."""

import io
import zipfile

import pytest
from story_factories import (
    create_album,
    create_video,
    get_photo_ids,
    make_photos,
    publish_story,
    reload_story,
)


def set_missing(user, photo_ids, missing=True):
    for photo_id in photo_ids:
        user.library.photos.change(photo_id, missing=missing)


@pytest.fixture
def story(ada):
    """Published, with 6 of 12 photos. The second has a caption and is the cover."""
    album, _ = create_album(ada, make_photos(12))
    story = ada("POST /stories", album=album, length=6)
    second = get_photo_ids(story)[1]
    story = ada.edit(story, f"PATCH /photos/{second}", caption="At the lake")
    return publish_story(ada, ada.edit(story, "PATCH", cover=second))


def test_a_missing_photo_keeps_its_slot_and_the_approval(ada, story):
    set_missing(ada, [story["cover"]])
    expected_photos = [pick | {"missing": pick["id"] == story["cover"]} for pick in story["photos"]]
    assert reload_story(ada, story) == story | {"photos": expected_photos, "missing_count": 1}
    assert "Missing · Cover" in ada.client.get("/stories/1").text
    set_missing(ada, [story["cover"]], False)
    assert reload_story(ada, story) == story


def test_the_share_page_omits_a_missing_photo(app, ada, story):
    visitor, link = app.test_client(), story["link"]
    for photo_id in get_photo_ids(story):
        ada.library.pictures.preview(photo_id).parent.mkdir(parents=True, exist_ok=True)
        ada.library.pictures.preview(photo_id).write_bytes(str(photo_id).encode())
    set_missing(ada, [story["cover"]])
    assert "At the lake" not in visitor.get(link).text + ada.client.get("/stories/1/preview").text
    served_ids = [int(visitor.get(f"{link}/{number}.jpg").data) for number in range(1, 6)]
    assert served_ids == [photo_id for photo_id in get_photo_ids(story) if photo_id != story["cover"]]
    assert visitor.get(f"{link}/6.jpg").status_code == 404

    set_missing(ada, get_photo_ids(story))
    assert visitor.get(link).status_code == 404
    ada("GET /stories/1/download", 409)
    assert [ada.client.get(path).status_code for path in ("/", "/stories/1", "/stories/1/preview")] == [
        200
    ] * 3
    set_missing(ada, get_photo_ids(story), False)
    assert "At the lake" in visitor.get(link).text


def test_the_zip_omits_a_missing_photo(ada, files):
    album, _ = ada.upload({name: files[name] for name in ("cat.jpg", "rocket.jpg")})
    ada.work()
    story = ada.edit(ada("POST /stories", album=album), "PATCH /photos/1", caption="Our cat")
    ada.edit(story, "POST /approve")
    set_missing(ada, [1])
    archive = zipfile.ZipFile(io.BytesIO(ada("GET /stories/1/download")))
    assert archive.namelist() == ["01.jpg", "contact-sheet.jpg", "index.html"]
    assert b"Our cat" not in archive.read("index.html")


def test_a_missing_photo_is_not_picked_offered_or_added(ada, story):
    unused_ids = sorted(set(range(1, 13)) - set(get_photo_ids(story)))
    set_missing(ada, unused_ids)
    assert not any(ada(f"GET /stories/1/photos/{story['cover']}/alternatives").values())
    assert f'id="offer-{unused_ids[0]}"' not in ada.client.get("/stories/1/add").text
    assert "missing" in ada.edit(story, "POST /photos", 422, photo=unused_ids[0])["message"]
    assert get_photo_ids(ada("POST /stories", album=story["album"])) == get_photo_ids(story)
    assert get_photo_ids(ada.edit(story, "POST /adjust", length=12)) == get_photo_ids(story)


@pytest.mark.parametrize(
    ("request_line", "body", "expected_length"),
    [
        ("POST /regenerate", {"method": "salient"}, 6),
        ("POST /adjust", {"length": 2}, 2),
        ("POST /adjust", {"length": 9}, 9),
        ("POST /adjust", {"people_share": 1}, 6),
    ],
)
def test_a_new_selection_keeps_a_missing_photo(ada, story, request_line, body, expected_length):
    missing_id = get_photo_ids(story)[3]
    set_missing(ada, [missing_id])
    photo_ids = get_photo_ids(ada.edit(story, request_line, **body))
    assert missing_id in photo_ids
    assert (len(photo_ids), photo_ids) == (expected_length, sorted(photo_ids))


def test_a_missing_photo_can_be_swapped_or_removed(ada, story):
    first_id, second_id, *other_ids = get_photo_ids(story)
    set_missing(ada, [first_id, second_id])
    assert "Its file is missing" in ada.client.get(f"/stories/1/photos/{second_id}").text
    replacement_id = min(set(range(1, 13)) - set(get_photo_ids(story)))
    story = ada.edit(story, f"POST /photos/{second_id}/swap", replacement=replacement_id)
    story = ada.edit(story, f"POST /photos/{first_id}/remove")
    assert (get_photo_ids(story), story["missing_count"]) == ([replacement_id, *other_ids], 0)
    assert story["photos"][0]["caption"] == "At the lake"


def test_an_unsearched_clip_is_withheld_while_a_person_is_excluded(app, ada, story):
    story = publish_story(ada, ada.edit(story, "POST /clips", video=create_video(ada, story["album"])))
    ada.library.people.create(show="never", corrected=True)
    assert "clip-1.mp4" not in app.test_client().get(story["link"]).text
    assert reload_story(ada, story) == story | {"clips": [story["clips"][0] | {"unsearched": True}]}
    ada.edit(story, "POST /clips", 409, video=create_video(ada, story["album"]))


def test_a_missing_clip_stays_in_the_story_but_is_not_shared(app, ada, story):
    video, other_video = create_video(ada, story["album"]), create_video(ada, story["album"])
    story = publish_story(ada, ada.edit(story, "POST /clips", video=video))
    assert "clip-1.mp4" in app.test_client().get(story["link"]).text
    for video_id in (video, other_video):
        ada.library.videos.change(video_id, missing=True)
    story = reload_story(ada, story)
    assert (story["state"], [clip["missing"] for clip in story["clips"]]) == ("published", [True])
    assert "clip-1.mp4" not in app.test_client().get(story["link"]).text
    assert app.test_client().get(f"{story['link']}/clip-1.mp4").status_code == 404
    assert [clip["id"] for clip in ada.items("/stories/1/clips")] == [video]
    ada.edit(story, "POST /clips", 422, video=other_video)
    assert ada.edit(story, f"POST /clips/{video}/remove")["clips"] == []
