"""What the chapters of a book or a film are called."""

from collections.abc import Mapping, Sequence

from photoplay.analysis.records import Photo
from photoplay.analysis.title import act_heading, span_of

NUMBERS = "one two three four five six seven eight nine ten eleven twelve"


def headings_of(chapters: Mapping[int, Sequence[Photo]]) -> dict[int, str]:
    """When each was, or else its number. A lone chapter needs no heading."""
    headings: dict[int, str] = {}
    before, years = None, {photo.time.year for photos in chapters.values() for photo in photos if photo.time}
    for count, (chapter, photos) in enumerate(chapters.items()):
        when, days = (
            act_heading([photo.metadata.when for photo in photos]),
            [p.time.date() for p in photos if p.time],
        )
        if len(set(days)) > 1 or (days and len(years) > 1):
            when = span_of(min(days), max(days)).removesuffix(f" {days[0].year}" * (len(years) == 1))
        numbered = f"Part {NUMBERS.split()[count % 12]}"
        headings[chapter] = "Later on" if when and when == before else when or numbered
        before = when
    return headings if len(headings) > 1 else {}
