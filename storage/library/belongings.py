"""All that one user has put into the library or been given by it, as plain rows without secrets."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from photoplay.storage.library.store import Row, Store

MINE = "user = :user"
OF_ALBUMS = "album in (select id from albums where user = :user)"
OF_PHOTOS = "photo in (select id from photos where user = :user)"
OF_STORIES = "story in (select id from stories where user = :user)"
# Columns are named one by one, so that a secret in a later one cannot slip out.
TABLES = {
    "users": ("id, name, is_owner", "id = :user"),
    "preferences": ("address, audience, weekly, weekday, hour, zone", MINE),
    "tokens": ("kind, name, created_at", MINE),
    "allowed_folders": ("path", MINE),
    "albums": ("id, name, shared, hidden, folder, link, role", MINE),
    "photos": (
        """id, name, digest, taken_at, latitude, longitude, place, width, height, camera, shift, kind, appeal,
        rating, caption, kept, hidden, missing, event""",
        MINE,
    ),
    "files": ("album, photo, name, path, shared, missing", OF_ALBUMS),
    "notes": ("album, name, kind, content", OF_ALBUMS),
    "videos": ("id, name, digest, taken_at, appeal, rating, missing, hidden", MINE),
    "video_files": ("album, video, name, path", OF_ALBUMS),
    "places": ("id, name", MINE),
    "shifts": ("camera, seconds, first, last, given", MINE),
    "events": ("id, found_title, name, dismissed", MINE),
    "people": ("id, name, show, role", MINE),
    "person_merges": ("person, content", MINE),
    "faces": ("photo, person, box, is_subject", OF_PHOTOS),
    "periods": ("first_day, last_day", MINE),
    "vetoes": ("digest", MINE),
    "stories": ("id, state, event, album, link, search, content", MINE),
    "story_photos": ("story, photo, verdict", OF_STORIES),
    "books": ("id, content", MINE),
    "music": ("id, story, name", MINE),
    "renders": ("id, story, kind, state", MINE),
    "links": ("id, service, account, name, post_drafts", MINE),
    "posts": ("story, link, state, is_draft, public, photos, plan", MINE),
    "posted_photos": (
        "remote_account, post, number, photo, digest, image_hash, is_duplicate, status, public, remote_ids",
        MINE,
    ),
    "chats": ("id, kind, title", MINE),
    "hooks": ("name, link", MINE),
    "targets": ("kind, label, pictures, locations, enabled", MINE),
}
AS_JSON = {"box", "content", "photos", "plan", "remote_ids"}


class Belongings(Store):
    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside is of one moment."""
        self._run("begin")
        with self._database.conn:
            yield

    def rows(self, table: str) -> Iterator[Row]:
        columns, where = TABLES[table]
        for row in self._rows(f"select {columns} from {table} where {where} order by rowid"):
            yield {name: _plain(name, value) for name, value in row.items()}


def _plain(name: str, value: object) -> object:
    if name in AS_JSON and isinstance(value, str | bytes):
        return json.loads(value)
    return os.fsdecode(value) if isinstance(value, bytes) else value
