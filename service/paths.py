"""Paths as people read them."""

import os
from collections.abc import Callable


def shortener(paths: list[str]) -> Callable[[str], str]:
    """Drops the folder that all the paths share."""
    folder = min(paths, default="").rpartition(os.sep)[0]
    while folder and not max(paths).startswith(folder + os.sep):
        folder = folder.rpartition(os.sep)[0]
    return lambda path: path.removeprefix(folder + os.sep) if folder else path
