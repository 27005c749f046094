"""What a search reads. The index holds names and captions; whose photos they are is looked up each time."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping

from photoplay.storage.library.conditions import BARRED_IDS, IDS, IS_MEMORY
from photoplay.storage.library.store import Row, Store
from photoplay.storage.words import folded

MEMBERS = {
    "album": f"select photo from files where album in {IDS} and photo not null and not missing",
    "event": f"select id from photos where event in {IDS}",
    "story": f"select photo from story_photos where story in {IDS} and verdict != 'removed'",
}


def _phrase(words: str, prefix: bool) -> str:
    """Folded words have no quote, so nothing in them can be read as an operator."""
    return f'"{folded(words)}"' + "*" * prefix


class Search(Store):
    """Callers have checked that the people, albums, events and stories are the user's."""

    def changes(self, after: int) -> Iterator[tuple[int, int, float | None, float | None, int, bool]]:
        """The number of each later change, and its photo's id, second, appeal, place and being a memory.

        One that is deleted has no appeal.
        """
        query = f"""select c.id, photo, second, appeal, coalesce(place, 0), coalesce({IS_MEMORY}, false)
            from changes c left join photos p on p.id = photo where c.user = :user and c.id > :after"""
        yield from self._run(query, after=after)

    def barred(self) -> list[int]:
        """Return the photos that a search must not find: the excluded, the rejected and the missing."""
        return self._ids(f"{BARRED_IDS} union all select id from photos where user = :user and missing")

    def names(self, words: str, prefix: bool = False) -> list[Row]:
        query = """select kind, subject, text, n.words from names_index(:phrase) i
            cross join names n on n.id = i.rowid where user = :user"""
        return self._rows(query, phrase=_phrase(words, prefix))

    def captions(self, words: str, prefix: bool = False) -> list[list[int]]:
        """The photo of each caption that has these words, and how many characters its own words have."""
        query = """select json_group_array(json_array(photo, length(c.words))) from captions_index(:phrase) i
            cross join captions c on c.id = i.rowid where user = :user"""
        return list(json.loads(*self._column(query, phrase=_phrase(words, prefix))))

    def members(self, kind: str, ids: Collection[int]) -> list[int]:
        return self._ids(MEMBERS[kind], ids=list(ids))

    def events(self) -> list[list[int]]:
        """Each photo that is in an event, with that event."""
        query = """select json_group_array(json_array(p.id, e.id))
            from events e cross join photos p on p.event = e.id where e.user = :user"""
        return list(json.loads(*self._column(query)))

    def showing(self, people: Collection[int], as_subject: bool) -> list[int]:
        query = f"select photo from faces where person in {IDS} and is_subject = :subject"
        return self._ids(query, ids=list(people), subject=as_subject)

    def bystanders(self, photos: Collection[int], people: Collection[int]) -> list[int]:
        """Each of these photos, once for each subject who is none of these people. In a crowd, all count."""
        query = """select photo from json_each(:photos) j cross join faces on photo = j.value
            where +person not in (select value from json_each(:people))
                and (is_subject or not exists (select 1 from faces where photo = j.value and is_subject))"""
        return self._ids(query, photos=list(photos), people=list(people))

    def embeddings(self, after: int) -> Iterator[tuple[int, int, bytes]]:
        """The number of each later analysis, its photo and its result."""
        query = """select a.id, photo, embedding from analyses a cross join features using (photo)
            where user = :user and a.id > :after order by a.id"""
        yield from self._run(query, after=after)

    def unnamed(self, limit: int) -> list[tuple[int, float, float]]:
        """Photos whose position has no place yet."""
        query = """select id, latitude, longitude from photos indexed by photos_unnamed
            where user = :user and place is null and latitude not null limit :limit"""
        return list(self._run(query, limit=limit))

    def set_place(
        self, photos: Collection[int], name: str, south: bool, names: Mapping[str, Iterable[str]]
    ) -> None:
        """`names` are those of the place and of all that it lies in, each with its aliases."""
        known = self._column("select id from places where user = :user and name = :name", name=name)
        id = known[0] if known else self._insert("places", {"user": self._user, "name": name, "south": south})
        for text, aliases in () if known else names.items():
            for words, kind in (
                dict.fromkeys(map(folded, aliases), "alias") | {folded(text): "place"}
            ).items():
                row = {"user": self._user, "kind": kind, "subject": id, "text": text, "words": words}
                self._insert("names", row)
        self._run(f"update photos set place = :place where id in {IDS}", place=id, ids=list(photos))

    def southern_places(self) -> list[int]:
        return self._column("select id from places where user = :user and south")

    def _ids(self, query: str, /, **values: object) -> list[int]:
        """In one row, since each row waits its turn for the interpreter while another thread is busy."""
        whole = f"with found (id) as ({query}) select json_group_array(id) from found"
        return list(json.loads(*self._column(whole, **values)))
