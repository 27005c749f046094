"""What a story should be like: how many people photos, and of whom (Obrador 14.1.1.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from photoplay.analysis.event import Event
from photoplay.analysis.records import Photo

MIN_APPEARANCES = 2
SHARED_WEIGHT = 2  # sharing a photo of someone says more than taking one


@dataclass(frozen=True)
class Taste:
    face_ratio: float
    importance: dict[int, float]  # of each character who is in the event, the highest first
    wanted: frozenset[int]  # the people who must be in the story if they can
    favour: Mapping[Photo, float] = field(default_factory=dict)  # added to a photo's appeal


def characters_of(event: Event) -> list[int]:
    """Everyone in at least two photos of the event and the context together, the most seen first."""
    seen = event.collection.appearances + event.context.appearances
    in_order = dict.fromkeys([*(person for people in event.cast.values() for person in people), *seen])
    return sorted((p for p in in_order if seen[p] >= MIN_APPEARANCES), key=lambda person: -seen[person])


def taste_of(event: Event) -> Taste:
    """Without a context, the event stands for both."""
    ratios = [
        census.face_ratio for census in (event.collection, event.context) if census.face_ratio is not None
    ]
    own, shared = event.collection.appearances, event.context.appearances
    weights = {
        person: own[person] + SHARED_WEIGHT * shared[person] for person in characters_of(event) if own[person]
    }
    return Taste(
        sum(ratios) / max(1, len(ratios)), highest_first(weights), frozenset(shared.keys() & weights)
    )


def highest_first(importance: Mapping[int, float]) -> dict[int, float]:
    return dict(sorted(importance.items(), key=lambda item: -item[1]))
