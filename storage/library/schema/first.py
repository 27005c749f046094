"""The first tables."""

from sqlite_utils import Database


def create_tables(database: Database) -> None:
    # Ids are never reused, so an old address or file name cannot come to mean another photo.
    database.executescript("""
    create table users (
        id integer primary key autoincrement,
        name text not null,
        login text not null unique,  -- the name without case
        password_hash text not null,
        is_owner integer not null,
        version integer not null default 0  -- counts the changes to their library
    );
    create table tokens (
        id integer primary key autoincrement,
        user integer references users on delete cascade,
        kind text not null,  -- setup, invitation, session or api
        name text not null,
        hash text not null unique,
        created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ')),
        expires_at real
    );
    create table allowed_folders (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        path text not null,
        unique (user, path)
    );

    create table links (  -- to accounts at other services
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        service text not null,
        account text not null,
        name text not null,
        typed text not null,  -- to link it, apart from passwords
        local integer not null,  -- the owner chose a server in the local network
        secrets blob not null,  -- encrypted, as in every table
        limits text not null,
        sign_ins integer not null default 1,
        signed_out integer not null default 0,
        post_drafts integer not null default 0,
        unique (user, service, account)
    );
    create table link_requests (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        service text not null,
        typed text not null,
        local integer not null,
        secrets blob not null,
        state_hash text not null unique,
        polled integer not null,
        expires_at real not null,
        due_at real not null default 0,
        problem text
    );
    create table open_servers (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        host text not null,
        port integer not null
    );

    create table albums (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        name text not null,
        shared integer not null default 0,
        hidden integer not null default 0,
        folder text,  -- watched
        link integer references links,
        role text,  -- which of the link's listings it follows: photos or shared
        cursor text,
        problem text,  -- why the folder or the account could not be read
        failures integer not null default 0,  -- in a row
        scanned_at real not null default 0,  -- when the last look began
        listed_at real not null default 0,  -- when the last complete listing began
        next_scan real not null default 0
    );
    create index albums_by_link on albums (link);
    create table wanted (  -- listed at a linked account, and not yet fetched
        id integer primary key autoincrement,
        album integer not null references albums on delete cascade,
        key text not null,
        remote text not null,
        fresh integer not null default 0,
        tries integer not null default 0,
        due_at real not null default 0,
        problem text,
        unique (album, key)
    );
    create table events (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        found_title text not null default '',
        name text not null default '',  -- written by the user
        locked integer not null default 0,  -- the user has acted on it, so it is not regrouped
        dismissed integer not null default 0
    );
    create table photos (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        digest text not null,
        name text not null,
        pending integer not null default 1,
        model text,  -- the identity of the models that last read it; null after trouble that may pass
        error text,
        taken_at text,
        second real,  -- of the local time, as if it were UTC
        latitude real,
        longitude real,
        width integer,
        height integer,
        kind text,
        appeal real,
        has_people integer,
        kept integer not null default 0,  -- a document that the user brought back
        hidden integer not null default 0,
        event integer references events on delete set null,
        unplaced integer not null default 0,  -- events have yet to be sought around it
        arrived_at real not null default ((julianday() - 2440587.5) * 86400),
        fresh integer,  -- true while it calls for a draft, and false once it has
        unique (user, digest)
    );
    create index photos_by_time on photos (user, second);
    create index photos_by_event on photos (event, second);
    create index photos_pending on photos (user) where pending;
    create index photos_unplaced on photos (user) where unplaced;
    create index photos_fresh on photos (user) where fresh;
    create index photos_hidden on photos (user) where hidden;
    create table vetoes (  -- of photos that have left the library, in case they come back
        user integer not null references users on delete cascade,
        digest text not null,
        primary key (user, digest)
    );
    create trigger keep_veto after delete on photos when old.hidden begin
        insert into vetoes select id, old.digest from users where id = old.user;
    end;
    create trigger restore_veto after insert on photos
    when (new.user, new.digest) in (select user, digest from vetoes) begin
        update photos set hidden = true where id = new.id;
        delete from vetoes where user = new.user and digest = new.digest;
    end;
    create table files (
        id integer primary key,
        album integer not null references albums on delete cascade,
        photo integer references photos on delete set null,  -- null: deleted, but still at its source
        digest text not null,
        path blob,  -- null for an upload
        fingerprint text,
        remote text,  -- how its linked account describes it
        gone integer not null default 0,  -- from there
        unique (album, path)
    );
    create index files_by_album on files (album, photo);
    create index files_by_photo on files (photo, album);
    create table features (
        photo integer primary key references photos on delete cascade,
        embedding blob not null,
        record blob not null
    );
    create table thumbnails (
        photo integer primary key references photos on delete cascade,
        jpeg blob not null
    );
    create table periods (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        first_day text not null,
        last_day text not null
    );

    create table people (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        name text not null default '',
        show text not null default 'usual',  -- or more, less, never
        corrected integer not null default 0,  -- by the user, so never merged with another who is
        photos integer not null default 0,
        portrait integer  -- the face that stands for them; null for someone who is never a subject
    );
    create index people_listed on people (user, name != '', photos) where portrait is not null;
    create index people_with_wish on people (user, show) where show != 'usual';
    create table face_groups (  -- faces that look alike; a merged person has several groups
        id integer primary key,
        person integer not null references people on delete cascade,
        size integer not null default 0,
        mean blob
    );
    create index groups_by_person on face_groups (person);
    create table faces (
        id integer primary key autoincrement,
        photo integer not null references photos on delete cascade,
        position integer,  -- in the photo's features; null if the current models no longer find it
        box text not null,
        is_subject integer not null,
        appeal real not null,
        person integer not null references people,
        face_group integer not null references face_groups,
        encoding blob not null
    );
    create index faces_by_photo on faces (photo, person, is_subject, position);
    create index faces_by_person on faces (person, is_subject, appeal, photo);
    create index faces_by_group on faces (face_group, photo);
    create table portraits (face integer primary key references faces on delete cascade, jpeg blob not null);

    create table stories (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        event integer references events on delete set null,
        album integer references albums on delete set null,
        link integer references links on delete set null,  -- its audience
        first_second real,  -- of the period, where it tells neither an event nor an album
        last_second real,
        state text not null default 'draft',  -- or approved, published, rejected
        revision integer not null default 1,
        content text not null,
        notice text not null default '',
        untold integer not null default 0,  -- it was made unasked, and the user has yet to be told
        people_shift real,  -- how far the user moved the share of people photos, once approved
        link_seed text,
        link_hash text unique
    );
    create index stories_by_event on stories (event);
    create table story_history (
        id integer primary key,
        story integer not null references stories on delete cascade,
        content text not null
    );
    create index history_by_story on story_history (story);
    create table story_photos (  -- derived from the content, for learning
        story integer not null references stories on delete cascade,
        photo integer not null references photos on delete cascade,
        verdict text not null,  -- suggested, chosen or removed
        primary key (story, photo)
    );
    create index story_photos_by_photo on story_photos (photo);
    create table posts (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        story integer references stories on delete set null,
        link integer not null references links on delete cascade,
        key text not null,
        plan text not null,  -- exactly what was approved
        fingerprint text not null,  -- this and the next three are derived from the plan
        photos text not null,
        is_draft integer not null,
        public integer not null,
        journal text not null default '{}',
        state text not null default 'sending',  -- or sent, failed, stopped
        may_follow integer not null default 0,  -- the user knew of that many earlier posts of it
        cancelled integer not null default 0,
        problem text,
        tries integer not null default 0,
        due_at real not null default 0
    );
    create index posts_by_story on posts (story, link);

    create table preferences (
        id integer primary key references users on delete cascade,
        user integer generated always as (id),
        address text not null default '',  -- at which they reach Photoplay
        audience integer references links on delete set null,  -- of automatic drafts
        weekly integer not null default 0,
        weekday integer not null default 6,
        hour integer not null default 18,
        zone text not null default 'UTC',
        next_at real not null default 0,
        ran_at real not null default 0,
        active_at real,  -- the last arrival or webhook call that has yet to lead to drafts
        called_at real  -- the first such call
    );
    create trigger users_insert after insert on users begin insert into preferences (id) values (new.id); end;
    create table hooks (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        name text not null,
        secrets blob not null,
        link integer references links on delete cascade,  -- where Photoplay has registered it
        remote_id text,
        called_at real
    );
    create table hook_messages (
        hook integer not null references hooks on delete cascade,
        message text not null,
        at real not null,
        primary key (hook, message)
    );
    create index hook_messages_by_time on hook_messages (at);
    create table targets (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        kind text not null,  -- notification or webhook
        label text not null,
        secrets blob not null,
        pictures integer not null default 0,
        enabled integer not null default 1,
        problem text
    );
    create table outbox (
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        target integer not null references targets on delete cascade,
        key text not null,
        content text not null,
        tries integer not null default 0,
        due_at real not null default 0
    );
    """)
    # Faces and their groups never change without their person.
    owners = dict.fromkeys(("albums", "photos", "periods", "people"), "{}.user")
    for table, owner in (owners | {"files": "(select user from albums where id = {}.album)"}).items():
        for change, row in (("insert", "new"), ("update", "new"), ("delete", "old")):
            columns = " of shared, hidden" * ((table, change) == ("albums", "update"))  # not for every scan
            database.execute(f"""create trigger {table}_{change} after {change}{columns} on {table} begin
                update users set version = version + 1 where id = {owner.format(row)}; end""")
