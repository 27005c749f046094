"""A search: read it, find its photos, and order them by relevance and beauty."""

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.search.dates import Calendar
from photoplay.analysis.search.ranking import fused, normalised
from photoplay.service.errors import Problem
from photoplay.service.search.catalogue import Catalogue, catalogue_of
from photoplay.service.search.joining import Reading
from photoplay.service.search.likeness import LIBRARIES, likeness_to
from photoplay.service.search.places import name_places
from photoplay.service.search.reading import read
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row

BEAUTY = 0.5  # the thesis's alpha
BEAUTY_IF_ALIKE = 0.2
ALIKE = 0.4  # a cosine
MOST_ALIKE = 1000  # as many as the thesis re-ranks
CROWD = 0.2  # what each other person takes from a photo's relevance to those who were named


@dataclass(frozen=True)
class Results:
    library: Library
    catalogue: Catalogue
    text: str
    like: int | None
    reading: Reading
    beauty: float
    rows: Indices  # this and the next two in their order
    relevance: Floats
    scores: Floats
    left_out: int

    def page(self, limit: int, offset: int) -> list[Row]:
        part = slice(offset, offset + limit)
        photos = self.library.photos.described(ids := self.catalogue.ids[self.rows[part]].tolist())
        return [
            photos[id] | {"relevance": round(relevance, 4), "score": round(score, 4)}
            for id, relevance, score in zip(
                ids, self.relevance[part].tolist(), self.scores[part].tolist(), strict=True
            )
            if id in photos
        ]

    def summary(self) -> Row:
        return {
            "understood": [clause.described() for clause in self.reading.clauses],
            "only": self.reading.only,
            "asks": self.reading.asks,
            "beauty": self.beauty,
            "total": len(self.rows),
            "left_out": self.left_out,
        }


def search(
    library: Library,
    models: ModelFiles,
    text: str = "",
    like: int | None = None,
    beauty: float | None = None,
    everything: bool = False,
) -> Results:
    """`everything` adds the documents, and the photos that are never shown."""
    if like and not library.photos.get(like)["kind"]:
        raise Problem("That photo has not been analysed.")
    name_places(library, models)
    catalogue = catalogue_of(library)
    today = datetime.now(ZoneInfo(library.preferences.mine()["zone"])).date()
    reading = read(library, text, Calendar(today, catalogue.south))
    relevance = _relevance(library, catalogue, reading)
    if like:
        cosines = likeness_to(library, catalogue, like)
        relevance = np.where(
            (relevance > 0) & (cosines > ALIKE) & (catalogue.ids != like), cosines - ALIKE, 0
        )
    rows = np.flatnonzero((relevance > 0) & (catalogue.shown | everything))
    left_out = int(np.count_nonzero(relevance)) - len(rows)
    if like:
        rows = rows[np.argsort(-relevance[rows], kind="stable")[:MOST_ALIKE]]
    beauty = beauty if beauty is not None else BEAUTY_IF_ALIKE if like else BEAUTY
    scores = fused(relevance[rows], catalogue.appeal[rows], beauty)
    order = np.lexsort((-catalogue.seconds[rows], -scores))  # the newest of equals first
    rows = rows[order]
    return Results(
        library,
        catalogue,
        text,
        like,
        reading,
        beauty,
        rows,
        normalised(relevance[rows], 0),
        scores[order],
        left_out,
    )


def warm_up(home: Path) -> None:
    """Read now what the first search of a library would otherwise wait for."""
    with closing(Site(home)) as site:
        for user in site.users.all()[:LIBRARIES]:
            likeness_to(library := site.library(user["id"]), catalogue_of(library), 0)


def _relevance(library: Library, catalogue: Catalogue, reading: Reading) -> Floats:
    """The product over the clauses, so 0 for a photo that fails one."""
    relevance = np.ones(len(catalogue.ids))
    for clause in reading.clauses:
        met = np.max([term.relevance(library, catalogue) for term in clause.terms], axis=0)
        relevance *= met == 0 if clause.without else met
    if people := reading.people:
        others = catalogue.counts(library.search.bystanders(catalogue.ids[relevance > 0].tolist(), people))
        relevance *= others == 0 if reading.only else 1 / (1 + CROWD * others)
    return relevance
