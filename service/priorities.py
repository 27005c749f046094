"""What the user asks of a scalable selection."""

from photoplay.analysis.event import Event
from photoplay.analysis.selection.scalable import Priorities
from photoplay.analysis.structure.hierarchy import chapters_of
from photoplay.service.errors import Problem


def check_priorities(priorities: Priorities, event: Event) -> None:
    chapters = int(chapters_of(event.shots).max()) + 1 if priorities.prominence else 0
    for chapter in priorities.prominence:
        if not 1 <= chapter <= chapters:
            raise Problem(f"There is no chapter {chapter}: the last is {chapters}.")
    for person in priorities.characters or ():
        if not event.collection.appearances[person]:
            raise Problem(f"Nobody in these photos has the id {person}.")


def count_for(share: float, photos: int) -> int:
    """For a share from 0 to 1."""
    return max(1, round(share * photos))
