"""What a connector is, and the things that it may be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Protocol, runtime_checkable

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
    Listing,
    Picking,
    Picture,
    Post,
    Receipt,
    RemotePhoto,
    Visibility,
)
from photoplay.connectors.file_kinds import size_limit
from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Keyring, Secrets


class Account(ABC):
    """One linked account. The class describes its service."""

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    SIGN_IN: ClassVar[str]
    ADVICE: ClassVar[str]
    FIELDS: ClassVar[tuple[Field, ...]] = ()
    LIMITS: ClassVar[Limits] = Limits()  # unless the server names its own
    VISIBILITIES: ClassVar[tuple[Visibility, ...]] = ()  # the first is the default
    BY_HAND: ClassVar[str] = ""  # what is left to the user after unlinking
    DRAFT_BECOMES_POST: ClassVar[bool] = False  # `send` with a draft's key and uploads makes it visible
    APP: ClassVar[App | None] = None  # it is then among the secrets, as "app"
    TESTED: ClassVar[str] = "a stand-in only"

    def __init__(self, http: Http, keyring: Keyring) -> None:
        self.http, self.secrets = http, keyring.current()

    @classmethod
    def server_in(cls, typed: Mapping[str, str]) -> str:
        return typed["server"]

    @classmethod
    def try_app(cls, http: Http, app: Secrets, hook: tuple[str, str]) -> str:
        """What the service says to the owner's keys. `hook` is the address and the secret of its webhook."""
        return "Its keys can only be tested by linking an account."

    @classmethod
    @abstractmethod
    def begin(cls, attempt: Attempt) -> Grant | Detour: ...

    @classmethod
    def finish(cls, http: Http, secrets: Secrets, answer: Mapping[str, str]) -> Grant | None:
        """After a detour. None while the user has not decided."""
        return None

    def fetch(self, photo: RemotePhoto, original: bool = False) -> bytes:
        """Safe to call from several threads."""
        url = photo.original if original else photo.preview or photo.original
        return self.http.get(url, limit=size_limit(photo.name)).content

    def look(self) -> str:
        """Something that shows the link to work, where no listing does. It changes nothing."""
        return ""

    def revoke(self) -> None:
        """Where the service lets an app do that."""
        return

    def close(self) -> None:
        self.http.close()


@runtime_checkable
class Context(Protocol):
    def shared(self, cursor: str | None) -> Iterator[Listing]:
        """What the user has shared there, the newest first. Without a cursor, all of it."""


@runtime_checkable
class Source(Protocol):
    def photos(self, cursor: str | None) -> Iterator[Listing]:
        """The user's own photos. Without a cursor, all of them."""


@runtime_checkable
class Publisher(Protocol):
    """`earlier` are the posts that this one continues."""

    def upload(self, post: Post, picture: Picture) -> str:
        """Harmless to repeat."""

    def send(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt: ...

    def find(self, post: Post, uploads: Sequence[str], earlier: Sequence[Receipt]) -> Receipt | None:
        """Whether a `send` that gave no answer has worked. It changes nothing.

        Raises `CannotTell` where the service cannot be asked.
        """


@runtime_checkable
class Stages(Protocol):
    def stage(self, post: Post, uploads: Sequence[str]) -> str:
        """What must be made before `send`, and known to `find`. Harmless to repeat."""


@runtime_checkable
class KeepsDrafts(Protocol):
    """It can also publish with the visibility `DRAFT`."""

    def withdraw(self, post: Post, uploads: Sequence[str]) -> None:
        """Remove such a draft, however much of it has arrived, and nothing of the user's own."""


@runtime_checkable
class Picks(Protocol):
    """It lists nothing but what the user picks, and only for a while."""

    def start_picking(self) -> Picking: ...

    def picked(self, id: str) -> list[RemotePhoto] | None:
        """None until they have."""

    def end_picking(self, id: str) -> None: ...


@runtime_checkable
class Chats(Protocol):
    """A link is one chat. `finish` is answered with the fields of the `Heard` that pairs it."""

    @classmethod
    def listen(cls, http: Http, app: Secrets, cursor: str | None) -> tuple[list[Heard], str | None]:
        """It waits for news. Passing its cursor confirms them."""

    def say(self, text: str, buttons: Sequence[Sequence[Button]] = ()) -> list[str]:
        """Return the ids of its messages."""

    def show(self, jpegs: Sequence[bytes]) -> Iterator[str]:
        """Send `jpegs` while iterated, yielding the id of each one's message once it has arrived."""

    def unsay(self, messages: Sequence[str]) -> list[str]:
        """Delete `messages`, and return those that the service refused to delete."""

    def replace_photo(self, message_id: str, jpeg: bytes) -> None:
        """Put `jpeg` in place of the photo in `message_id`, if the service allows it."""

    def acknowledge(self, press: str, text: str = "") -> None: ...

    def is_named(self, bot: str) -> bool:
        """A group can have several bots."""

    def has_left(self, person: str) -> bool:
        """False where the service will not say."""


@runtime_checkable
class CallsApp(Protocol):
    """It has one webhook for all its accounts. Both raise `Forged`."""

    @classmethod
    def handshake(cls, query: Mapping[str, str], secret: str) -> str: ...

    @classmethod
    def called(cls, app: Secrets, secret: str, headers: Mapping[str, str], body: bytes) -> Called:
        """The headers' names are in lower case."""


@runtime_checkable
class Calls(Protocol):
    def add_webhook(self, url: str, header: str, secret: str) -> str: ...

    def remove_webhook(self, id: str) -> None: ...


ABILITIES: dict[str, type] = {
    "context": Context,
    "source": Source,
    "publish": Publisher,
    "draft": KeepsDrafts,
    "webhook": Calls,
    "pick": Picks,
    "chat": Chats,
}


def abilities_of(service: type[Account]) -> list[str]:
    return [name for name, protocol in ABILITIES.items() if issubclass(service, protocol)]
