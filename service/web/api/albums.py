"""Albums, uploads and the progress of analysis."""

from dataclasses import asdict
from typing import Any

from apiflask import APIBlueprint
from apiflask.fields import UploadFile
from flask import request
from pydantic import BaseModel, Field

from photoplay.service.errors import Problem
from photoplay.service.library import albums, directories, removal, uploads
from photoplay.service.web.api.shapes import NOTHING, Line, Name, Page, Paging, Request, Text
from photoplay.service.web.context import library

MAX_UPLOAD = 100 * 10**9
MAX_FILES = 10_000  # in one request
routes = APIBlueprint("albums", __name__)


class Album(BaseModel):
    id: int
    name: str
    shared: bool = Field(description="Already shared, and so social context.")
    hidden: bool = Field(description="Never shown in a story.")
    folder: str | None
    link: int | None = Field(description="The linked account that it follows.")
    problem: str | None = Field(description="Why its source, or part of it, could not be read.")
    photos: int
    videos: int
    missing: int = Field(description="Photos and videos whose files are absent from its source.")
    cover: int | None


class NewAlbum(Request):
    name: Line = ""
    shared: bool = False
    folder: Text | None = Field(None, description="A folder to watch, inside one that the owner allows.")


class AlbumChange(Request):
    name: Name | None = None
    shared: bool | None = None
    hidden: bool | None = None
    folder: Text | None = Field(None, description="The new path of the folder that it watches.")


class Upload(BaseModel):
    files: list[UploadFile] = Field(
        description="Pictures, videos, sidecars or zips. A name may have folders."
    )


class Refusal(BaseModel):
    name: str
    reason: str


class Receipt(BaseModel):
    added: int = Field(description="Pictures.")
    already_there: int
    videos: int = Field(description="Added, or there already.")
    live_photos: int = Field(description="Moving parts of Live Photos, which were not stored.")
    sidecars: int = Field(description="Sidecars and export listings that were read.")
    left_out: int = Field(
        description="Pictures of an export that are in no post or album, and were not stored."
    )
    refused: list[Refusal]


class Progress(BaseModel):
    photos: int
    waiting: int = Field(description="For analysis.")
    grouping: bool = Field(description="Events have yet to be sought among the new photos.")


@routes.before_request
def make_room_for_uploads() -> None:
    if request.endpoint == "api.albums.upload":
        request.max_content_length, request.max_form_parts = MAX_UPLOAD, MAX_FILES
        if (size := request.content_length or 0) <= MAX_UPLOAD:
            uploads.check_room(library(), size)  # before its files are copied out of it


@routes.get("/albums")
@routes.input(Paging, "query", arg_name="paging")
@routes.output(Page[Album])
def list_albums(paging: Paging) -> Any:
    """Your albums, the newest first."""
    return paging.of(library().albums.page)


@routes.post("/albums")
@routes.input(NewAlbum, arg_name="body")
@routes.output(Album, 201)
def create_album(body: NewAlbum) -> Any:
    """Make an album to upload into, or one that watches a folder."""
    if body.folder is not None:
        id = directories.watch_folder(library(), body.folder, body.name, body.shared)
    elif body.name:
        id = library().albums.create(name=body.name, shared=body.shared)
    else:
        raise Problem("Give the album a name, or a folder to watch.")
    return library().albums.described(id)


@routes.get("/albums/<int:album>")
@routes.output(Album)
def get_album(album: int) -> Any:
    """One album."""
    return library().albums.described(album)


@routes.patch("/albums/<int:album>")
@routes.input(AlbumChange, arg_name="body")
@routes.output(Album)
def change_album(album: int, body: AlbumChange) -> Any:
    """Rename an album, mark it as already shared, never show it, or follow its folder to a new path."""
    changes = body.given()
    if body.folder is not None:
        directories.move_album(library(), album, changes.pop("folder"))
    return albums.change_album(library(), album, **changes)


@routes.delete("/albums/<int:album>")
@routes.output(**NOTHING)
def delete_album(album: int) -> None:
    """Delete an album, and the photos and videos that no other album holds."""
    removal.delete_album(library(), album)


@routes.delete("/albums/<int:album>/missing")
@routes.output(**NOTHING)
def delete_missing(album: int) -> None:
    """Delete an album's missing photos and videos. A file that returns is then imported as a new one."""
    removal.delete_missing(library(), album)


@routes.post("/albums/<int:album>/photos")
@routes.input(Upload, "files", arg_name="body")
@routes.output(Receipt)
def upload(album: int, body: Upload) -> Any:
    """Upload pictures, videos, sidecars, zips or the parts of an export."""
    files = [(file.filename or "", file.stream) for file in body.files]
    return asdict(uploads.add_uploads(library(), album, files))


@routes.get("/progress")
@routes.output(Progress)
def progress() -> Any:
    """How far the analysis of your photos is."""
    return library().queue.progress()
