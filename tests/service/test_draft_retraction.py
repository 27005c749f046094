"""An excluded or deleted photo leaves the drafts at linked accounts and in chats, with no page opened."""

import pytest
from counterparts import Dropbox, Flickr, Immich, Telegram, counterpart
from made import photo
from postable_photos import create_story, decode_index, stock_postable
from standins.dav import PASSWORD
from werkzeug import Response

from photoplay.service.chat.tasks import Task

DAY_MINUTES = 24 * 60
EXCLUSIONS = ["photo", "person", "album", "period", "deletion"]


@pytest.fixture
def story(ada):
    """The photo with index 2 is the only one of its day, and the only one with a person."""
    return create_story(ada, [photo(0), photo(10), photo(DAY_MINUTES, "ann")])[0]


@pytest.fixture
def link_id(ada, dav):
    return ada.link("webdav", dav, name="ada", password=PASSWORD)


@pytest.fixture
def bot(ada, tmp_path):
    with counterpart(Telegram, ada, tmp_path) as telegram:
        telegram.link()
        yield telegram


def exclude_last_photo(user, story, exclusion="photo"):
    photo_id = story["photos"][-1]["id"]
    match exclusion:
        case "photo":
            user(f"PATCH /photos/{photo_id}", hidden=True)
        case "person":
            user("PATCH /people/1", show="never")
        case "album":
            album_id = user("POST /albums", name="Private")["id"]
            user.library.files.add_upload(album_id, photo_id, "digest", "private.jpg")
            user(f"PATCH /albums/{album_id}", hidden=True)
        case "period":
            user("POST /hidden-periods", first_day="2024-05-19", last_day="2024-05-19")
        case "deletion":
            user(f"DELETE /photos/{photo_id}")


def send_draft(user, story, link_id):
    user.post(story, link_id, approve=False, visibility="draft")
    process_posts(user)


def process_posts(user):
    for _ in range(2):
        user.work("post", "chat", "deliver")


def list_draft_indices(dav):
    return sorted(decode_index(path.read_bytes()) for path in dav.folder.glob("Photoplay drafts/*/*.jpg"))


def show_in_chat(user, story):
    user.library.chats.add_private_task(Task(story=story["id"]).encoded())
    process_posts(user)


def list_chat_indices(bot):
    return [decode_index(jpeg) for jpeg in bot.server.photos()]


@pytest.mark.parametrize("exclusion", EXCLUSIONS)
def test_an_exclusion_replaces_the_draft_and_deletes_the_chat_message(ada, story, dav, bot, exclusion):
    send_draft(ada, story, ada.link("webdav", dav, name="ada", password=PASSWORD))
    show_in_chat(ada, story)
    assert list_draft_indices(dav) == list_chat_indices(bot) == [0, 1, 2]
    exclude_last_photo(ada, story, exclusion)
    process_posts(ada)
    assert list_draft_indices(dav) == list_chat_indices(bot) == [0, 1]
    process_posts(ada)
    assert ada.library.site.agenda.due("post") == []


@pytest.mark.parametrize("service", [Immich, Dropbox, Flickr])
def test_each_service_with_drafts_retracts_the_photo(ada, story, tmp_path, service):
    with counterpart(service, ada, tmp_path) as account:

        def list_indices():
            server = account.server
            if service is Flickr:
                images = [entry["data"] for entry in server.photos.values()]
            elif service is Dropbox:
                images = [data for path, data in server.files.items() if path.endswith(".jpg")]
            else:
                images = [server.files[id] for album_id in server.albums for id in server.members[album_id]]
            return sorted(map(decode_index, images))

        send_draft(ada, story, account.link())
        assert list_indices() == [0, 1, 2]
        exclude_last_photo(ada, story)
        process_posts(ada)
        assert list_indices() == [0, 1]


def test_a_photo_that_already_left_the_story_is_retracted(ada, story, link_id, dav):
    send_draft(ada, story, link_id)
    ada.edit(story, f"POST /photos/{story['photos'][-1]['id']}/remove")
    exclude_last_photo(ada, story)
    process_posts(ada)
    assert list_draft_indices(dav) == [0, 1]


def test_another_take_of_an_excluded_person_is_retracted(ada, link_id, dav):
    photos = [photo(0), photo(60, shot="pose", appeal=0.9), photo(60.1, "ann", shot="pose", blurred=0.9)]
    story, photo_ids = create_story(ada, photos)
    assert [pick["id"] for pick in story["photos"]] == photo_ids[:2]
    send_draft(ada, story, link_id)
    ada("PATCH /people/1", show="never")
    ada(f"GET /stories/{story['id']}")  # the slot that listed the takes is now out of the story
    process_posts(ada)
    assert list_draft_indices(dav) == [0]


def test_an_unrelated_exclusion_makes_no_request(ada, story, link_id, dav):
    send_draft(ada, story, link_id)
    request_count = len(dav.requests)
    exclude_last_photo(ada, create_story(ada, [photo(500)], first_index=10)[0])
    process_posts(ada)
    assert len(dav.requests) == request_count


def test_a_retraction_is_retried_and_a_permanent_failure_is_reported(ada, story, link_id, dav, mailbox):
    ada("POST /targets", kind="notification", url=mailbox.url)
    send_draft(ada, story, link_id)
    exclude_last_photo(ada, story)
    dav.intercept = lambda request: Response(status=503) if request.method == "DELETE" else None
    process_posts(ada)
    assert (2 in list_draft_indices(dav), mailbox) == (True, [])
    dav.intercept = lambda request: Response(status=403) if request.method == "DELETE" else None
    ada.work("post", impatient=True)
    ada.work("deliver")
    assert [mail["Subject"] for mail in mailbox] == ["A draft was not removed"]


def test_a_published_post_is_never_retracted(ada, story, link_id, dav):
    ada.post(story, link_id)
    process_posts(ada)
    exclude_last_photo(ada, story)
    process_posts(ada)
    assert len(list(dav.folder.glob("Photoplay/*/*.jpg"))) == 3


def test_a_message_too_old_to_delete_gets_a_blank_image(ada, story, bot):
    show_in_chat(ada, story)
    bot.server.expired_ids = {
        message["message_id"] for messages in bot.server.chats.values() for message in messages
    }
    show_in_chat(ada, story)
    assert list_chat_indices(bot).count(2) == 2
    exclude_last_photo(ada, story)
    process_posts(ada)
    indices = list_chat_indices(bot)
    assert (indices.count(0), indices.count(1), indices.count(2)) == (2, 2, 0)


def test_an_offered_alternative_is_retracted(ada, bot):
    photos = [photo(0, shot="pose", appeal=0.9), photo(0.1, shot="pose", appeal=0.2)]
    story, [chosen_id, alternative_id] = create_story(ada, photos)
    bot.server.press(f"offer:{story['id']}:{story['revision']}:{chosen_id}")
    bot.sync()
    assert list_chat_indices(bot) == [1]
    ada(f"PATCH /photos/{alternative_id}", hidden=True)
    process_posts(ada)
    assert list_chat_indices(bot) == []


def test_a_photo_is_retracted_from_a_story_that_was_only_partly_shown(ada, bot):
    story, photo_ids = create_story(ada, [photo(index) for index in range(12)])
    refusal = Response('{"error_code": 400, "description": "Refused"}', 400)
    bot.server.intercept = lambda request: refusal if bot.server.photos() else None
    show_in_chat(ada, story)
    assert list_chat_indices(bot) == [0, 1, 2, 3, 4, 5]
    bot.server.intercept = lambda request: None
    ada(f"PATCH /photos/{photo_ids[0]}", hidden=True)
    process_posts(ada)
    assert list_chat_indices(bot) == [1, 2, 3, 4, 5]


def test_a_chat_marks_the_replacement_of_an_excluded_photo(ada, bot):
    album_id, _ = stock_postable(ada, [photo(index) for index in range(4)])
    story = ada("POST /stories", album=album_id, length=3)
    exclude_last_photo(ada, story)
    show_in_chat(ada, story)
    original_ids = {pick["id"] for pick in story["photos"]}
    picks = enumerate(ada(f"GET /stories/{story['id']}")["photos"], start=1)
    [number] = [number for number, pick in picks if pick["id"] not in original_ids]
    assert f"Replacements: {number}." in bot.server.text()
