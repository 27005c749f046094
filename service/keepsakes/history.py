"""A book's earlier orders and layouts, so that reverting a setting restores what the book had."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from photoplay.analysis.book.layout import Book
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Cover, Spread
from photoplay.analysis.selection.scalable import Order, Priorities, Ranked, Tier

HISTORY_LENGTH = 6


@dataclass(frozen=True)
class SavedOrder:
    """It is stored as JSON, so a new field needs a default."""

    priorities: Priorities
    order: Order  # withheld photos included

    def is_equivalent(self, other: SavedOrder) -> bool:
        """Whether both have equal priorities. A default equals the value that it resolved to."""
        ours, theirs = self.priorities, other.priorities
        chapters = {*ours.prominence, *theirs.prominence}
        has_same_characters = ours.characters == theirs.characters or set(self.order.characters) == set(
            other.order.characters
        )
        has_same_share = ours.character_share == theirs.character_share or round(
            self.order.character_share, 2
        ) == round(other.order.character_share, 2)
        return (
            has_same_characters
            and has_same_share
            and ours.draw == theirs.draw
            and all(ours.prominence.get(n, 1) == theirs.prominence.get(n, 1) for n in chapters)
        )


@dataclass(frozen=True)
class SavedLayout:
    """It is stored as JSON, so a new field needs a default."""

    paper: Paper
    pages: int
    spreads: tuple[Spread, ...]
    cover: Cover | None

    @property
    def key(self) -> object:
        briefs = (spread.brief for spread in self.spreads)
        slots = {slot for brief in briefs for slot in zip(brief.positions, brief.photos, strict=True)}
        return self.paper, self.pages, slots

    def is_equivalent(self, other: SavedLayout) -> bool:
        return self.key == other.key

    def is_layout_of(self, book: Book) -> bool:
        return self.key == (book.paper, book.pages, {(one.position, one.photo) for one in book.chosen})


def append_to_history[Item: (SavedOrder, SavedLayout)](
    history: Sequence[Item], item: Item
) -> tuple[Item, ...]:
    """Return `history` with `item` in place of an equivalent entry, or else at the end.

    Beyond `HISTORY_LENGTH` the second entry is evicted: the first is the state before any change.
    """
    items = [item if other.is_equivalent(item) else other for other in history]
    if item not in items:
        items.append(item)
    if len(items) > HISTORY_LENGTH:
        del items[1]
    return tuple(items)


def replace_spread(history: Iterable[SavedLayout], paper: Paper, spread: Spread) -> tuple[SavedLayout, ...]:
    """Return `history` with `spread` wherever a layout for `paper` has a spread with the same photos."""

    def update_layout(layout: SavedLayout) -> SavedLayout:
        spreads = (spread if old.brief == spread.brief else old for old in layout.spreads)
        return replace(layout, spreads=tuple(spreads)) if layout.paper == paper else layout

    return tuple(map(update_layout, history))


def insert_entries(
    ranked: Sequence[Ranked], previous: Sequence[Ranked], photos: Collection[str]
) -> list[Ranked]:
    """Return `ranked` with the entries of `previous` for those of `photos` that it lacks.

    Each keeps its index in `previous`, and in story order follows the photo that it followed there.
    The two orders number their positions independently, so an insertion renumbers them.
    """
    sort_keys = {one.photo: (one.position, 0) for one in ranked}
    if not (absent := {one.photo for one in previous if one.photo in photos} - sort_keys.keys()):
        return list(ranked)
    anchor = -1
    for offset, one in enumerate(sorted(previous, key=lambda one: one.position), start=1):
        if one.photo in absent:
            sort_keys[one.photo] = anchor, offset
        elif one.photo in sort_keys:
            anchor = sort_keys[one.photo][0]
    merged = list(ranked)
    for index, one in enumerate(previous):
        if one.photo in absent:
            merged.insert(index, one)
    positions = {photo: index for index, photo in enumerate(sorted(sort_keys, key=sort_keys.__getitem__))}
    return [replace(one, position=positions[one.photo]) for one in merged]


def promote_entries(ranked: Sequence[Ranked], photos: Collection[str], count: int) -> list[Ranked]:
    """Return `ranked` with each of `photos` among its first `count` entries, in place of the last others."""
    other_photos = [one.photo for one in ranked if one.photo not in photos]
    first_photos = {*photos, *other_photos[: max(0, count - len(photos))]}
    return [
        replace(one, tier=Tier.GIVEN) if one.photo in photos and one.tier == Tier.SPARE_TAKE else one
        for one in sorted(ranked, key=lambda one: one.photo not in first_photos)
    ]
