"""Stories on their way to linked accounts, and those that have arrived."""

from sqlite_utils import Database

from photoplay.storage.library.conditions import IDS
from photoplay.storage.library.draft_photos import DraftPhotoRepository
from photoplay.storage.library.posted_photos import POSTED_AT_LINK, PostedPhotoRepository
from photoplay.storage.library.store import Row, Store

# A private draft `o` that has served its purpose, or shows an excluded photo.
IS_SPENT = """(o.is_draft and (o.has_excluded_photo
    or not exists (select 1 from stories where id = o.story and state != 'rejected')
    or exists (select 1 from posts where story = o.story and id > o.id
        and (link = o.link or (state = 'sent' and not is_draft)))))"""


class Posts(Store):
    TABLE, NOUN = "posts", "post"

    def __init__(self, database: Database, user: int) -> None:
        super().__init__(database, user)
        self.history = PostedPhotoRepository(database, user)
        self.draft_photos = DraftPhotoRepository(database, user)

    def of_story(self, story: int) -> list[Row]:
        return self._rows(
            f"""select o.*, l.name as account, signed_out, limits
            from posts o join links l on l.id = o.link
            where story = :story and o.user = :user and not {IS_SPENT} order by o.id desc""",
            story=story,
        )

    def of_link(self, link: int) -> list[Row]:
        query = f"select *, {IS_SPENT} as spent from posts o where link = :link and user = :user order by id"
        return self._rows(query, link=link)

    def faces_in_public(self, link: int, people: set[int]) -> list[Row]:
        """Those of theirs that the account has shown to everyone, by itself or through Photoplay."""
        return self._rows(
            f"""select person, encoding from faces where +person in {IDS} and photo in (
                select photo from albums a join files on album = a.id
                where link = :link and json_extract(remote, '$.public')
                union {POSTED_AT_LINK} and public)""",
            link=link,
            ids=people,
        )
