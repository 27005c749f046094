"""The last reading of the system clock, and the repair of capture times that a wrong clock discarded."""

from sqlite_utils import Database


def add_job_recovery(database: Database) -> None:
    """Up to 0.4, a capture time more than a year after the system clock was discarded without a record.

    So every source of a time is read again where it gave none. No image is analysed again, except those
    that have to be downloaded for it.
    """
    for statement in (
        """create table clock_state (  -- one row
            checked_at real not null default 0,
            stepped_forward_at real not null default 0
        )""",
        "insert into clock_state default values",
        """create table date_repairs (
            photo integer unique references photos on delete cascade,
            video integer unique references videos on delete cascade
        )""",
        """create trigger cancel_date_repair after insert on features begin
            delete from date_repairs where photo = new.photo; end""",
        # The file's own tags.
        """insert into date_repairs (photo) select photo from features
            where iif(json_valid(cast(record as text)),
                json_type(cast(record as text), '$.metadata.time') = 'null', false)""",
        """insert into date_repairs (video) select id from videos
            where iif(json_valid(record), json_type(record, '$.metadata.time') = 'null', false)""",
        # Without `model`, a linked account's file is downloaded again. A preview has no tags to read.
        """update photos set model = null where id in (select photo from date_repairs)
            and not exists (select 1 from files where photo = photos.id
                and (remote is null or json_extract(remote, '$.preview') not null))""",
        """delete from date_repairs where photo not null
            and not exists (select 1 from files where photo = date_repairs.photo and remote is null)""",
        # File names, and the times that linked accounts list.
        "update photos set unplaced = true where kind not null and taken_at is null",
        "update videos set unsettled = true where record not null and taken_at is null",
        # Sidecars and exports: one whose fingerprint differs is parsed again at the next scan or sync.
        """update notes set fingerprint = '' where kind = 'posts'
            or (kind in ('xmp', 'takeout') and json_extract(content, '$.metadata.time') is null)""",
    ):
        database.execute(statement)
