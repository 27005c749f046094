"""The other way round: which photo suits a place in a finished spread (Obrador C.3)."""

import math
from collections.abc import Sequence

from photoplay.analysis.arrays import Box
from photoplay.analysis.book.harmony import harmony, swatch_of, swatches_of
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Spread
from photoplay.analysis.composition.balance import balance, joined, mass_of
from photoplay.analysis.composition.framing import crop_loss
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.picture.crop import WHOLE

ACCENT_AREA = 0.02


def by_fit(rivals: Sequence[str], photo: str, spread: Spread, paper: Paper, studio: Studio) -> list[str]:
    """For the place of `photo`, the best first: appeal times balance times the root of harmony (3.3).

    A photo with a defect comes after all others, and one of another shape is marked down.
    """
    width = len(spread.pages) * paper.width

    def on_spread(page: int, box: Box) -> Box:
        return (
            (page * paper.width + box[0]) / width,
            box[1] / paper.height,
            box[2] / width,
            box[3] / paper.height,
        )

    places = [(p, on_spread(number, p.box)) for number, page in enumerate(spread.pages) for p in page.places]
    own, box = max((pair for pair in places if pair[0].photo == photo), key=lambda pair: pair[0].area)
    others = [(studio.subject(place.photo), place.crop, at) for place, at in places if place.photo != photo]
    rest = joined((mass_of(subject, crop), at) for subject, crop, at in others) if others else None
    colours = [swatches_of(subject, at) for subject, _, at in others]
    bare = max(0, 1 - sum(at[2] * at[3] for _, at in places))
    colours += [
        swatch_of(spread.pages[0].background, (0.5, 0.5), bare),
        swatch_of(spread.accent, (0.5, 0.5), ACCENT_AREA),
    ]

    def fit(name: str) -> tuple[bool, float]:
        subject = studio.subject(name)
        measure = balance(mass_of(subject, WHOLE), rest) if rest else 1
        measure *= math.sqrt(harmony(swatches_of(subject, box), colours))
        measure *= 1 - crop_loss(subject.aspect, own.box[2] / own.box[3])
        return not subject.features.damage.defects, subject.features.appeal.overall * measure

    return sorted(rivals, key=fit, reverse=True)
