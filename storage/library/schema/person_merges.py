"""The schema for people who outlive their photos, merges that can be undone, and erasing render plans."""

from sqlite_utils import Database


def add_person_merges(database: Database) -> None:
    for statement in (
        "drop index people_listed",
        """create index people_listed on people (user, name != '', photos)
            where corrected or (portrait is not null and photos > 0)""",
        """create table retained_faces (  -- of deleted photos, for people with a name, a wish or a role
            face_group integer not null references face_groups on delete cascade,
            model text,  -- the identity of the models that computed the encoding
            encoding blob not null
        )""",
        "create index retained_faces_by_group on retained_faces (face_group)",
        """create trigger retain_faces before delete on photos begin
            insert into retained_faces (face_group, model, encoding)
            select f.face_group, iif(f.position is null, null, old.model), f.encoding
            from faces f join people h on h.id = f.person join face_groups g on g.id = f.face_group
            where f.photo = old.id and (h.name != '' or h.show != 'usual' or h.role != ''); end""",
        """create table person_merges (
            id integer primary key autoincrement,
            user integer not null references users on delete cascade,
            person integer not null references people on delete cascade,  -- who has the merged faces now
            content text not null  -- JSON: the state of each person before the merge
        )""",
        "create index merges_by_person on person_merges (person)",
        # A plan holds captions, and its row outlives its story until the render job has run.
        "update renders set plan = '{}' where story is null",
        """create trigger clear_render_plan after update of story, expires_at on renders
            when new.story is null or new.expires_at = 0 begin
            update renders set plan = '{}' where id = new.id; end""",
    ):
        database.execute(statement)
