"""One format for every error of the API, and one page for every other."""

import sqlite3
from http import HTTPStatus
from typing import Any

from apiflask import APIFlask, HTTPError
from flask import jsonify, render_template, request
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field
from werkzeug.exceptions import HTTPException

from photoplay.connectors.errors import RetryLater, ServiceError
from photoplay.service.errors import Conflict, DiskFull, Forbidden, Problem
from photoplay.storage.disk import is_full
from photoplay.storage.library.store import NotFound
from photoplay.storage.secret import KeyChanged

STATUS: dict[type[Exception], int] = {
    NotFound: 404,
    Forbidden: 403,
    Conflict: 409,
    DiskFull: 507,
    Problem: 422,
    KeyChanged: 422,
    ServiceError: 422,
    RetryLater: 502,
}
MESSAGES = {
    404: "There is nothing at this address.",
    413: "That is more than one request may carry.",
    500: "Something went wrong on the server. Its log has the details.",
}


class Error(BaseModel):
    status: int
    message: str = Field(description="One line, fit to show to a person.")
    fields: dict[str, list[str]] = Field(description="What is wrong with each field of the request.")


class Json(DefaultJSONProvider):
    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        try:
            return super().loads(s, **kwargs)
        except RecursionError as error:
            raise ValueError("It is nested too deeply.") from error  # which Flask answers with 400


def install(app: APIFlask) -> None:
    app.json = Json(app)
    app.config["HTTP_ERROR_SCHEMA"] = app.config["VALIDATION_ERROR_SCHEMA"] = Error.model_json_schema()
    for kind, status in STATUS.items():
        app.register_error_handler(kind, lambda error, status=status: _answer(status, str(error)))
    for kind in (OSError, sqlite3.OperationalError):
        app.register_error_handler(kind, _from_disk)
    app.register_error_handler(HTTPException, _from_http)
    app.register_error_handler(HTTPError, _from_validation)


def _from_disk(error: Exception) -> ResponseReturnValue:
    if not is_full(error):
        raise error
    return _answer(507, "The server's disk is full, or cannot be written. Try again once it has room.")


def _from_http(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    return _answer(status, MESSAGES.get(status) or error.description or error.name)


def _from_validation(error: HTTPError) -> ResponseReturnValue:
    fields = {name: faults for place in dict(error.detail).values() for name, faults in place.items()}
    return _answer(
        error.status_code, "; ".join(f"{name}: {faults[0]}" for name, faults in fields.items()), fields
    )


def _answer(status: int, message: str, fields: dict[str, list[str]] | None = None) -> ResponseReturnValue:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "300"}}.get(status, {})
    if request.path.startswith("/api/"):
        return (
            jsonify(Error(status=status, message=message, fields=fields or {}).model_dump()),
            status,
            headers,
        )
    heading = HTTPStatus(status).phrase if status == 404 else "That did not work"
    return render_template("error.html", heading=heading, message=message), status, headers
