"""A Telegram chat, through the bot that the owner has made: https://core.telegram.org/bots/api"""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched
from typing import Any

from requests import Response

from photoplay.connectors.accounts.protocols import Account
from photoplay.connectors.accounts.records import (
    App,
    Attempt,
    Button,
    Called,
    Detour,
    Field,
    Grant,
    Heard,
    Limits,
    Picture,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.accounts.telegram_updates import KINDS, heard_in
from photoplay.connectors.errors import CannotTell, GiveUp, RetryLater, SignInAgain
from photoplay.connectors.net.http import Http, Ruling
from photoplay.connectors.net.oauth import Keyring, Secrets
from photoplay.connectors.webhooks import Forged, check_secret

SERVER = "https://api.telegram.org"
ALBUM, TEXT = 10, 2000  # a message holds 4096 units of UTF-16, of which a character can take two
WAITING = 20  # seconds, which is less than the timeout for silence
LONGEST_WAIT = 60  # a group takes twenty messages a minute
LARGEST_FILE = 20 * 2**20


class Bot:
    """Its token is in every address, which therefore stands in no message."""

    def __init__(self, http: Http, app: Secrets) -> None:
        self._http, self._token = http.judged(_judge), app["token"]

    def __call__(self, method: str, files: object = None, /, **fields: object) -> Any:
        url, is_reading = f"{SERVER}/bot{self._token}/{method}", method.startswith("get")
        form = {
            name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()
        }
        return self._http.post(url, data=form, files=files, repeatable=is_reading).json()["result"]

    def download(self, file: str) -> bytes:
        path = self("getFile", file_id=file)["file_path"]
        return self._http.get(f"{SERVER}/file/bot{self._token}/{path}", limit=LARGEST_FILE).content


class Telegram(Account):
    NAME, TITLE, SIGN_IN = "telegram", "Telegram", "a one-time code"
    ADVICE = (
        "Send photos to the bot, and edit and approve their story in the chat. Drafts arrive there too. "
        "Once you are paired, add the bot to a group or a channel to link that as well."
    )
    # Telegram shrinks photos to 2560 pixels.
    LIMITS = Limits(
        ALBUM, True, 10**7, 2560, (0.051, 19.9), text=1024, counts_utf16=True, alt=0, upload_seconds=0
    )
    VISIBILITIES = (Visibility("chat", "Everyone who can open that chat or channel", public=True),)
    APP = App(
        "telegram",
        "Telegram",
        "https://t.me/BotFather",
        (
            "Send /newbot to BotFather, answer its two questions, and copy the token.",
            "For family groups, send it /setprivacy and choose Disable. Otherwise "
            "the bot sees no photos there.",
            "Photoplay asks Telegram for news, so it needs no public address. If it "
            "has one with https, on port "
            "443 or 8443, you can have Telegram call it instead.",
        ),
        (
            Field("token", "Token", secret=True),
            Field("webhook", "Have Telegram call Photoplay", required=False, switch=True),
        ),
    )

    def __init__(self, http: Http, keyring: Keyring) -> None:
        super().__init__(http, keyring)
        self._bot, self._chat = Bot(http, self.secrets["app"]), self.secrets["chat"]
        self._ready: dict[str, bytes] = {}

    @classmethod
    def try_app(cls, http: Http, app: Secrets, hook: tuple[str, str]) -> str:
        if not re.fullmatch(r"\d+:[\w-]+", app["token"], re.ASCII):
            raise GiveUp("A bot's token is a number, a colon and some letters.")
        me = (bot := Bot(http, app))("getMe")
        if app.get("webhook"):
            bot("setWebhook", url=hook[0], secret_token=hook[1], allowed_updates=KINDS, max_connections=1)
        else:
            bot("deleteWebhook")
        deaf = (
            ""
            if me.get("can_read_all_group_messages")
            else " It sees no photos in groups until its privacy is off."
        )
        return f"The bot is @{me['username']}.{deaf}"

    @classmethod
    def begin(cls, attempt: Attempt) -> Detour:
        me = Bot(attempt.http, attempt.app)("getMe")
        return Detour(f"https://t.me/{me['username']}?start={attempt.state}", {}, polled=True)

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant | None:
        if "chat" not in answer:
            return None
        where = "Telegram" if answer["chat_kind"] == "private" else f"Telegram {answer['chat_kind']}"
        return Grant(answer["chat"], f"{answer['chat_name']} ({where})", {"chat": answer["chat"]}, cls.LIMITS)

    @classmethod
    def listen(cls, http: Http, app: Secrets, cursor: str | None) -> tuple[list[Heard], str | None]:
        """A cursor is used once: after a quiet week, updates are numbered anew."""
        if app.get("webhook"):
            return [], None
        updates = Bot(http, app)(
            "getUpdates", offset=int(cursor or 0), timeout=WAITING, allowed_updates=KINDS
        )
        heard = [one for update in updates for one in heard_in(update)]
        return heard, str(updates[-1]["update_id"] + 1) if updates else None

    @classmethod
    def handshake(cls, query: Mapping[str, str], secret: str) -> str:
        raise Forged

    @classmethod
    def called(cls, app: Secrets, secret: str, headers: Mapping[str, str], body: bytes) -> Called:
        check_secret(headers.get("x-telegram-bot-api-secret-token"), secret if app.get("webhook") else "")
        return Called(heard=heard_in(json.loads(body)))

    def look(self) -> str:
        me = self._bot("getMe")
        status = self._bot("getChatMember", chat_id=self._chat, user_id=me["id"])["status"]
        return f"The status of @{me['username']} in that chat is “{status}”."

    def revoke(self) -> None:
        if self._chat.startswith("-"):  # a group or a channel
            self._bot("leaveChat", chat_id=self._chat)

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        return self._bot.download(photo.original)

    def say(self, text: str, buttons: Sequence[Sequence[Button]] = ()) -> list[str]:
        """As plain text, so that nothing in it is markup."""
        *first, last = (text[start : start + TEXT] for start in range(0, len(text), TEXT))
        keys = [[{"text": button.label, "callback_data": button.data} for button in row] for row in buttons]
        send = partial(
            self._bot, "sendMessage", chat_id=self._chat, link_preview_options={"is_disabled": True}
        )
        calls = [
            *(partial(send, text=part) for part in first),
            partial(send, text=last, reply_markup={"inline_keyboard": keys}),
        ]
        sent = map(_patiently, calls)
        return [str(message["message_id"]) for message in sent]

    def show(self, jpegs: Sequence[bytes]) -> Iterator[str]:
        """In albums of even size, so that none is left with a single photo."""
        size = math.ceil(len(jpegs) / math.ceil(len(jpegs) / ALBUM))
        for album in batched(jpegs, size, strict=False):
            yield from _patiently(partial(self._album, album, ""))

    def unsay(self, messages: Sequence[str]) -> list[str]:
        refused_ids = list[str]()
        for batch in batched(messages, 100, strict=False):
            try:
                self._bot("deleteMessages", chat_id=self._chat, message_ids=list(map(int, batch)))
            except GiveUp:  # a message is older than 48 hours
                refused_ids += batch
        return refused_ids

    def replace_photo(self, message_id: str, jpeg: bytes) -> None:
        """A bot can edit its own messages after they are too old to delete."""
        files = {"photo": ("1.jpg", jpeg, "image/jpeg")}
        fields = {"message_id": message_id, "media": {"type": "photo", "media": "attach://photo"}}
        with suppress(GiveUp):  # the message is deleted, or already has `jpeg`
            _patiently(partial(self._bot, "editMessageMedia", files, chat_id=self._chat, **fields))

    def acknowledge(self, press: str, text: str = "") -> None:
        with suppress(GiveUp):  # it is too late
            self._bot("answerCallbackQuery", callback_query_id=press, text=text[:100], show_alert=bool(text))

    def is_named(self, bot: str) -> bool:
        return bool(self._bot("getMe")["username"].lower() == bot)

    def has_left(self, person: str) -> bool:
        with suppress(GiveUp):
            member = self._bot("getChatMember", chat_id=self._chat, user_id=person)
            return member["status"] in ("left", "kicked") or member.get("is_member") is False
        return False

    def upload(self, post: Post, picture: Picture) -> str:
        """Photos travel with their post, so they wait here."""
        self._ready[handle := str(picture.number)] = picture.jpeg()
        return handle

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt:
        first, *_ = self._album([self._ready[handle] for handle in uploads], post.text)
        has_page = self._chat.startswith("-100")
        return Receipt(first, f"https://t.me/c/{self._chat.removeprefix('-100')}/{first}" if has_page else "")

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        raise CannotTell("Telegram did not say whether the album arrived, and a bot cannot look.")

    def _album(self, jpegs: Sequence[bytes], caption: str) -> list[str]:
        files = {f"photo{n or ''}": (f"{n + 1}.jpg", jpeg, "image/jpeg") for n, jpeg in enumerate(jpegs)}
        if len(jpegs) == 1:
            sent = [self._bot("sendPhoto", files, chat_id=self._chat, caption=caption)]
        else:
            media = [{"type": "photo", "media": f"attach://{name}"} for name in files]
            media[0] |= {"caption": caption} if caption else {}
            sent = self._bot("sendMediaGroup", files, chat_id=self._chat, media=media)
        return [str(message["message_id"]) for message in sent]


def _patiently[Result](send: Callable[[], Result]) -> Result:
    """A short limit is waited out, since starting a story again would meet it at the same place."""
    try:
        return send()
    except RetryLater as error:
        if not (error.had_no_effect and 0 < error.after <= LONGEST_WAIT):
            raise
        time.sleep(error.after)
    return send()


def _judge(response: Response) -> Ruling | None:
    with suppress(ValueError, LookupError, TypeError):
        if not response.ok:
            reply = response.json()
            if (code := reply["error_code"]) == 429:
                return Ruling(RetryLater, "too many requests", after=reply["parameters"]["retry_after"])
            if re.search("failed to send message #|temporarily unavailable", said := reply["description"]):
                wait = re.search(r"retry after (\d+)", said)  # some of an album may have arrived
                return Ruling(RetryLater, said, after=int(wait[1]) if wait else 0)
            if "file is too big" in said:
                return Ruling(GiveUp, "a bot gets no file over 20 MB")
            if code == 401:
                return Ruling(
                    GiveUp, "the bot's token is not valid. The owner can give a new one in Settings"
                )
            return Ruling(
                SignInAgain if code == 403 else RetryLater if code >= 500 else GiveUp, reply["description"]
            )
    return None
