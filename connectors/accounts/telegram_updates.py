"""What Telegram tells a bot: https://core.telegram.org/bots/api#update"""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from photoplay.connectors.accounts.records import BOT, Heard, RemotePhoto

KINDS = ("message", "callback_query", "my_chat_member")
CHATS: dict[str, Literal["private", "group", "channel"]] = {"private": "private", "channel": "channel"}
INSIDE = ("member", "administrator")


def heard_in(update: Mapping[str, Any]) -> list[Heard]:
    """Nothing for what does not concern Photoplay."""
    news: Mapping[str, Any] = next((update[kind] for kind in KINDS if kind in update), {})
    if not (chat := news.get("chat") or news.get("message", {}).get("chat")):
        return []
    sender = news.get("from", {})
    heard = partial(
        Heard,
        str(update["update_id"]),
        str(chat["id"]),
        chat.get("title") or chat.get("first_name", ""),
        CHATS.get(chat["type"], "group"),
        "" if sender.get("is_bot") or "sender_chat" in news else str(sender.get("id", "")),
    )
    if "callback_query" in update:
        return [heard(press=news["id"], words=news.get("data", ""))]
    if "my_chat_member" in update:
        was_inside, is_inside = (news[f"{age}_chat_member"]["status"] in INSIDE for age in ("old", "new"))
        return [heard(joined=is_inside, left=BOT * was_inside)] if is_inside != was_inside else []
    if "left_chat_member" in news:
        return [heard(left=str(news["left_chat_member"]["id"]))]
    if "migrate_to_chat_id" in news:
        return [heard(moved_to=str(news["migrate_to_chat_id"]))]
    if file := _file_in(news):
        return [heard(file=file)]
    if (text := news.get("text", "")).startswith("/"):
        command, *words = text.split(maxsplit=1)
        command, _, bot = command[1:].lower().partition("@")
        return [heard(command=command, bot=bot, words="".join(words).strip())]
    return [heard(words=text)] if (text or "video" in news) and chat["type"] == "private" else []


def _file_in(message: Mapping[str, Any]) -> RemotePhoto | None:
    """A compressed photo has neither a date nor a name, so it is named to keep the order of sending."""
    name = f"Photo {message['message_id']}.jpg"
    if sizes := message.get("photo"):
        file = max(sizes, key=lambda size: size["width"] * size["height"])
    elif (file := message.get("document")) and "animation" not in message:
        name = file.get("file_name") or name
    else:
        return None
    return RemotePhoto(file["file_unique_id"], "", name, file["file_id"])
