"""Merging people, and undoing a merge."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import msgspec

from photoplay.service.errors import Conflict, Problem
from photoplay.service.library.people import change_person
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

WISH_PRECEDENCE = ("usual", "more", "less", "never")  # the last wins, so an exclusion is never lost
ROLE_PRECEDENCE = ("", "us", "me")
NAME_SEPARATOR = " / "
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class PersonSettings:
    name: str = ""
    show: str = "usual"
    role: str = ""


@dataclass(frozen=True)
class PersonSnapshot:
    id: int
    settings: PersonSettings
    corrected: bool
    group_ids: list[int]
    merge_ids: list[int]  # earlier merges into this person


@dataclass(frozen=True)
class MergeRecord:
    """It is stored as JSON, so a new field needs a default."""

    snapshots: list[PersonSnapshot]  # the merge's target is first
    result: PersonSettings


def merge_people(library: Library, person_ids: Sequence[int], name: str | None = None) -> Row:
    """Merge `person_ids` into the first of them. `name` defaults to all of their distinct names."""
    with library.writing():
        snapshots = [_take_snapshot(library, person_id) for person_id in dict.fromkeys(person_ids)]
        target, *sources = snapshots
        settings = [snapshot.settings for snapshot in snapshots]
        result = PersonSettings(
            _join_names([one.name for one in settings]) if name is None else name,
            max((one.show for one in settings), key=WISH_PRECEDENCE.index),
            max((one.role for one in settings), key=ROLE_PRECEDENCE.index),
        )
        for source in sources:
            library.people.move_groups(source.group_ids, target.id)
            library.people.move_merges(source.merge_ids, target.id)
            library.people.delete(source.id)
        if sources:
            library.people.add_merge(target.id, msgspec.json.encode(MergeRecord(snapshots, result)).decode())
        return change_person(library, target.id, **asdict(result))


def undo_merge(library: Library, person_id: int) -> list[Row]:
    """Restore the people of the latest merge into `person_id`, and return them.

    Faces that arrived after the merge go with their face group. A setting that was changed after the merge
    stays with `person_id`, and an exclusion that was set after it applies to every restored person.
    """
    with library.writing():
        current = _take_snapshot(library, person_id)
        if (content := library.people.pop_merge(person_id)) is None:
            raise Conflict("This person has no merge to undo.")
        record = msgspec.json.decode(content, type=MergeRecord)
        target, *sources = record.snapshots
        merged = asdict(record.result)
        changes = {key: value for key, value in asdict(current.settings).items() if value != merged[key]}
        _restore_settings(library, target, replace(target.settings, **changes))
        for source in sources:
            library.people.create(id=source.id)
            library.people.move_groups(set(source.group_ids).intersection(current.group_ids), source.id)
            library.people.move_merges(source.merge_ids, source.id)
            show = "never" if changes.get("show") == "never" else source.settings.show
            _restore_settings(library, source, replace(source.settings, show=show))
        person_ids = [snapshot.id for snapshot in record.snapshots]
        library.people.delete_unreferenced([one.id for one in record.snapshots if not one.merge_ids])
        library.people.recount(person_ids)
        restored = library.people.described(person_ids)
        return [restored[id] for id in person_ids if id in restored]


def _take_snapshot(library: Library, person_id: int) -> PersonSnapshot:
    person = library.people.get(person_id)
    return PersonSnapshot(
        person_id,
        PersonSettings(person["name"], person["show"], person["role"]),
        bool(person["corrected"]),
        library.face_groups.list_ids(person_id),
        library.people.list_merge_ids(person_id),
    )


def _restore_settings(library: Library, snapshot: PersonSnapshot, settings: PersonSettings) -> None:
    """The role "me" is unique, so it is not restored if another person has it now."""
    if settings.role == "me" and any(one["id"] != snapshot.id for one in library.people.with_role("me")):
        settings = replace(settings, role="")
    corrected = snapshot.corrected or settings != PersonSettings()
    library.people.change(snapshot.id, corrected=corrected, **asdict(settings))


def _join_names(names: Sequence[str]) -> str:
    """Join the names that differ by more than case, in their order."""
    distinct_names: dict[str, str] = {}
    for name in filter(None, names):
        for part in name.split(NAME_SEPARATOR):
            distinct_names.setdefault(part.casefold(), part)
    joined = NAME_SEPARATOR.join(distinct_names.values())
    if len(joined) > MAX_NAME_LENGTH:
        raise Problem(f"Together their names exceed {MAX_NAME_LENGTH} characters. Shorten one first.")
    return joined
