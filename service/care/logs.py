"""The service's log: one JSON object a line, on standard error.

Whatever could quote a secret is left out, which is safer than seeking secrets in it: a request's
path and query, an exception's message, and the values in a library's message.
"""

import json
import logging
import os
import re
import sqlite3
import sys
import traceback
from datetime import UTC, datetime
from pathlib import Path

from photoplay.service.errors import Problem

LEVELS = ("debug", "info", "warning", "error")
OUR_CODE = Path(__file__).parents[1]
OPENING_WORDS = re.compile(r"[A-Za-z]+(,? [a-z]+(?![^ ,]))*(?![^ ,])")
QUIET = ("waitress.queue",)  # it warns of each page of thumbnails


def start_logging() -> None:
    """A terminal is told only of trouble, unless the environment asks for more."""
    level = os.environ.get("PHOTOPLAY_LOG_LEVEL", "").strip().lower()
    if level and level not in LEVELS:
        raise Problem(f"PHOTOPLAY_LOG_LEVEL must be one of {', '.join(LEVELS)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("photoplay").setLevel((level or ("warning" if sys.stderr.isatty() else "info")).upper())
    for name in QUIET:
        logging.getLogger(name).setLevel(logging.ERROR)


def fields(**values: object) -> dict[str, object]:
    """For a log call's `extra`. Give it ids, numbers and words from the code, and nothing from a user."""
    return {"fields": values}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if Path(record.pathname).is_relative_to(OUR_CODE):  # Flask logs under the app's name
            line |= {"message": record.getMessage(), **getattr(record, "fields", {})}
        else:
            words = OPENING_WORDS.match(str(record.msg))
            line |= {"message": words[0] if words else "", "at": _place(record.pathname, record.lineno)}
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _chain(record.exc_info[1])
        return json.dumps(line)


def _chain(error: BaseException | None) -> list[dict[str, object]]:
    """It, and then what caused it."""
    errors: list[BaseException] = []
    while error and error not in errors:
        errors.append(error)
        error = error.__cause__ or error.__context__
    return list(map(_described, errors))


def _described(error: BaseException) -> dict[str, object]:
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{_place(frame.filename, frame.lineno)} {frame.name}" for frame in frames]
    return {"type": type(error).__name__, "reason": _reason(error), "stack": stack}


def _reason(error: BaseException) -> str | None:
    """Only in the system's own words."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", None)
    return os.strerror(error.errno) if isinstance(error, OSError) and isinstance(error.errno, int) else None


def _place(file: str, line: int | None) -> str:
    return f"{'/'.join(Path(file).parts[-2:])}:{line}"
