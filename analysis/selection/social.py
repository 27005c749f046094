"""The two greedy steps (Obrador 14.1.2): people photos first, then the rest."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from photoplay.analysis.arrays import Indices
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.board import FAVOURITE, Board, Mask, Role, narrowed
from photoplay.analysis.selection.taste import Taste

LARGE = 3  # the photos that make a shot or a scene a moment that mattered
RUINED = 0.85  # a defect so severe that even someone's only photo is left out


def select(board: Board, taste: Taste, kept: Collection[Photo] = ()) -> None:
    """Fill the board, with as many of the `kept` photos as its length and the face ratio allow."""
    quota = max(round(board.length * taste.face_ratio), bool(taste.face_ratio and taste.wanted))
    if kept:
        _keep(board, board.rows_of(kept), quota, taste.wanted)
    _add_favourites(board)
    _cover_characters(board, quota, taste.wanted)
    _add_people(board, quota)
    _add_the_rest(board, quota)


def _keep(board: Board, kept: Mask, quota: int, wanted: frozenset[int]) -> None:
    """So that moving a slider changes no more of a draft than it must."""
    is_wanted = np.isin(board.characters, list(wanted))
    people_slots = min(quota, len(set(board.shot[board.has_people].tolist())))
    for kind, slots in ((board.has_people, people_slots), (~board.has_people, board.length - people_slots)):
        while (
            board.slots > 0 and kind[board.picked].sum() < slots and (among := kept & kind & board.free).any()
        ):
            missing = board.shows[:, is_wanted & ~board.shows[board.picked].any(axis=0)].any(axis=1)
            board.take(
                board.best(
                    narrowed(among, board.stars >= FAVOURITE, np.asarray(missing), board.lacks(board.day))
                ),
                Role.GIVEN,
            )


def _add_favourites(board: Board) -> None:
    """All of them, the most stars first. Where they do not all fit, the two steps choose among them alone."""
    for stars in range(5, FAVOURITE - 1, -1):
        rows = board.free & board.is_best & (board.stars >= stars)
        if rows.sum() > board.slots:
            board.free &= board.stars >= stars
            return
        for row in np.flatnonzero(rows).tolist():
            board.take(row, Role.FAVOURITE)


def _cover_characters(board: Board, quota: int, wanted: frozenset[int]) -> None:
    """Step 1.a: each character once, the most important first, from another take if need be."""
    for person, shows in zip(board.characters, board.shows.T, strict=True):
        if board.people_short_of(quota) <= 0:
            return
        if shows[board.picked].any() or not (shows & board.free & board.is_welcome).any():
            continue
        on_a_day, in_an_act = (_leaves_room(board, groups, quota) for groups in (board.day, board.act))
        if person in wanted:  # worth a mild defect, an act, and one people photo too many
            among = (board.worst_defect < RUINED) & _leaves_room(board, board.day, quota + 1)
        else:
            among = board.is_clean & on_a_day & in_an_act
        if (among := among & board.free & board.is_welcome & shows).any():
            among = narrowed(
                among,
                board.is_sound,
                on_a_day,
                board.is_clean,
                board.is_best,
                in_an_act,
                board.lacks(board.scene),
                board.is_strong,
            )
            board.take(board.most_appealing(among), Role.CHARACTER)


def _add_people(board: Board, quota: int) -> None:
    """Step 1.b: more people photos by the objective, until there are enough."""
    while board.people_short_of(quota) > 0:
        among = _on_offer(board) & board.has_people & _leaves_room(board, board.day, quota)
        if not among.any():
            return
        among = narrowed(
            among, board.is_clean, _leaves_room(board, board.act, quota), board.is_fresh, board.is_strong
        )
        board.take(board.best(among), Role.PEOPLE)


def _add_the_rest(board: Board, quota: int) -> None:
    """Step 2: each slot goes to the act that is furthest short of its share, and has a photo to give."""
    turns: Counter[int] = Counter()
    while board.slots > 0:
        among = narrowed(
            board.free & board.is_best,
            board.is_sound,
            board.is_welcome,
            board.lacks(board.day) if _owed(board, board.day, _on_offer(board)) else board.free,
            # To avoid a flaw or a repeat, one people photo too many will do.
            ~board.has_people if board.people_short_of(quota) < 0 else board.free,
            board.is_clean,
            board.is_fresh,
            ~board.has_people,
            board.lacks(board.act),  # step 2.a
            board.lacks(board.scene),
            board.is_strong,
        )
        if not board.is_sound[among].any():
            board.take(board.most_appealing(among), Role.LAST_RESORT)
            continue
        picked = np.bincount(board.act[board.picked], minlength=len(board.act_share))
        shortfall = board.act_share * board.length - picked  # step 2.b
        act = int(board.act[among][shortfall[board.act[among]].argmax()])
        among &= board.act == act
        moments = _largest_moment(board, among)
        if moments.any() and turns[act] % 2 == 0:
            board.take(board.best(moments), Role.MOMENT)
        else:
            board.take(board.best(among), Role.BEAUTY)
        turns[act] += 1


def _largest_moment(board: Board, among: Mask) -> Mask:
    """Step 2.b.1: the largest large shot of a new scene, or else the largest large new scene."""
    among = among & board.lacks(board.scene)
    for groups in (board.shot, board.scene):
        sizes = np.bincount(groups)[groups] * among
        if sizes.max() >= LARGE:
            return np.asarray(sizes == sizes.max())
    return np.zeros(len(among), bool)


def _on_offer(board: Board) -> Mask:
    return np.asarray(board.free & board.is_best & board.is_sound & board.is_welcome)


def _owed(board: Board, groups: Indices, among: Mask) -> set[int]:
    return set(groups[among & board.lacks(groups)].tolist())


def _leaves_room(board: Board, groups: Indices, quota: int) -> Mask:
    """The people photos that leave every day, or every act, a place without breaking the quota.

    Some have only people photos, and step 2 may have too few slots for the others.
    """
    owed = _owed(board, groups, _on_offer(board))
    only_people = owed - _owed(board, groups, _on_offer(board) & ~board.has_people)
    cannot_fit = max(0, len(owed) - board.slots)
    if len(only_people) - cannot_fit >= board.people_short_of(quota):
        return np.isin(groups, list(only_people))
    return np.isin(groups, list(owed)) if len(owed) >= board.slots else board.free
