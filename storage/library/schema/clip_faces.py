"""The schema for the faces in clips, and a second reading of the exports that a library already has."""

from sqlite_utils import Database

IN_BUNDLE = "name like '%.photoslibrary/%'"
APPROVED_STORIES = "select id, content from stories where state in ('approved', 'published')"
# An upload from an Apple Photos bundle may be a hidden or deleted one. It gets a sidecar that rejects it,
# unless the user also has it from elsewhere or has approved it in a story.
REJECT_BUNDLE_UPLOADS = """insert or replace into notes (album, name, fingerprint, kind, content)
    select album, name || '.xmp', '', 'xmp', json_object('kind', 'xmp', 'metadata', json_object('rating', -1))
    from {table} f where path is null and {in_bundle} and {column} not in ({approved})
    and not exists (select 1 from {table} where {column} = f.{column} and not {in_bundle})"""


def add_clip_faces(database: Database) -> None:
    approved_photos = f"""select photo from story_photos
        where verdict != 'removed' and story in (select id from ({APPROVED_STORIES}))"""
    approved_videos = f"select value from ({APPROVED_STORIES}), json_each(content, '$.clips')"
    for statement in (
        # The encodings of the faces in the stored excerpt. Null until the excerpt has been searched.
        "alter table videos add column face_encodings blob",
        "alter table videos add column face_model text",
        # Set once it is known as a leftover of an export, so that it is excluded only once.
        "alter table videos add column was_leftover integer not null default 0",
        # A pending video that has a record only gets the face search.
        "update videos set pending = true, unsettled = true where record not null",
        # Takeout's sidecars were stored without `archived`, and iCloud's CSV files were not listed.
        "update notes set fingerprint = 'outdated' where kind = 'takeout' and fingerprint != ''",
        "update albums set listed_at = 0, next_scan = 0 where link not null",
        "update files set matched = false",
        REJECT_BUNDLE_UPLOADS.format(
            table="files", column="photo", approved=approved_photos, in_bundle=IN_BUNDLE
        ),
        REJECT_BUNDLE_UPLOADS.format(
            table="video_files", column="video", approved=approved_videos, in_bundle=IN_BUNDLE
        ),
    ):
        database.execute(statement)
