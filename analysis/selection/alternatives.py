"""What could take a pick's place."""

from typing import Literal

import numpy as np

from photoplay.analysis.records import Photo
from photoplay.analysis.selection.board import Board

Relation = Literal["take", "scene", "person", "act"]
OTHER_SHOTS = 5


def related_rows(board: Board, row: int) -> dict[Relation, list[int]]:
    """The shot's other takes, then the best take of unused shots, each under its closest relation."""
    takes = np.flatnonzero(board.shot == board.shot[row]).tolist()
    related: dict[Relation, list[int]] = {"take": [take for take in takes if take not in board.picks]}
    relations: dict[Relation, np.ndarray] = {
        "scene": board.scene == board.scene[row],
        "person": np.asarray(board.shows[:, board.shows[row]].any(axis=1)),
        "act": board.act == board.act[row],
    }
    left = board.free & board.is_best & board.is_sound
    for relation, holds in relations.items():
        rows = np.flatnonzero(left & holds)
        related[relation] = rows[np.argsort(-board.appeal[rows], kind="stable")].tolist()
        left &= ~holds
    return related


def alternatives_for(board: Board, row: int) -> list[Photo]:
    """Best first: the shot's sound takes; unused shots of its scene, people or act; spoiled takes."""
    takes, *shots = related_rows(board, row).values()
    others = [other for rows in shots for other in rows][:OTHER_SHOTS]
    rows = [*(t for t in takes if board.is_sound[t]), *others, *(t for t in takes if not board.is_sound[t])]
    return [board.photos[other] for other in rows]
