"""Styles and scripts. Their folder is named after their content, so a browser never has to ask twice."""

import hashlib
import mimetypes
from pathlib import Path

from flask import Flask, Response, send_from_directory

FOLDER = Path(__file__).with_name("static")
YEAR = 365 * 24 * 3600
# Windows takes these from its registry, where they are often wrong, and a browser then refuses the file.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def install(app: Flask) -> None:
    for suffix, kind in TYPES.items():
        mimetypes.add_type(kind, suffix)
    stamp = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(FOLDER.iterdir())))).hexdigest()[:10]

    def send(filename: str) -> Response:
        asked, _, name = filename.rpartition("/")
        return send_from_directory(FOLDER, name, max_age=YEAR if asked == stamp else None)

    app.view_functions["static"] = send
    app.jinja_env.globals["static"] = f"/static/{stamp}"
