"""The tables of registered apps and of chats."""

from sqlite_utils import Database


def add_apps_and_chats(database: Database) -> None:
    for statement in (
        """create table apps (  -- that the owner has registered, for everyone
            name text primary key,
            secrets blob not null,
            problem text
        )""",
        """create table pickings (  -- the user is choosing photos at a linked account
            id integer primary key autoincrement,
            user integer not null references users on delete cascade,
            link integer not null references links on delete cascade,
            remote_id text not null,
            url text not null,
            shared integer not null,
            fetched text not null default '[]',
            total integer,
            expires_at real not null,
            due_at real not null default 0,
            problem text
        )""",
        """create table chats (
            id integer primary key references links on delete cascade,
            user integer not null references users on delete cascade,
            kind text not null,  -- private, group or channel
            owner text not null,  -- who paired it, by their id at the service
            album integer references albums on delete set null,  -- of the photos that are being collected
            story integer references stories on delete set null,  -- theirs
            albums text not null default '[]',  -- all that it has collected
            title text not null default '',  -- given before their story was told
            told integer not null default 0,  -- how many of them it was chosen from
            photo_at real not null default 0,  -- when the last one came
            draft_at real,  -- when their story is to be told, or told again
            shown text not null default '{}'  -- by story, the messages that show it
        )""",
        """create table chat_tasks (
            id integer primary key autoincrement,
            chat integer not null references chats on delete cascade,
            heard text unique,  -- its id, which is kept a while so that nothing is done twice
            content text,  -- null once it is done
            tries integer not null default 0,
            due_at real not null
        )""",
        "create index chat_tasks_open on chat_tasks (chat) where content not null",
    ):
        database.execute(statement)
