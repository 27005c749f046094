"""Keep, spare take or reject for each photo, and why a photo scored as it did."""

import io
from dataclasses import asdict
from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, send_file, url_for
from pydantic import BaseModel, Field

from photoplay.analysis.culling.verdicts import Verdict
from photoplay.analysis.explaining.words import PICTURES, explain
from photoplay.service.culling.closely import explaining_picture, faces_of, features_of
from photoplay.service.culling.download import write_zip
from photoplay.service.culling.of_files import counts_of, described
from photoplay.service.culling.of_library import Review, review_of
from photoplay.service.stories.material import id_of
from photoplay.service.web.api.photos import JPEG, picture
from photoplay.service.web.api.shapes import Paging
from photoplay.service.web.context import library
from photoplay.storage.library.store import Row

ZIP: dict[str, Any] = {"schema": FileSchema(), "content_type": "application/zip"}
routes = APIBlueprint("culling", __name__)


class CulledPhoto(BaseModel):
    id: int
    name: str
    verdict: Verdict
    reason: str
    shot: int | None = Field(description="Takes share it. Null for a document.")
    kind: str
    taken_at: str | None
    rating: int | None = Field(description="Your own.")
    defects: list[str]
    instead: int | None = Field(description="The photo that is kept in its place.")
    copy_of: int | None = Field(description="The photo that stands for the same picture.")


class Cull(BaseModel):
    items: list[CulledPhoto] = Field(description="Shot by shot, the best take first.")
    next_offset: int | None
    counts: dict[str, int] = Field(description="Of each verdict, on all pages.")
    waiting: int = Field(description="Photos that are not analysed yet, and may change the verdicts.")
    unreadable: int
    never_shown: int = Field(description="Photos that are left out, since they are never shown.")


class CullQuery(Paging):
    verdict: Verdict | None = None

    def cull(self, review: Review) -> Row:
        files = [
            (one, group)
            for group in review.groups
            for one in group.files
            if self.verdict in (None, one.verdict)
        ]
        page = self.of(
            lambda limit, offset: [
                {"id": (id := id_of(one.photo)), "name": review.names[id]}
                | described(one, group)
                | {
                    "instead": one.instead and id_of(one.instead),
                    "copy_of": one.copy_of and id_of(one.copy_of),
                }
                for one, group in files[offset : offset + limit]
            ]
        )
        left_out = {name: getattr(review, name) for name in ("waiting", "unreadable", "never_shown")}
        return page | {"counts": counts_of(review.groups)} | left_out


class ScorePart(BaseModel):
    name: str
    points: int
    words: str


class Why(BaseModel):
    appeal: int = Field(description="From 0 to 100.")
    parts: list[ScorePart] = Field(description="Their points add up to the appeal.")
    faces: list[ScorePart] = Field(description="Its subjects from left to right, each from 0 to 100.")
    notes: list[str]
    pictures: dict[str, str] = Field(description=f"The addresses of {', '.join(PICTURES)}.")


def picture_addresses(photo: int) -> dict[str, str]:
    return {name: url_for("api.culling.why_picture", photo=photo, name=name) for name in PICTURES}


@routes.get("/albums/<int:album>/cull")
@routes.input(CullQuery, "query", arg_name="query")
@routes.output(Cull)
def cull_album(album: int, query: CullQuery) -> Any:
    """Keep, spare take or reject for each photo of an album. Nothing is changed."""
    return query.cull(review_of(library(), album=album))


@routes.get("/events/<int:event>/cull")
@routes.input(CullQuery, "query", arg_name="query")
@routes.output(Cull)
def cull_event(event: int, query: CullQuery) -> Any:
    """Keep, spare take or reject for each photo of an event. Nothing is changed."""
    return query.cull(review_of(library(), event=event))


@routes.get("/albums/<int:album>/cull/download")
@routes.output(**ZIP)
def album_sidecars(album: int) -> Response:
    """An album's verdicts as XMP sidecars, for the photos that have none."""
    return _sidecars(review_of(library(), album=album), f"album-{album}")


@routes.get("/events/<int:event>/cull/download")
@routes.output(**ZIP)
def event_sidecars(event: int) -> Response:
    """An event's verdicts as XMP sidecars, for the photos that have none."""
    return _sidecars(review_of(library(), event=event), f"event-{event}")


@routes.get("/photos/<int:photo>/faces")
@routes.output(**JPEG)
def enlarged_faces(photo: int) -> Response:
    """Up to eight of its subjects from left to right, as one row of squares of 192 pixels."""
    return picture(faces_of(library(), photo))


@routes.get("/photos/<int:photo>/why")
@routes.output(Why)
def why(photo: int) -> Any:
    """Why a photo scored as it did."""
    return asdict(explain(features_of(library(), photo))) | {"pictures": picture_addresses(photo)}


@routes.get("/photos/<int:photo>/why/<name>")
@routes.output(**JPEG)
def why_picture(photo: int, name: str) -> Response:
    """One of the pictures behind its score: faces, regions, appeal or saliency."""
    return picture(explaining_picture(library(), photo, name))


def _sidecars(review: Review, name: str) -> Response:
    write_zip(library(), review, archive := io.BytesIO())
    archive.seek(0)
    return send_file(archive, "application/zip", as_attachment=True, download_name=f"{name}-sidecars.zip")
