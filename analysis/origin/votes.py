"""How far apart two clocks are, by the scenes that both cameras shot.

Each pair of similar photos votes for the time between them. Photos of one moment agree, whereas a second
visit to the same view votes alone.
"""

import numpy as np

from photoplay.analysis.arrays import Floats, Indices

ALIKE = 0.5  # as for a scene
MATCHES = 6  # of each photo
SPREAD = 60  # seconds between two people's photos of one moment
MOMENT = 300  # photos this close together are one witness
SAME = 0.8  # and so are photos this alike
WITNESSES = 3
LEAD, MARGIN = 1.5, 0.75  # over any other shift, and over none. A vote counts from 0 to 1
SMALLEST = 120  # seconds; less is no different from in step
CANDIDATES = 40
VOTERS = 600  # at most, of a camera's photos


def clock_gap(own: Indices, others: Indices, seconds: Floats, vectors: Floats) -> float | None:
    """What to add to the `own` rows' seconds. None unless that is clear, and more than next to nothing."""
    own = own[:: 1 + len(own) // VOTERS]
    photos, gaps, weights = _votes(own, others, seconds, vectors)
    apart = (np.abs(seconds[own, None] - seconds[own]) > MOMENT) & (vectors[own] @ vectors[own].T < SAME)

    def witnesses(shift: float) -> dict[int, float]:
        """The votes for it from different moments and of different things, with their strengths."""
        strengths = weights * np.exp(-(((gaps - shift) / SPREAD) ** 2) / 2)
        votes, heard = np.flatnonzero(strengths > 0.05), {}
        while len(votes):
            best = int(votes[strengths[votes].argmax()])
            heard[best] = float(strengths[best])
            votes = votes[apart[photos[best], photos[votes]]]
        return heard

    def support(shift: float) -> float:
        return sum(witnesses(shift).values())

    if not len(photos):
        return None
    scores = {shift: support(shift) for shift in _candidates(gaps, weights, seconds[own[photos]])}
    best = max(scores, key=scores.__getitem__)
    turns = 2 * support(-best) if abs(best) <= 2 * MOMENT else 0  # two people who take turns vote both ways
    rival = max(support(0), turns, *(s for shift, s in scores.items() if abs(shift - best) > MOMENT))
    if len(witnesses(best)) < WITNESSES or scores[best] < max(LEAD * rival, rival + MARGIN):
        return None
    near = np.abs(gaps - best) < 1.5 * SPREAD
    found = float(np.round(np.average(gaps[near], weights=weights[near] ** 2)))
    return found if abs(found) >= SMALLEST else None


def _candidates(gaps: Floats, weights: Floats, times: Floats) -> list[float]:
    """The gaps that most moments vote for, roughly counted."""
    cells = np.round(gaps / (SPREAD / 2))
    order = np.argsort(-weights, kind="stable")
    _, first = np.unique(np.column_stack([cells, times // MOMENT])[order], axis=0, return_index=True)
    values, cell = np.unique(cells[order[first]], return_inverse=True)
    sums = np.bincount(cell, weights[order[first]])
    return (values[np.argsort(-sums, kind="stable")[:CANDIDATES]] * SPREAD / 2).tolist()


def _votes(own: Indices, others: Indices, seconds: Floats, vectors: Floats) -> tuple[Indices, Floats, Floats]:
    """For each match: the photo's place in `own`, the time to its match, and a weight from 0 to 1."""
    likeness, count = vectors[own] @ vectors[others].T, min(MATCHES, len(others))
    columns = np.argpartition(likeness, -count, axis=1)[:, -count:]
    weights = (np.take_along_axis(likeness, columns, axis=1) - ALIKE) / (1 - ALIKE)
    photos, ranks = np.nonzero(weights > 0)
    return photos, seconds[others[columns[photos, ranks]]] - seconds[own[photos]], weights[photos, ranks]
