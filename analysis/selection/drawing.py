"""Drawing photos from the time clusters in turn (Obrador 13.3.1). Photos are rows of a board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from photoplay.analysis.selection.board import Board
from photoplay.analysis.structure.hierarchy import Level

Draw = Literal["size", "relevance"]


class Pool:
    """Rows that are still to be drawn: at each level, by chapter and then by time cluster."""

    def __init__(self, rows: Iterable[int], times: Sequence[Sequence[int]]) -> None:
        self._times = times
        self.levels: list[dict[int, dict[int, list[int]]]] = [{} for _ in times]
        for row in rows:
            for chapters, time in zip(self.levels, times, strict=True):
                chapters.setdefault(times[0][row], {}).setdefault(time[row], []).append(row)

    def __bool__(self) -> bool:
        return bool(self.levels[0])

    def remove(self, row: int) -> None:
        chapter = self._times[0][row]
        for chapters, time in zip(self.levels, self._times, strict=True):
            chapters[chapter][time[row]].remove(row)
            if not chapters[chapter][time[row]]:
                del chapters[chapter][time[row]]
            if not chapters[chapter]:
                del chapters[chapter]


class Drawing:
    """It remembers what each cluster has given. `shown` has the main characters of each row."""

    def __init__(
        self,
        board: Board,
        levels: Sequence[Level],
        shown: Sequence[set[int]],
        smiles: Sequence[bool],
        share: float,
        draw: Draw,
        prominence: Sequence[float],
    ) -> None:
        self._shown, self._smiles, self._share, self._prominence = shown, smiles, share, prominence
        self._appeal: list[float] = board.appeal.tolist()
        self._time: list[list[int]] = [level.time.tolist() for level in levels]
        self._similar: list[list[int]] = [level.similar.tolist() for level in levels]
        self._drawn = [[0] * (time[-1] + 1) for time in self._time]
        self._alike = [Counter[int]() for _ in levels]
        self._seen: set[int] = set()
        self._count = self._with_characters = 0
        self._weights, self._merits = [], []
        for level in levels:
            rows = np.lexsort((-board.appeal, ~board.is_best, level.similar))
            representatives = rows[np.diff(level.similar[rows], prepend=-1) > 0]
            sizes = np.bincount(level.time[representatives])
            appeals = np.bincount(level.time[representatives], board.appeal[representatives]) / sizes
            self._weights.append((sizes if draw == "size" else np.ones(len(sizes))).tolist())
            self._merits.append((sizes + appeals / 100 if draw == "size" else appeals).tolist())
        # How many clusters each chapter has at each level.
        self._clusters: list[list[int]] = [
            np.bincount(levels[0].time[np.diff(level.time, prepend=-1) > 0]).tolist() for level in levels
        ]

    def draw_all(self, rows: Sequence[int]) -> Iterator[int]:
        """A chapter, then one of its clusters at the level that its picks so far have reached (eq. 13.1)."""
        everything = Pool(rows, self._time)
        kinds = [
            Pool((row for row in rows if bool(self._shown[row]) == kind), self._time)
            for kind in (False, True)
        ]
        while everything:
            owed = self._share * (self._count + 1) - self._with_characters
            # A whole photo off the share, only the kind that mends it will do.
            left = ((owed >= 1 and kinds[True]) or (owed <= 0 and kinds[False]) or everything).levels
            chapter = max(left[0], key=lambda chapter: self._claim(0, chapter, self._prominence[chapter]))
            depth = max(1, sum(count[chapter] <= self._drawn[0][chapter] + 1 for count in self._clusters)) - 1
            clusters = left[depth][chapter]
            cluster = max(clusters, key=lambda cluster: self._claim(depth, cluster))
            yield (row := self._most_relevant(clusters[cluster], depth, is_due=owed >= 0.5))
            everything.remove(row)
            kinds[bool(self._shown[row])].remove(row)
            self._count += 1
            self._with_characters += bool(self._shown[row])
            self._seen |= self._shown[row]
            for level, (time, similar) in enumerate(zip(self._time, self._similar, strict=True)):
                self._drawn[level][time[row]] += 1
                self._alike[level][similar[row]] += 1

    def _claim(self, depth: int, cluster: int, prominence: float = 1) -> tuple[bool, float, float]:
        """One photo each, then in proportion to their weights (13.3.1.2 and 13.3.1.3)."""
        drawn = self._drawn[depth][cluster]
        quotient = prominence * self._weights[depth][cluster] / (2 * drawn + 1)
        return not drawn, quotient, self._merits[depth][cluster]

    def _most_relevant(self, rows: Sequence[int], depth: int, is_due: bool) -> int:
        """Figure 13.13: characters up to their share, representatives, other characters, duplicates."""
        alike, similar = self._alike[depth], self._similar[depth]

        def relevance(row: int) -> tuple[bool, int, bool, bool, bool, float]:
            people = self._shown[row]
            leads = is_due and bool(people)
            is_new = leads and not people <= self._seen
            repeats = alike[similar[row]]
            return leads, -repeats, not people, leads and self._smiles[row], is_new, self._appeal[row]

        return max(rows, key=relevance)
