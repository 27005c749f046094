"""A whole book: from an order and some wishes to its pages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from photoplay.analysis.book.covers import CoverMaker
from photoplay.analysis.book.harmony import scheme_for, wants_dark_pages
from photoplay.analysis.book.pagination import paginate
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Brief, Cover, Page, Spread
from photoplay.analysis.book.sizes import MOST_ON_A_PAGE
from photoplay.analysis.book.spreads import Designer
from photoplay.analysis.chapters import headings_of
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.lettering import Line
from photoplay.analysis.records import Features, Photo
from photoplay.analysis.selection.scalable import Order, Ranked, Tier

SPECK = 25  # millimetres
LARGE_ON_A_PAGE, SMALL_ON_A_PAGE = 2.3, 4  # photos


@dataclass(frozen=True)
class Book:
    """It is stored as JSON, so a new field needs a default."""

    order: Order
    count: int  # of the order's photos
    pages: int  # with the cover
    paper: Paper
    title: str
    subtitle: str = ""
    headings: Mapping[int, str] = field(default_factory=dict)  # the user's, by chapter
    captions: Mapping[str, str] = field(default_factory=dict)  # by photo
    is_dark: bool | None = None  # its pages; found from its photos unless given
    cover: Cover | None = None
    spreads: tuple[Spread, ...] = ()

    @property
    def chosen(self) -> Sequence[Ranked]:
        return self.order.ranked[: self.count]

    @property
    def sheets(self) -> list[Page]:
        """Every page, in order."""
        return [*([self.cover.page] if self.cover else []), *(p for s in self.spreads for p in s.pages)]

    @property
    def lines(self) -> list[Line]:
        return [line for page in self.sheets for line in page.lines]

    def ranking(self, ranked: Iterable[Ranked]) -> Book:
        return replace(self, order=replace(self.order, ranked=tuple(ranked)))


def count_range(pages: int) -> tuple[int, int]:
    """The fewest and the most photos for that many pages. The cover's photo is inside too."""
    return max(1, pages - 1), max(1, MOST_ON_A_PAGE * (pages - 1))


def usual_density(photos: Sequence[Features], paper: Paper) -> float:
    """Photos on a page: more where they must be printed small."""
    filling = (paper.content[2] * paper.content[3]) / paper.usual_length(photos) ** 2
    return min(SMALL_ON_A_PAGE, max(LARGE_ON_A_PAGE, filling))


def printable(order: Order, photos: Mapping[str, Photo], paper: Paper) -> Order:
    """Without the specks among the photos, unless the user has chosen them."""
    least = min(SPECK, paper.usual_length([photo.features for photo in photos.values()]) / 2)
    ranked = [
        one
        for one in order.ranked
        if one.tier == Tier.GIVEN
        or paper.length(max(photos[one.photo].features.width, photos[one.photo].features.height)) >= least
    ]
    return replace(order, ranked=tuple(ranked))


def usual_count(order: Order, pages: int, density: float) -> int:
    """Weak photos come in only to keep the pages from being bare, and spoiled ones only to fill them."""
    fewest, most = count_range(pages)
    worthy = max(order.count(Tier.WEAK), min(order.count(Tier.UNWANTED), math.ceil(0.65 * density * fewest)))
    wanted = max(order.count(Tier.FAVOURITE), min(worthy, round(density * fewest)))
    return min(most, max(fewest, wanted))


def usual_pages(count: int, density: float) -> int:
    """A multiple of four where there are photos enough, since printers fold sheets."""
    pages = 4 * math.ceil((1 + count / density) / 4)
    return pages if pages <= count + 1 else count + 1


def laid_out(book: Book, studio: Studio) -> Book:
    """A spread with the same brief stays as it is, and one with the same photos changes little."""
    subjects = studio.subjects([ranked.photo for ranked in book.chosen])
    if book.is_dark is None:
        book = replace(book, is_dark=wants_dark_pages(subjects))
    briefs, maker = _briefs(book, studio), CoverMaker(book.title, book.subtitle, book.paper, studio)
    if book.cover:
        covers = list(maker.covers(book.cover.photo))
        cover = next((one for one in covers if one.style == book.cover.style), covers[0])
    else:
        inside = [photo for brief in briefs if not brief.is_back for photo in brief.photos]
        [cover] = maker.suggest(
            [photo for photo in cover_photos(book) if photo in inside] or cover_photos(book), 1
        )
    book, spreads = replace(book, cover=cover), list[Spread]()
    earlier = {spread.brief.positions: spread for spread in book.spreads}
    for brief in briefs:
        old = earlier.get(brief.positions)
        if (
            not old
            or old.brief != brief
            or (brief.is_back and old.pages[0].background != cover.page.background)
        ):
            old = designer_for(brief, book, studio).best(spreads[-1] if spreads else None, like=old)
        spreads.append(old)
    return replace(book, spreads=tuple(spreads))


def cover_photos(book: Book) -> list[str]:
    return [ranked.photo for ranked in book.chosen if ranked.tier < Tier.UNWANTED] or [book.chosen[0].photo]


def designer_for(brief: Brief, book: Book, studio: Studio) -> Designer:
    if brief.is_back and book.cover:
        return Designer(
            brief, book.paper, studio, scheme_for([studio.subject(book.cover.photo)], is_cover=True)
        )
    return Designer(brief, book.paper, studio)


def _briefs(book: Book, studio: Studio) -> list[Brief]:
    groups, rank = _groups(book, studio), {ranked.photo: index for index, ranked in enumerate(book.chosen)}
    has_back = book.pages % 2 == 0
    opening: dict[int, int] = {}  # a chapter that starts within a spread opens with the next one
    for index, group in enumerate(groups[: len(groups) - has_back]):
        if group[0].chapter > max(opening.values(), default=0):
            opening[index] = group[0].chapter
    members: dict[int, list[str]] = {chapter: [] for chapter in opening.values()}
    for index, group in enumerate(groups if opening else []):
        members[opening[max(start for start in opening if start <= index)]] += [r.photo for r in group]
    headings = headings_of({c: [studio.photos[name] for name in names] for c, names in members.items()})
    headings |= book.headings
    return [
        Brief(
            photos=(names := tuple(ranked.photo for ranked in group)),
            positions=tuple(ranked.position for ranked in group),
            by_relevance=tuple(sorted(names, key=rank.__getitem__)),
            stars=tuple(ranked.photo for ranked in group if ranked.is_star),
            captions=tuple(book.captions.get(name, "") for name in names),
            chapter=opening.get(index),
            heading=headings.get(opening.get(index, 0), ""),
            is_back=has_back and index == len(groups) - 1,
            is_dark=bool(book.is_dark),
        )
        for index, group in enumerate(groups)
    ]


def _groups(book: Book, studio: Studio) -> list[list[Ranked]]:
    if book.pages == 1:
        return []
    at, earlier = {r.position: r for r in book.chosen}, [spread.brief.positions for spread in book.spreads]
    if at.keys() == {position for group in earlier for position in group} and len(book.sheets) == book.pages:
        return [[at[position] for position in group] for group in earlier]
    return paginate(book.chosen, [studio.photos[r.photo] for r in book.chosen], book.pages - 1, earlier)
