"""The tables of videos."""

from sqlite_utils import Database


def add_videos(database: Database) -> None:
    """An earlier library's watched folders give up their videos at the next scan."""
    for statement in (
        """create table videos (
            id integer primary key autoincrement,
            user integer not null references users on delete cascade,
            digest text not null,
            name text not null,
            pending integer not null default 1,
            error text,
            may_pass integer not null default 0,  -- the error is not of its content
            record text,
            appeal real,
            unsettled integer not null default 0,  -- its time has to be worked out again
            is_universal integer not null default 0,  -- that time came in UTC, so other photos give its zone
            taken_at text,
            second real,  -- of the local time, as if it were UTC
            rating integer,
            unique (user, digest)
        )""",
        "create index videos_waiting on videos (user) where pending or unsettled",
        "create index videos_in_utc on videos (user, second) where is_universal and not unsettled",
        """create table video_files (
            id integer primary key,
            album integer not null references albums on delete cascade,
            video integer references videos on delete set null,  -- null: in its folder, but not wanted
            digest text not null,
            name text not null,  -- with its folders
            path blob,  -- null for an upload
            fingerprint text,
            unique (album, path)
        )""",
        "create index video_files_by_video on video_files (video, album)",
        """create trigger resettle_videos_near_photo after update of second on photos begin
            update videos set unsettled = true where user = new.user and is_universal and not unsettled
                and second between new.second - 4 * 86400 and new.second + 4 * 86400; end""",
        """create trigger expire_films_of_video after delete on videos begin
            update renders set expires_at = 0 where user = old.user and kind = 'film' and exists (
                select 1 from json_each(plan, '$.scenes') where json_extract(value, '$.kind') = 'clip'
                and json_extract(value, '$.photo') = cast(old.id as text)); end""",
    ):
        database.execute(statement)
