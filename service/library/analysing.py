"""Working through the photos that wait. The queue is in the database, so a restart loses nothing."""

import time
from collections import defaultdict, deque
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from threading import Event

from photoplay.analysis.encoding import decode_features
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.records import Features
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.pool import TICK_SECONDS, Job, Pool
from photoplay.service.analysing.worker import Analysed, digest_of
from photoplay.service.library.describing import described_afresh, save_descriptions
from photoplay.service.library.grouping import save_faces
from photoplay.service.library.identity import identify_photo, reconcile_files
from photoplay.service.library.notes import match_notes
from photoplay.service.library.originals import file_of
from photoplay.service.library.regrouping import Regrouping
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import NotFound

Outcome = Analysed | str | UnreadableFile
TURN = 8  # photos of one user before the next user's, so that a large import starves nobody
SAVE_SECONDS = 1
SAVE_PHOTOS = 200  # at most in one transaction, for which every other writer waits


class Feed:
    """Jobs for the workers. Unlike a generator, it has more to give when more photos arrive."""

    def __init__(self, site: Site, stop: Event, regrouping: Regrouping | None = None) -> None:
        self._site, self._stop, self._regrouping = site, stop, regrouping
        self._ready: deque[Job] = deque()
        self.taken: dict[int, set[int]] = defaultdict(set)  # for each user, the photos not yet saved

    def __iter__(self) -> Feed:
        return self

    def __next__(self) -> Job:
        for user in [] if self._ready else self._site.users.with_work():
            library, regrouping = self._site.library(user), self._regrouping
            if regrouping and user in regrouping:
                continue
            photos = library.queue.next(TURN, self.taken[user])
            if regrouping and not regrouping.probe_files(library, [photo["id"] for photo in photos]):
                continue
            for photo in photos:
                self.taken[user].add(photo["id"])
                self._ready.append(Job(file_of(library, photo["id"]), photo["digest"], (user, photo["id"])))
        if self._stop.is_set() or not self._ready:
            raise StopIteration
        return self._ready.popleft()


def analyse_waiting(site: Site, workers: Pool[Analysed | str], models: ModelFiles, stop: Event) -> None:
    """Until none is left, or no worker is. A user's events are sought as soon as their last photo is done."""
    model = models.identity()
    with closing(Regrouping(site.home, models)) as regrouping:
        analyse_pending(site, workers, model, regrouping, stop)
        while regrouping.goes_on_after(TICK_SECONDS) and not stop.is_set():
            analyse_pending(site, workers, model, regrouping, stop)


def analyse_pending(
    site: Site, workers: Pool[Analysed | str], model: str, regrouping: Regrouping, stop: Event
) -> None:
    feed, save_at = Feed(site, stop, regrouping), time.monotonic() + SAVE_SECONDS
    done: dict[int, dict[int, Outcome]] = defaultdict(dict)

    def save() -> None:
        nonlocal save_at
        while done:
            user, outcomes = done.popitem()
            save_batch = partial(save_outcomes, site.library(user), model=model)
            regrouping.save_isolated(user, dict(sorted(outcomes.items())), save_batch)
            feed.taken[user] -= outcomes.keys()
        for user in site.users.with_work():
            if not (stop.is_set() or feed.taken[user] or site.library(user).queue.next(1, set())):
                regrouping.begin(user)
        save_at = time.monotonic() + SAVE_SECONDS

    def save_if_due() -> None:
        if time.monotonic() > save_at or sum(map(len, done.values())) >= SAVE_PHOTOS:
            save()

    with suppress(CancelledError):  # the service is stopping
        for job, outcome in workers.run(feed, save_if_due):
            user, photo = job.tag
            done[user][photo] = outcome
            save_if_due()
    save()


def save_outcomes(library: Library, outcomes: dict[int, Outcome], model: str) -> None:
    match_notes(library)
    outcomes = _identify_photos(library, outcomes)
    with library.writing():
        seen = {}
        for id, outcome in outcomes.items():
            with suppress(NotFound):  # deleted meanwhile
                if isinstance(outcome, Analysed):
                    seen[id] = _save(library, id, outcome, model), outcome.portraits
                else:
                    error = (
                        None if library.photos.get(id)["kind"] else str(outcome)
                    )  # old features still serve
                    final = isinstance(outcome, str)
                    library.photos.change(id, pending=False, error=error, model=model if final else None)
        save_faces(library, seen)
        # For now by themselves, so that a veto of their day holds from the start.
        save_descriptions(
            library, described_afresh(library, seen.keys() - library.origins.settled(seen).keys())
        )
    reconcile_files(library)
    with library.writing():  # only now, or a crash or a full disk would leave them waiting without a file
        for id in filter(lambda id: library.pictures.fetched(id).exists(), outcomes):
            with suppress(NotFound):
                if not library.photos.get(id)["pending"]:
                    library.pictures.fetched(id).unlink()


def _identify_photos(library: Library, outcomes: dict[int, Outcome]) -> dict[int, Outcome]:
    """Return `outcomes` by the photos that own them, without those that the user has deleted."""
    identified = {}
    for id, outcome in outcomes.items():
        with suppress(NotFound):
            if (
                owner := identify_photo(library, id, outcome.thumbnail)
                if isinstance(outcome, Analysed)
                else id
            ):
                identified[owner] = outcome
    return identified


def _save(library: Library, id: int, analysed: Analysed, model: str) -> Features:
    features = decode_features(analysed.record)
    assert isinstance(features, Features)
    library.photos.change(
        id,
        pending=False,
        unplaced=True,
        error=None,
        model=model,
        image_hash=digest_of(analysed.thumbnail),
        width=features.width,
        height=features.height,
        kind=features.kind,
        appeal=features.appeal.overall,
        has_people=bool(features.subjects),
    )
    embedding = features.look.embedding.tobytes()
    library.queue.save(id, embedding=embedding, record=analysed.record, thumbnail=analysed.thumbnail)
    return features
