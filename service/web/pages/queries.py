"""A page's query string, checked by the API's own models."""

from flask import abort, request
from pydantic import BaseModel, ValidationError


def query[Query: BaseModel](model: type[Query], **fixed: object) -> Query:
    given = {name: value for name, value in request.args.items() if value and name in model.model_fields}
    try:
        return model.model_validate(given | fixed)
    except ValidationError:
        abort(404)
