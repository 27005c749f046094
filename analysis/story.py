"""From an event to its story."""

from collections.abc import Collection
from dataclasses import dataclass

from photoplay.analysis.event import Census, Event
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.alternatives import alternatives_for
from photoplay.analysis.selection.board import Board, Role
from photoplay.analysis.selection.methods import Method
from photoplay.analysis.selection.reasons import reason_for
from photoplay.analysis.selection.salient import select_salient
from photoplay.analysis.selection.scalable import Order, Priorities, order_album
from photoplay.analysis.selection.social import select
from photoplay.analysis.selection.taste import Taste
from photoplay.analysis.structure.scenes import Shot


@dataclass(frozen=True)
class Pick:
    photo: Photo
    act: int  # from 1, counting the acts that have a pick
    shot: Shot
    reason: str
    alternatives: list[Photo]


@dataclass(frozen=True)
class Story:
    picks: list[Pick]  # in story order
    census: Census


def compose(
    event: Event,
    taste: Taste,
    length: int,
    pinned: Collection[Photo] = (),
    kept: Collection[Photo] = (),
    method: Method = "social",
) -> Story:
    """The `pinned` photos, then up to `length`, and never a shot again.

    The social method takes the `kept` ones first. The others have an order of their own.
    """
    board = Board(event, taste, length, pinned)
    match method:
        case "social":
            select(board, taste, kept)
        case "scalable":
            _follow(board, order_album(event, taste, Priorities(), pinned), board.length)
        case "salient":
            select_salient(board, event)
    return _told(board, event)


def compose_scalable(event: Event, taste: Taste, order: Order, length: int) -> Story:
    """With spare takes, once every shot is in."""
    _follow(board := Board(event, taste, length), order, length)
    return _told(board, event)


def _follow(board: Board, order: Order, length: int) -> None:
    """The start of the order, with its chapters as acts."""
    for ranked in order.ranked:
        board.act[ranked.position] = ranked.chapter
    for row in (ranked.position for ranked in order.ranked[:length]):
        if row not in board.picks:
            board.take(row, Role.RELEVANCE if board.free[row] else Role.SPARE_TAKE)


def _told(board: Board, event: Event) -> Story:
    acts = sorted(set(board.act[board.picked].tolist()))
    picks = [
        Pick(
            photo=board.photos[row],
            act=acts.index(board.act[row]) + 1,
            shot=event.shots[board.shot[row]],
            reason=reason_for(board, row, event),
            alternatives=alternatives_for(board, row),
        )
        for row in sorted(board.picks)
    ]
    return Story(picks, Census.of([pick.photo for pick in picks], event.cast))
