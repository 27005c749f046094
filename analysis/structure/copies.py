"""One picture in several files: RAW and JPEG, an edit and its original, a small copy that was sent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from photoplay.analysis.origin.clocks import clock_second
from photoplay.analysis.origin.settling import merged
from photoplay.analysis.picture.times import wall_seconds
from photoplay.analysis.records import REJECTED, Metadata, Photo
from photoplay.analysis.structure.likeness import Pair, linked
from photoplay.analysis.structure.takes import best_first

SPOILED = 0.25  # more damage than another copy has
AS_LARGE = 0.8
EDIT_SIZE = 1 / 3  # a later save that is smaller than this is only a small copy


def find_copies(photos: Sequence[Photo], pairs: Sequence[Pair]) -> list[list[Photo]]:
    """The files of each picture, with the one that stands for them first. `pairs` are the close pairs."""
    developed: dict[int, Pair] = {}  # a RAW file has one JPEG, even in a burst
    for pair in sorted(pairs, key=lambda pair: pair.content + pair.framing):
        if (
            _may_be_developed(photos[pair.first].metadata, photos[pair.second].metadata)
            and pair.content >= 0.7
        ):
            developed[pair.first if photos[pair.first].metadata.is_raw else pair.second] = pair
    links = [*developed.values(), *_named_edits(photos)]
    links += [pair for pair in pairs if _is_copy(pair, photos[pair.first], photos[pair.second])]
    direct = {frozenset((link.first, link.second)) for link in links}

    def may_join(one: list[int], other: list[int]) -> bool:
        """A small copy is also much like the next frame of its burst, and must not join the two."""
        indirect = ((a, b) for a, b in product(one, other) if {a, b} not in direct)
        return not any(_are_two_exposures(photos[a], photos[b]) for a, b in indirect)

    links.sort(key=lambda link: -link.content - link.framing)
    return [_best_copy_first([photos[i] for i in group]) for group in linked(len(photos), links, may_join)]


def standing_for(copies: Sequence[Photo]) -> Photo:
    """The first, with all that is known of them. Rejecting a spare copy does not reject the picture."""
    best, *others = copies
    other_metadata = (copy.metadata for copy in others)
    said = [
        other for other in other_metadata if other.is_raw or other.is_excluded or other.rating != REJECTED
    ]
    return best.described(merged([best.metadata, *said]))


def _named_edits(photos: Sequence[Photo]) -> Iterator[Pair]:
    """With its original's name and time, an edit may be turned or cropped past any likeness."""
    edits = [(index, photo.metadata) for index, photo in enumerate(photos) if photo.metadata.is_edit]
    named = defaultdict(list)
    for index, photo in enumerate(photos if edits else []):
        named[photo.metadata.stem].append(index)
    for index, edit in edits:
        for other in named[edit.stem]:
            if (
                edit.is_captured
                and not photos[other].metadata.is_edit
                and _at_once(edit, photos[other].metadata)
            ):
                yield Pair(index, other, content=1, framing=1)


def _is_copy(pair: Pair, first: Photo, second: Photo) -> bool:
    if pair.content < 0.5:
        return False
    one, other = first.metadata, second.metadata
    if one.is_captured and other.is_captured and not _at_once(one, other):
        return False
    if len({camera.partition(" #")[0] for camera in (one.camera, other.camera) if camera}) > 1:
        return False  # without their serial numbers, which editors drop
    if one.subsecond and other.subsecond:  # the same exposure, however it was cropped since
        return one.subsecond == other.subsecond
    if one.stem == other.stem and one.is_edit != other.is_edit:
        return True
    if _pixels(first) == _pixels(second) and one.camera == other.camera:  # or else the next frame of a burst
        return pair.framing >= 0.99 and pair.content >= 0.97
    return pair.framing >= 0.96 and pair.content >= 0.85


def _are_two_exposures(first: Photo, second: Photo) -> bool:
    one, other = first.metadata, second.metadata
    if not (one.is_captured and other.is_captured):
        return False
    are_originals = one.camera and other.camera and not (one.is_edit or other.is_edit)
    are_frames = are_originals and one.is_raw == other.is_raw and _pixels(first) == _pixels(second)
    return bool(are_frames) or not _at_once(one, other)


def _may_be_developed(one: Metadata, other: Metadata) -> bool:
    return one.is_raw != other.is_raw and one.is_captured and _at_once(one, other)


def _at_once(one: Metadata, other: Metadata) -> bool:
    """By the camera's own clock, since a copy may have lost the camera's name and so its correction."""
    return bool(one.time and other.time) and clock_second(one) == clock_second(other)


def _best_copy_first(copies: list[Photo]) -> list[Photo]:
    """The edit, or else the largest copy that has kept its metadata."""
    if len(copies) == 1:
        return copies
    largest, soundest = max(map(_pixels, copies)), min(copy.features.damage.worst for copy in copies)

    def rank(photo: Photo) -> tuple[float, ...]:
        own, is_large = photo.metadata, _pixels(photo) >= EDIT_SIZE * largest
        is_spoiled = bool(photo.features.damage.defects) and photo.features.damage.worst > soundest + SPOILED
        edited = wall_seconds(own.saved) - clock_second(own) if own.saved and own.time else 0
        return (
            own.is_edit and (is_large or own.is_captured),
            not is_spoiled,
            not own.is_raw and is_large,
            is_large * ((own.camera is not None) + own.is_captured),
            edited * (is_large and not _is_resized(photo, copies)),
            _pixels(photo) >= AS_LARGE * largest,
            own.rating != REJECTED and _pixels(photo) >= AS_LARGE * largest,
            _pixels(photo) * (_pixels(photo) < AS_LARGE * largest),
        )

    return sorted(best_first(copies), key=rank, reverse=True)


def _is_resized(photo: Photo, copies: Iterable[Photo]) -> bool:
    """Smaller than another copy of the same shape, and so no crop."""
    return any(
        _pixels(other) > _pixels(photo) and abs(_aspect(other) / _aspect(photo) - 1) < 0.01
        for other in copies
    )


def _pixels(photo: Photo) -> int:
    return photo.features.width * photo.features.height


def _aspect(photo: Photo) -> float:
    return photo.features.width / photo.features.height
