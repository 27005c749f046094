"""The schema that lets a photo or a video outlive its file, and be identified by its image."""

import hashlib

from sqlite_utils import Database

PATH_CONSTRAINT = "unique (album, path)"


def add_photo_identity(database: Database) -> None:
    """Videos get their `image_hash` later, since it is computed from a stored file."""
    for table, file_table in (("photos", "files"), ("videos", "video_files")):
        _drop_path_constraint(database, file_table)
        for statement in (
            f"alter table {table} add column missing integer not null default 0",
            f"alter table {table} add column image_hash text",
            f"create index {table}_by_image on {table} (user, image_hash)",
            f"create index {table}_missing on {table} (user) where missing",
            f"alter table {file_table} add column missing integer not null default 0",
            f"alter table {file_table} add column replaced integer not null default 0",
            f"alter table {file_table} add column image_hash text",
            f"create unique index {file_table}_by_path on {file_table} (album, path) where not missing",
            f"create index {file_table}_missing on {file_table} (album, path) where missing",
        ):
            database.execute(statement)

    for photo, jpeg in database.execute("select photo, jpeg from thumbnails"):
        image_hash = hashlib.sha256(jpeg).hexdigest()
        database.execute("update photos set image_hash = ? where id = ?", [image_hash, photo])

    for statement in (
        "alter table video_files add column gone integer not null default 0",
        "create index files_gone on files (album) where gone",
        "create index video_files_gone on video_files (album) where gone",
        "alter table videos add column hidden integer not null default 0",
        "alter table vetoes add column image_hash text",
        "create index vetoes_by_image on vetoes (user, image_hash)",
        """create trigger keep_video_period_veto after update of taken_at on videos
            when exists (select 1 from periods where user = old.user
                and substr(old.taken_at, 1, 10) between first_day and last_day
                and coalesce(substr(new.taken_at, 1, 10) not between first_day and last_day, true))
        begin update videos set hidden = true where id = new.id; end""",
        "drop trigger keep_veto",
        """create trigger keep_veto after delete on photos when old.hidden begin
            replace into vetoes select id, old.digest, old.image_hash from users where id = old.user; end""",
        """create trigger restore_veto_by_image after update of image_hash on photos
            when old.image_hash is null
                and exists (select 1 from vetoes where user = new.user and image_hash = new.image_hash)
        begin
            update photos set hidden = true where id = new.id;
            delete from vetoes where user = new.user and image_hash = new.image_hash;
        end""",
    ):
        database.execute(statement)


def _drop_path_constraint(database: Database, table: str) -> None:
    """Rebuild `table`, so that the row of a missing file can share its path with a present one."""
    query = "select sql from sqlite_master where tbl_name = ? and sql not null order by type != 'table'"
    definition, *dependents = [sql for (sql,) in database.execute(query, [table])]
    for statement in (
        f"create table previous_rows as select * from {table}",
        f"drop table {table}",
        definition.replace(PATH_CONSTRAINT, "check (path is null or typeof(path) = 'blob')"),
        f"insert into {table} select * from previous_rows",
        "drop table previous_rows",
        *dependents,
    ):
        database.execute(statement)
