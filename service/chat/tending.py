"""Working through a chat's tasks, in the order that they came."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from itertools import takewhile
from threading import Event
from typing import cast

from photoplay.analysis.models.files import ModelFiles
from photoplay.connectors.accounts.protocols import Account, Chats
from photoplay.connectors.accounts.records import RemotePhoto
from photoplay.connectors.errors import GiveUp, RetryLater, SignInAgain, reading_replies
from photoplay.connectors.file_kinds import is_picture
from photoplay.service.chat import collecting, showing
from photoplay.service.chat.hearing import part_from
from photoplay.service.chat.obeying import Waiting, obey
from photoplay.service.chat.pressing import press
from photoplay.service.chat.room import Room
from photoplay.service.chat.tasks import Task, decode_task
from photoplay.service.errors import Problem
from photoplay.service.links.connection import connected, pause_after
from photoplay.service.links.downloads import downloads
from photoplay.service.settings import Settings
from photoplay.service.stories.drafting import open_story
from photoplay.service.text import printable
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

TRIES = 8  # about an hour and a half


class Postponed(Exception):
    pass


def tend_chat(library: Library, id: int, settings: Settings, models: ModelFiles, stop: Event) -> None:
    """Only one of these runs for a chat at a time."""
    with suppress(SignInAgain, Postponed, Waiting), connected(library, id) as account:
        room = Room(library, id, cast(Chats, account), models)
        while not stop.is_set():
            tasks = [(row, decode_task(row["content"])) for row in library.chats.tasks(id)]
            if tasks and tasks[0][0]["due_at"] > time.time():
                return
            library.site.upkeep.try_writing()
            if files := list(takewhile(lambda pair: pair[1], ((row, _file_in(task)) for row, task in tasks))):
                _collect(room, account, cast(list[tuple[Row, RemotePhoto]], files), settings, stop)
            elif tasks:
                _attempt(room, tasks[0][0], partial(_do, room, tasks[0][1]))
            elif (due := room.row["draft_at"]) is not None and due <= time.time():
                _attempt(room, None, partial(collecting.tell, room))
            else:
                return


def _file_in(task: Task) -> RemotePhoto | None:
    return task.heard.file if task.heard else None


def _collect(
    room: Room, account: Account, files: Sequence[tuple[Row, RemotePhoto]], settings: Settings, stop: Event
) -> None:
    @cache
    def is_deserted() -> bool:
        """A large group does not announce who leaves it."""
        return not room.is_private and room.chat.has_left(room.row["owner"])

    def keep(file: RemotePhoto, result: Callable[[], bytes]) -> None:
        if is_deserted():
            part_from(room.library, room.id)
            return
        try:
            collecting.collect(room, file, result(), settings)
        except GiveUp as error:
            if room.is_private or is_picture(file.name):
                raise Problem(f"I could not fetch {file.name}. {error}") from error

    with closing(downloads(account, (((row, file), file) for row, file in files))) as results:
        for (row, file), download in results:
            if not stop.is_set():
                _attempt(room, row, partial(keep, file, download.result))


def _attempt(room: Room, task: Row | None, work: Callable[[], object]) -> None:
    """What the user can mend is said in the chat, by a task of its own."""
    chats, said = room.library.chats, ""
    try:
        with reading_replies():
            work()
    except (Problem, NotFound) as problem:
        said = printable(str(problem))
    except GiveUp as error:
        said = f"That did not work. {error}" if task and not decode_task(task["content"]).text else ""
    except RetryLater as error:
        if task and task["tries"] < TRIES:
            chats.postpone_task(task["id"], time.time() + (error.after or pause_after(task["tries"], error)))
            raise Postponed from error
        room.change(draft_at=room.row["draft_at"] if task else None)
        said = "" if task and decode_task(task["content"]).text else f"Something was left undone. {error}"
    with room.library.writing():
        if task:
            chats.finish_task(task["id"])
        if said:
            chats.add_task(room.id, Task(text=said).encoded())


def _do(room: Room, task: Task) -> None:
    if task.heard and task.heard.press:
        press(room, task.heard)
    elif task.heard and (task.heard.sender == room.row["owner"] or task.heard.command == "help"):
        obey(room, task.heard)
    elif task.retracted_messages:
        showing.retract_messages(room, task.retracted_messages)
    elif task.story:
        with suppress(NotFound):  # deleted meanwhile
            if (story := open_story(room.library, task.story)).row["state"] != "rejected":
                showing.show_story(room, story, task.text)
    elif task.text:
        room.chat.say(task.text, [task.buttons] if task.buttons else [])
