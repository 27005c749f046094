"""The parts of a search, what each means, and how well each photo meets it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.search.dates import Days
from photoplay.service.search.catalogue import Catalogue
from photoplay.service.search.whereabouts import whereabouts
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row
from photoplay.storage.words import folded

KINDS = {"alias": "place", "title": "event"}  # as the user knows them
NAMES_SHOWN = 2
# Relevance, from 0 to 1. What is said of one photo counts for more than the name of what it is in.
WEIGHTS = {"person": 1, "place": 1, "date": 1, "caption": 1, "album": 0.8, "event": 0.8, "story": 0.8}
IN_BACKGROUND = 0.5
BORROWED_PLACE = 0.8


@dataclass(frozen=True)
class Term:
    """Some words, and all that they may stand for."""

    typed: str
    names: Sequence[Row] = ()
    captions: Sequence[Sequence[int]] = ()
    days: Days | None = None
    remark: str = ""  # on how it was read

    @property
    def subjects(self) -> dict[str, list[Row]]:
        kinds = defaultdict(list)
        for name in self.names:
            kinds[KINDS.get(name["kind"], name["kind"])].append(name)
        return {kind: kinds[kind] for kind in WEIGHTS if kind in kinds}

    @property
    def people(self) -> set[int]:
        return {name["subject"] for name in self.names if name["kind"] == "person"}

    @property
    def is_known(self) -> bool:
        return bool(self.names or self.captions or self.days)

    def meanings(self) -> list[Row]:
        meanings = [{"kind": "date", "text": str(self.days)}] if self.days else []
        for kind, names in self.subjects.items():
            texts = sorted({name["text"] for name in names}, key=lambda text: (len(text), text))
            more = f" and {len(texts) - NAMES_SHOWN} more" * (len(texts) > NAMES_SHOWN)
            meanings.append({"kind": kind, "text": ", ".join(texts[:NAMES_SHOWN]) + more + self.remark})
        return meanings + [{"kind": "caption", "text": self.typed}] * bool(self.captions)

    def relevance(self, library: Library, catalogue: Catalogue) -> Floats:
        """For each row; 0 where it does not match. A text counts for more, the more of it the words are."""
        best, length = np.zeros(len(catalogue.ids)), len(folded(self.typed))
        if self.days:
            best[self.days.hold(catalogue.seconds)] = WEIGHTS["date"]
        if self.captions:
            photos, lengths = np.array(self.captions).T
            rows, known = catalogue.rows(photos)
            np.maximum.at(best, rows, WEIGHTS["caption"] * _cover(length / lengths[known]))
        for kind, names in self.subjects.items():
            by_share = defaultdict(set)
            for name in names:
                share = 1 if kind in ("person", "place") else round(length / len(name["words"]), 1)
                by_share[share].add(name["subject"])
            for share, ids in by_share.items():
                best = np.maximum(
                    best, WEIGHTS[kind] * _cover(share) * _members(library, catalogue, kind, ids)
                )
        return best


@dataclass
class Clause:
    """A photo must meet one of its terms, or else none."""

    terms: list[Term] = field(default_factory=list)
    without: bool = False

    def described(self) -> Row:
        return {
            "typed": " or ".join(term.typed for term in self.terms),
            "without": self.without,
            "meanings": [meaning for term in self.terms for meaning in term.meanings()],
        }


def _cover(share: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.minimum(1, share))


def _members(library: Library, catalogue: Catalogue, kind: str, ids: set[int]) -> Floats:
    if kind == "place":
        there = np.isin(whereabouts(library, catalogue), list(ids))
        return there * np.where(catalogue.places > 0, 1, BORROWED_PLACE)
    if kind == "person":
        subject, behind = (catalogue.counts(library.search.showing(ids, one)) > 0 for one in (True, False))
        return np.maximum(subject, IN_BACKGROUND * behind)
    return np.minimum(1.0, catalogue.counts(library.search.members(kind, ids)))
