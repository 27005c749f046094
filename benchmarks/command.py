"""Running the installed `photoplay` command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

PHOTOPLAY = Path(sys.executable).with_name("photoplay")


def environment(home: Path) -> dict[str, str]:
    return os.environ | {"PHOTOPLAY_HOME": str(home)}


def photoplay(home: Path, *arguments: object) -> Any:
    command = [PHOTOPLAY, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, env=environment(home), capture_output=True, check=True).stdout)


def inspect(home: Path, source: Path) -> dict[str, Any]:
    """By file name."""
    return {Path(picture["path"]).name: picture for picture in photoplay(home, "inspect", source)}
