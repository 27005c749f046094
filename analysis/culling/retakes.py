"""Takes that can stand in for each other.

A story's shots are wider, since it loses little by showing one of two like pictures. Culling would lose one.
"""

from dataclasses import replace

from photoplay.analysis.event import Event
from photoplay.analysis.records import Photo
from photoplay.analysis.structure.likeness import Pair, close_pairs, linked
from photoplay.analysis.structure.shots import SAME_FRAMING
from photoplay.analysis.structure.timeline import timeline_of

# The least sum of content and framing. Blur hides the content, and times vouch for a retake.
BLURRED, TIMED, UNTIMED = 0.95, 1.25, 1.45


def narrowed(event: Event) -> Event:
    """With each shot cut into sets of retakes, and numbered afresh."""
    shot_of = {take: shot for shot in event.shots if shot.takes[1:] for take in shot.takes}
    photos = list(timeline_of(list(shot_of)))
    links = [
        pair
        for pair in close_pairs(photos)
        if shot_of[photos[pair.first]] is shot_of[photos[pair.second]]
        and _is_retake(pair, photos[pair.first], photos[pair.second])
    ]
    first_of = {photos[index]: photos[group[0]] for group in linked(len(photos), links) for index in group}
    shots = []
    for shot in event.shots:
        sets: dict[Photo, list[Photo]] = {}
        for take in shot.takes:
            sets.setdefault(first_of.get(take, take), []).append(take)
        shots += [replace(shot, takes=tuple(takes)) for takes in sets.values()]
    return replace(event, shots=[replace(shot, number=number) for number, shot in enumerate(shots, start=1)])


def _is_retake(pair: Pair, *photos: Photo) -> bool:
    is_blurred = any("blurred" in photo.features.damage.defects for photo in photos)
    least = BLURRED if is_blurred else TIMED if all(photo.metadata.has_time for photo in photos) else UNTIMED
    return pair.framing >= SAME_FRAMING or pair.content + pair.framing >= least
