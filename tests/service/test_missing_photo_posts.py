"""A post shows no missing photo, and never differs from its preview."""

import pytest
from counterparts import Instagram, Telegram, counterpart
from made import photo
from postable_photos import create_story, decode_index, get_latest_post

from photoplay.service.chat.tasks import Task
from photoplay.service.posting.pictures import picture_of
from photoplay.service.posting.plan import decode_plan
from photoplay.service.posting.sending import TRIES


@pytest.fixture
def link_id(ada, fediverse):
    return ada.link_by_oauth("mastodon", fediverse)


@pytest.fixture
def story(ada):
    return ada.edit(create_story(ada, [photo(index) for index in range(3)])[0], "POST /approve")


def set_missing(user, story, index, missing=True):
    user.library.photos.change(story["photos"][index]["id"], missing=missing)


def list_posted_indices(fediverse):
    return [decode_index(jpeg) for _, images in fediverse.thread() for jpeg in images]


def test_the_preview_omits_a_missing_photo_and_an_earlier_preview_is_refused(ada, story, link_id, fediverse):
    fingerprint = ada(f"GET /stories/{story['id']}/previews/{link_id}")["fingerprint"]
    set_missing(ada, story, 1)
    ada(f"POST /stories/{story['id']}/posts", 409, link=link_id, fingerprint=fingerprint)
    ada(f"GET /stories/{story['id']}/handover/{story['photos'][1]['id']}", 404)
    preview, _ = ada.post(story, link_id, approve=False)
    assert preview["notes"] == ["Left out, because the file is missing: 1 photo."]
    set_missing(ada, story, 1, missing=False)
    ada.work("post")
    assert list_posted_indices(fediverse) == [0, 2]


def test_a_story_of_only_missing_photos_cannot_be_posted(ada, story, link_id):
    for index in range(3):
        set_missing(ada, story, index)
    assert "missing" in ada(f"GET /stories/{story['id']}/previews/{link_id}", 422)["message"]


def test_a_queued_post_waits_then_fails_and_can_be_retried(ada, story, link_id, fediverse):
    _, post = ada.post(story, link_id)
    set_missing(ada, story, 2)
    ada.work("post")
    waiting = get_latest_post(ada, story)
    assert (waiting["state"], fediverse.media) == ("sending", {})
    assert f"Missing: {ada.library.photos.get(story['photos'][2]['id'])['name']}" in waiting["problem"]
    for _ in range(TRIES):
        ada.work("post", impatient=True)
    assert get_latest_post(ada, story)["state"] == "failed"
    set_missing(ada, story, 2, missing=False)
    ada(f"POST /posts/{post['id']}/retry")
    ada.work("post")
    assert list_posted_indices(fediverse) == [0, 1, 2]


def test_a_service_cannot_fetch_a_missing_photo(ada, story, tmp_path):
    with counterpart(Instagram, ada, tmp_path) as instagram:
        post = ada.library.posts.get(ada.post(story, instagram.link())[1]["id"])
        url = picture_of(ada.library, post, decode_plan(post["plan"]).items[0]).url
        assert instagram.server.fetch(url)
        set_missing(ada, story, 0)
        assert not instagram.server.fetch(url)


def test_a_chat_omits_a_missing_photo_and_its_buttons_expire_when_it_returns(ada, story, tmp_path):
    with counterpart(Telegram, ada, tmp_path) as bot:
        bot.link()
        set_missing(ada, story, 1)
        ada.library.chats.add_private_task(Task(story=story["id"]).encoded())
        bot.sync()
        assert list(map(decode_index, bot.server.photos())) == [0, 2]
        set_missing(ada, story, 1, missing=False)
        bot.server.press(bot.server.buttons()["Send it here"])
        bot.sync()
        assert (bot.posts(), list(map(decode_index, bot.server.photos()))) == ([], [0, 1, 2])

        set_missing(ada, story, 1)
        ada.edit(story, "PATCH", title="Needs approval")
        ada.library.chats.add_private_task(Task(story=story["id"]).encoded())
        bot.sync()
        assert "Review and approve it at" in bot.server.text()
