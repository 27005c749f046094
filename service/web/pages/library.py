"""Albums, photos, events and people."""

from flask import Blueprint, render_template

from photoplay.service.library.albums import photo_details
from photoplay.service.library.people import lookalikes
from photoplay.service.web.api.events import EventQuery
from photoplay.service.web.api.photos import PhotoQuery
from photoplay.service.web.api.shapes import Paging
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query

PHOTOS = 200
CARDS = 24
routes = Blueprint("library", __name__)


@routes.get("/albums")
def albums() -> str:
    page = query(Paging, limit=CARDS).of(library().albums.page)
    return render_template("albums.html", page=page, folders=library().allowed_folders.paths())


@routes.get("/albums/<int:album>")
def album(album: int) -> str:
    return render_template(
        "album.html",
        album=library().albums.described(album),
        page=query(PhotoQuery, album=album, oldest_first=True, limit=PHOTOS).photos(),
        exported=library().albums.exported(album),
        failed=library().photos.page(PHOTOS, 0, album=album, failed=True),
        missing=library().photos.page(PHOTOS, 0, oldest_first=True, missing=True, album=album),
    )


@routes.get("/photos")
def photos() -> str:
    return render_template("photos.html", page=query(PhotoQuery, limit=PHOTOS).photos())


@routes.get("/photos/<int:photo>")
def photo_sheet(photo: int) -> str:
    return render_template("sheets/photo.html", photo=photo_details(library(), photo))


@routes.get("/events")
def events() -> str:
    asked = query(EventQuery, limit=CARDS)
    return render_template(
        "events.html", page=asked.of(library().events.page, view=asked.view), view=asked.view
    )


@routes.get("/events/<int:event>")
def event(event: int) -> str:
    page = query(PhotoQuery, event=event, oldest_first=True, limit=PHOTOS).photos()
    return render_template("event.html", event=library().events.described(event), page=page)


@routes.get("/people")
def people() -> str:
    return render_template("people.html", page=query(Paging, limit=96).of(library().people.page))


@routes.get("/people/<int:person>")
def person(person: int) -> str:
    return render_template(
        "person.html",
        person=library().people.get(person),
        page=query(Paging, limit=96).of(library().faces.of_person, person=person),
        lookalikes=lookalikes(library(), person),
    )
