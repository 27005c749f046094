"""From the verdicts on pictures to those on files: RAW and JPEG, an edit and its original, plain copies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from photoplay.analysis.culling.verdicts import Judged, by_the_user, has_import_stars, judge_takes, worse_at
from photoplay.analysis.event import Event, distinct
from photoplay.analysis.records import REJECTED, Photo


@dataclass(frozen=True)
class Group:
    """What is compared side by side: every file of a shot, the best first, or those of one document."""

    shot: int | None
    files: list[Judged]


def cull(event: Event, photos: Sequence[Photo], documents: Sequence[Photo] = ()) -> list[Group]:
    """In story order, then the documents. `photos` are the event's files, with all their duplicates."""
    files = defaultdict(list)
    for photo in sorted([*photos, *documents], key=lambda photo: (len(photo.name), photo.name)):
        files[photo.digest].append(photo)
    judged, least_stars = judge_takes(event), 1 + has_import_stars(event)

    def of(picture: Judged, copies: Sequence[Photo]) -> Iterator[Judged]:
        for one in _of_picture(picture, copies, files):
            ruled = by_the_user(one.photo, least_stars)
            yield replace(ruled, copy_of=one.copy_of) if ruled else one

    groups = [
        Group(
            shot.number, [one for take in shot.takes for one in of(judged[take], event.copies[take.digest])]
        )
        for shot in event.shots
    ]
    for document in distinct(documents):
        picture = Judged(document, "keep", f"A {document.features.kind}, which is not judged as a photo.")
        groups.append(Group(None, list(of(picture, [document]))))
    return groups


def _of_picture(
    picture: Judged, copies: Sequence[Photo], files: Mapping[str, Sequence[Photo]]
) -> Iterator[Judged]:
    best, *others = [file for copy in copies for file in files[copy.digest]]
    if picture.photo.metadata.rating == REJECTED:
        yield _beside_a_rejection(best, others)
        yield from (replace(_beside_a_rejection(file, [best, *others]), copy_of=best) for file in others)
        return
    yield replace(picture, photo=best)
    for file in others:
        yield _of_copy(file, best, picture, is_duplicate=file is not files[file.digest][0])


def _beside_a_rejection(file: Photo, others: Sequence[Photo]) -> Judged:
    """Whoever rejects one of two copies may mean to keep the other."""
    rejected = (other.metadata for other in others if other.metadata.rating == REJECTED)
    if not file.metadata.is_raw and any(other.is_raw for other in rejected):
        return Judged(file, "reject", "You rejected its RAW file.")
    return Judged(file, "keep", "You rejected a copy of it, but not this one.")


def _of_copy(file: Photo, best: Photo, picture: Judged, is_duplicate: bool) -> Judged:
    own = file.metadata
    more_pixels = file.features.width * file.features.height - best.features.width * best.features.height
    follows = replace(picture, photo=file, copy_of=best)
    if not is_duplicate and own.is_raw:
        return replace(follows, reason="The RAW file of this picture.")
    if not is_duplicate and (more_pixels > 0 or (best.metadata.is_edit and own.is_captured)):
        return replace(follows, reason="The original of this picture.")
    if picture.verdict == "reject":
        return replace(follows, reason="A copy of a picture that is rejected.")
    instead = picture.instead or best
    if not is_duplicate and (flaws := worse_at(file, best)):
        return Judged(file, "reject", f"A copy that is {' and '.join(flaws)}.", instead)
    reason = "An exact copy." if is_duplicate else "A smaller copy." if more_pixels < 0 else "A copy."
    return Judged(file, "spare", reason, instead, best)
