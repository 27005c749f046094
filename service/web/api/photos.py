"""Photos, their pictures, and the periods that are never shown."""

from datetime import UTC, date, datetime, time
from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response
from pydantic import BaseModel, Field

from photoplay.service.library import albums, originals, removal
from photoplay.service.web.api.shapes import NOTHING, Id, Page, Paging, Request
from photoplay.service.web.context import library
from photoplay.service.web.spooling import send_spooled
from photoplay.storage.library.store import Row

JPEG: dict[str, Any] = {"schema": FileSchema(), "content_type": "image/jpeg"}
routes = APIBlueprint("photos", __name__)


class Photo(BaseModel):
    id: int
    name: str
    pending: bool = Field(description="Waiting for analysis.")
    error: str | None
    taken_at: str | None = Field(description="Local. A date alone where only the day is known.")
    shift: float = Field(description="Seconds that were added to its camera's clock.")
    rating: int | None = Field(description="Your stars; 5 for a favourite, and -1 if you rejected it.")
    caption: str = Field(description="From its export.")
    width: int | None
    height: int | None
    kind: str | None = Field(description="photo, document or screenshot")
    appeal: float | None
    event: int | None
    kept: bool = Field(description="A document or screenshot that is treated as a photo.")
    hidden: bool
    missing: bool = Field(description="Its file is absent from its watched folder or linked account.")
    barred: bool = Field(
        description="Never shown, because of itself, its rating, its album, its day or someone in it."
    )


class PhotoFace(BaseModel):
    id: int
    person: int
    name: str


class PhotoDetails(Photo):
    faces: list[PhotoFace]


class PhotoChange(Request):
    hidden: bool | None = None
    kept: bool | None = None


class PhotoQuery(Paging):
    album: Id | None = None
    event: Id | None = None
    person: Id | None = None
    before: date | None = None
    hidden: bool = Field(False, description="Only those set to “never show”.")
    failed: bool = Field(False, description="Only those that could not be read.")
    missing: bool = Field(False, description="Only the missing, which are otherwise left out.")
    oldest_first: bool = False

    def photos(self) -> Row:
        filters = self.model_dump(exclude={"limit", "offset", "before"})
        before = self.before and datetime.combine(self.before, time(), UTC).timestamp()
        return self.of(library().photos.page, before=before, **filters)


class Days(Request):
    first_day: date
    last_day: date


class Period(BaseModel):
    id: int
    first_day: date
    last_day: date


def picture(jpeg: bytes) -> Response:
    """An id never comes to mean another picture, so the browser that was given one may keep it a while."""
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})


@routes.get("/photos")
@routes.input(PhotoQuery, "query", arg_name="query")
@routes.output(Page[Photo])
def list_photos(query: PhotoQuery) -> Any:
    """Your photos, the newest first."""
    return query.photos()


@routes.get("/photos/<int:photo>")
@routes.output(PhotoDetails)
def get_photo(photo: int) -> Any:
    """One photo, with the faces that can be recognised."""
    return albums.photo_details(library(), photo)


@routes.patch("/photos/<int:photo>")
@routes.input(PhotoChange, arg_name="body")
@routes.output(PhotoDetails)
def change_photo(photo: int, body: PhotoChange) -> Any:
    """Never show a photo, or bring a document back."""
    return albums.change_photo(library(), photo, **body.given())


@routes.delete("/photos/<int:photo>")
@routes.output(**NOTHING)
def delete_photo(photo: int) -> None:
    """Delete a photo from every album. A file in a watched folder stays where it is."""
    removal.delete_photo(library(), photo)


@routes.get("/photos/<int:photo>/thumbnail")
@routes.output(**JPEG)
def thumbnail(photo: int) -> Response:
    """At most 512 pixels."""
    return picture(library().photos.thumbnail(photo))


@routes.get("/photos/<int:photo>/preview")
@routes.output(**JPEG)
def preview(photo: int) -> Response:
    """For a whole screen."""
    return picture(originals.preview(library(), photo))


@routes.get("/photos/<int:photo>/original")
@routes.output(FileSchema(), content_type="application/octet-stream")
def original(photo: int) -> Response:
    """The file as it came, with all its metadata."""
    name = library().photos.get(photo)["name"]
    return send_spooled(lambda: originals.original(library(), photo), name)


@routes.get("/hidden-periods")
@routes.output(Page[Period])
def list_periods() -> Any:
    """The days that are never shown."""
    return {"items": library().periods.all()}


@routes.post("/hidden-periods")
@routes.input(Days, arg_name="body")
@routes.output(Period, 201)
def hide_period(body: Days) -> Any:
    """Never show the photos of these days."""
    return albums.hide_period(library(), body.first_day, body.last_day)


@routes.delete("/hidden-periods/<int:period>")
@routes.output(**NOTHING)
def show_period(period: int) -> None:
    """Show a period again."""
    library().periods.delete(period)
