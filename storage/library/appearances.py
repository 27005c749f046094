"""Where and with whom a person appears."""

from collections.abc import Collection

from photoplay.storage.library.conditions import IDS, IS_TIMED
from photoplay.storage.library.store import Row, Store

CONTEXTS = f"select id, second, event, {IS_TIMED} as is_timed from photos p"
PHOTOS_OF_PERSON = """select photo from people h cross join faces on person = h.id
    where h.id = :person and h.user = :user"""


class Appearances(Store):
    def list_photos(self, person_id: int) -> list[Row]:
        """Return the id, time and event of each photo in which `person_id` is recognised."""
        query = f"{CONTEXTS} where id in ({PHOTOS_OF_PERSON})"
        return self._rows(query, person=person_id)

    def list_contexts(self, photo_ids: Collection[int]) -> list[Row]:
        """Return the id, time and event of each of `photo_ids`."""
        query = f"{CONTEXTS} where id in {IDS} and +user = :user"
        return self._rows(query, ids=list(photo_ids))

    def find_in_same_albums(self, photo_ids: Collection[int], other_ids: Collection[int]) -> set[int]:
        """Return those of `photo_ids` that share an album with one of `other_ids`."""
        query = f"""select photo from files where photo in {IDS} and +album in (
            select album from files join albums a on a.id = album
            where photo in (select value from json_each(:others)) and +a.user = :user)"""
        return set(self._column(query, ids=list(photo_ids), others=list(other_ids)))

    def find_companions(self, person_id: int) -> set[int]:
        """Return the people who are recognised in one photo with `person_id`."""
        query = (
            f"select distinct person from faces where photo in ({PHOTOS_OF_PERSON}) and +person != :person"
        )
        return set(self._column(query, person=person_id))

    def list_faces(self, photo_ids: Collection[int]) -> list[Row]:
        """Return each encoded face in `photo_ids`, with its group's mean and its person."""
        return self._rows(
            f"""select photo, encoding, mean, f.person, name, corrected from faces f
            cross join face_groups g on g.id = face_group cross join people h on h.id = f.person
            where photo in {IDS} and +h.user = :user""",
            ids=list(photo_ids),
        )

    def list_group_means(self, person_id: int) -> list[bytes]:
        query = """select mean from face_groups join people h on h.id = person
            where person = :person and h.user = :user and mean is not null"""
        return self._column(query, person=person_id)
