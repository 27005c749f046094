"""From photos sent to the bot to an approved story, all in the chat."""

import io
import json

import pytest
from counterparts import ADDRESS, Telegram, counterpart
from cuts import cut
from made import THUMBNAIL, file_bytes, photo
from PIL import Image
from standins.dav import PASSWORD
from standins.telegram import ADA, BOB, CHANNEL, GROUP, TOKEN, person
from werkzeug import Response

from photoplay.connectors.errors import GiveUp


class Bot(Telegram):
    def tap(self, label, chat=ADA, sender=None):
        self.server.press(self.server.buttons(chat)[label], chat, sender)
        self.sync()

    def tell(self, text, chat=ADA, sender=None):
        self.server.write(text, chat, sender)
        self.sync()

    def compressed(self, files, chat=ADA, sender=None):
        for content in files:
            self.server.send(file_bytes(Image.open(io.BytesIO(content)).convert("RGB")), chat, sender)
        self.sync()

    @property
    def story(self):
        return self.user(f"GET /stories/{max(story['id'] for story in self.user.items('/stories'))}")


@pytest.fixture
def bot(ada, tmp_path):
    with counterpart(Bot, ada, tmp_path) as made:
        made.link()
        yield made


@pytest.fixture
def told(bot, files):
    bot.compressed(files.values())
    return bot


def test_send_swap_and_approve(told, ada):
    server, before = told.server, told.story
    assert (before["length"], len(server.photos()), len(ada.items("/events"))) == (5, 5, 1)
    assert {photo["taken_at"] for photo in before["photos"]} == {None}
    assert [p["id"] for p in before["photos"]] == sorted(
        p["id"] for p in before["photos"]
    )  # as they were sent
    assert "page" not in json.dumps(before)
    stale = server.buttons()["Approve"]
    told.tap("Swap a photo")
    told.tap("2")
    assert len(server.photos()) > 5
    told.tap("A")
    after = told.story
    assert [a == b for a, b in zip(before["photos"], after["photos"], strict=True)].count(False) == 1
    assert len(server.photos()) == 5  # the earlier showing is gone

    server.press(stale)
    told.sync()
    assert (told.story["state"], server.alerts[-1]) == (
        "draft",
        "The story has changed since. Here it is now.",
    )
    told.tell("/title <b>Été</b> *2024*")
    assert "“<b>Été</b> *2024*”" in server.text()
    told.tap("Approve")
    assert told.story["state"] == "approved"
    told.tap("Get a link")
    assert told.story["link"] in server.text()
    told.tap("Send it here")
    assert [(words, len(pictures)) for words, pictures in told.posts()] == [("<b>Été</b> *2024*", 5)]


def test_the_other_buttons(told):
    for label, length in ("Longer", 6), ("Longer", 6), ("Shorter", 4):
        told.tap(label)
        assert told.story["length"] == len(told.server.photos()) == length
    assert "as far as these photos go" in told.server.text()
    first = told.story["photos"][0]["id"]
    told.tap("Remove one")
    told.tap("1")
    assert first not in [photo["id"] for photo in told.story["photos"]]
    told.tap("Dismiss")
    assert (told.story["state"], told.server.photos()) == ("rejected", [])
    told.tell("/story")
    assert (told.story["state"], len(told.server.photos())) == ("draft", 5)


def test_an_edit_in_the_web_app_outdates_the_buttons(told, ada):
    ada.edit(told.story, f"PATCH /photos/{told.story['photos'][1]['id']}", caption="Unseen so far")
    told.tap("Approve")
    assert told.story["state"] == "draft"
    assert "2: Unseen so far" in told.server.text()


def test_files_keep_their_dates_and_late_ones_join(bot, files, ada):
    names = ["cat.jpg", "coffee.jpg", "rocket.jpg"]
    bot.seed({name: files[name] for name in names[:2]} | {"notes.txt": b"x", "large.jpg": bytes(21 * 2**20)})
    bot.sync()
    assert "notes.txt: " in bot.server.text()
    assert "no file over 20 MB" in bot.server.text()
    bot.seed({names[2]: files[names[2]]})
    bot.sync()
    assert [p["taken_at"][:10] for p in bot.story["photos"]] == ["2024-05-18", "2024-05-18", "2024-05-19"]
    assert len(ada.items("/stories")) == 1
    bot.tell("/new")
    bot.compressed([files["astronaut.jpg"]])
    assert (len(ada.items("/stories")), bot.story["length"]) == (2, 1)


@pytest.mark.parametrize("status", [400, 500])
def test_a_failed_reply_is_not_blamed_on_the_photo(bot, files, status):
    failures = [Response(json.dumps({"error_code": status, "description": "No"}), status)]
    bot.server.intercept = lambda request: (
        failures.pop() if failures and request and request.path.endswith("/sendMessage") else None
    )
    bot.compressed([files["cat.jpg"]])
    assert (failures, len(bot.server.photos()), "could not fetch" in bot.server.text()) == ([], 1, False)
    assert bot.server.text().count("Collecting photos") == (status == 500)


def test_a_late_photo_from_the_middle_of_the_event_joins(bot, weekend):
    bot.seed({name: data for name, data in weekend.items() if not name.startswith("cat")})
    bot.sync()
    bot.tap("Longer")
    before = bot.story["length"]
    bot.seed({"cat.jpg": weekend["cat.jpg"]})
    bot.sync()
    assert "more photo has arrived" in bot.story["notice"]
    assert bot.story["length"] == len(bot.server.photos()) >= before


def test_strangers_get_nothing_and_a_code_works_once(told, ada, bob, files, site):
    server, code = told.server, told.code()
    server.send(files["cat.jpg"], BOB)
    server.press(server.buttons()["Approve"], BOB)
    server.add_bot(GROUP, BOB)
    for text in ("/start", "/start wrong", "/story", "hello"):
        told.tell(text, BOB)
    assert (server.chats[BOB], server.chats[GROUP], server.alerts) == ([], [], [])
    assert (told.story["state"], len(ada.items("/links"))) == ("draft", 1)
    assert (
        "too old"
        in ada.client.get(f"/oauth/callback?state={code}&chat={BOB}&chat_kind=private&chat_name=x").text
    )

    told.tell(
        f"/start {bob('POST /links', service='telegram')['authorize'].partition('=')[2]}"
    )  # in Ada's chat
    assert bob.items("/links") == []
    told.tell(f"/start {code}")
    told.tell(f"/start {code}", BOB)
    assert (server.chats[BOB], len(ada.items("/links"))) == ([], 1)


@pytest.mark.parametrize(
    "data", ["approve:2:1", "swap:1:1:999:999", "post:1:1:99", "approve", "remove:1:1:" + "9" * 30]
)
def test_a_forged_button_does_nothing(told, bob, data):
    theirs, before = bob.draft([photo(1)])[0], told.story
    told.server.press(data)
    told.sync()
    assert (told.story, bob(f"GET /stories/{theirs['id']}")) == (before, theirs)


def test_a_family_adds_photos_and_only_the_owner_approves(bot, ada, files):
    server = bot.server
    server.add_bot(GROUP, ADA)
    bot.compressed([files["cat.jpg"], files["coffee.jpg"]], GROUP, ADA)
    bot.compressed([files["rocket.jpg"]], GROUP, BOB)
    bot.tell("/story", GROUP, BOB)
    bot.tell("/story@other_bot", GROUP, ADA)
    assert ada.items("/stories") == []
    bot.tell("/story@Photo_Bot", GROUP, ADA)
    assert len(server.photos(GROUP)) == 3
    bot.tap("Approve", GROUP, BOB)
    assert (bot.story["state"], server.alerts[-1]) == ("draft", "Only the story's owner can do that.")

    ada.upload({"private.jpg": files["astronaut.jpg"]})
    ada.work()
    private = next(photo["id"] for photo in ada.items("/photos") if photo["name"] == "private.jpg")
    story, shown = ada.edit(bot.story, "POST /photos", photo=private), server.photos(GROUP)
    bot.tap("Approve", GROUP, ADA)
    assert (bot.story["state"], server.photos(GROUP)) == ("draft", shown)
    ada.edit(story, "POST /undo")
    for _ in range(2):  # the first is on an outdated button
        bot.tap("Approve", GROUP, ADA)
    assert bot.story["state"] == "approved"

    server.add_bot(-1009, ADA)
    server.happen(message=server.message(GROUP, ADA, migrate_to_chat_id=-1009))
    bot.tell("/help", -1009, ADA)
    assert ("/story" in server.text(-1009), len(ada.items("/links"))) == (True, 2)


def test_posting_to_a_channel_warns_of_newcomers(told):
    told.server.add_bot(CHANNEL, ADA)
    told.tap("Longer")
    told.tap("Approve")
    told.tap("Post to Channel (Telegram channel)")
    assert (told.server.chats[CHANNEL], "never been shown" in told.server.text()) == ([], True)
    told.tap("Post it")
    assert (len(told.server.photos(CHANNEL)), told.story["state"]) == (6, "published")
    told.tap("Post to Channel (Telegram channel)")
    assert "already at" in told.server.text()
    assert len(told.server.photos(CHANNEL)) == 6


def test_an_automatic_draft_arrives_in_the_private_chat_alone(bot, ada, dav, weekend):
    bot.server.add_bot(GROUP, ADA)
    ada.link("webdav", dav, name="ada", password=PASSWORD)
    bot.sync()
    dav.put(weekend)
    bot.sync()
    assert "Your draft is ready" in bot.server.text()
    assert (len(bot.server.photos()), bot.server.photos(GROUP)) == (bot.story["length"], [])
    bot.tap("Approve")
    assert bot.story["state"] == "approved"


def test_a_title_and_new_wait_for_their_own_story(told, files):
    told.tap("Approve")
    told.server.send(files["cat.jpg"], name="cat.jpg")
    for text in ("/title Second", "/new"):
        told.server.write(text)
    told.server.send(files["rocket.jpg"], name="rocket.jpg")
    told.sync()
    stories = sorted(told.user.items("/stories"), key=lambda story: story["id"])
    assert [(story["title"], story["state"]) for story in stories] == [
        ("", "approved"),
        ("Second", "draft"),
        ("", "draft"),
    ]


def test_a_group_is_left_alone_once_its_owner_has_gone(bot, ada, files):
    bot.server.add_bot(GROUP, ADA)
    bot.compressed([files["cat.jpg"]], GROUP, BOB)
    bot.tell("/story", GROUP, ADA)
    bot.compressed([files["coffee.jpg"]], GROUP, BOB)
    bot.tap("Approve", GROUP, ADA)
    assert (bot.story["state"], bot.story["length"]) == ("draft", 2)  # the late photo comes first
    bot.tell("/new", GROUP, ADA)
    bot.tap("Shorter", GROUP, ADA)
    assert len(bot.server.photos(GROUP)) == 1
    bot.server.happen(message=bot.server.message(GROUP, BOB, left_chat_member=person(ADA)))
    bot.compressed([files["rocket.jpg"]], GROUP, BOB)
    assert (len(ada.items("/photos")), ada.items("/links")[1]["signed_out"]) == (2, True)


def test_a_large_group_is_left_alone_too_though_it_announces_nothing(bot, ada, files):
    bot.server.add_bot(GROUP, ADA)
    bot.server.left.add(ADA)
    bot.compressed([files["cat.jpg"], files["coffee.jpg"]], GROUP, BOB)
    assert (ada.items("/photos"), ada.items("/links")[1]["signed_out"]) == ([], True)


def test_a_post_does_not_wait_for_a_bot_that_was_removed(told, ada):
    told.server.add_bot(CHANNEL, ADA)
    told.sync()
    ada.post(told.story, 2)
    told.server.add_bot(CHANNEL, ADA, "administrator", "kicked")
    told.server.add_bot(CHANNEL, ADA)
    told.sync()
    assert told.server.chats[CHANNEL] == []


def test_an_album_that_may_have_partly_arrived_is_not_sent_again(told, ada):
    said = 'Bad Request: failed to send message #3 with the error message "Too Many Requests: retry after 8"'
    told.server.intercept = lambda request: Response(
        json.dumps({"error_code": 400, "description": said}), 400
    )
    ada.post(told.story, 1)
    ada.work("post")
    told.server.intercept = lambda request: None
    told.sync()
    assert (ada.items(f"/stories/{told.story['id']}/posts")[0]["in_doubt"], told.posts()) == (True, [])


def test_photos_that_the_library_has_stay_in_their_event(bot, ada, weekend):
    ada.upload(weekend)
    ada.work()
    events = ada.items("/events")
    bot.seed({name: weekend[name] for name in ("cat.jpg", "coffee.jpg")})
    bot.sync()
    assert (ada.items("/events"), bot.story["length"]) == (events, 2)


def test_an_update_that_comes_twice_or_is_cut_short_counts_once(told):
    told.server.press(told.server.buttons()["Shorter"])
    told.hear()
    told.cursor = None  # as after a restart, before it was confirmed
    told.hear()
    with cut(1, "a crash after the reply"):
        told.user.work("chat")
    told.sync()
    assert told.story["length"] == 4


def test_a_long_story_waits_out_the_pace_between_its_albums(bot, ada):
    album, _ = ada.stock([photo(n) for n in range(21)], thumbnail=THUMBNAIL)
    story, refusals = (
        ada("POST /stories", album=album, length=21),
        [Response(bot.busy.data.replace(b"600", b"1"), 429)],
    )
    bot.server.intercept = lambda request: (
        refusals.pop() if refusals and len(bot.server.photos()) == 7 else None
    )
    bot.server.press(f"back:{story['id']}:99")
    bot.hear()
    ada.work("chat")
    assert (refusals, len(bot.server.photos())) == ([], 21)


def test_the_webhook_takes_the_place_of_polling(bot, ada, app):
    assert "HTTPS" in ada("PUT /apps/telegram", 422, webhook=True)["message"]
    headers = {"Origin": ADDRESS}
    assert ada.client.put("/api/v1/apps/telegram", json={"webhook": True}, headers=headers).status_code == 200
    hook, update = bot.server.webhook, bot.server.write("/help")
    assert hook["url"] == f"{ADDRESS}/api/v1/apps/telegram/webhook"
    for secret, status in ("", 403), ("wrong", 403), (hook["secret_token"], 200), (hook["secret_token"], 200):
        sent = {"X-Telegram-Bot-Api-Secret-Token": secret}
        assert (
            app.test_client().post("/api/v1/apps/telegram/webhook", json=update, headers=sent).status_code
            == status
        )
    bot.sync()
    assert bot.server.text().count("/new starts") == 1


def test_a_bad_token_is_told_to_the_owner_and_never_quoted(bot, ada):
    bot.server.token = "1:another"
    with pytest.raises(GiveUp):
        bot.hear()
    [app] = [app for app in ada.items("/apps") if app["name"] == "telegram"]
    assert "token is not valid" in app["problem"]
    assert TOKEN not in json.dumps(app)
    ada("PUT /apps/telegram", token="1:another")
    bot.tell("/help")
    assert "/new starts" in bot.server.text()
