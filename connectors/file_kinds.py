"""Which files are worth reading, by name, and how large they may be. Their content decides the rest."""

import re

from photoplay.connectors.photos_library import BUNDLE_SUFFIX

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".heic", ".heif", ".hif"),
    *(".webp", ".avif", ".tif", ".tiff", ".gif", ".bmp"),
)
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos", ".mrw"),
    *(".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".webm", ".mkv"),
    *(".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv"),
)
# It is listed only so that an export in that format can be named as such.
EXPORTED_HTML = re.compile(r"(^|[/\\])(posts_\d+|your_posts\w*|start_here|album[/\\]\d+)\.html$")
CLUTTER = re.compile(
    r"\.(?!\.?$).*|@eadir|__macosx|\$recycle\.bin|recycle[dr]|[#@]recycle|#snapshot|@recently-snapshot"
    r"|lost\+found|system volume information|.*\.lrdata|contact-sheet(-\d+)?\.jpg"
    rf"|.*{BUNDLE_SUFFIX}",
    re.IGNORECASE | re.DOTALL,
)
MAX_BYTES = 2**30
MAX_VIDEO_BYTES = 64 * 2**30
MAX_NOTE_BYTES = 64 * 2**20
MAX_DEPTH = 64
TOO_DEEP = f"it lies more than {MAX_DEPTH} folders deep"


class UnreadableFile(Exception):
    """One file cannot be read. The message says why."""


def is_picture(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES + RAW_SUFFIXES)


def is_video(name: str) -> bool:
    return name.lower().endswith(VIDEO_SUFFIXES)


def is_note(name: str) -> bool:
    """It may say something about pictures: a sidecar, or part of an export."""
    name = name.lower()
    return name.endswith((".xmp", ".json", ".csv")) or (
        name.endswith(".html") and bool(EXPORTED_HTML.search(name))
    )


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_wanted(name: str) -> bool:
    return is_picture(name) or is_video(name) or is_note(name) or is_zip(name)


def is_clutter(path: str) -> bool:
    """It is, or lies in, something that a system or a program made for itself."""
    return any(map(CLUTTER.fullmatch, re.split(r"[/\\]", path)))


def size_limit(name: str) -> int:
    return MAX_NOTE_BYTES if is_note(name) else MAX_VIDEO_BYTES if is_video(name) else MAX_BYTES


def check_size(name: str, size: int) -> None:
    if size > size_limit(name):
        raise UnreadableFile(f"larger than {size_limit(name) // 2**20:,} MB")
