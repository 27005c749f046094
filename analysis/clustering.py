"""Average-linkage clustering in linear memory, for people, shots and scenes alike."""

from collections.abc import Callable, Sequence

import numpy as np

from photoplay.analysis.arrays import Floats, Indices

# The likeness that two clusters need, given how many seconds lie between them (NaN where unknown).
# It never falls with time.
Threshold = Callable[[Floats], Floats]
BLOCK = 256  # rows
CROWD = 4000  # rows, past which comparing each with all would take longer than everything else


def cluster(
    vectors: Floats,
    threshold: float | Threshold,
    times: Floats | None = None,
    apart: Sequence[tuple[int, int]] = (),
    weights: Sequence[int] | None = None,
) -> list[list[int]]:
    """Groups of row numbers, in the order of their first rows. The pairs in `apart` never share a group.

    The mean cosine between two clusters of unit vectors is the dot product of their means, so no table of
    pairs is kept. Each round joins the clusters that are each other's best match. A row may be the
    mean of an earlier cluster, with that cluster's size in `weights`.
    """
    count = len(vectors)
    means, sizes = np.array(vectors, np.float32), np.array(weights or [1] * count, float)
    first = np.full(count, np.nan) if times is None else np.array(times, float)
    last = first.copy()
    labels = np.arange(count)
    forbidden = np.array([*apart, *((b, a) for a, b in apart)], np.intp).reshape(-1, 2)
    match, margin = np.zeros(count, np.intp), np.zeros(count)

    def find_matches(rows: Indices, among: Indices) -> None:
        if callable(threshold) and not np.isnan(first[rows]).any():
            gaps = np.maximum(first[among] - last[rows].max(), first[rows].min() - last[among])
            among = among[threshold(np.maximum(gaps, 0)) <= 1]  # no likeness is enough for the others
        scores = means[rows] @ means[among].T
        if not callable(threshold):
            scores -= threshold
        elif np.isnan(first[rows]).all():
            scores -= threshold(first[rows, None])
        else:
            scores -= threshold(
                np.maximum(last[rows, None], last[among]) - np.minimum(first[rows, None], first[among])
            )
        row_of, column_of = np.full(count, -1), np.full(count, -1)
        row_of[rows], column_of[among] = np.arange(len(rows)), np.arange(len(among))
        barred = np.column_stack([row_of[labels[forbidden[:, 0]]], column_of[labels[forbidden[:, 1]]]])
        scores[*barred[(barred >= 0).all(axis=1)].T] = -np.inf
        scores[row_of[rows], column_of[rows]] = -np.inf
        best = scores.argmax(axis=1)
        match[rows], margin[rows] = among[best], scores[np.arange(len(rows)), best]

    def join(active: Indices) -> None:
        stale = active
        while len(active):
            for start in range(0, len(stale), BLOCK):
                find_matches(stale[start : start + BLOCK], active)
            active = active[margin[active] >= 0]  # a cluster with no match now never gains one
            if not len(active):
                break
            keep = active[(match[match[active]] == active) & (active < match[active])]
            if not len(keep):  # rounding can make a ring of equal matches
                keep = active[[margin[active].argmax()]]
            gone = match[keep]
            share = (sizes[gone] / (sizes[keep] + sizes[gone]))[:, None]
            means[keep] += share * (means[gone] - means[keep])
            sizes[keep] += sizes[gone]
            first[keep], last[keep] = np.fmin(first[keep], first[gone]), np.fmax(last[keep], last[gone])
            renamed = np.arange(count)
            renamed[gone] = keep
            labels[:] = renamed[labels]
            active = np.setdiff1d(active, gone)
            stale = active[np.isin(match[active], [keep, gone]) | np.isin(active, keep)]

    if count > CROWD and np.isnan(first).all():  # a part at a time first, which leaves far fewer to compare
        for part in np.array_split(np.arange(count), 2 * count // CROWD):
            join(part)
    join(np.unique(labels))
    return groups_of(labels)


def groups_of(labels: Indices) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    for index, label in enumerate(labels.tolist()):
        groups.setdefault(label, []).append(index)
    return list(groups.values())
