"""Videos, and their best seconds. They are uploaded as photos are."""

from functools import partial
from pathlib import Path
from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, send_file
from pydantic import BaseModel, Field

from photoplay.service.videos import intake, views
from photoplay.service.web.api.shapes import NOTHING, Id, Page, Paging, Request
from photoplay.service.web.context import library

routes = APIBlueprint("videos", __name__, url_prefix="/videos")


class Video(BaseModel):
    """Its figures are null until it is analysed."""

    id: int
    name: str
    pending: bool = Field(description="Waiting for analysis.")
    error: str | None
    taken_at: str | None
    hidden: bool = Field(description="Set to “never show”.")
    barred: bool = Field(
        description="In no story: it is rejected, or it, its album, its day or someone in it is never shown."
    )
    missing: bool = Field(description="Its file is absent from its watched directory.")
    unsearched: bool = Field(
        description="Someone is never shown and its clip awaits the face search, so others do not see it yet."
    )
    appeal: float | None = Field(None, description="From 0 to 1, for ranking.")
    best_start: float | None = Field(None, description="In seconds from its first frame.")
    best_end: float | None = None
    best_appeal: float | None = None
    seconds: float | None = None
    width: int | None = None
    height: int | None = None
    frame_rate: float | None = Field(None, description="Without repeated frames.")
    shake: float | None = Field(None, description="In per cent of its longer side.")
    defects: list[str] = []
    factors: dict[str, float] | None = Field(None, description="Their product is the appeal.")


class VideoDetails(Video):
    features: dict[str, float] | None = Field(description="The 97 of Obrador's chapter 8.")


class VideoChange(Request):
    hidden: bool | None = None


class VideoQuery(Paging):
    album: Id | None = None

    def videos(self) -> Any:
        return self.of(partial(views.videos_page, library()), album=self.album)


def send_clip(file: Path) -> Response:
    """In ranges, which players ask for."""
    response = send_file(file, download_name=f"clip{file.suffix}", etag=False)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.get("")
@routes.input(VideoQuery, "query", arg_name="query")
@routes.output(Page[Video])
def list_videos(query: VideoQuery) -> Any:
    """Your videos, the best first."""
    return query.videos()


@routes.get("/<int:video>")
@routes.output(VideoDetails)
def get_video(video: int) -> Any:
    """One video."""
    return views.video_details(library(), video)


@routes.patch("/<int:video>")
@routes.input(VideoChange, arg_name="body")
@routes.output(VideoDetails)
def change_video(video: int, body: VideoChange) -> Any:
    """Never show a video, or show it again."""
    library().videos.change(video, **body.given())
    return views.video_details(library(), video)


@routes.delete("/<int:video>")
@routes.output(**NOTHING)
def delete_video(video: int) -> None:
    """Delete a video, its clip, and the films that have it. A file in a watched folder is not touched."""
    intake.delete_video(library(), video)


@routes.get("/<int:video>/clip")
@routes.output(FileSchema(), content_type="video/mp4")
def clip(video: int) -> Response:
    """Its best seconds, exactly as a story would show them."""
    return send_clip(views.clip_file(library(), video))


@routes.get("/<int:video>/poster")
@routes.output(FileSchema(), content_type="image/jpeg")
def poster(video: int) -> Response:
    """The middle frame of its best seconds."""
    return send_clip(views.clip_file(library(), video, poster=True))
