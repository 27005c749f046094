"""What unlinking keeps and deletes."""

import pytest
from counterparts import Google, counterpart
from made import photo
from postable_photos import create_story
from standins.dav import PASSWORD
from werkzeug import Response


@pytest.mark.parametrize("shared", [False, True])
def test_picked_photos_stay_as_an_ordinary_album(ada, files, tmp_path, shared):
    picks = {name: files[name] for name in ("cat.jpg", "rocket.jpg")}
    with counterpart(Google, ada, tmp_path) as google:
        link_id = google.link()
        ada(f"POST /links/{link_id}/pickings", shared=shared)
        google.server.pick(picks)
        ada.work(impatient=True)
        [album] = ada.items("/albums")
        story = ada.edit(ada("POST /stories", album=album["id"]), "POST /approve")
        expected = {"kept_photo_count": 2, "deleted_photo_count": 0}
        assert ada(f"GET /links/{link_id}/unlink-preview") == expected
        assert (
            "No photo is deleted. The photos that you picked stay"
            in ada.client.get("/settings/accounts").text
        )
        ada(f"DELETE /links/{link_id}")
    assert {
        entry["name"]: ada(f"GET /photos/{entry['id']}/original") for entry in ada.items("/photos")
    } == picks
    assert ada(f"GET /stories/{story['id']}") == story
    assert ada(f"GET /albums/{album['id']}")["shared"] == shared
    assert ada.upload({"coffee.jpg": files["coffee.jpg"]}, album["id"])[1]["added"] == 1


def test_the_preview_names_the_stories_that_lose_photos(ada, dav, files):
    dav.put({name: files[name] for name in ("cat.jpg", "coffee.jpg", "rocket.jpg")})
    link_id = ada.link("webdav", dav, name="ada", password=PASSWORD)
    upload_album_id, _ = ada.upload({"cat.jpg": files["cat.jpg"]})
    ada.work()
    ada("POST /stories", album=upload_album_id)
    story = ada("POST /stories", album=ada(f"GET /links/{link_id}")["albums"][0]["id"])
    ada.edit(story, "PATCH", title='Our "trip" <b>')
    expected = {"kept_photo_count": 1, "deleted_photo_count": 2}
    assert ada(f"GET /links/{link_id}/unlink-preview") == expected
    page = ada.client.get("/settings/accounts").text
    assert "It deletes 2 photos" in page
    assert "“Our &#34;trip&#34; &lt;b&gt;” loses 2 of its 3 photos." in page
    ada(f"DELETE /links/{link_id}")
    assert [entry["name"] for entry in ada.items("/photos")] == ["cat.jpg"]


@pytest.mark.parametrize("is_reachable", [True, False])
def test_unlinking_removes_drafts_or_says_that_they_remain(ada, dav, is_reachable):
    link_id = ada.link("webdav", dav, name="ada", password=PASSWORD)
    ada.post(create_story(ada, [photo(0)])[0], link_id, approve=False, visibility="draft")
    ada.work("post")
    dav.intercept = lambda request: None if is_reachable else Response(status=403)
    manual_steps = ada(f"DELETE /links/{link_id}")["by_hand"]
    draft_files = list(dav.folder.glob("Photoplay drafts/*/*.jpg"))
    assert (len(draft_files), "drafts" in manual_steps) == ((0, False) if is_reachable else (1, True))
    assert ada.items("/links") == []
