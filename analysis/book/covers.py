"""Covers that have room for their title (Obrador 13.1.4)."""

from collections.abc import Iterator, Sequence

from photoplay.analysis.arrays import Box, box_in, fitted_in, fractions_of, overlap
from photoplay.analysis.book.harmony import Scheme, scheme_for
from photoplay.analysis.book.pages import bleeding
from photoplay.analysis.book.paper import BLEED, Paper
from photoplay.analysis.book.records import Cover, Page, Place
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.composition.subject import Subject, cells_of
from photoplay.analysis.lettering import Line
from photoplay.analysis.selection.allure import allure_of

RIVALS = 12
STYLES = {"over": 0.2, "band": 0.1, "frame": 0}  # what each adds to a photo's allure
ALIKE = 0.6  # two suggestions must be less so
PLAIN = 0.035  # detail behind a title
DARK_ENOUGH, LIGHT_ENOUGH = 0.5, 0.58  # grey, for a contrast of 4 to 1 with the words


class CoverMaker:
    def __init__(self, title: str, subtitle: str, paper: Paper, studio: Studio) -> None:
        self._paper, self._studio = paper, studio
        width, unit = paper.content[2], paper.unit
        self._title = studio.fonts.paragraph(title, 8 * unit, width, 17 * unit)
        self._subtitle = studio.fonts.paragraph(subtitle, 1 + 2.6 * unit, width, 7 * unit)
        self._height = self._title.height + self._subtitle.height + unit

    def suggest(self, photos: Sequence[str], count: int) -> list[Cover]:
        """The best first, and no two alike."""
        features = {name: self._studio.photos[name].features for name in photos}
        rivals = sorted(photos, key=lambda name: -allure_of(features[name]))[:RIVALS]
        covers = [next(self.covers(name)) for name in rivals]
        chosen: list[Cover] = []
        for cover in sorted(covers, key=lambda c: -allure_of(features[c.photo]) - STYLES[c.style]):
            look = features[cover.photo].look.vector
            if all(look @ features[other.photo].look.vector < ALIKE for other in chosen):
                chosen.append(cover)
        return chosen[:count]

    def covers(self, photo: str) -> Iterator[Cover]:
        """In each style that the photo allows, the boldest first. It always allows a frame."""
        paper, subject = self._paper, self._studio.subject(photo)
        (x, y, width, height), safe = paper.content, paper.safe(is_left=False)
        scheme = scheme_for([subject], is_cover=True)
        if place := bleeding(subject, paper.bled, safe, paper):
            for top in (y + 2 * paper.unit, y + height - self._height):
                if ink := self._ink_over(subject, place, top):
                    yield Cover(
                        photo, "over", Page(scheme.background, (place,), (), self._lines(top, ink, ink))
                    )
                    break
        lowest = paper.height - max(0.28 * paper.height, self._height + 2 * y)
        band = (-BLEED, -BLEED, paper.bled[2], min(lowest + BLEED, paper.bled[2] / subject.aspect * 1.2))
        if band[3] > paper.height / 2 and (place := bleeding(subject, band, safe, paper)):
            middle = (band[3] - BLEED + paper.height - self._height) / 2
            yield Cover(photo, "band", self._page(place, middle - paper.unit, scheme))
        gap, room = 7 * paper.unit, (x, y, width, height - self._height - 7 * paper.unit)
        left, _, across, down = fitted_in(room, subject.aspect, paper.length(subject.features.width))
        top = (paper.height - down - gap - self._height) / 2
        yield Cover(
            photo, "frame", self._page(Place(photo, (left, top, across, down)), top + down + gap, scheme)
        )

    def _page(self, place: Place, top: float, scheme: Scheme) -> Page:
        return Page(scheme.background, (place,), (), self._lines(top, scheme.ink, scheme.accent))

    def _lines(self, top: float, ink: str, accent: str) -> tuple[Line, ...]:
        x, _, width, _ = self._paper.content
        below = top + self._title.height + self._paper.unit
        return *self._title.at(x, top, width, ink, True), *self._subtitle.at(x, below, width, accent, True)

    def _ink_over(self, subject: Subject, place: Place, top: float) -> str | None:
        """For words at that height, if the photo is plain there, has no head, and contrasts with them."""
        widest = max((width for text in (self._title, self._subtitle) for _, width in text.lines), default=1)
        air = 2.5 * self._paper.unit
        words: Box = (
            (self._paper.width - widest) / 2 - air,
            top - air,
            widest + 2 * air,
            self._height + 2 * air,
        )
        behind = box_in(place.crop, fractions_of(place.box, words))
        grey, detail = subject.view.grey[cells_of(behind)], subject.view.detail[cells_of(behind)]
        if detail.mean() > PLAIN or any(min(overlap(head, behind)[2:]) > 0 for head in subject.heads):
            return None
        return "#ffffff" if grey.max() < DARK_ENOUGH else "#1a1a1a" if grey.min() > LIGHT_ENOUGH else None
