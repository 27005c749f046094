"""The ways to set some photos on one page, each with its merit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from photoplay.analysis.arrays import Box, fitted_in, fractions_of
from photoplay.analysis.book.blocks import automatic_layouts
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Place
from photoplay.analysis.book.templates import template_layouts
from photoplay.analysis.composition.framing import best_crop, crop_loss
from photoplay.analysis.composition.subject import Subject
from photoplay.analysis.picture.crop import WHOLE

MOST_CROPPED = 0.26  # a 4:3 photo can be made square
MOST_CROPPED_TO_BLEED = 0.34  # and so can a 3:2 one
AUTOMATIC = 12
LEGIBLE = 24  # units: the side of a square that is no thumbnail
CROP_COST, SMALL_COST, SHAPE_COST, REORDER_COST, CONTRAST_COST = 0.45, 0.8, 0.06, 0.02, 0.02
UNLED_COST, SQUINT_COST, RAGGED_COST = 0.08, 0.3, 0.03
FAR_SMALLER = 0.8
RECOGNISABLE = 3  # units
EQUAL = 1.001


@dataclass(frozen=True)
class Arrangement:
    places: tuple[Place, ...]
    area: Box  # that it was made for
    kind: str  # automatic, template, full or across
    cost: float = 0

    @cached_property
    def largest(self) -> float:
        return max(place.area for place in self.places)

    @cached_property
    def bounds(self) -> Box:
        left, top = (min(place.box[i] for place in self.places) for i in (0, 1))
        right, bottom = (max(place.box[i] + place.box[i + 2] for place in self.places) for i in (0, 1))
        return left, top, right - left, bottom - top

    def scaled(self, factor: float, lift: float = 0) -> Arrangement:
        """About its middle."""
        left, top, width, height = self.bounds
        x, y = left + width / 2, top + height / 2

        def moved(left: float, top: float, width: float, height: float) -> Box:
            return x + (left - x) * factor, y + (top - y) * factor - lift, width * factor, height * factor

        return replace(self, places=tuple(Place(p.photo, moved(*p.box), p.crop) for p in self.places))

    def centred(self, paper: Paper) -> Arrangement:
        """As near the middle of the page as its area allows, to be level with the facing page."""
        (_, top, _, height), (_, least, _, room) = self.bounds, self.area
        level = min(max(least, (paper.height - height) / 2), least + room - height)
        return self if self.kind == "full" or abs(top - level) < 1e-6 else self.scaled(1, top - level)

    def merit(self, paper: Paper) -> float:
        """About 1 for a page that is well filled."""
        areas, (_, _, width, height) = [place.area for place in self.places], self.bounds
        filled = min(1, sum(areas) / (self.area[2] * self.area[3]))
        cropped = sum(1 - place.crop[2] * place.crop[3] for place in self.places) / len(areas)
        small = max(0, 1 - math.sqrt(min(areas)) / (LEGIBLE * paper.unit))
        shape = abs(math.log(width / height * self.area[3] / self.area[2]))
        contrast = min(5, max(0, max(areas) / min(areas) - 5))
        costs = CROP_COST * cropped + SMALL_COST * small + SHAPE_COST * shape + CONTRAST_COST * contrast
        return math.sqrt(filled) - costs - self.cost


def arrangements(
    subjects: Sequence[Subject], lead: Subject, area: Box, paper: Paper, strict: bool = True
) -> list[Arrangement]:
    """Within the area, the best first, and no photo larger than its pixels fill.

    The `lead` has the largest place: wherever it can if `strict`, and else where that costs little.
    """
    by_name, found = {subject.name: subject for subject in subjects}, {}
    for one in (*_automatic(subjects, lead, area, paper), *_templated(subjects, lead, area, paper)):
        is_led = next(place.area for place in one.places if place.photo == lead.name) * EQUAL >= one.largest
        for fitting in _printable(one, by_name, lead, paper):
            squint = max(_squint(place, by_name[place.photo], paper) for place in fitting.places)
            cost = fitting.cost + UNLED_COST * (not is_led) + SQUINT_COST * squint
            found[is_led, frozenset((p.photo, *map(round, p.box)) for p in fitting.places)] = replace(
                fitting, cost=cost
            )
    led = [one for (is_led, _), one in found.items() if is_led and strict]
    return sorted(led or found.values(), key=lambda arrangement: -arrangement.merit(paper))


def _printable(
    one: Arrangement, subjects: Mapping[str, Subject], lead: Subject, paper: Paper
) -> Iterator[Arrangement]:
    """All of it made as small as its smallest original needs; or else that one alone, within its place."""
    rooms = {place.photo: min(1, headroom(place, subjects[place.photo], paper)) for place in one.places}
    yield one.scaled(least) if (least := min(rooms.values())) < 1 else one
    if least < FAR_SMALLER * (common := rooms[lead.name]):
        places = [
            Place(p.photo, fitted_in(p.box, p.box[2] / p.box[3], p.box[2] * rooms[p.photo] / common), p.crop)
            for p in one.scaled(common).places
        ]
        yield replace(one, places=tuple(places), cost=one.cost + RAGGED_COST)


def _squint(place: Place, subject: Subject, paper: Paper) -> float:
    """From 0 to 1: how far its subjects' faces are from a size that can be recognised."""
    tallest = max((face.box[3] for face in subject.features.subjects), default=math.inf)
    return max(0, 1 - tallest / place.crop[3] * place.box[3] / (RECOGNISABLE * paper.unit))


def headroom(place: Place, subject: Subject, paper: Paper) -> float:
    """How many times as large it could be printed."""
    return paper.length(subject.features.width * place.crop[2]) / place.box[2]


def bleeding(subject: Subject, box: Box, safe: Box, paper: Paper) -> Place | None:
    """A place that runs off the page, if the photo has the pixels and its heads stay in the safe part."""
    aspect = box[2] / box[3]
    if crop_loss(subject.aspect, aspect) > MOST_CROPPED_TO_BLEED:
        return None
    x, y, width, height = fractions_of(box, safe)
    crop = best_crop(
        subject, aspect, (max(0, x), max(0, y), min(1, x + width) - max(0, x), min(1, y + height) - max(0, y))
    )
    place = crop and Place(subject.name, box, crop)
    return place if place and headroom(place, subject, paper) >= 1 else None


def _orders(subjects: Sequence[Subject], lead: Subject) -> dict[tuple[Subject, ...], float]:
    """As they were taken, or with the lead at either end; each with its cost."""
    others = [subject for subject in subjects if subject is not lead]
    return {(lead, *others): REORDER_COST, (*others, lead): REORDER_COST, tuple(subjects): 0}


def _automatic(subjects: Sequence[Subject], lead: Subject, area: Box, paper: Paper) -> Iterator[Arrangement]:
    for order, cost in _orders(subjects, lead).items():
        for boxes in automatic_layouts([subject.aspect for subject in order], area, paper.gap, AUTOMATIC):
            places = tuple(Place(subject.name, box) for subject, box in zip(order, boxes, strict=True))
            yield Arrangement(places, area, "automatic", cost)


def _templated(subjects: Sequence[Subject], lead: Subject, area: Box, paper: Paper) -> Iterator[Arrangement]:
    for boxes in template_layouts(len(subjects), area, paper.gap):
        for order, cost in _orders(subjects, lead).items():
            shapes = [(subject, box[2] / box[3]) for subject, box in zip(order, boxes, strict=True)]
            if all(shape > 0 and crop_loss(one.aspect, shape) <= MOST_CROPPED for one, shape in shapes):
                crops = [best_crop(one, round(shape, 9), WHOLE) for one, shape in shapes]
                places = [
                    Place(s.name, box, crop) for s, box, crop in zip(order, boxes, crops, strict=True) if crop
                ]
                if len(places) == len(subjects):
                    yield Arrangement(tuple(places), area, "template", cost)
