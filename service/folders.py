"""Where Photoplay keeps its own files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from photoplay.service.errors import Problem


@dataclass(frozen=True)
class Folders:
    home: Path  # the database and caches
    models: Path

    @classmethod
    def from_environment(cls) -> Folders:
        home = os.environ.get("PHOTOPLAY_HOME") or platformdirs.user_data_path("photoplay", appauthor=False)
        models = os.environ.get("PHOTOPLAY_MODELS") or (
            platformdirs.user_cache_path("photoplay", appauthor=False) / "models"
        )
        return cls(Path(home).expanduser().absolute(), Path(models).expanduser().absolute())


def require_library(home: Path) -> Path:
    """So that a mistyped folder is not given an empty one."""
    from photoplay.storage.database import LIBRARY

    if not (home / LIBRARY).exists():
        raise Problem(f"There is no library in {home}. Set PHOTOPLAY_HOME to the service's data folder.")
    return home
