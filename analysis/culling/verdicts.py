"""Keep, spare take or reject. A wrong reject may cost a memory, so doubt always counts for the photo."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from photoplay.analysis.event import Event
from photoplay.analysis.faces.people import clearly_different
from photoplay.analysis.records import REJECTED, Damage, Photo
from photoplay.analysis.selection.board import STYLE_SHARE
from photoplay.analysis.selection.reasons import among_takes, blinks
from photoplay.analysis.structure.scenes import Shot

Verdict = Literal["keep", "spare", "reject"]

CLEARLY_WORSE = 2 * Damage.MARGIN
# The severities from which a photo is rejected although no take is better. Night and glare may be meant,
# and any other defect still leaves a picture. A RAW file's exposure can be mended.
HOPELESS_RAW = {"blurred": Damage.NAMED + CLEARLY_WORSE}
HOPELESS = HOPELESS_RAW | {"dark": 0.9, "overexposed": 0.9}
SHUT, OPEN = 0.2, 0.7  # eyes, beyond doubt
FEWEST_FOR_A_LOOK = 4  # shots
FEWEST_IMPORTED = 10  # pictures
REJECTED_BY_YOU = "You rejected it."


@dataclass(frozen=True)
class Judged:
    photo: Photo
    verdict: Verdict
    reason: str
    instead: Photo | None = None  # the take or the copy that is kept in its place
    copy_of: Photo | None = None  # the file that stands for its picture


def judge_takes(event: Event) -> dict[Photo, Judged]:
    """For each take of each shot. The event is read with the photos that the user rejected."""
    looks, imported = _looks(event.shots), has_import_stars(event)
    judged = {
        one.photo: one
        for shot in event.shots
        for one in _judge_shot(shot.takes, looks[shot], event, least_stars=1 + imported)
    }
    return judged | {one.photo: one for one in _only_photos(judged, event)}


def has_import_stars(event: Event) -> bool:
    """darktable gives a star to all that it imports, and a star that every picture has says nothing."""
    ratings = [take.metadata.rating for shot in event.shots for take in shot.takes]
    return all(ratings) and ratings.count(1) >= FEWEST_IMPORTED


def by_the_user(photo: Photo, least_stars: int = 1) -> Judged | None:
    stars = photo.metadata.rating or 0
    if stars == REJECTED:
        return Judged(photo, "reject", REJECTED_BY_YOU)
    if stars >= least_stars:
        return Judged(photo, "keep", f"You gave it {stars} star{'s' * (stars > 1)}.")
    return None


def worse_at(photo: Photo, other: Photo) -> list[str]:
    """Its defects, where the other clearly has less of them."""
    ours, theirs = vars(photo.features.damage), vars(other.features.damage)
    return [name for name in photo.features.damage.defects if ours[name] > theirs[name] + CLEARLY_WORSE]


def _looks(shots: Sequence[Shot]) -> dict[Shot, set[str]]:
    """The defects that most shots share, of the event or of the day: a concert is dark on purpose."""

    def shared(shots: Sequence[Shot]) -> set[str]:
        counts = Counter(name for shot in shots for name in shot.best.features.damage.defects)
        return {name for name, n in counts.items() if n > STYLE_SHARE * len(shots) and n >= FEWEST_FOR_A_LOOK}

    days: dict[date | None, list[Shot]] = defaultdict(list)
    for shot in shots:
        days[shot.best.time.date() if shot.best.time else None].append(shot)
    overall = shared(shots)
    return {shot: look for day in days.values() for look in [overall | shared(day)] for shot in day}


def _judge_shot(takes: Sequence[Photo], look: set[str], event: Event, least_stars: int) -> Iterator[Judged]:
    ruled = {take: one for take in takes if (one := by_the_user(take, least_stars))}
    wanted = tuple(take for take in takes if take.metadata.rating != REJECTED)
    ruins = {take: [] if take in ruled else _ruins(take, look, event) for take in wanted}
    usable = [take for take in wanted if not ruins[take]]
    best = next(iter(usable), None)
    # The best take is chosen by its defects first, and so may be the one with a blink.
    awake = (take for take in usable if best and _is_awake(take, best) and not worse_at(take, best))
    second = next(awake, None) if best and best not in ruled and blinks(best) else None
    for take in takes:
        if take in ruled:
            yield ruled[take]
        elif not best:
            others = ", and no take is better" if take is wanted[0] and wanted[1:] else ""
            yield Judged(take, "reject", f"Far too {' and '.join(ruins[take])}{others}.")
        elif take is best:
            yield Judged(take, "keep", _why_kept(best, wanted, look))
        elif take is second:
            yield Judged(take, "keep", "All eyes are open, which they may not be in the best take.")
        else:
            yield _beside(take, best, look, ruins[take])


def _ruins(photo: Photo, look: set[str], event: Event) -> list[str]:
    if photo.metadata.is_edit:  # somebody has cared for it
        return []
    has_raw = any(copy.metadata.is_raw for copy in event.copies[photo.digest])
    limits, severity = HOPELESS_RAW if has_raw else HOPELESS, vars(photo.features.damage)
    return [name for name, limit in limits.items() if severity[name] >= limit and name not in look]


def _why_kept(best: Photo, takes: tuple[Photo, ...], look: set[str]) -> str:
    defects = best.features.damage.defects
    among = among_takes(best, (best, *(take for take in takes if take is not best))) or "the only take"
    if flaws := [name for name in defects if name not in look]:
        return _sentence(f"{' and '.join(flaws)}, but {among}")
    if defects:
        return _sentence(f"{among}; {' and '.join(defects)}, like most photos around it")
    if blinks(best):
        return _sentence(f"{among}, though someone’s eyes may be closed")
    return _sentence(among if takes[1:] else f"{among}, with no defect found")


def _beside(take: Photo, best: Photo, look: set[str], ruins: list[str]) -> Judged:
    flaws = [name for name in worse_at(take, best) if name not in look] or ruins
    is_shut = any(face.eyes_open < SHUT for face in take.features.subjects) and _is_awake(best, take)
    worst: Verdict = "spare" if take.metadata.is_edit else "reject"
    if flaws:
        return Judged(take, worst, _sentence(f"{' and '.join(flaws)}, and a better take is kept"), best)
    if is_shut and not worse_at(best, take):
        return Judged(take, worst, "Someone’s eyes are closed, and are open in the take that is kept.", best)
    return Judged(take, "spare", _why_spare(take, best), best)


def _why_spare(take: Photo, best: Photo) -> str:
    if (best.metadata.rating or 0) > (take.metadata.rating or 0):
        return "You rated another take higher."
    if defects := take.features.damage.defects:
        return _sentence(f"{' and '.join(defects)}, but not far behind the take that is kept")
    if blinks(take) and not blinks(best):
        return "Someone’s eyes may be closed."
    ours, theirs = take.features, best.features
    if ours.damage.blurred > theirs.damage.blurred + Damage.MARGIN:
        return "No defect, but the take that is kept is sharper."
    if ours.damage.worst > theirs.damage.worst + Damage.MARGIN:
        return "No defect, but the take that is kept is better lit or cleaner."
    return "About as good as the take that is kept."


def _is_awake(photo: Photo, other: Photo) -> bool:
    """All its eyes are open, and not merely because a face is missing."""
    subjects = photo.features.subjects
    return len(subjects) >= len(other.features.subjects) and all(face.eyes_open >= OPEN for face in subjects)


def _only_photos(judged: dict[Photo, Judged], event: Event) -> Iterator[Judged]:
    """Everyone who can be recognised stays in at least one photo, the soundest."""
    seen = {person for photo, one in judged.items() if one.verdict == "keep" for person in event.cast[photo]}
    others = (one for one in judged.values() if one.verdict != "keep" and one.reason != REJECTED_BY_YOU)
    for one in sorted(others, key=lambda one: (one.verdict == "reject", one.photo.features.damage.worst)):
        photo, kept = one.photo, one.instead
        people = {person for person, face in event.cast[photo].items() if face.encoding is not None}
        # Blur or a turned head makes a stranger of someone who is in the take that is kept.
        may_be_new = not kept or len(photo.features.subjects) > len(kept.features.faces)
        if people - seen and (may_be_new or (kept and clearly_different(photo, kept))):
            seen |= people
            defects = " and ".join(photo.features.damage.defects)
            reason = f"{defects and f'{defects}, but '}it shows someone who is in no other photo that is kept"
            yield replace(one, verdict="keep", reason=_sentence(reason), instead=None)


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
