"""A story's slideshow."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, request, send_file

from photoplay.service.keepsakes import cleanup, renders
from photoplay.service.library.uploads import check_room
from photoplay.service.stories.drafting import open_story
from photoplay.service.text import printable
from photoplay.service.web.api.book_shapes import Film, FilmWishes, MusicUpload
from photoplay.service.web.api.shapes import NOTHING
from photoplay.service.web.context import library
from photoplay.storage.library.store import NotFound

MAX_MUSIC = 100 * 10**6
routes = APIBlueprint("films", __name__, url_prefix="/stories/<int:story>/slideshow")


@routes.before_request
def make_room_for_music() -> None:
    if request.endpoint == "api.films.upload_music":
        request.max_content_length = MAX_MUSIC
        check_room(library(), min(request.content_length or 0, MAX_MUSIC))


@routes.post("")
@routes.input(FilmWishes, arg_name="body")
@routes.output(Film, 202)
def make_film(story: int, body: FilmWishes) -> Any:
    """Start making the film of the story as it is now. What is not given stays as it was."""
    renders.request_film(opened := open_story(library(), story), **body.model_dump(exclude_unset=True))
    return renders.film_status(opened)


@routes.get("")
@routes.output(Film)
def get_film(story: int) -> Any:
    """How far the film is."""
    if not (status := renders.film_status(open_story(library(), story))):
        raise NotFound("This story has no film.")
    return status


@routes.delete("")
@routes.output(**NOTHING)
def delete_film(story: int) -> None:
    """Stop making the film, or delete it."""
    library().renders.expire(library().stories.get(story)["id"], "film")
    cleanup.erase_expired_renders(library())


@routes.get("/download")
@routes.output(FileSchema(), content_type="video/mp4")
def download_film(story: int) -> Response:
    """The MP4, once it is done."""
    file = renders.finished_file(library(), renders.film_status(open_story(library(), story)))
    response = send_file(file, "video/mp4", download_name=f"slideshow-{story}.mp4")
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.put("/music")
@routes.input(MusicUpload, "files", arg_name="body")
@routes.output(**NOTHING)
def upload_music(story: int, body: MusicUpload) -> None:
    """Music for the next film, of up to 100 MB."""
    name = printable(body.file.filename or "The music")[:200]
    renders.set_music(open_story(library(), story), name, body.file.stream.read())


@routes.delete("/music")
@routes.output(**NOTHING)
def delete_music(story: int) -> None:
    """Make the next film silent."""
    renders.set_music(open_story(library(), story), None)
