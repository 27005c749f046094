"""Events."""

from typing import Any, Literal

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from photoplay.service.library import events
from photoplay.service.web.api.shapes import Id, Line, Page, Paging, Request, Several
from photoplay.service.web.context import library, models

routes = APIBlueprint("events", __name__)


class Event(BaseModel):
    id: int
    title: str
    first_day: str | None
    last_day: str | None
    photos: int
    cover: int | None
    dismissed: bool
    story: int | None = Field(description="Its latest.")


class EventQuery(Paging):
    view: Literal["open", "suggested", "dismissed"] = Field(
        "open", description="suggested: with no story yet"
    )


class EventChange(Request):
    name: Line | None = Field(None, description="Empty for the title that Photoplay found.")
    dismissed: bool | None = None


class Cut(Request):
    photo: Id = Field(description="The first of the new event.")


@routes.get("/events")
@routes.input(EventQuery, "query", arg_name="query")
@routes.output(Page[Event])
def list_events(query: EventQuery) -> Any:
    """Your events, the latest first."""
    return query.of(library().events.page, view=query.view)


@routes.get("/events/<int:event>")
@routes.output(Event)
def get_event(event: int) -> Any:
    """One event."""
    return library().events.described(event)


@routes.patch("/events/<int:event>")
@routes.input(EventChange, arg_name="body")
@routes.output(Event)
def change_event(event: int, body: EventChange) -> Any:
    """Name or dismiss an event."""
    return events.change_event(library(), event, **body.given())


@routes.post("/events/merge")
@routes.input(Several, arg_name="body")
@routes.output(Event)
def merge_events(body: Several) -> Any:
    """Merge events."""
    return events.merge_events(library(), body.ids, models())


@routes.post("/events/<int:event>/split")
@routes.input(Cut, arg_name="body")
@routes.output(Event, 201)
def split_event(event: int, body: Cut) -> Any:
    """Split an event in two."""
    return events.split_event(library(), event, body.photo, models())
