"""The JSON API. Its OpenAPI description is generated from these views and their models."""

from typing import Any

from apiflask import APIBlueprint, APIFlask

from photoplay.service.web.api import (
    account,
    albums,
    apps,
    automation,
    books,
    culling,
    events,
    films,
    links,
    monitoring,
    people,
    photos,
    posts,
    recovery,
    search,
    stories,
    videos,
)

PREFIX = "/api/v1"

root = APIBlueprint("api", __name__, url_prefix=PREFIX)
for subject in (
    account,
    albums,
    photos,
    events,
    people,
    stories,
    books,
    films,
    links,
    apps,
    posts,
    automation,
    search,
    videos,
    culling,
    monitoring,
    recovery,
):
    root.register_blueprint(subject.routes)


def install(app: APIFlask) -> None:
    app.register_blueprint(root)
    app.config.update(
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}}, AUTO_SERVERS=False, AUTO_TAGS=False
    )
    app.spec_processor(_require_token)


def _require_token(spec: Any) -> Any:
    return spec | {"security": [{"token": []}]}
