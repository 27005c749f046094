"""The full-text index. Triggers keep it, so no change to a name or a caption can pass it by."""

from sqlite_utils import Database

TABLES = """
    alter table people add column role text not null default '';  -- in a search: me, or one of us
    create index people_with_role on people (user) where role != '';
    alter table stories add column search text;  -- as typed, where it tells the photos of a search
    create table story_finds (
        story integer not null references stories on delete cascade,
        photo integer not null references photos on delete cascade,
        matches integer not null,  -- or else it is only there for its vetoes, being like one that does
        primary key (story, photo)
    ) without rowid;
    create index story_finds_by_photo on story_finds (photo);

    create table places (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        name text not null,  -- empty far from any town
        south integer not null,
        unique (user, name)
    );
    alter table photos add column place integer;
    create index photos_by_place on photos (place) where place not null;
    create index photos_unnamed on photos (user) where place is null and latitude not null;
    create index photos_rejected on photos (user) where rating = -1;
    update photos set unplaced = true  -- so that the background names the places
        where id in (select max(id) from photos where latitude not null group by user);

    create table analyses (  -- this and the next are in order, so that copies in memory can catch up
        id integer primary key autoincrement,
        user integer not null,
        photo integer not null unique references photos on delete cascade
    );
    create index analyses_by_user on analyses (user);
    insert into analyses (user, photo) select user, id from photos where kind not null order by id;
    create table changes (  -- to what a search knows of a photo, its deletion included
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        photo integer not null unique
    );
    create index changes_by_user on changes (user);
    insert into changes (user, photo) select user, photo from analyses;

    create table names (
        id integer primary key,
        user integer not null references users on delete cascade,
        kind text not null,  -- person, album, event, title (as found for an event), story, place or alias
        subject integer not null,
        text text not null,
        words text not null
    );
    create index names_by_subject on names (subject, kind);
    create table captions (
        id integer primary key,
        user integer not null,
        photo integer not null references photos on delete cascade,
        story integer references stories on delete cascade,  -- null for the photo's own
        words text not null
    );
    create index captions_by_photo on captions (photo, story);
    create index captions_by_story on captions (story) where story not null
"""
NAMES = (  # a kind, its table, the column that holds it, and the text
    ("person", "people", "name", "{}.name"),
    ("album", "albums", "name", "{}.name"),
    ("event", "events", "name", "{}.name"),
    ("title", "events", "found_title", "{}.found_title"),
    ("story", "stories", "content", "json_extract({}.content, '$.title')"),
)
# In a trigger `new` is the changed row. For what is already stored, it is each row of the table.
OWN_CAPTION = """insert into captions (user, photo, words)
    select new.user, new.id, folded(new.caption) {} where new.caption != ''"""
STORY_CAPTIONS = """insert into captions (user, photo, story, words)
    select new.user, p.id, new.id, folded(said.value) from {} json_each('["$.captions", "$.alts"]') part
    cross join json_each(new.content, part.value) said cross join photos p on p.id = cast(said.key as integer)
    where said.value != ''
        and p.id in (select json_extract(value, '$.photo') from json_each(new.content, '$.slots'))"""


def add_search(database: Database) -> None:
    def trigger(name: str, when: str, *statements: str) -> None:
        database.execute(f"create trigger {name} after {when} begin {'; '.join(statements)}; end")

    for statement in TABLES.split(";"):  # `executescript` would end the transaction
        database.execute(statement)
    for table in ("names", "captions"):
        index = f"{table}_index"
        database.execute(f"""create virtual table {index}
            using fts5(words, content={table}, content_rowid=id, tokenize=ascii, columnsize=0)""")
        database.execute(f"insert into {index} ({index}, rank) values ('secure-delete', 1)")
        add = f"insert into {index} (rowid, words) values (new.id, new.words)"
        drop = f"insert into {index} ({index}, rowid, words) values ('delete', old.id, old.words)"
        trigger(f"{table}_insert", f"insert on {table}", add)
        trigger(f"{table}_delete", f"delete on {table}", drop)

    for kind, table, column, text in NAMES:
        old, new = text.format("old"), text.format("new")
        add = f"""insert into names (user, kind, subject, text, words)
            select new.user, '{kind}', new.id, {new}, folded({new}) {{}} where {new} != ''"""
        drop = f"delete from names where subject = old.id and kind = '{kind}'"
        database.execute(add.format(f"from {table} new"))
        trigger(f"{kind}_named", f"insert on {table}", add.format(""))
        trigger(f"{kind}_renamed", f"update of {column} on {table} when {old} != {new}", drop, add.format(""))
        trigger(f"{kind}_gone", f"delete on {table}", drop)

    database.execute(OWN_CAPTION.format("from photos new"))
    trigger(
        "photo_captioned",
        "update of caption on photos when old.caption != new.caption",
        "delete from captions where photo = old.id and story is null",
        OWN_CAPTION.format(""),
    )
    database.execute(STORY_CAPTIONS.format("stories new cross join"))
    trigger(
        "story_captioned",
        "update of content on stories",
        "delete from captions where story = old.id",
        STORY_CAPTIONS.format(""),
    )

    left = """delete from places
        where id = old.place and not exists (select 1 from photos where place = old.place)"""
    trigger(
        "photo_moved",
        """update of latitude, longitude on photos
        when old.place not null and (old.latitude, old.longitude) is not (new.latitude, new.longitude)""",
        "update photos set place = null where id = old.id",
        left,
    )
    trigger("photo_gone", "delete on photos when old.place not null", left)
    changed = (
        "delete from changes where photo = old.id",
        "insert into changes (user, photo) select id, old.id from users where id = old.user",
    )
    trigger("photo_changed", "update of second, appeal, place, kind, kept on photos", *changed)
    trigger("photo_deleted", "delete on photos", *changed)
    trigger(
        "place_gone",
        "delete on places",
        "delete from names where subject = old.id and kind in ('place', 'alias')",
    )
    trigger(
        "photo_analysed",
        "insert on features",
        "delete from analyses where photo = new.photo",
        "insert into analyses (user, photo) select user, id from photos where id = new.photo",
    )
