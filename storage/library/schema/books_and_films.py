"""The tables of books and films."""

from sqlite_utils import Database


def add_books_and_films(database: Database) -> None:
    for statement in (
        """create table books (
            id integer primary key references stories on delete cascade,
            user integer not null references users on delete cascade,
            revision integer not null default 1,
            content text not null,
            earlier text,  -- the content before the last edit
            notice text not null default ''
        )""",
        """create table music (
            id integer primary key autoincrement,
            user integer not null references users on delete cascade,
            story integer not null unique references stories on delete cascade,
            name text not null,
            content blob not null
        )""",
        """create table renders (  -- PDFs and films, which are files that can be made again
            id integer primary key autoincrement,
            user integer not null references users on delete cascade,
            story integer references stories on delete set null,  -- the row must outlive its file
            kind text not null,
            plan text not null,  -- all that it is made from
            seal text not null,  -- of the book or story that the plan was made from
            photos text not null,
            state text not null default 'working',
            tries integer not null default 0,
            done integer not null default 0,
            total integer not null default 0,
            problem text,
            expires_at real not null
        )""",
        "create index renders_of_user on renders (user)",
        """create trigger expire_renders after delete on photos begin
            update renders set expires_at = 0
            where user = old.user and old.id in (select value from json_each(photos)); end""",
    ):
        database.execute(statement)
