"""The server-rendered pages."""

from flask import Flask

from photoplay.connectors.file_kinds import IMAGE_SUFFIXES, RAW_SUFFIXES, VIDEO_SUFFIXES
from photoplay.service.web.pages import (
    culling,
    entrance,
    filters,
    keepsakes,
    library,
    links,
    search,
    settings,
    shared,
    stories,
    videos,
)

# By the file picker.
ACCEPTED = (
    "image/*",
    "video/*",
    *IMAGE_SUFFIXES,
    *RAW_SUFFIXES,
    *VIDEO_SUFFIXES,
    ".zip",
    ".xmp",
    ".json",
    ".csv",
)


def install(app: Flask) -> None:
    for subject in (entrance, stories, keepsakes, library, settings, links, shared, search, videos, culling):
        app.register_blueprint(subject.routes)
    app.jinja_env.filters.update(filters.FILTERS)
    app.jinja_env.globals.update(url_with=filters.url_with, accepted=",".join(ACCEPTED))
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
