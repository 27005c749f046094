"""The photos that drafts show at linked accounts and in chats, so that an exclusion can retract them."""

import time
from collections.abc import Collection

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.store import Row, Store

IMPORT_CHECK_INTERVAL_SECONDS = 10
# Changes with the user's library and with the draft photos of the link `l`. Null if it has none.
CHECKPOINT = """(select version from users where id = l.user) || ' '
    || (select max(id) from draft_photos where link = l.id)"""
# An import changes the library version continuously, so checks are rate-limited while photos are pending.
IS_CHECK_DUE = f"""({CHECKPOINT} != l.exclusions_checkpoint and (
    l.exclusions_checked_at not between :now - {IMPORT_CHECK_INTERVAL_SECONDS} and :now
    or not exists (select 1 from photos indexed by photos_pending where user = l.user and pending)))"""


class DraftPhotoRepository(Store):
    TABLE, NOUN = "draft_photos", "draft photo"

    def list_for_link(self, link_id: int) -> list[Row]:
        return self._rows("select * from draft_photos where link = :link and user = :user", link=link_id)

    def get_due_checkpoint(self, link_id: int) -> str | None:
        """Return the current checkpoint of `link_id`, or None if no exclusion check is due."""
        query = f"select {CHECKPOINT} from links l where id = :link and user = :user and {IS_CHECK_DUE}"
        return next(iter(self._column(query, link=link_id, now=time.time())), None)

    def delete_for_post(self, post_id: int) -> None:
        self._run("delete from draft_photos where post = :post and user = :user", post=post_id)

    def delete_for_messages(self, link_id: int, message_ids: Collection[str]) -> None:
        query = f"delete from draft_photos where link = :link and user = :user and message in {IDS}"
        self._run(query, link=link_id, ids=list(message_ids))
