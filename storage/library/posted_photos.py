"""The photos posted to each remote account. A row outlives its link, its story and its photo."""

from collections.abc import Collection, Sequence

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.store import Row, Store

REMOTE_ACCOUNT = "(select remote_account from links where id = :link and user = :user)"
AT_LINK = f"r.user = :user and r.remote_account = {REMOTE_ACCOUNT}"
# The ids of the photos that have arrived at the account of `:link`.
POSTED_AT_LINK = f"""select photo from posted_photos r
    where {AT_LINK} and status = 'posted' and not is_duplicate and photo not null"""


class PostedPhotoRepository(Store):
    def list_statuses(self, link_id: int, except_post_id: int | None) -> list[tuple[int, str]]:
        """Return (photo id, status) for the account of `link_id`, including posts that are being sent.

        A row whose photo was deleted matches the present photos with its digest or image hash.
        """
        query = f"""with records as (select * from posted_photos r where {AT_LINK} and post is not :post)
            select photo, status from records where photo not null
            union select p.id, status from records r cross join photos p using (user, digest)
            union select p.id, status from records r cross join photos p using (user, image_hash)
            union select value, 'sending' from posts o join links r on r.id = o.link, json_each(o.photos)
            where {AT_LINK} and state = 'sending' and not cancelled and not is_draft and o.id is not :post"""
        return list(self._run(query, link=link_id, post=except_post_id))

    def list_remote_ids(self, link_id: int) -> list[str]:
        query = f"select distinct value from posted_photos r, json_each(remote_ids) where {AT_LINK}"
        return self._column(query, link=link_id)

    def list_numbers(self, post_id: int) -> set[int]:
        query = "select number from posted_photos where post = :post and user = :user"
        return set(self._column(query, post=post_id))

    def add_item(self, post: Row, number: int, photo_id: int, duplicate_ids: Collection[int]) -> None:
        """Record item `number` of `post` as in doubt, with a further row for each of `duplicate_ids`."""
        self._run(
            f"""insert into posted_photos
                (user, remote_account, post, number, photo, is_duplicate, status, public, remote_ids)
            select :user, {REMOTE_ACCOUNT}, :post, :number, p.id, value != :photo, 'in_doubt', :public, '[]'
            from json_each(:ids) left join photos p on p.id = value and +p.user = :user""",
            link=post["link"],
            post=post["id"],
            public=post["public"],
            number=number,
            photo=photo_id,
            ids={photo_id, *duplicate_ids},
        )

    def mark_posted(self, post_id: int, numbers: Collection[int], remote_ids: Sequence[str]) -> None:
        self._run(
            f"""update posted_photos set status = 'posted', remote_ids = :remote_ids
            where post = :post and user = :user and number in {IDS} and status != 'posted'""",
            post=post_id,
            ids=list(numbers),
            remote_ids=list(remote_ids),
        )

    def delete_items(self, post_id: int, numbers: Collection[int]) -> None:
        query = f"delete from posted_photos where post = :post and user = :user and number in {IDS}"
        self._run(query, post=post_id, ids=list(numbers))
