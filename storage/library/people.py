"""People, and the faces and groups of faces that they are made of."""

from collections.abc import Collection, Sequence

from photoplay.storage.library.conditions import IDS, PAGE
from photoplay.storage.library.store import Row, Store

PERSON_COLUMNS = "*, exists (select 1 from person_merges where person = people.id) as can_undo_merge"
IS_RETAINED = "(name != '' or show != 'usual' or role != '')"  # such a person outlives their last face
PHOTO_IS_PRESENT = "not (select missing from photos where id = f.photo)"  # for the face `f`


class People(Store):
    TABLE, NOUN = "people", "person"

    def get(self, id: int) -> Row:
        return self._one(f"select {PERSON_COLUMNS} from people where id = :id and user = :user", id=id)

    def page(self, limit: int, offset: int) -> list[Row]:
        """Return named people first, then by photo count.

        An uncorrected person is listed only if they are the subject of a photo, and have one that is present.
        """
        return self._rows(
            f"""select {PERSON_COLUMNS} from people
            where user = :user and (corrected or (portrait is not null and photos > 0))
            order by name != '' desc, photos desc, id desc {PAGE}""",
            limit=limit,
            offset=offset,
        )

    def described(self, ids: Collection[int]) -> dict[int, Row]:
        query = f"select {PERSON_COLUMNS} from people where id in {IDS} and +user = :user"
        return {row["id"]: row for row in self._rows(query, ids=list(ids))}

    def with_wishes(self) -> list[Row]:
        return self._rows("select * from people where user = :user and show != 'usual'")

    def with_role(self, role: str) -> list[Row]:
        query = "select * from people where user = :user and role != '' and role = :role order by id"
        return self._rows(query, role=role)

    def seen_with(self, id: int) -> list[int]:
        """Who is most often in a photo with them first, without those who are never shown."""
        return self._column(
            """select h.id from (
                select b.person, count(*) as times from faces a cross join faces b using (photo)
                where a.person = :id and a.is_subject and +b.person != :id and b.is_subject group by +b.person
            ) cross join people h on h.id = person where show != 'never' order by times desc, h.id""",
            id=id,
        )

    def move_groups(self, group_ids: Collection[int], person_id: int) -> None:
        """Assign the face groups in `group_ids`, and their faces, to `person_id`."""
        values = {"ids": list(group_ids), "person": person_id}
        self._run(f"update face_groups set person = :person where id in {IDS}", **values)
        self._run(f"update faces set person = :person where face_group in {IDS}", **values)

    def delete_unreferenced(self, ids: Collection[int]) -> None:
        """Delete each of `ids` that has no face, name, wish or role."""
        has_faces = "exists (select 1 from faces where person = people.id)"
        query = (
            f"delete from people where id in {IDS} and +user = :user and not ({IS_RETAINED} or {has_faces})"
        )
        self._run(query, ids=list(ids))

    def recount(self, ids: Collection[int]) -> None:
        """Update the photo count and the portrait of each of `ids`. Missing photos are not counted."""
        count = f"select count(distinct photo) from faces f where person = people.id and {PHOTO_IS_PRESENT}"
        self._run(f"update people set photos = ({count}) where id in {IDS}", ids=list(ids))
        self.choose_portraits(ids)

    def choose_portraits(self, ids: Collection[int]) -> None:
        """A face in a missing photo is chosen only if there is no other candidate."""
        best = """(select id from faces f where person = people.id and (is_subject or people.corrected) and {}
            order by is_subject desc, appeal desc limit 1)"""
        portrait = f"coalesce({best.format(PHOTO_IS_PRESENT)}, {best.format('true')})"
        self._run(f"update people set portrait = {portrait} where id in {IDS}", ids=list(ids))

    def add_merge(self, person_id: int, content: str) -> None:
        self._insert("person_merges", {"user": self._user, "person": person_id, "content": content})

    def list_merge_ids(self, person_id: int) -> list[int]:
        query = "select id from person_merges where person = :person and user = :user"
        return self._column(query, person=person_id)

    def move_merges(self, merge_ids: Collection[int], person_id: int) -> None:
        query = f"update person_merges set person = :person where id in {IDS} and user = :user"
        self._run(query, ids=list(merge_ids), person=person_id)

    def pop_merge(self, person_id: int) -> str | None:
        """Delete the latest merge into `person_id`, and return its content."""
        query = """delete from person_merges where user = :user
            and id = (select max(id) from person_merges where person = :person) returning content"""
        return next(iter(self._column(query, person=person_id)), None)


class Faces(Store):
    """Only faces that can be recognised. Callers have checked that the photos and people are the user's."""

    NOUN = "face"

    def add(self, portrait: bytes, **columns: object) -> None:
        self._insert("portraits", {"face": self._insert("faces", columns), "jpeg": portrait})

    def portrait(self, id: int) -> bytes:
        query = """select jpeg from portraits join faces f on f.id = face join photos p on p.id = f.photo
            where face = :id and p.user = :user"""
        return bytes(self._one(query, id=id)["jpeg"])

    def in_photos(self, photos: Collection[int]) -> list[Row]:
        return self._rows(
            f"""select f.id, photo, box, person, face_group, name, corrected
            from faces f join people h on h.id = person where photo in {IDS} order by f.id""",
            ids=list(photos),
        )

    def encodings_in(self, photos: Collection[int]) -> list[Row]:
        return self._rows(f"select person, encoding from faces where photo in {IDS}", ids=list(photos))

    def subjects_in(self, photos: Collection[int]) -> list[tuple[int, int | None, int]]:
        """The photo, the position in it and the person of each."""
        query = f"select photo, position, person from faces where photo in {IDS} and is_subject"
        return list(self._run(query, ids=list(photos)))

    def of_person(self, person: int, limit: int, offset: int) -> list[Row]:
        query = f"select id, photo from faces where person = :person order by id desc {PAGE}"
        return self._rows(query, person=person, limit=limit, offset=offset)

    def groups_of(self, person: int, faces: Sequence[int]) -> dict[int, int]:
        query = f"select id, face_group from faces where id in {IDS} and +person = :person"
        return dict(self._run(query, person=person, ids=list(faces)).fetchall())

    def move(self, ids: Sequence[int], person: int, group: int) -> None:
        query = f"update faces set person = :person, face_group = :group where id in {IDS}"
        self._run(query, ids=list(ids), person=person, group=group)

    def unplace(self, id: int) -> None:
        self._run("update faces set position = null where id = :id", id=id)

    def delete(self, id: int) -> None:
        self._run("delete from faces where id = :id", id=id)


class FaceGroups(Store):
    def add(self, person: int) -> int:
        return self._insert("face_groups", {"person": person})

    def all(self) -> list[tuple[int, int, bytes]]:
        """Each group's id, person and mean encoding."""
        query = (
            "select g.id, person, mean from face_groups g join people h on h.id = person where user = :user"
        )
        return list(self._run(query))

    def list_ids(self, person_id: int) -> list[int]:
        return self._column("select id from face_groups where person = :person", person=person_id)

    def list_retained_faces(self) -> list[tuple[int, int, bytes]]:
        """Return the group id, person id and encoding of each face that was retained from a deleted photo."""
        query = """select face_group, person, encoding from retained_faces
            cross join face_groups g on g.id = face_group cross join people h on h.id = person
            where user = :user"""
        return list(self._run(query))

    def delete_retained_faces(self, group_ids: Collection[int]) -> None:
        self._run(f"delete from retained_faces where face_group in {IDS}", ids=list(group_ids))

    def delete_retained_duplicate(self, group_id: int, encoding: bytes) -> None:
        """Delete one retained face of `group_id` whose encoding equals `encoding`, if there is one."""
        query = """delete from retained_faces where rowid = (
            select rowid from retained_faces where face_group = :id and encoding = :encoding)"""
        self._run(query, id=group_id, encoding=encoding)

    def described(self, ids: Sequence[int]) -> list[Row]:
        query = f"select g.*, corrected from face_groups g join people h on h.id = person where g.id in {IDS}"
        return self._rows(query, ids=list(ids))

    def seen_together(self, ids: Sequence[int], others: Sequence[int]) -> list[tuple[int, int]]:
        query = f"""select distinct a.face_group, b.face_group from faces a cross join faces b using (photo)
            where a.face_group in {IDS} and +b.face_group != a.face_group
            and +b.face_group in (select value from json_each(:others))"""
        return list(self._run(query, ids=list(ids), others=list(others)))

    def absorb(self, group: Row, others: Sequence[int]) -> None:
        """Its person's photos are counted on, since they may be many thousands."""
        gained = f"""select count(distinct photo) from faces f where face_group in {IDS}
            and {PHOTO_IS_PRESENT}
            and not exists (select 1 from faces where photo = f.photo and +person = :id)"""
        self._run(
            f"update people set photos = photos + ({gained}) where id = :id",
            id=group["person"],
            ids=list(others),
        )
        query = f"update faces set person = :person, face_group = :id where face_group in {IDS}"
        self._run(query, id=group["id"], person=group["person"], ids=list(others))

    def encodings(self, id: int) -> list[bytes]:
        """Return those of the current models, unless the group has no others. Retained faces are included."""
        query = "select encoding, position is null from faces where face_group = :id"
        rows = self._run(query, id=id).fetchall()
        current_model = """select p.model from faces join photos p on p.id = photo
            where face_group = :id and position is not null limit 1"""
        query = f"""select encoding, model is null or model != coalesce(({current_model}), model)
            from retained_faces where face_group = :id"""
        rows += self._run(query, id=id).fetchall()
        return [encoding for encoding, lost in rows if not lost] or [encoding for encoding, _ in rows]

    def set_mean(self, id: int, size: int, mean: bytes) -> None:
        self._run(
            "update face_groups set size = :size, mean = :mean where id = :id", id=id, size=size, mean=mean
        )

    def delete(self, id: int) -> None:
        self._run("delete from face_groups where id = :id", id=id)
