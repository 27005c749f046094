"""The ways to lay out a spread, the best first."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from photoplay.analysis.arrays import box_in, fractions_of, overlap
from photoplay.analysis.book.across import across_the_fold
from photoplay.analysis.book.harmony import Scheme, scheme_for
from photoplay.analysis.book.pages import EQUAL, Arrangement, arrangements, bleeding
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Brief, Page, Spread
from photoplay.analysis.book.sizes import MOST_ON_A_PAGE
from photoplay.analysis.book.words import PageWords
from photoplay.analysis.composition.balance import Mass, balance, joined, mass_of
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.composition.subject import Subject

type Side = tuple[str, ...]  # a page's photos
type Pages = list[tuple[PageWords, Arrangement]]

EACH_PAGE = 4  # arrangements that are tried against the facing page's
ENOUGH_PIXELS = 0.5  # of what the spread's largest original can cover
BALANCE, EVEN_WEIGHT, ALIGNED, STAR_ALONE, LEAD_ALONE, FULL_PAGE = 0.6, 0.1, 0.05, 0.12, 0.05, 0.08
OUT_OF_ORDER, SAMENESS, ACROSS = 0.04, 0.08, 0.05
IMPOSING = 0.35  # of its page
BACK = (0.2, 0.2, 0.6, 0.6)
FAMILIAR = 3
SAME_LAYOUT = 0.85


class Designer:
    """For one brief. The back cover is given the front's `scheme`."""

    def __init__(self, brief: Brief, paper: Paper, studio: Studio, scheme: Scheme | None = None) -> None:
        self._brief, self._paper, self._studio = brief, paper, studio
        self._scheme = scheme or scheme_for(map(studio.subject, brief.photos), brief.is_dark)
        self._lead = self._lead_of(brief.photos)
        self._page, self._mass = cache(self._arrange_page), cache(self._weigh)

    def best(self, before: Spread | None = None, like: Spread | None = None) -> Spread:
        """Unlike the spread `before` it, for variety, and `like` an earlier version of itself."""

        def merit(option: tuple[float, Pages]) -> float:
            own = [Page("", arrangement.places) for _, arrangement in option[1]]
            counts = [len(page.places) for page in own]
            repeats = before is not None and counts == [len(page.places) for page in before.pages]
            return option[0] - SAMENESS * repeats + (FAMILIAR * likeness(own, like.pages) if like else 0)

        return self._spread(max(self._options(), key=merit)[1])

    def choices(self, count: int) -> list[Spread]:
        """The best that differ visibly."""
        chosen: list[Spread] = []
        for _, pages in sorted(self._options(), key=lambda option: -option[0]):
            spread = self._spread(pages)
            if all(likeness(spread.pages, other.pages) < SAME_LAYOUT for other in chosen):
                chosen.append(spread)
            if len(chosen) == count:
                break
        return chosen

    def _spread(self, pages: Pages) -> Spread:
        drawn = tuple(words.page(arrangement, self._scheme) for words, arrangement in pages)
        return Spread(self._brief, drawn, self._scheme.accent)

    def _options(self) -> Iterator[tuple[float, Pages]]:
        if self._brief.is_back:
            words, found = self._page(self._brief.photos, True)
            yield from ((one.merit(self._paper), [(words, one.centred(self._paper))]) for one in found)
            return
        for (left, right), cost in self._splits().items():
            (left_words, lefts), (right_words, rights) = self._page(left, True), self._page(right, False)
            for pair in product(lefts, rights):
                led = self._led(*pair)
                yield self._merit(*led) - cost, [(left_words, led[0]), (right_words, led[1])]
        others = [name for name in self._brief.photos if name != self._lead.name]
        if len(others) <= 3 and not (self._brief.heading or any(self._brief.captions)):
            blank = PageWords.of("", {}, self._paper, self._studio.fonts)
            subjects = list(map(self._studio.subject, others))
            for pair in across_the_fold(self._lead, subjects, self._lead_of(others), self._paper):
                yield self._merit(*pair) + ACROSS * self._lead.aspect, [(blank, pair[0]), (blank, pair[1])]

    def _splits(self) -> dict[tuple[Side, Side], float]:
        """In the order of the story, or with the lead on a page of its own; each with its cost."""
        photos, lead = self._brief.photos, (self._lead.name,)
        others = tuple(name for name in photos if name not in lead)
        splits = {(lead, others): OUT_OF_ORDER, (others, lead): OUT_OF_ORDER}
        splits |= {(photos[:cut], photos[cut:]): 0 for cut in range(1, len(photos))}
        return {sides: cost for sides, cost in splits.items() if max(map(len, sides)) <= MOST_ON_A_PAGE}

    def _arrange_page(self, side: Side, is_left: bool) -> tuple[PageWords, list[Arrangement]]:
        brief, paper, subjects = self._brief, self._paper, list(map(self._studio.subject, side))
        captions = {name: brief.captions[brief.photos.index(name)] for name in side}
        words = PageWords.of(brief.heading * is_left, captions, paper, self._studio.fonts)
        area = box_in(words.area, BACK) if brief.is_back and len(side) == 1 else words.area
        found = arrangements(subjects, self._lead_of(side), area, paper, strict=self._lead.name in side)
        best_of_kinds = {arrangement.kind: arrangement for arrangement in reversed(found)}
        found = list(dict.fromkeys([*found[:EACH_PAGE], *best_of_kinds.values()]))
        if side == (self._lead.name,) and words.is_empty and not brief.is_back:
            place = bleeding(self._lead, paper.bled, paper.safe(is_left), paper)
            found += [Arrangement((place,), paper.content, "full", -FULL_PAGE)] if place else []
        return words, found

    def _lead_of(self, photos: Sequence[str]) -> Subject:
        """The most relevant, unless it is too small to be the largest."""
        subjects = [self._studio.subject(name) for name in self._brief.by_relevance if name in photos]
        paper, sizes = self._paper, [(s.features.width, s.features.height) for s in subjects]
        covers = [min(paper.length(w) * paper.length(h), paper.width * paper.height / 2) for w, h in sizes]
        return next(
            s for s, cover in zip(subjects, covers, strict=True) if cover >= ENOUGH_PIXELS * max(covers)
        )

    def _led(self, left: Arrangement, right: Arrangement) -> tuple[Arrangement, Arrangement]:
        """With the page that faces the lead made smaller, if it would outdo it."""
        is_left = any(place.photo == self._lead.name for place in left.places)
        own, facing = (left, right) if is_left else (right, left)
        if facing.largest > own.largest * EQUAL:
            facing = facing.scaled(math.sqrt(own.largest / facing.largest))
        own, facing = own.centred(self._paper), facing.centred(self._paper)
        return (own, facing) if is_left else (facing, own)

    def _merit(self, left: Arrangement, right: Arrangement) -> float:
        first, second = self._mass(left), self._mass(right)
        merit = (left.merit(self._paper) + right.merit(self._paper)) / 2 + BALANCE * balance(first, second)
        merit -= EVEN_WEIGHT * abs(first.amount - second.amount) / (first.amount + second.amount)
        merit += ALIGNED * (abs(left.bounds[3] - right.bounds[3]) < 0.5 or "full" in (left.kind, right.kind))
        for page, mass in ((left, first), (right, second)):
            if [place.photo for place in page.places] == [self._lead.name] and mass.amount > IMPOSING:
                merit += STAR_ALONE if self._lead.name in self._brief.stars else LEAD_ALONE
        return merit

    def _weigh(self, page: Arrangement) -> Mass:
        sheet = (0, 0, self._paper.width, self._paper.height)
        return joined(
            (mass_of(self._studio.subject(place.photo), place.crop), fractions_of(sheet, place.box))
            for place in page.places
        )


def likeness(first: Sequence[Page], second: Sequence[Page]) -> float:
    """How far two layouts have the same places, from 0 to 1. A photo that has moved counts for less."""
    shares = []
    for own, other in zip(first, second, strict=False):
        for place in own.places:
            common = [(math.prod(overlap(place.box, rival.box)[2:]), rival) for rival in other.places]
            area, rival = max(common, key=lambda pair: pair[0])
            shares.append(
                area / (place.area + rival.area - area) * (1 if place.photo == rival.photo else 0.9)
            )
    return sum(shares) / len(shares)
