"""What waits to be done in a chat. It is stored as JSON, so a new field needs a default."""

import msgspec

from photoplay.connectors.accounts.records import Button, Heard


class Task(msgspec.Struct, frozen=True, omit_defaults=True):
    heard: Heard | None = None  # to act on
    text: str = ""  # to say
    buttons: tuple[Button, ...] = ()  # under the text
    story: int | None = None  # to show, as it is by then
    retracted_messages: tuple[str, ...] = ()  # ids of messages whose photos are now excluded

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


def decode_task(stored: str) -> Task:
    return msgspec.json.decode(stored, type=Task)
