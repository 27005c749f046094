"""A wide photo that runs across the fold, with the spread's others beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from photoplay.analysis.arrays import Box, fitted_in, fractions_of, overlap
from photoplay.analysis.book.pages import Arrangement, arrangements
from photoplay.analysis.book.paper import BLEED, FOLD, SAFE, Paper
from photoplay.analysis.book.records import Place
from photoplay.analysis.composition.subject import Subject, cells_of

LEAST, MOST = 1.25, 1.5  # its width, in pages
WEIGHT_IN_FOLD = 0.08


def across_the_fold(
    lead: Subject, others: Sequence[Subject], second: Subject, paper: Paper
) -> Iterator[tuple[Arrangement, Arrangement]]:
    """Left and right pages, starting from either outer edge. `second` leads the others."""
    margin, top, _, height = paper.content
    widest = paper.length(lead.features.width)
    _, y, width, down = fitted_in((0, -BLEED, MOST * paper.width, paper.bled[3]), lead.aspect, widest)
    if down < paper.bled[3] - 1e-6:  # it cannot bleed at the top and bottom, so it stays within the margins
        _, y, width, down = fitted_in((0, top, MOST * paper.width, height), lead.aspect, widest)
    if width < LEAST * paper.width:
        return
    room = 2 * paper.width + BLEED - width - 2 * margin
    for from_left in (True, False):
        box = (-BLEED if from_left else 2 * paper.width + BLEED - width, y, width, down)
        area = (paper.width - margin - room if from_left else margin, top, room, height)
        if _is_clear(lead, box, paper):
            left, right = (_piece(lead, box, paper, start) for start in (0, paper.width))
            for rest in arrangements(others, second, area, paper)[:1]:
                whole = Arrangement((left if from_left else right,), paper.content, "across")
                shared = replace(
                    rest,
                    places=(right if from_left else left, *rest.places),
                    area=paper.content,
                    kind="across",
                )
                if whole.largest >= rest.largest:
                    yield (whole, shared) if from_left else (shared, whole)


def _is_clear(subject: Subject, box: Box, paper: Paper) -> bool:
    """Neither a head nor much of its weight is in the fold, and no head is near a cut."""
    fold = fractions_of(box, (paper.width - FOLD, box[1], 2 * FOLD, box[3]))
    safe = fractions_of(box, (SAFE, SAFE, 2 * (paper.width - SAFE), paper.height - 2 * SAFE))
    return bool(subject.weight[cells_of(fold)].sum() < WEIGHT_IN_FOLD) and all(
        not overlap(head, fold)[2] and all(overlap(head, safe)[i] >= head[i] - 1e-9 for i in (2, 3))
        for head in subject.heads
    )


def _piece(subject: Subject, box: Box, paper: Paper, start: float) -> Place:
    """The part on the page that starts there, with its bleed."""
    on_page = (box[0] - start, *box[1:])
    part = overlap(on_page, paper.bled)
    return Place(subject.name, part, fractions_of(on_page, part))
