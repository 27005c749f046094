"""What passes between the service and a connector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct, json

from photoplay.connectors.net.http import Http
from photoplay.connectors.net.oauth import Secrets


class Limits(Struct, frozen=True):
    """Of one post. None where there is no limit."""

    photos: int | None = None
    threads: bool = False
    image_bytes: int | None = None
    image_side: int | None = None  # in pixels
    aspect: tuple[float, float] | None = None  # the least and the most width for a height of 1
    text: int | None = None
    text_bytes: int | None = None
    counts_graphemes: bool = True  # else code points
    link_length: int = 0  # the least that a web address in the text counts for
    alt: int | None = None  # 0 where there is no alt text
    album: bool = False  # it has a title of its own, and its photos are numbered
    keeps_order: bool = True  # else photos are shown by date
    upload_seconds: int | None = None  # for how long an upload can wait for its post; 0 for no time
    counts_utf16: bool = False  # in place of code points
    one_shape: bool = False  # all of a post's photos are cropped alike
    captions: int | None = None  # the length of each photo's own, where they do not go into the text
    tags: tuple[tuple[str, int], ...] = ()  # how many words may start with each sign, such as #
    fetches: bool = False  # the service takes no bytes, but comes for each photo at a public address


class Visibility(Struct, frozen=True):
    name: str
    seen_by: str
    public: bool = False


DRAFT = Visibility("draft", "As a draft, for whoever can open that account")


class Field(Struct, frozen=True):
    """Something that the user types to link an account."""

    name: str
    label: str
    example: str = ""
    required: bool = True
    secret: bool = False
    switch: bool = False  # ticked or not


class App(Struct, frozen=True):
    """What the owner registers at a service, once for everyone."""

    name: str
    title: str
    console: str  # where that is done
    steps: tuple[str, ...]
    fields: tuple[Field, ...]
    asks_token: bool = False  # the owner pastes the webhook's secret there


@dataclass(frozen=True)
class Attempt:
    http: Http
    server: str  # with no slash at its end
    typed: Mapping[str, str]
    callback: str  # where the browser comes back to, with the `state`
    state: str
    client_key: Secrets  # this install's own private key
    app: Secrets  # as the owner has registered it, where the service needs one


class Grant(Struct, frozen=True):
    account: str  # the same whenever that account is linked
    name: str
    secrets: Secrets
    limits: Limits


class Detour(Struct, frozen=True):
    """The user must first agree at the service."""

    url: str
    secrets: Secrets
    polled: bool = False  # the browser does not come back


class RemotePhoto(Struct, frozen=True, omit_defaults=True):
    """It is stored as JSON, so a new field needs a default."""

    key: str
    version: str  # changes when it has to be read again
    name: str
    original: str  # where the connector finds it
    preview: str | None = None  # a smaller copy, with no EXIF: the next three stand in for that
    time: str | None = None  # local
    gps: tuple[float, float] | None = None
    camera: str | None = None
    post: str | None = None  # the id of the post that shows it
    public: bool = False
    folder: str = ""  # with a slash at its end, where the service has folders
    rating: int | None = None  # 5 for a favourite, and -1 for a rejected photo
    side: int | None = None  # the original's longer one, in pixels, where a preview is read in its place

    @property
    def path(self) -> str:
        return self.folder + self.name


def decode_photo(stored: str) -> RemotePhoto:
    return json.decode(stored, type=RemotePhoto)


@dataclass(frozen=True)
class Listing:
    photos: Sequence[RemotePhoto]
    cursor: str | None = None  # once the whole listing is read, asks for only what is newer
    unread: str | None = None  # nothing is known of the photos whose `original` starts with this
    problem: str | None = None
    notes: Sequence[RemotePhoto] = ()  # sidecars, which are fetched as photos are


@dataclass(frozen=True)
class Picture:
    number: int  # in the story, from 1
    alt: str
    time: str | None
    focus: tuple[float, float]  # in fractions of the width and height
    key: str | None  # where this very account holds the original
    jpeg: Callable[[], bytes]  # within the limits, and with no metadata
    caption: str = ""
    url: str = ""  # of that JPEG, for a service that fetches it


@dataclass(frozen=True)
class Post:
    key: str  # random, and the same for every try
    time: float  # of the first try to send it
    title: str
    text: str
    visibility: str
    numbers: Sequence[int]  # of its pictures
    staged: str = ""  # what `stage` gave


class Receipt(Struct, frozen=True):
    id: str
    url: str
    version: str = ""
    photos: tuple[str, ...] = ()  # their ids, where a listing does not name their post


class Picking(Struct, frozen=True):
    """The user chooses photos at the service."""

    id: str
    url: str
    seconds: float  # that they have for it


BOT = "bot"


class Heard(Struct, frozen=True, omit_defaults=True):
    """Something that happened in a chat. It is stored as JSON, so a new field needs a default."""

    id: str  # the same if it is delivered twice
    chat: str
    chat_name: str = ""
    chat_kind: Literal["private", "group", "channel"] = "private"
    sender: str = ""  # empty for someone anonymous
    command: str = ""  # without its slash
    words: str = ""  # after the command, or without one
    file: RemotePhoto | None = None
    press: str = ""  # the id of a button's press, whose data are the words
    joined: bool = False  # the sender has added the bot
    left: str = ""  # who is no longer in it: a person, or BOT
    moved_to: str = ""  # the chat has a new id
    bot: str = ""  # that the command names


class Button(Struct, frozen=True):
    label: str
    data: str


@dataclass(frozen=True)
class Called:
    """What a service's own webhook has said."""

    accounts: Sequence[str] = ()  # that have something new
    heard: Sequence[Heard] = ()
