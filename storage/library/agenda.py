"""The work that is due, across all users. Each item is a user and the id of what needs it."""

import time

from photoplay.storage.library.chats import HAS_TASK
from photoplay.storage.library.draft_photos import IS_CHECK_DUE
from photoplay.storage.library.keepsakes import IS_EXPIRED
from photoplay.storage.library.links import FETCHED
from photoplay.storage.library.posts import IS_SPENT
from photoplay.storage.library.store import Store

QUERIES = {
    "link": "select user, id from link_requests where polled and problem is null and due_at <= :now",
    "sync": f"""select a.user, a.id from links l join albums a on a.link = l.id where not signed_out
        and role in ('photos', 'shared') and (next_scan <= :now or (not failures and not exists ({FETCHED})
            and exists (select 1 from wanted where album = a.id and due_at <= :now)))""",
    "draft": "select user, user from preferences where active_at is not null",
    "weekly": """select user, user from preferences where weekly
        and next_at not between :now and :now + 18 * 86400""",
    "post": f"""select distinct o.user, link from posts o join links l on l.id = link
        where not signed_out and due_at <= :now and (state = 'sending' or {IS_SPENT})
        union select user, id from links l where not signed_out and {IS_CHECK_DUE}""",
    "pick": "select user, id from pickings where problem is null and due_at <= :now",
    "chat": f"""select c.user, c.id from chats c join links using (id) where not signed_out
        and coalesce({HAS_TASK}, draft_at <= :now)""",
    "render": f"select user, id from renders where state = 'working' or {IS_EXPIRED}",
    "deliver": """select distinct o.user, target from outbox o join targets t on t.id = target
        where enabled and due_at <= :now""",
}


class Agenda(Store):
    def due(self, work: str) -> list[tuple[int, int]]:
        return list(self._run(QUERIES[work], now=time.time()))
