"""Telling a Live Photo's moving part from a video of its own."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from typing import IO

from photoplay.analysis.origin.names import normal, read_name
from photoplay.analysis.video.records import UnreadableVideo

COMPANION = "the moving part of a Live Photo"
LONGEST = 5_000_000  # microseconds, as FFmpeg counts; most have three seconds
APPLES_MARK = "com.apple.quicktime.content.identifier"


def stems_of(pictures: Iterable[str]) -> set[str]:
    return {normal(path).rpartition(".")[0] for path in pictures}


def has_still(path: str, stems: set[str]) -> bool:
    return stems_of([path]) <= stems


def is_companion(path: str, stems: set[str], open: Callable[[], AbstractContextManager[IO[bytes]]]) -> bool:
    """It is short and has a picture's name. Raises `UnreadableFile`.

    Two cameras can both count to IMG_0042, so it also needs Apple's mark, or a name that tells the very
    second, as on Android.
    """
    if not has_still(path, stems):
        return False
    from photoplay.analysis.video.reading import open_video

    with open() as file, suppress(UnreadableVideo), open_video(file) as (container, _):
        is_paired = APPLES_MARK in container.metadata or read_name(path).has_time
        return is_paired and 0 < (container.duration or 0) <= LONGEST
    return False
