"""What sidecars say, and the cameras' clocks."""

import re

from sqlite_utils import Database


def add_notes_and_clocks(database: Database) -> None:
    statements = """
    alter table files add column name text not null default '';  -- with its folders, as notes know it
    alter table files add column shared integer;  -- where its export says so, or else its album decides
    alter table files add column said text not null default '[]';  -- by its notes
    alter table files add column matched integer not null default 0;  -- with its album's present notes
    create index files_unmatched on files (album) where not matched;
    create table notes (  -- sidecars, and what exports say of their pictures
        album integer not null references albums on delete cascade,
        name text not null,
        fingerprint text not null,
        kind text,  -- null for a file that is about something else
        content text,
        primary key (album, name)
    );
    alter table photos add column metadata text;  -- as settled, and the next five are derived from it
    alter table photos add column camera text;  -- only where the time is that of its clock
    alter table photos add column clock real;
    alter table photos add column shift real not null default 0;
    alter table photos add column rating integer;
    alter table photos add column caption text not null default '';
    create table shifts (
        id integer primary key,
        user integer not null references users on delete cascade,
        camera text not null,
        seconds real not null,
        first real not null,  -- by the camera's clock
        last real not null,
        given integer not null  -- by the user
    );
    create trigger keep_period_veto after update of taken_at on photos  -- a corrected date must not lift it
    when exists (select 1 from periods where user = old.user
        and substr(old.taken_at, 1, 10) between first_day and last_day
        and coalesce(substr(new.taken_at, 1, 10) not between first_day and last_day, true))
    begin update photos set hidden = true where id = new.id; end;
    update photos set unplaced = true where kind not null;
    update files set name = coalesce((select name from photos where id = photo), '')
    """
    for statement in re.split(r";(?! end)", statements):  # `executescript` would end the transaction
        database.execute(statement)
    for id, path in list(
        database.execute("select id, path from files where path not null and remote is null")
    ):
        database.execute("update files set name = ? where id = ?", [path.decode(errors="replace"), id])
