"""A stand-in for the Telegram Bot API, with the people who talk to the bot."""

import json
import time
from collections import defaultdict

from flask import request

from . import specs
from .hosted import Hosted, refuse, size_of, units

TOKEN = "4242:bot-token_0123456789"
ADA, BOB, GROUP, CHANNEL = 5_000_000_001, 5_000_000_002, -77, -1_001_234
TEXTS = ("text", "caption", "file_id", "url", "secret_token", "callback_query_id")


def error(code, description, **parameters):
    refuse(
        {"ok": False, "error_code": code, "description": description}
        | ({"parameters": parameters} if parameters else {}),
        code,
    )


def chat_of(id):
    kind = "private" if id > 0 else "channel" if id == CHANNEL else "group"
    return {"id": id, "type": kind} | ({"first_name": "Ada"} if id > 0 else {"title": kind.title()})


def person(id):
    return {"id": id, "is_bot": False, "first_name": "Someone"}


class Telegram(Hosted):
    """`chats` has the bot's messages that are still there, and `alerts` its answers to presses."""

    def __init__(self):
        super().__init__()
        self.updates, self.files, self.chats, self.alerts = [], {}, defaultdict(list), []
        self.blocked, self.webhook, self.token, self.patience = set(), None, TOKEN, 0
        self.left, self.expired_ids = set(), set()  # `expired_ids`: messages older than 48 hours
        self.on("POST /api.telegram.org/bot<token>/<method>", self.call)
        self.on("GET /api.telegram.org/file/bot<token>/<id>", lambda token, id: self.files[id])

    def happen(self, **news):
        self.updates.append(update := {"update_id": next(self.ids)} | news)
        self.check(specs.telegram, "Update", update)
        return update

    def message(self, chat=ADA, sender=None, **content):
        return {
            "message_id": next(self.ids),
            "date": 1,
            "chat": chat_of(chat),
            "from": person(sender or chat),
        } | content

    def write(self, text, chat=ADA, sender=None):
        return self.happen(message=self.message(chat, sender, text=text))

    def send(self, data, chat=ADA, sender=None, name=None):
        """With a name, as a file."""
        self.files[id := self.new_id()] = data
        file = {"file_id": id, "file_unique_id": f"u{id}"}
        sizes = [
            {"file_id": "small", "file_unique_id": "s", "width": 90, "height": 60},
            file | {"width": 1280, "height": 960},
        ]
        self.happen(
            message=self.message(
                chat, sender, **({"document": file | {"file_name": name}} if name else {"photo": sizes})
            )
        )

    def add_bot(self, chat, sender, old="left", new="administrator"):
        bot = person(42) | {"is_bot": True}
        change = {
            "old_chat_member": {"status": old, "user": bot},
            "new_chat_member": {"status": new, "user": bot},
        }
        self.happen(my_chat_member={"chat": chat_of(chat), "from": person(sender), "date": 1} | change)

    def buttons(self, chat=ADA):
        """Of the last message that has any."""
        rows = next(m["keys"] for m in reversed(self.chats[chat]) if m.get("keys"))
        return {button["text"]: button["callback_data"] for row in rows for button in row}

    def press(self, data, chat=ADA, sender=None):
        query = {"id": self.new_id(), "from": person(sender or chat), "chat_instance": "1", "data": data}
        return self.happen(
            callback_query=query | {"message": {"message_id": 1, "date": 1, "chat": chat_of(chat)}}
        )

    def photos(self, chat=ADA):
        return [message["photo"] for message in self.chats[chat] if "photo" in message]

    def text(self, chat=ADA):
        return "\n".join(message.get("text", "") for message in self.chats[chat])

    def call(self, token, method):
        if token != self.token:
            error(401, "Unauthorized")
        fields = {name: value if name in TEXTS else json.loads(value) for name, value in request.form.items()}
        self.check(specs.telegram, method, fields | ({"photo": ""} if method == "sendPhoto" else {}))
        if fields.get("chat_id") in self.blocked:
            error(403, "Forbidden: bot was blocked by the user")
        result = getattr(self, method)(**fields)
        return {"ok": True, "result": True if result is None else result}

    def getMe(self):
        return {"id": 42, "is_bot": True, "username": "photo_bot", "can_read_all_group_messages": True}

    def getUpdates(self, offset, timeout, allowed_updates):
        if self.webhook:
            error(409, "Conflict: can't use getUpdates method while webhook is active")
        self.updates[:] = [update for update in self.updates if update["update_id"] >= offset]
        end = time.monotonic() + self.patience
        while not self.updates and time.monotonic() < end:
            time.sleep(0.02)
        return [update for update in self.updates[:100] if update.keys() & allowed_updates]

    def setWebhook(self, url, **webhook):
        if not url.startswith("https://"):
            error(400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook")
        self.webhook = webhook | {"url": url}

    def deleteWebhook(self):
        self.webhook = None

    def getFile(self, file_id):
        return (
            {"file_path": file_id}
            if len(self.files[file_id]) <= 20 * 2**20
            else error(400, "Bad Request: file is too big")
        )

    def getChatMember(self, chat_id, user_id):
        return {"status": "left" if user_id in self.left else "member"}

    def leaveChat(self, chat_id):
        self.blocked.add(chat_id)

    def sent(self, chat, **content):
        self.chats[chat].append({"message_id": (id := next(self.ids))} | content)
        return {"message_id": id}

    def sendMessage(self, chat_id, text, link_preview_options, reply_markup=None):
        keys = (reply_markup or {}).get("inline_keyboard", [])
        assert 1 <= units(text) <= 4096
        assert sum(map(len, keys)) <= 100
        assert all(
            len(row) <= 8 and all(1 <= len(key["callback_data"].encode()) <= 64 for key in row)
            for row in keys
        )
        return self.sent(chat_id, text=text, keys=keys)

    def sendPhoto(self, chat_id, caption="", part="photo"):
        width, height = size_of(data := request.files[part].read())
        assert len(data) <= 10 * 2**20
        assert width + height <= 10_000
        assert 1 / 20 <= width / height <= 20
        assert units(caption) <= 1024
        return self.sent(chat_id, photo=data, caption=caption)

    def sendMediaGroup(self, chat_id, media):
        assert 2 <= len(media) <= 10
        return [
            self.sendPhoto(chat_id, item.get("caption", ""), item["media"].removeprefix("attach://"))
            for item in media
        ]

    def deleteMessages(self, chat_id, message_ids):
        assert 1 <= len(message_ids) <= 100
        if self.expired_ids.intersection(message_ids):
            error(400, "Bad Request: message can't be deleted for everyone")
        self.chats[chat_id] = [
            message for message in self.chats[chat_id] if message["message_id"] not in message_ids
        ]

    def editMessageMedia(self, chat_id, message_id, media):
        messages = [message for message in self.chats[chat_id] if message["message_id"] == message_id]
        if not messages:
            error(400, "Bad Request: message to edit not found")
        messages[0]["photo"] = request.files[media["media"].removeprefix("attach://")].read()

    def answerCallbackQuery(self, callback_query_id, text, show_alert):
        assert len(text) <= 200
        self.alerts.append(text)
