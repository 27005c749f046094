"""A page's heading and captions, and the room that they leave for its photos."""

from collections.abc import Mapping
from dataclasses import dataclass

from photoplay.analysis.arrays import Box, box_in, fitted_in, fractions_of
from photoplay.analysis.book.harmony import Scheme
from photoplay.analysis.book.pages import Arrangement
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Fill, Page
from photoplay.analysis.lettering import Fonts, Paragraph, is_right_to_left

HEADING_SHARE, CAPTION_SHARE = 0.2, 0.4  # of a page's height, at most
KEY = 2.2  # the width of the little map beside a caption, in sizes of its letters


@dataclass(frozen=True)
class PageWords:
    paper: Paper
    heading: Paragraph
    captions: dict[str, Paragraph]  # by photo
    indent: float  # of the captions, where a map shows which photo each is of

    @classmethod
    def of(cls, heading: str, captions: Mapping[str, str], paper: Paper, fonts: Fonts) -> PageWords:
        """`captions` has every photo of the page."""
        (_, _, width, height), size = paper.content, 1.9 + 0.65 * paper.unit
        indent = (KEY + 0.8) * size * (len(captions) > 1)
        written = {photo: text for photo, text in captions.items() if fonts.cleaned(text)}
        each = CAPTION_SHARE * height / max(1, len(written))
        return cls(
            paper,
            fonts.paragraph(heading, 1.5 + 3 * paper.unit, width, HEADING_SHARE * height),
            {photo: fonts.paragraph(text, size, width - indent, each) for photo, text in written.items()},
            indent,
        )

    @property
    def is_empty(self) -> bool:
        return not (self.heading.lines or self.captions)

    @property
    def area(self) -> Box:
        x, y, width, height = self.paper.content
        above = self.heading.height + 6.5 * self.paper.unit if self.heading.lines else 0
        below = sum(caption.height + self.paper.gap / 2 for caption in self.captions.values())
        return x, y + above, width, height - above - below - self.paper.gap * bool(below)

    def page(self, arrangement: Arrangement, scheme: Scheme) -> Page:
        (x, y, width, _), unit, bounds = self.paper.content, self.paper.unit, arrangement.bounds
        lines, fills = self.heading.at(x, y, width, scheme.ink, centred=True), []
        if lines:
            fills.append(
                Fill(
                    (x + width / 2 - 4 * unit, y + self.heading.height + 1.5 * unit, 8 * unit, 0.3 * unit),
                    scheme.accent,
                )
            )
        top = bounds[1] + bounds[3] + self.paper.gap
        longest = max((length for text in self.captions.values() for _, length in text.lines), default=0)
        room = min(width, max(bounds[2], longest + self.indent))  # under the photos, as far as they fit there
        left = x + (width - room) / 2
        for place in arrangement.places:
            if not (caption := self.captions.get(place.photo)):
                continue
            is_reversed = is_right_to_left(caption.lines[0][0])
            lines += caption.at(
                left + self.indent * (not is_reversed), top, room - self.indent, scheme.ink, not self.indent
            )
            if self.indent:
                across = self.indent * KEY / (KEY + 0.8)
                key = (left + (room - across) * is_reversed, top, across, caption.size * 1.25)
                key = fitted_in(key, bounds[2] / bounds[3])
                for other in arrangement.places:
                    a, b, c, d = box_in(key, fractions_of(bounds, other.box))
                    fills.append(
                        Fill((a, b, c * 0.92, d * 0.92), scheme.accent if other is place else scheme.faint)
                    )
            top += caption.height + self.paper.gap / 2
        return Page(scheme.background, arrangement.places, tuple(fills), tuple(lines))
