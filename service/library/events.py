"""Keeping a library's events up to date, and the user's corrections to them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.places import gazetteer
from photoplay.analysis.roll.events import Span, find_events, joined
from photoplay.analysis.roll.homes import SEASON, away_from_home
from photoplay.analysis.roll.moments import WEEK
from photoplay.analysis.roll.titles import event_title
from photoplay.service.errors import Problem
from photoplay.service.library.clocks import settle_times
from photoplay.service.library.notes import match_notes
from photoplay.service.library.undated import place_undated
from photoplay.service.search.places import name_places
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

PLACES_ASKED = 24  # for one title


class Season:
    """The photos of a period and of the months around it, which tell where home is."""

    def __init__(self, library: Library, first: float, last: float) -> None:
        self.photos = library.roll.between(first - SEASON * WEEK, last + SEASON * WEEK)
        self.seconds = np.array([photo["second"] for photo in self.photos])
        self.positions = np.array([(p["latitude"], p["longitude"]) for p in self.photos], float).reshape(
            -1, 2
        )
        self.away = away_from_home(self.seconds, self.positions)

    def events(self) -> list[Span]:
        counts = np.array([photo["is_memory"] and photo["unshared"] for photo in self.photos], bool)
        return find_events(self.seconds[counts], self.away[counts])

    def within(self, first: float, last: float) -> slice:
        return slice(np.searchsorted(self.seconds, first), np.searchsorted(self.seconds, last, "right"))

    def title(self, first: float, last: float, models: ModelFiles) -> str:
        """Home is never named."""
        away, positions = self.away[self.within(first, last)], self.positions[self.within(first, last)]
        located = ~np.isnan(positions[:, 0])
        elsewhere = positions[located & (away != 0)].tolist()
        if 2 * len(elsewhere) <= located.sum():
            elsewhere = []
        asked = elsewhere[:: 1 + len(elsewhere) // PLACES_ASKED]
        start, end = (datetime(1970, 1, 1) + timedelta(seconds=second) for second in (first, last))
        return event_title(start, end, gazetteer(models.places).places_at(asked) if asked else [])


def regroup(library: Library, models: ModelFiles) -> None:
    """Only the weeks around new photos. An event that the user has acted on can gain photos, but no more."""
    match_notes(library)
    settle_times(library, [photo["id"] for photo in library.roll.unplaced()], models)
    name_places(library, models)
    if not (new := library.roll.unplaced()):
        return
    dated = [photo["second"] for photo in new if photo["second"] is not None]
    for first, last in joined([(second - WEEK, second + WEEK) for second in dated], SEASON * WEEK):
        season = Season(library, first, last)
        spans = [span for span in season.events() if span[0] <= last and span[1] >= first]
        settled: dict[int, int] = {}
        for span in spans:
            with library.writing():
                settled |= _settle(library, library.roll.between(*span), set(settled.values()))
        with library.writing():
            strays = (p for p in library.roll.between(first, last) if p["event"] and not p["locked"])
            library.events.assign([photo["id"] for photo in strays if photo["id"] not in settled], None)
        at_home = {season.photos[index]["event"] for index in np.flatnonzero(season.away == 0)}
        for event in (at_home | set(settled.values())) - {None}:  # home may only now have become known
            retitle(library, event, season, models)
    library.events.drop_empty()
    place_undated(library, {photo["id"] for photo in new})
    library.roll.mark_placed([photo["id"] for photo in new])


def _settle(library: Library, photos: Sequence[Row], taken: set[int]) -> dict[int, int]:
    """Give the photos of one found event their event, keeping the id that most of them had."""
    loose = [photo for photo in photos if photo["unshared"] and not photo["locked"]]
    members = defaultdict(list)
    if locked := [photo for photo in photos if photo["locked"]]:
        seconds = np.array([photo["second"] for photo in locked])
        for photo in loose:
            members[locked[np.abs(seconds - photo["second"]).argmin()]["event"]].append(photo["id"])
    elif loose:
        earlier = Counter(photo["event"] for photo in loose if photo["event"] and photo["event"] not in taken)
        members[earlier.most_common(1)[0][0] if earlier else library.events.create()] = [
            p["id"] for p in loose
        ]
    for event, ids in members.items():
        library.events.assign(ids, event)
    return {id: event for event, ids in members.items() for id in ids}


def retitle(library: Library, id: int, season: Season | None, models: ModelFiles) -> None:
    if photos := library.events.dated_photos(id):
        span = photos[0]["second"], photos[-1]["second"]
        if not season or not season.seconds[0] <= span[0] <= span[1] <= season.seconds[-1]:
            season = Season(library, *span)
        library.events.set_found_title(id, season.title(*span, models))


def change_event(library: Library, id: int, **changes: object) -> Row:
    library.events.change(id, locked=True, **changes)
    return library.events.described(id)


def merge_events(library: Library, ids: Sequence[int], models: ModelFiles) -> Row:
    """Into the first."""
    with library.writing():
        names = [library.events.get(id)["name"] for id in ids]
        library.events.absorb(ids[0], ids)
        library.events.change(ids[0], locked=True, dismissed=False, name=next(filter(None, names), ""))
        library.events.drop_empty()
        retitle(library, ids[0], None, models)
        return library.events.described(ids[0])


def split_event(library: Library, id: int, photo: int, models: ModelFiles) -> Row:
    """The photo and all later ones become a new event, which is returned."""
    with library.writing():
        library.events.change(id, locked=True)
        ids = [member["id"] for member in library.events.dated_photos(id)]
        if photo not in ids[1:]:
            raise Problem("Choose a dated photo of this event, other than its first.")
        library.events.assign(ids[ids.index(photo) :], new := library.events.create(locked=True))
        for event in (id, new):
            retitle(library, event, None, models)
        return library.events.described(new)
