"""Finding the event of a photo that has no time of day."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from photoplay.analysis.roll.moments import DAY
from photoplay.service.library.describing import embeddings
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

ALIKE = 0.75  # more than within one event, since a camera roll has many sunsets
NEARLY_ALL = 0.9
BLOCK = 256


def place_undated(library: Library, new: Collection[int]) -> None:
    """By what it looks like; else by its day; else where nearly all its album's dated photos are."""
    for album in library.roll.albums_with_undated(list(new)):
        photos = library.roll.memories_in(album)
        timed = [photo for photo in photos if photo["is_timed"]]
        loose = [photo for photo in photos if not photo["is_timed"] and not photo["event"]]
        if not any(photo["event"] for photo in timed):
            continue
        [(usual, count)] = Counter(photo["event"] for photo in timed).most_common(1)
        by_day: dict[float, Counter[int]] = defaultdict(Counter)
        for photo in (photo for photo in timed if photo["event"]):
            by_day[photo["second"] // DAY][photo["event"]] += 1
        alike = _lookalikes(library, loose, [photo for photo in timed if photo["id"] in new])
        alike |= _lookalikes(library, [photo for photo in loose if photo["id"] in new], timed)
        with library.writing():
            for photo in loose:
                days = by_day.get(photo["second"] // DAY) if photo["second"] is not None else None
                event = (
                    days.most_common(1)[0][0] if days else usual if count >= NEARLY_ALL * len(timed) else None
                )
                if event := alike.get(photo["id"]) or event:
                    library.events.assign([photo["id"]], event)


def _lookalikes(library: Library, loose: Sequence[Row], timed: Sequence[Row]) -> dict[int, int | None]:
    """For each loose photo that has one, the event of the photo most like it."""
    if not loose or not timed:
        return {}
    theirs, events = embeddings(library, [photo["id"] for photo in timed]).T, {}
    for start in range(0, len(loose), BLOCK):
        block = loose[start : start + BLOCK]
        for photo, likeness in zip(
            block, embeddings(library, [p["id"] for p in block]) @ theirs, strict=True
        ):
            if likeness.max() >= ALIKE:
                events[photo["id"]] = timed[likeness.argmax()]["event"]
    return events
