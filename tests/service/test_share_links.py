"""Share links that are paused, suspended or derived from another key."""

import pytest
from story_factories import create_album, make_photos, publish_story, reload_story

from photoplay.storage.access import SUSPENDED_PREFIX


@pytest.fixture
def story(ada):
    return publish_story(ada, ada("POST /stories", album=create_album(ada, make_photos(2))[0]))


def test_a_paused_link_can_be_revoked(app, ada, story):
    ada.edit(story, "PATCH", title="Edited")
    assert "Revoke link" in ada.client.get("/stories/1").text
    revoked = ada("DELETE /stories/1/link")
    assert (revoked["state"], revoked["link"]) == ("draft", None)
    assert ada.edit(revoked, "POST /approve")["state"] == "approved"
    assert app.test_client().get(story["link"]).status_code == 404


def test_sharing_again_does_not_revive_a_suspended_link(app, ada, story):
    ada.library.stories.change(1, link_hash=SUSPENDED_PREFIX + ada.library.stories.get(1)["link_hash"])
    suspended = reload_story(ada, story)
    assert (suspended["link"], suspended["link_problem"]) == (None, "suspended")
    assert "Revoke link" in ada.client.get("/stories/1").text
    links = story["link"], ada("POST /stories/1/link")["link"]
    assert [app.test_client().get(link).status_code for link in links] == [404, 200]


def test_a_link_that_the_key_no_longer_derives_is_not_displayed(ada, story):
    ada.library.stories.change(1, link_seed="another seed")
    story = reload_story(ada, story)
    assert (story["link"], story["link_problem"]) == (None, "key_changed")
