"""The photos on offer, those picked so far, and what each further pick would be worth."""

from collections.abc import Collection
from enum import Enum, auto
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.event import Event
from photoplay.analysis.faces.appeal import group_appeal, has_flawed_faces
from photoplay.analysis.records import Damage, Photo
from photoplay.analysis.selection.taste import Taste
from photoplay.analysis.structure.acts import find_acts
from photoplay.analysis.structure.likeness import embeddings_of

Mask = NDArray[np.bool_]
_LOOKS: WeakKeyDictionary[Photo, tuple[float, bool]] = WeakKeyDictionary()

APPEAL_WEIGHT = 0.8  # these three are those of step 1.b
CHARACTER_WEIGHT = 1.0
ACT_WEIGHT = 0.5
SIMILARITY_WEIGHT = 0.6
DAMAGE_WEIGHT = 0.3
STAR_WEIGHT = 0.04
FAVOURITE = 4  # stars
FACE_SHARE = 0.6  # of the appeal of a people photo
MILD = Damage.NAMED / 2  # a defect that is too mild to name, but shows beside photos that have less
BADLY_LIT = 0.8  # votes of Potapova's committee
REPEAT = 0.6  # likeness
UNWELCOME = -0.2  # a favour so low that any other photo comes first
STYLE_SHARE = 0.5  # a defect that more of the shots have is the look of the event, as at a concert


class Role(Enum):
    """Why a photo was picked."""

    FAVOURITE = auto()
    CHARACTER = auto()
    PEOPLE = auto()
    MOMENT = auto()  # from a shot or scene that was photographed often
    BEAUTY = auto()
    RELEVANCE = auto()  # in the scalable order
    SALIENT = auto()  # in its group
    SPARE_TAKE = auto()
    LAST_RESORT = auto()
    GIVEN = auto()  # by the user, or by an earlier selection


class Board:
    """One row for each take of each shot, in story order."""

    def __init__(self, event: Event, taste: Taste, length: int, pinned: Collection[Photo] = ()) -> None:
        self.photos = [photo for shot in event.shots for photo in shot.takes]
        self.shot = np.repeat(np.arange(len(event.shots)), [len(shot.takes) for shot in event.shots])
        self.scene = np.array([shot.scene for shot in event.shots])[self.shot]
        self.act = find_acts(event.shots, length)[self.shot]
        days = np.array([time.toordinal() if (time := photo.time) else 0 for photo in self.photos])
        self.day = np.where(days, np.unique(days, return_inverse=True)[1], -1)
        self.is_best = np.diff(self.shot, prepend=-1) > 0
        self.has_people = np.array([bool(event.cast[photo]) for photo in self.photos])

        severity = np.array([list(vars(photo.features.damage).values()) for photo in self.photos])
        self.worst_defect = self.worst_apart_from_style(severity, severity >= Damage.NAMED)
        self.is_sound = self.worst_defect < Damage.NAMED
        appeal, flawed = np.array(list(map(_looks, self.photos))).T
        limits = np.maximum(MILD, np.median(severity[self.is_best], axis=0) + Damage.MARGIN)
        votes = np.array([photo.features.salience.exposure for photo in self.photos])  # they tell backlight
        is_lit = votes < max(0, np.median(votes[self.is_best])) + BADLY_LIT
        self.is_clean = self.is_sound & (severity < limits).all(axis=1) & is_lit & (flawed == 0)
        self.appeal = appeal - DAMAGE_WEIGHT * severity.sum(axis=1)
        favour = np.array([taste.favour.get(photo, 0) for photo in self.photos])
        self.stars = np.array([photo.metadata.rating or 0 for photo in self.photos])
        self.appeal += favour + STAR_WEIGHT * self.stars
        self.is_welcome = favour > UNWELCOME

        self.characters = list(taste.importance)
        column = {person: index for index, person in enumerate(self.characters)}
        self.shows = np.zeros((len(self.photos), len(column)), bool)
        for row, photo in enumerate(self.photos):
            for person in event.cast[photo].keys() & column.keys():
                self.shows[row, column[person]] = True
        self.character_share = _shares(np.array(list(taste.importance.values()), float))
        self.act_share = _shares(np.bincount(self.act[self.is_best]))

        self._embeddings = embeddings_of(self.photos)
        centre = self._embeddings[self.is_best].mean(axis=0)
        self._usual_likeness = min(float(centre @ centre), 0.8)
        self._likeness = np.zeros(len(self.photos))  # to the most similar pick
        self.free = np.ones(len(self.photos), bool)  # its shot has no pick yet
        self.picks: dict[int, Role] = {}
        for row in np.flatnonzero(self.rows_of(pinned)).tolist():
            self.take(row, Role.GIVEN)
        self.length = min(length, len(self.picks) + int((self.free & self.is_best).sum()))
        self.is_strong = self._above_the_weakest() & self.is_clean

    def worst_apart_from_style(self, severity: Floats, is_fault: Mask) -> Floats:
        """Of each row's faults, where one that most shots have counts as 0."""
        is_style = is_fault[self.is_best].mean(axis=0) > STYLE_SHARE
        return np.asarray(np.where(is_style, 0, severity).max(axis=1))

    def rows_of(self, photos: Collection[Photo]) -> Mask:
        wanted = set(photos)
        return np.array([photo in wanted for photo in self.photos])

    def _above_the_weakest(self) -> Mask:
        """The weakest are half of the shots that the story can spare. People photos are ranked apart."""
        spare = max(0, 1 - self.length / self.is_best.sum())
        above = np.ones(len(self.photos), bool)
        for kind in (self.has_people, ~self.has_people):
            if len(rivals := self.appeal[kind & self.is_best]):
                above[kind] = self.appeal[kind] >= np.quantile(rivals, spare / 2, method="lower")
        return above

    @property
    def picked(self) -> Indices:
        return np.array(list(self.picks), np.intp)

    @property
    def slots(self) -> int:
        return self.length - len(self.picks)

    def people_short_of(self, quota: int) -> int:
        """How many more people photos are wanted, and fit."""
        return min(quota - int(self.has_people[self.picked].sum()), self.slots)

    def take(self, row: int, role: Role) -> None:
        self.picks[row] = role
        self.free &= self.shot != self.shot[row]
        self._likeness = np.maximum(self._likeness, self._embeddings @ self._embeddings[row])

    @property
    def is_fresh(self) -> Mask:
        """The rows that would not look like a pick over again."""
        return np.asarray(self._likeness < REPEAT)

    def lacks(self, groups: Indices) -> Mask:
        """The rows whose group (day, act or scene) has no pick yet."""
        lacking = np.ones(groups.max() + 2, bool)
        lacking[groups[self.picked]] = lacking[-1] = False
        return np.asarray(lacking[groups])

    def most_appealing(self, among: Mask) -> int:
        return int(np.flatnonzero(among)[self.appeal[among].argmax()])

    def best(self, among: Mask) -> int:
        """The row that would raise the objective of 14.1.2 most.

        The objective is a mean over the picks, so it is multiplied here by their number. Similarity runs from
        0, for two photos as alike as is usual in this event, to 1.
        """
        rows = np.flatnonzero(among)
        count = len(self.picks) + 1
        similarity = np.clip((self._likeness[rows] - self._usual_likeness) / (1 - self._usual_likeness), 0, 1)
        acts = np.eye(len(self.act_share))
        act_distance = _distance(acts[self.act[self.picked]].sum(axis=0) + acts, self.act_share)
        characters = self.shows[self.picked].sum(axis=0) + self.shows[rows]
        gain = (
            APPEAL_WEIGHT * self.appeal[rows]
            - SIMILARITY_WEIGHT * similarity**2
            - count * ACT_WEIGHT * act_distance[self.act[rows]]
            - count * CHARACTER_WEIGHT * _distance(characters, self.character_share)
        )
        return int(rows[gain.argmax()])


def narrowed(among: Mask, *preferences: Mask) -> Mask:
    """Apply each preference in turn, unless it would leave nothing."""
    for preference in preferences:
        if (among & preference).any():
            among = among & preference
    return among


def _looks(photo: Photo) -> tuple[float, bool]:
    """Its appeal, and whether its faces are flawed. An editor asks again with every move of a slider."""
    if photo not in _LOOKS:
        image, subjects = photo.features.appeal.overall, photo.features.subjects
        appeal = FACE_SHARE * group_appeal(subjects) + (1 - FACE_SHARE) * image if subjects else image
        _LOOKS[photo] = appeal, has_flawed_faces(subjects)
    return _LOOKS[photo]


def _shares(counts: NDArray[np.number]) -> Floats:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9))


def _distance(histograms: NDArray[np.number], target: Floats) -> Floats:
    """The normalised L1 distance of each row from the target, from 0 to 1."""
    return np.asarray(np.abs(_shares(histograms) - target).sum(axis=-1) / 2)
