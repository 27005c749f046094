"""The column that lets undo in a story lift the exclusion of a photo."""

from sqlite_utils import Database


def add_story_exclusions(database: Database) -> None:
    # Not a foreign key, which would scan the history for each deleted photo. Photo ids are never reused.
    database.execute("alter table story_history add column excluded_photo integer")
