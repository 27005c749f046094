"""One order for a whole album, of which any first part tells its story (Obrador 13.2.2 and 13.3)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.event import Event
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.board import FAVOURITE, Board, Mask
from photoplay.analysis.selection.drawing import Draw, Drawing
from photoplay.analysis.selection.taste import Taste
from photoplay.analysis.structure.hierarchy import Level, find_hierarchy

MAIN = 2  # times the photos of the average person
SMILING = 0.6
MOST_PROMINENCE = 10


@dataclass(frozen=True)
class Priorities:
    """The user's. They are stored as JSON, so a new field needs a default."""

    character_share: float | None = None
    characters: tuple[int, ...] | None = None
    prominence: Mapping[int, float] = field(default_factory=dict)  # by chapter, from 1; 1 is usual
    draw: Draw = "size"


class Tier(IntEnum):
    """Each is used up before the next."""

    GIVEN = 0
    FAVOURITE = 1
    STRONG = 2
    WEAK = 3
    UNWANTED = 4  # in a chapter without prominence
    SPOILED = 5
    SPARE_TAKE = 6  # the second takes of all shots, then the third


@dataclass(frozen=True)
class Ranked:
    """It is stored as JSON too."""

    photo: str  # its name
    chapter: int  # from 1
    position: int  # in story order
    tier: Tier
    is_star: bool  # of a main character who smiles


@dataclass(frozen=True)
class Order:
    ranked: tuple[Ranked, ...]  # every picture, the most relevant first
    characters: tuple[int, ...]  # these two as given, or else as found
    character_share: float

    def count(self, before: Tier) -> int:
        return sum(ranked.tier < before for ranked in self.ranked)


def main_characters(event: Event, taste: Taste) -> list[int]:
    """Those of 13.2.2, and whoever the user shares. If nobody stands out, everyone who is seen twice."""
    seen = event.collection.appearances
    usual = seen.total() / max(1, len(seen))
    main = [person for person in taste.importance if seen[person] > MAIN * usual or person in taste.wanted]
    return main or list(taste.importance)


def order_album(event: Event, taste: Taste, priorities: Priorities, first: Collection[Photo] = ()) -> Order:
    """The photos in `first` lead it, and stand for their shots."""
    board = Board(event, taste, max(1, len(event.shots) // 2))
    levels = [Level(one.time[board.shot], one.similar[board.shot]) for one in find_hierarchy(event.shots)]
    chapter = levels[0].time + 1
    characters = main_characters(event, taste) if priorities.characters is None else priorities.characters
    shown = [event.cast[photo].keys() & characters for photo in board.photos]
    smiles = [
        bool(people) and min(event.cast[photo][person].smile for person in people) >= SMILING
        for photo, people in zip(board.photos, shown, strict=True)
    ]
    if (share := priorities.character_share) is None:
        found = np.array(list(map(bool, shown)))[board.is_best].mean()
        share = float(np.clip(found + taste.face_ratio - (event.collection.face_ratio or 0), 0, 1))
    prominence = np.array([priorities.prominence.get(number, 1) for number in range(1, chapter.max() + 1)])
    tiers = _tiers(board, board.rows_of(first), chapter, prominence)
    drawing = Drawing(board, levels, shown, smiles, share, priorities.draw, prominence.tolist())
    ranked = [
        Ranked(board.photos[row].name, int(chapter[row]), row, Tier(min(tier, Tier.SPARE_TAKE)), smiles[row])
        for tier in np.unique(tiers).tolist()
        for row in drawing.draw_all(np.flatnonzero(tiers == tier).tolist())
    ]
    return Order(tuple(ranked), tuple(characters), share)


def _tiers(board: Board, given: Mask, chapter: Indices, prominence: Floats) -> Indices:
    by_shot = np.lexsort((~given, board.shot))
    take = np.empty(len(by_shot), np.intp)
    take[by_shot] = np.arange(len(by_shot)) - np.searchsorted(board.shot, board.shot)
    is_strong = board.is_strong | ~np.isin(chapter, chapter[board.is_strong & board.is_sound & (take == 0)])
    cases: list[tuple[Mask, Indices | Tier]] = [
        (given, Tier.GIVEN),
        (take > 0, Tier.SPARE_TAKE + take - 1),
        (board.stars >= FAVOURITE, Tier.FAVOURITE),
        (~(board.is_sound & board.is_welcome), Tier.SPOILED),
        (prominence[chapter - 1] == 0, Tier.UNWANTED),
        (is_strong, Tier.STRONG),
    ]
    return np.select([case for case, _ in cases], [tier for _, tier in cases], Tier.WEAK)
