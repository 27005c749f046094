"""Bending a taste to what the user has said, and to what they have done with earlier drafts."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.event import Event
from photoplay.analysis.selection.taste import Taste, highest_first
from photoplay.analysis.structure.likeness import embeddings_of

# Leaving a suggestion in says little. One removal in seven then balances out, and teaches nothing.
LIKING = {"removed": -1.0, "chosen": 1.0, "suggested": 0.15}
PERSON_WEIGHT = 0.5  # of showing one person in both photos, where the same picture counts 1
CAUTION = 1.0  # the ridge penalty: one removal marks a person down, and several rule them out
FAVOUR = 0.6  # of appeal, for a photo that is sure to be liked
WISHES = {"more": 0.25, "less": -0.4}  # likewise
MORE_IMPORTANT = 4


@dataclass(frozen=True)
class Verdict:
    kind: str  # a key of LIKING
    embedding: Floats
    people: Collection[int]


def personalised(taste: Taste, event: Event, verdicts: Sequence[Verdict], wishes: Mapping[int, str]) -> Taste:
    """`wishes` says "more" or "less" of some people."""
    photos = [photo for shot in event.shots for photo in shot.takes]
    by_content, leaning = _regress(verdicts, embeddings_of(photos))
    by_person = {person: FAVOUR * lean for person, lean in leaning.items()}
    by_person |= {person: WISHES[wish] for person, wish in wishes.items() if wish in WISHES}
    favour = {
        photo: FAVOUR * liking + sum(by_person.get(person, 0) for person in event.cast[photo])
        for photo, liking in zip(photos, by_content.tolist(), strict=True)
    }
    more = {
        person for person, wish in wishes.items() if wish == "more" and event.collection.appearances[person]
    }
    importance = {
        person: weight * math.exp(2 * leaning.get(person, 0))
        for person, weight in taste.importance.items()
        if wishes.get(person) != "less"
    }
    highest = max(importance.values(), default=1)
    importance |= {person: highest + MORE_IMPORTANT * importance.get(person, 0) for person in more}
    return Taste(
        taste.face_ratio, highest_first(importance), taste.wanted.intersection(importance) | more, favour
    )


def _regress(verdicts: Sequence[Verdict], embeddings: Floats) -> tuple[Floats, dict[int, float]]:
    """Kernel ridge regression of liking on content and people: the part of each embedding and each person."""
    if not verdicts:
        return np.zeros(len(embeddings)), {}
    judged = np.array([verdict.embedding for verdict in verdicts], np.float32)
    column = {person: index for index, person in enumerate({p for v in verdicts for p in v.people})}
    shows = np.zeros((len(verdicts), len(column)), np.float32)
    for row, verdict in enumerate(verdicts):
        shows[row, [column[person] for person in verdict.people]] = 1

    def likeness(others: Floats) -> Floats:
        return np.asarray(np.maximum(others @ judged.T, 0) ** 2)

    kernel = likeness(judged) + PERSON_WEIGHT * shows @ shows.T + CAUTION * np.eye(len(verdicts))
    weights = np.linalg.solve(kernel, [LIKING[verdict.kind] for verdict in verdicts])
    leaning = (PERSON_WEIGHT * weights @ shows).tolist()
    return likeness(embeddings) @ weights, dict(zip(column, leaning, strict=True))
