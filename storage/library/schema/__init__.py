"""The tables of the service's database. A released migration is never edited or renamed: add another."""

from sqlite_utils import Migrations

from photoplay.storage.library.schema.access_control import add_access_control
from photoplay.storage.library.schema.apps_and_chats import add_apps_and_chats
from photoplay.storage.library.schema.books_and_films import add_books_and_films
from photoplay.storage.library.schema.clip_faces import add_clip_faces
from photoplay.storage.library.schema.first import create_tables
from photoplay.storage.library.schema.job_recovery import add_job_recovery
from photoplay.storage.library.schema.notes_and_clocks import add_notes_and_clocks
from photoplay.storage.library.schema.person_merges import add_person_merges
from photoplay.storage.library.schema.photo_identity import add_photo_identity
from photoplay.storage.library.schema.posted_photos import add_posted_photos
from photoplay.storage.library.schema.search import add_search
from photoplay.storage.library.schema.story_exclusions import add_story_exclusions
from photoplay.storage.library.schema.videos import add_videos

migrations = Migrations("library")
for step in (
    create_tables,
    add_notes_and_clocks,
    add_books_and_films,
    add_apps_and_chats,
    add_search,
    add_videos,
    add_photo_identity,
    add_access_control,
    add_story_exclusions,
    add_posted_photos,
    add_person_merges,
    add_clip_faces,
    add_job_recovery,
):
    migrations()(step)
