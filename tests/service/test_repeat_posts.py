"""A photo goes to one remote account a second time only after confirmation."""

import io
import json
import zipfile
from dataclasses import replace

import pytest
from counterparts import Telegram, counterpart
from cuts import cut
from made import photo
from postable_photos import create_story, get_latest_post, stock_postable
from standins.dav import PASSWORD
from standins.telegram import ADA, CHANNEL, GROUP
from werkzeug import Response

from photoplay.service import accounts
from photoplay.service.chat.tasks import Task


@pytest.fixture
def link_id(ada, fediverse):
    return ada.link_by_oauth("mastodon", fediverse)


@pytest.fixture
def photos():
    """Mastodon takes them as a thread."""
    return [photo(index) for index in range(8)]


@pytest.fixture
def story(ada, photos):
    return create_story(ada, photos)[0]


def create_second_story(user, story):
    """Return another story of the album of `story`, which is approved first so that it is not reused."""
    if (current := user(f"GET /stories/{story['id']}"))["state"] == "draft":
        user.edit(current, "POST /approve")
    return user("POST /stories", album=story["album"])


def get_repeats(user, story, link_id):
    preview = user(f"GET /stories/{story['id']}/previews/{link_id}")
    return {repeat["number"]: repeat["status"] for repeat in preview["repeats"]}


def list_first_part_numbers(preview):
    assert len(preview["parts"]) > 1
    return range(1, len(preview["parts"][0]["items"]) + 1)


def post_and_send(user, story, link_id, **options):
    user.post(story, link_id, **options)
    user.work("post")
    assert get_latest_post(user, story)["state"] == "sent"


def test_a_second_story_names_its_repeats_and_needs_confirmation(ada, story, link_id, fediverse):
    first = ada.edit(story, "POST /adjust", length=3)
    post_and_send(ada, first, link_id)
    second = create_second_story(ada, first)
    preview, refusal = ada.post(second, link_id, 409)
    assert [repeat["photo"] for repeat in preview["repeats"]] == [pick["id"] for pick in first["photos"]]
    numbers = ", ".join(str(repeat["number"]) for repeat in preview["repeats"])
    assert f"Already posted there: photos {numbers}." in refusal["message"]
    page = ada.client.get(f"/stories/{second['id']}/post/{link_id}").text
    assert "3 photos would be posted again" in page
    assert f'data-confirm="Already posted there: photos {numbers}.' in page
    ada.work("post")
    assert (len(fediverse.media), ada(f"GET /stories/{second['id']}")["state"]) == (3, "draft")
    post_and_send(ada, second, link_id, again=True)
    assert len(fediverse.media) == 11


def test_history_is_per_remote_account_and_per_user(ada, bob, story, photos, link_id, fediverse, dav):
    post_and_send(ada, story, link_id)
    other_link_id = ada.link("webdav", dav, name="ada", password=PASSWORD)
    assert get_repeats(ada, create_second_story(ada, story), other_link_id) == {}
    ada("POST /open-servers", address=fediverse.url)
    assert get_repeats(bob, create_story(bob, photos)[0], bob.link_by_oauth("mastodon", fediverse)) == {}


def test_history_survives_relinking_and_own_posts_are_not_imported(ada, story, link_id, fediverse):
    post_and_send(ada, story, link_id)
    ada(f"DELETE /links/{link_id}")
    link_id = ada.link_by_oauth("mastodon", fediverse)
    ada.work("sync")
    assert (len(ada.items("/photos")), ada(f"GET /links/{link_id}")["albums"][0]["problem"]) == (8, None)
    assert get_repeats(ada, story, link_id) == dict.fromkeys(range(1, 9), "posted")
    ada.post(story, link_id, 409)


def test_webdav_links_with_different_source_directories_share_their_history(ada, story, dav):
    post_and_send(ada, story, first_id := ada.link("webdav", dav, name="ada", password=PASSWORD))
    (dav.folder / "My camera").mkdir()
    second_id = ada.link("webdav", dav, name="ada", password=PASSWORD, folder="My camera")
    assert (second_id != first_id, len(get_repeats(ada, story, second_id))) == (True, 8)


@pytest.mark.parametrize("matched_by", ["digest", "image_hash"])
def test_history_survives_deleting_the_story_and_its_photos(ada, story, photos, link_id, matched_by):
    post_and_send(ada, story, link_id)
    ada.library.photos.change(story["photos"][0]["id"], image_hash="decoded image")
    ada(f"DELETE /stories/{story['id']}")
    for pick in story["photos"]:
        ada(f"DELETE /photos/{pick['id']}")
    first_index = 0 if matched_by == "digest" else 20  # another index gives other bytes
    story, [photo_id] = create_story(ada, photos[:1], first_index)
    ada.library.photos.change(photo_id, image_hash="decoded image" if matched_by == "image_hash" else None)
    assert get_repeats(ada, story, link_id) == {1: "posted"}


def test_a_duplicate_in_another_album_is_a_repeat(ada, story, photos, link_id):
    post_and_send(ada, story, link_id)
    duplicate = replace(photos[2], features=replace(photos[2].features, width=800, height=600))
    second, _ = create_story(ada, [duplicate, photo(30)], first_index=20)
    assert get_repeats(ada, second, link_id) == {1: "posted"}


def test_a_duplicate_stays_a_repeat_after_the_posted_photo_is_deleted(ada, link_id):
    original = photo(0)
    duplicate = replace(original, features=replace(original.features, width=800, height=600))
    story, [original_id, duplicate_id] = create_story(ada, [original, duplicate])
    post_and_send(ada, story, link_id)
    ada(f"DELETE /stories/{story['id']}")
    ada(f"DELETE /photos/{original_id}")
    second = ada("POST /stories", album=story["album"])
    assert (second["photos"][0]["id"], get_repeats(ada, second, link_id)) == (duplicate_id, {1: "posted"})


def test_a_queued_post_counts_until_it_is_stopped(ada, story, link_id):
    _, post = ada.post(story, link_id)
    second = create_second_story(ada, story)
    assert get_repeats(ada, second, link_id) == dict.fromkeys(range(1, 9), "sending")
    ada.post(second, link_id, 409)
    ada(f"POST /posts/{post['id']}/stop")
    ada.work("post")
    assert get_repeats(ada, second, link_id) == {}


def test_only_the_sent_part_of_a_failed_thread_counts_and_it_resumes(ada, story, link_id, fediverse):
    fediverse.intercept = lambda request: Response(status=403) if fediverse.statuses else None
    preview, post = ada.post(story, link_id)
    ada.work("post")
    assert get_latest_post(ada, story)["state"] == "failed"
    assert get_repeats(ada, create_second_story(ada, story), link_id) == dict.fromkeys(
        list_first_part_numbers(preview), "posted"
    )
    assert get_repeats(ada, story, link_id) == {}
    fediverse.intercept = lambda request: None
    ada(f"POST /posts/{post['id']}/retry")
    ada.work("post")
    assert len(fediverse.statuses) == len(preview["parts"])


def test_a_part_whose_reply_was_lost_stays_in_doubt_after_unlinking(ada, story, link_id, fediverse):
    preview, _ = ada.post(story, link_id)
    with cut(8, "a crash after the reply"):
        ada.work("post")
    assert len(fediverse.statuses) == 1
    ada(f"DELETE /links/{link_id}")
    link_id = ada.link_by_oauth("mastodon", fediverse)
    assert get_repeats(ada, story, link_id) == dict.fromkeys(list_first_part_numbers(preview), "in_doubt")


def test_a_retry_is_refused_after_another_story_posted_the_photos(ada, story, link_id, fediverse):
    fediverse.intercept = lambda request: Response(status=403)
    _, post = ada.post(story, link_id)
    ada.work("post")
    fediverse.intercept = lambda request: None
    post_and_send(ada, create_second_story(ada, story), link_id)
    assert "Already posted there" in ada(f"POST /posts/{post['id']}/retry", 409)["message"]
    ada.post(story, link_id, 409)
    fediverse.intercept = lambda request: Response(status=403)
    assert ada.post(story, link_id, again=True)[1]["id"] == post["id"]
    ada.work("post")
    fediverse.intercept = lambda request: None
    ada(f"POST /posts/{post['id']}/retry")  # the confirmation still holds
    ada.work("post")
    assert sum(len(status["media_attachments"]) for status in fediverse.statuses) == 16


def test_a_private_draft_is_not_a_post(ada, story, dav):
    link_id = ada.link("webdav", dav, name="ada", password=PASSWORD)
    post_and_send(ada, story, link_id, approve=False, visibility="draft")
    assert get_repeats(ada, story, link_id) == {}


def test_a_chat_asks_before_repeats_and_a_stale_confirmation_asks_again(ada, story, tmp_path):
    with counterpart(Telegram, ada, tmp_path) as bot:
        chat_id = bot.link()
        bot.server.add_bot(CHANNEL, ADA)
        bot.sync()
        channel_id = ada.items("/links")[1]["id"]
        post_and_send(ada, ada.edit(story, "POST /adjust", length=2), channel_id)
        second = ada.edit(create_second_story(ada, story), "POST /approve")
        ada.library.chats.add_task(chat_id, Task(story=second["id"]).encoded())

        def press_button(label):
            bot.sync()
            bot.server.press(bot.server.buttons()[label])
            bot.sync()

        press_button("Post to Channel (Telegram channel)")
        assert "Already posted there: photos" in bot.server.text()
        assert len(bot.server.photos(CHANNEL)) == 2
        post_and_send(ada, create_second_story(ada, second), channel_id, again=True)
        press_button("Post it")
        assert "Already posted there: photos 1, 2, 3, 4, 5, 6, 7, 8." in bot.server.text()
        assert len(bot.server.photos(CHANNEL)) == 10
        press_button("Post it")
        assert len(bot.server.photos(CHANNEL)) == 18


def test_history_follows_a_telegram_group_to_its_new_id(ada, story, tmp_path):
    with counterpart(Telegram, ada, tmp_path) as bot:
        bot.link()
        bot.server.add_bot(GROUP, ADA)
        bot.sync()
        post_and_send(ada, story, group_id := ada.items("/links")[1]["id"])
        bot.server.happen(message=bot.server.message(GROUP, ADA, migrate_to_chat_id=-1009))
        bot.sync()
        assert ada.library.links.get(group_id)["account"] == "-1009"
        assert len(get_repeats(ada, create_second_story(ada, story), group_id)) == 8


def test_history_is_exported_and_deleted_with_its_user(ada, site, story, link_id):
    post_and_send(ada, story, link_id)
    ada(f"DELETE /links/{link_id}")
    with zipfile.ZipFile(io.BytesIO(ada("GET /me/download"))) as export:
        rows = json.loads(export.read("data/posted_photos.json"))
    assert sorted(row["photo"] for row in rows) == sorted(pick["id"] for pick in story["photos"])
    accounts.erase(ada.library)
    assert site._database.table("posted_photos").count == 0


@pytest.mark.parametrize("state", ["sent", "failed", "sending"])
def test_the_words_of_a_deleted_story_leave_its_post(ada, site, story, dav, state):
    story = ada.edit(story, "PATCH", title="Unmistakable")
    story = ada.edit(story, f"PATCH /photos/{story['photos'][0]['id']}", caption="Unmistakable too")
    _, post = ada.post(story, ada.link("webdav", dav, name="ada", password=PASSWORD))
    if state == "failed":
        dav.intercept = lambda request: Response(status=403)
    if state != "sending":
        ada.work("post")
    assert get_latest_post(ada, story)["state"] == state
    ada(f"DELETE /stories/{story['id']}")
    ada.work("post")
    assert "Unmistakable" not in "".join(site._database.conn.iterdump())
    ada(f"POST /posts/{post['id']}/retry", 409)


@pytest.mark.parametrize(("arrived", "expected"), [(True, {1: "posted"}), (False, {})])
def test_the_users_answer_settles_a_post_in_doubt(ada, tmp_path, arrived, expected):
    story, _ = create_story(ada, [photo(0)])
    with counterpart(Telegram, ada, tmp_path) as bot:
        _, post = ada.post(story, chat_id := bot.link())
        with cut(0, "the reply is lost"):
            ada.work("post")
        ada.work("post", impatient=True)
        second = create_second_story(ada, story)
        assert get_repeats(ada, second, chat_id) == {1: "in_doubt"}
        ada(f"POST /posts/{post['id']}/retry?arrived={arrived}")
        ada(f"POST /posts/{post['id']}/stop")
        ada.work("post")
        assert get_repeats(ada, second, chat_id) == expected


def test_a_draft_for_the_audience_prefers_unposted_shots(ada, link_id):
    album_id, _ = stock_postable(ada, [photo(10 * (n // 2) + n % 2 / 10, shot=n // 2) for n in range(24)])

    def create_draft(length):
        draft = ada("POST /stories", album=album_id, audience=link_id, length=length)
        return draft, {(pick["id"] - 1) // 2 for pick in draft["photos"]}

    first, first_shots = create_draft(5)
    post_and_send(ada, first, link_id)
    second, second_shots = create_draft(5)
    assert (len(second_shots), first_shots & second_shots) == (5, set())
    longer = ada.edit(second, "POST /adjust", length=12)
    assert (longer["length"], get_repeats(ada, longer, link_id)) == (12, {})  # other takes fill it
