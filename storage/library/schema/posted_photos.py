"""The schema for the photos posted to each remote account, and for those shown there in drafts."""

import json
from typing import Any

from sqlite_utils import Database

STATEMENTS = (
    # A WebDAV `account` ends in its source directories. Links that differ only in those post to one account.
    """alter table links add column remote_account text generated always as
        (service || ' ' || rtrim(substr(account, 1, instr(account || ' /', ' /') - 1)))""",
    """create table posted_photos (
        id integer primary key,
        user integer not null references users on delete cascade,
        remote_account text not null,
        post integer not null,  -- no foreign key: the row outlives its post
        number integer not null,  -- of the item in the post's plan
        photo integer references photos on delete set null,
        digest text,  -- this and image_hash identify the photo once it is deleted
        image_hash text,
        is_duplicate integer not null,  -- of the photo that was sent
        status text not null,  -- posted or in_doubt
        public integer not null,
        remote_ids text not null  -- from the receipt of the item's part
    )""",
    "create index posted_photos_by_account on posted_photos (user, remote_account)",
    "create index posted_photos_by_post on posted_photos (post, number)",
    "create index posted_photos_by_photo on posted_photos (photo)",
    """create trigger keep_posted_hashes before delete on photos begin
        update posted_photos set digest = old.digest, image_hash = old.image_hash where photo = old.id;
    end""",
    # A Telegram group gets a new id when it becomes a supergroup.
    """create trigger rename_remote_account after update of account on links
    when new.account != old.account begin
        update posted_photos set remote_account = (select remote_account from links where id = new.id)
        where user = old.user and remote_account = old.remote_account;
    end""",
    # The plan has the title and captions of the story, and the journal can have the title in a path.
    """create trigger erase_orphaned_post after update of story, state on posts
    when new.story is null and not new.is_draft and new.state != 'sending'
        and json_array_length(new.plan, '$.parts') > 0
    begin
        update posts set journal = '{}', problem = null, state = iif(state = 'sent', 'sent', 'stopped'),
            plan = json_set(plan, '$.title', '', '$.parts', json('[]'))
        where id = new.id;
    end""",
    "alter table posts add column confirmed_repeats text not null default '[]'",
    "alter table posts add column has_excluded_photo integer not null default 0",
    """create table draft_photos (  -- in a draft at a linked account, or in a chat message
        id integer primary key autoincrement,
        user integer not null references users on delete cascade,
        link integer not null references links on delete cascade,
        post integer references posts on delete cascade,
        message text,
        photo integer not null,  -- no foreign key: a deleted photo must be retracted too
        takes text not null,  -- photo ids of its shot
        duplicates text not null
    )""",
    "create index draft_photos_by_link on draft_photos (link)",
    "create index draft_photos_by_post on draft_photos (post)",
    "alter table links add column exclusions_checkpoint text not null default ''",
    "alter table links add column exclusions_checked_at real not null default 0",
    # `pictures` was on by default, so a stored 1 does not show that the user chose it.
    "update targets set pictures = 0",
    "alter table targets add column locations integer not null default 0",
    """update outbox set content = json_set(content,
        '$.detailed_text', json_extract(content, '$.text'),
        '$.text', (select address from preferences where id = outbox.user) || '/')
    where target in (select id from targets where kind = 'notification')""",
)


def add_posted_photos(database: Database) -> None:
    for statement in STATEMENTS:
        database.execute(statement)
    query = "select o.*, remote_account, limits from posts o join links l on l.id = o.link"
    for post in list(database.query(query)):
        slots = _read_slots(database, post["story"])
        if not post["is_draft"]:
            _backfill_post(database, post, slots)
            continue
        for photo_id in json.loads(post["photos"]):
            _insert_draft_photo(database, post["link"], post["id"], None, photo_id, slots)
    for chat in list(database.query("select id, shown from chats")):
        _backfill_chat(database, chat)
    database.execute("update posts set story = null where story is null")  # fires erase_orphaned_post


def _read_slots(database: Database, story_id: int | None) -> dict[int, Any]:
    """Return the story's slots by photo id; empty if the story is deleted."""
    rows = database.execute("select content from stories where id = ?", [story_id])
    return {slot["photo"]: slot for (content,) in rows for slot in json.loads(content).get("slots", [])}


def _backfill_post(database: Database, post: dict[str, Any], slots: dict[int, Any]) -> None:
    journal, is_album = json.loads(post["journal"]), json.loads(post["limits"]).get("album")
    receipts = journal.get("receipts", [])
    for index, part in enumerate(json.loads(post["plan"])["parts"]):
        for item in part["items"]:
            is_attempted = index == len(receipts) and journal.get("tried_at")
            if index < len(receipts):
                status, remote_ids = "posted", [receipts[index]["id"], *receipts[index].get("photos", [])]
            elif is_attempted or (is_album and str(item["number"]) in journal.get("uploads", {})):
                status, remote_ids = "in_doubt", []
            else:
                continue
            for photo_id in {item["photo"], *slots.get(item["photo"], {}).get("copies", [])}:
                database.execute(
                    """insert into posted_photos
                        (user, remote_account, post, number, photo, is_duplicate, status, public, remote_ids)
                    values (:user, :remote_account, :id, :number, (select id from photos where id = :photo),
                        :is_duplicate, :status, :public, :remote_ids)""",
                    post
                    | {"number": item["number"], "photo": photo_id, "is_duplicate": photo_id != item["photo"]}
                    | {
                        "status": status,
                        "remote_ids": json.dumps([id for id in remote_ids if id[:1] != "/"]),
                    },
                )


def _backfill_chat(database: Database, chat: dict[str, Any]) -> None:
    """`shown` does not say which photo a message has, so each message gets every photo of its story."""
    for key, message_ids in json.loads(chat["shown"]).items():
        story_id, part = key.split()
        if part != "photos":
            continue
        slots = _read_slots(database, int(story_id))
        rows = database.execute("select photo from story_photos where story = ?", [story_id])
        for photo_id in {*slots, *(row[0] for row in rows)}:
            for message_id in message_ids:
                _insert_draft_photo(database, chat["id"], None, message_id, photo_id, slots)


def _insert_draft_photo(
    database: Database,
    link_id: int,
    post_id: int | None,
    message_id: str | None,
    photo_id: int,
    slots: dict[int, Any],
) -> None:
    takes, duplicates = (json.dumps(slots.get(photo_id, {}).get(key, [])) for key in ("takes", "copies"))
    database.execute(
        """insert into draft_photos (user, link, post, message, photo, takes, duplicates)
        select user, id, ?, ?, ?, ?, ? from links where id = ?""",
        [post_id, message_id, photo_id, takes, duplicates, link_id],
    )
