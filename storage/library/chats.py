"""Paired chats, and what is to be done in each, in order."""

import time
from collections.abc import Collection

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.store import Row, Store

REMEMBERED = 2 * 86400  # a service delivers again for a day
# The chat `c` has a task that is due. One that must wait holds up those behind it.
HAS_TASK = (
    """(select due_at from chat_tasks where chat = c.id and content not null order by id limit 1) <= :now"""
)
DESCRIBED = "select c.*, l.account, l.name, l.service, l.signed_out from chats c join links l using (id)"


class PairedChats(Store):
    """A chat has the id of its link."""

    TABLE, NOUN = "chats", "chat"

    def all(self) -> list[Row]:
        return self._rows(f"{DESCRIBED} where c.user = :user order by id")

    def of_anyone(self, service: str, account: str) -> Row | None:
        query = f"{DESCRIBED} where service = :service and account = :account"
        return self._first(query, service=service, account=account)

    def pair(self, id: int, kind: str, owner: str) -> None:
        query = """insert into chats (id, user, kind, owner) values (:id, :user, :kind, :owner)
            on conflict do update set owner = :owner"""
        self._run(query, id=id, kind=kind, owner=owner)

    def add_task(self, id: int, content: str, heard: str | None = None) -> None:
        self._run(
            "delete from chat_tasks where content is null and due_at < :old", old=time.time() - REMEMBERED
        )
        task = {"chat": id, "content": content, "heard": heard, "due_at": time.time()}
        self._insert("chat_tasks", task, "insert or ignore")

    def add_private_task(self, content: str) -> None:
        """For each chat that the user has with the bot alone."""
        for chat in self.all():
            if chat["kind"] == "private" and not chat["signed_out"]:
                self.add_task(chat["id"], content)

    def tasks(self, id: int) -> list[Row]:
        return self._rows("select * from chat_tasks where chat = :id and content not null order by id", id=id)

    def finish_task(self, task: int) -> None:
        self._run("update chat_tasks set content = null where id = :id", id=task)

    def postpone_task(self, task: int, due_at: float) -> None:
        self._run(
            "update chat_tasks set due_at = :due, tries = tries + 1 where id = :id", id=task, due=due_at
        )

    def photos_in(self, albums: Collection[int | None]) -> list[Row]:
        """One is `taken` if its event is more than these photos, or the user has acted on it."""
        return self._rows(
            f"""with own as (select photo from files where album in {IDS} and photo not null)
            select p.id, p.pending or p.unplaced as busy, p.event is not null and (e.locked
                or exists (select 1 from photos where event = p.event and id not in own)) as taken
            from photos p left join events e on e.id = p.event where p.id in own and +p.user = :user""",
            ids=list(albums),
        )
