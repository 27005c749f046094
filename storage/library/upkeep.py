"""What looking after the library asks of it, across all users."""

import time
from typing import Literal, NamedTuple

from photoplay.storage.database import bytes_in
from photoplay.storage.library.clock import ClockRepository
from photoplay.storage.library.store import Row, Store

type MediaType = Literal["photo", "video"]

CLOCK_TRUST_SECONDS = 7 * 86400  # after a forward step of the clock, before it may delete tokens


class PhotoBacklog(NamedTuple):
    """The photos of one user that wait for analysis."""

    photo_count: int
    first_photo_id: int


class Upkeep(Store):
    @property
    def clock(self) -> ClockRepository:
        return ClockRepository(self._database)

    def totals(self) -> Row:
        return {"database_bytes": bytes_in(self._database)} | self._one("""select
            (select count(*) from users) as accounts,
            (select count(*) from photos) as photos,
            (select count(*) from photos where pending) as photos_waiting,
            (select count(*) from videos) as videos,
            (select count(*) from videos where pending) as videos_waiting,
            (select count(*) from stories) as stories,
            (select count(*) from links) as links,
            (select count(*) from links l where signed_out
                or exists (select 1 from albums where link = l.id and failures)) as links_failing,
            (select count(*) from posts where state = 'sending') as posts_sending,
            (select count(*) from posts where state = 'failed') as posts_failed,
            (select count(*) from outbox) as messages_waiting""")

    def photos_in_stories(self) -> list[int]:
        """Of this user."""
        return self._column("""select distinct photo from stories s join story_photos on story = s.id
            where user = :user and verdict != 'removed'""")

    def videos_with_clips(self) -> list[int]:
        """Of this user."""
        return self._column("select id from videos where user = :user and record not null")

    def failed_files(self, album: int, errors: list[str]) -> list[Row]:
        """The album's watched files whose analysis ended with one of these."""
        return self._rows(
            """select photo, path from files f join photos p on p.id = f.photo where album = :album
            and path not null and not pending and error in (select value from json_each(:errors))""",
            album=album,
            errors=errors,
        )

    def try_writing(self) -> None:
        """Raises on a full disk. What is done elsewhere and cannot be noted here would be done again."""
        self._run("pragma user_version = 0")

    def drop_expired_tokens(self) -> None:
        self._run(
            """delete from tokens where expires_at < :now
            and (select stepped_forward_at from clock_state) < :now - :trust""",
            now=time.time(),
            trust=CLOCK_TRUST_SECONDS,
        )

    def list_due_scans(self) -> list[tuple[int, int]]:
        """Return the user and the id of each watched album whose `next_scan` has passed."""
        query = "select user, id from albums where folder not null and next_scan <= :now order by next_scan"
        return list(self._run(query, now=time.time()))

    def get_photo_backlogs(self) -> dict[int, PhotoBacklog]:
        """Return the backlog of each user who has one."""
        query = (
            "select user, count(*), min(id) from photos indexed by photos_pending where pending group by user"
        )
        return {user: PhotoBacklog(count, first_id) for user, count, first_id in self._run(query)}

    def list_date_repairs(self, media_type: MediaType) -> list[Row]:
        """Return the `user`, `id` and `digest` of each photo or video whose metadata must be read again."""
        return self._rows(f"""select user, m.id, digest from date_repairs r
            join {media_type}s m on m.id = r.{media_type} order by m.id""")

    def delete_date_repair(self, media_type: MediaType, id: int) -> None:
        self._run(f"delete from date_repairs where {media_type} = :id", id=id)

    def repair_photo_metadata(self, id: int, metadata_json: str) -> None:
        """Replace the metadata in the features of photo `id`, unless it has been analysed again."""
        query = """update features
            set record = cast(json_set(cast(record as text), '$.metadata', json(:metadata)) as blob)
            where photo = :id and photo in (select photo from date_repairs)"""
        self._run(query, id=id, metadata=metadata_json)

    def repair_video_metadata(self, id: int, metadata_json: str) -> None:
        query = """update videos
            set record = json_set(record, '$.metadata', json(:metadata)), unsettled = true
            where id = :id and json_type(record, '$.metadata.time') = 'null'"""
        self._run(query, id=id, metadata=metadata_json)
