"""The library bundles of Apple Photos, iPhoto and Aperture, which are never read or written.

A bundle holds hidden, deleted and derived images beside the others, and only its application may change it.
"""

import errno
import os
import re
from pathlib import Path

BUNDLE_SUFFIX = r"\.(photoslibrary|(migrated)?(photolibrary|aplibrary))"
BUNDLE_PATH = re.compile(rf".*?{BUNDLE_SUFFIX}(?=[/\\]|$)", re.IGNORECASE | re.DOTALL)
EXPORT_ADVICE = (
    "an Apple Photos library is not read, since it also holds hidden and deleted photos. In Photos, select"
    " the photos, choose File > Export, and use the exported files"
)


def find_photos_library(path: str) -> str | None:
    """Return the prefix of `path` that names a bundle, or None if `path` neither is nor lies in one."""
    match = BUNDLE_PATH.match(path)
    return match[0] if match else None


def resolves_into_photos_library(path: Path) -> bool:
    return find_photos_library(os.path.realpath(path)) is not None


def refuse_photos_library(output_path: Path) -> None:
    """Raise `PermissionError` if writing to `output_path` would change a bundle."""
    if resolves_into_photos_library(output_path):
        message = "Nothing is written inside an Apple Photos library"
        raise PermissionError(errno.EACCES, message, str(output_path))
