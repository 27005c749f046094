"""The web app. Pages only read; their controls call the API, and both call the workflows."""

from datetime import timedelta
from importlib.metadata import version

from apiflask import APIFlask
from werkzeug.routing import IntegerConverter

from photoplay.service.care.startup import prepare_home
from photoplay.service.folders import Folders
from photoplay.service.settings import Settings
from photoplay.service.web import api, errors, guard, pages, static_files
from photoplay.storage.secret import secret_key


class IdConverter(IntegerConverter):
    regex = "[0-9]{1,15}"  # a longer number would overflow in SQLite


def create_app(folders: Folders, settings: Settings | None = None) -> APIFlask:
    """It does no background work: `server.py` starts that beside it."""
    prepare_home(folders.home)
    app = APIFlask(
        __name__,
        title="Photoplay",
        version=version("photoplay"),
        spec_path=f"{api.PREFIX}/openapi.json",
        docs_path=None,
        json_errors=False,
        instance_path=str(folders.home),  # Flask cannot work one out inside a namespace package
    )
    app.config.update(
        FOLDERS=folders,
        SETTINGS=settings or Settings(),
        SECRET_KEY=secret_key(folders.home),
        SESSION_COOKIE_NAME="photoplay",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=90),
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=2**20,  # an upload raises it, once its sender is known
    )
    app.url_map.converters["int"] = IdConverter
    for part in (api, pages, static_files, errors, guard):
        part.install(app)
    return app
