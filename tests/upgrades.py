"""Running one migration again, on data that a test has put into the form of an earlier release."""

from photoplay.storage.library.schema.clip_faces import add_clip_faces


def rerun_clip_faces_migration(site):
    for column in ("face_encodings", "face_model", "was_leftover"):
        site._database.execute(f"alter table videos drop column {column}")
    add_clip_faces(site._database)
