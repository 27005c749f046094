"""Potapova's three steps: drop the faulty photos, group the rest, and take each group's most salient."""

import numpy as np

from photoplay.analysis.event import Event
from photoplay.analysis.records import Features
from photoplay.analysis.selection.board import FAVOURITE, Board, Mask, Role, narrowed
from photoplay.analysis.selection.median_cut import median_cut, plane_of

FACE_WEIGHT = 25


def appealing_index(features: Features) -> float:
    """RI of 3.6, for the faces that are the photo's subjects."""
    return float(features.salience.index + FACE_WEIGHT * len(features.subjects) ** 0.5)


def select_salient(board: Board, event: Event) -> None:
    """A group that holds a pinned photo needs no other. Within a group the user's wishes come first."""
    survives = _survivors(board)
    index = np.array([appealing_index(photo.features) for photo in board.photos])
    shots, takes = np.unique(board.shot[survives], return_counts=True)
    plane = plane_of([event.shots[shot] for shot in shots], board.length)
    for group in median_cut(plane, takes, board.length):
        among = survives & np.isin(board.shot, shots[group])
        if board.slots > 0 and board.free[among].all():
            rows = np.flatnonzero(narrowed(among, board.stars >= FAVOURITE, board.is_welcome))
            board.take(int(rows[index[rows].argmax()]), Role.SALIENT)


def _survivors(board: Board) -> Mask:
    """The paper's cascade (3.2). Where too few shots pass it, the least faulty make up the number."""
    faults = np.array([list(photo.features.salience.faults.values()) for photo in board.photos])
    worst = board.worst_apart_from_style(faults, faults > 0).clip(0)
    worst[board.stars >= FAVOURITE] = worst[board.picked] = 0
    mildest = np.minimum.reduceat(worst, np.flatnonzero(board.is_best))
    limit = np.sort(mildest)[board.length - 1]
    return np.asarray(worst <= np.where(mildest <= limit, mildest, -1)[board.shot])
