"""Posting a story to a linked account."""

from typing import Any, Literal

from apiflask import APIBlueprint
from flask import Response
from pydantic import BaseModel, Field

from photoplay.service.posting import handover as handing
from photoplay.service.posting import intent
from photoplay.service.posting.history import Status
from photoplay.service.stories.drafting import open_story
from photoplay.service.web.api.links import Visibility
from photoplay.service.web.api.photos import JPEG, picture
from photoplay.service.web.api.shapes import NOTHING, Id, Line, Page, Request
from photoplay.service.web.context import library

routes = APIBlueprint("posts", __name__)


class PostQuery(Request):
    visibility: Line | None = Field(None, description="One of the link's, or `draft`. By default its first.")
    thread: bool = Field(True, description="False shortens the story to one post.")


class NewPost(PostQuery):
    link: Id
    fingerprint: Line = Field(description="Of the preview. If the post would differ, the answer is 409.")
    approve: bool = Field(False, description="Approve the story with this call.")
    again: bool = Field(False, description="Confirms the preview's `repeats`, or a second version.")


class Retry(Request):
    arrived: bool | None = Field(None, description="For a post that is in doubt: whether you see it there.")


class HandoverQuery(Request):
    shape: Literal["any", "instagram"] = "any"
    of: Line = Field("", description="Anything; it keeps a browser from showing an earlier crop.")


class PostedPhoto(BaseModel):
    photo: int
    alt: str
    caption: str = Field("", description="Where the service keeps one with each photo.")
    frame: list[float] = Field(description="The crop: left, top, width and height, in fractions.")


class Part(BaseModel):
    text: str
    items: list[PostedPhoto]


class Newcomer(BaseModel):
    id: int
    name: str
    photos: list[int]


class Repeat(BaseModel):
    photo: int
    number: int = Field(description="Its position in the post, from 1.")
    status: Status = Field(description="Of the earlier post that has this photo or a duplicate of it.")


class PostPreview(BaseModel):
    title: str
    visibility: Visibility
    parts: list[Part]
    notes: list[str] = Field(description="What had to give way to the service's limits.")
    newcomers: list[Newcomer] = Field(description="For a public post: who was never shown in public there.")
    repeats: list[Repeat] = Field(description="Photos that the account may already have. They need `again`.")
    fingerprint: str


class Handover(BaseModel):
    parts: list[Part]
    notes: list[str]


class Post(BaseModel):
    id: int
    link: int
    state: Literal["sending", "sent", "failed", "stopped"]
    visibility: str
    parts: int
    parts_sent: int
    in_doubt: bool = Field(description="The service cannot say whether the next part has arrived.")
    url: str | None
    problem: str | None


@routes.get("/stories/<int:story>/previews/<int:link>")
@routes.input(PostQuery, "query", arg_name="query")
@routes.output(PostPreview)
def preview_post(story: int, link: int, query: PostQuery) -> Any:
    """The very post that would be sent."""
    return intent.post_preview(open_story(library(), story), link, **query.given())


@routes.get("/stories/<int:story>/previews/<int:link>/<int:photo>")
@routes.output(**JPEG)
def preview_picture(story: int, link: int, photo: int) -> Response:
    """A photo as it would be cropped."""
    return Response(intent.preview_picture(open_story(library(), story), link, photo), mimetype="image/jpeg")


@routes.get("/stories/<int:story>/handover")
@routes.input(HandoverQuery, "query", arg_name="query")
@routes.output(Handover)
def handover(story: int, query: HandoverQuery) -> Any:
    """The story as posts to make by hand, where no app may post."""
    return handing.handover(open_story(library(), story), query.shape)


@routes.get("/stories/<int:story>/handover/<int:photo>")
@routes.input(HandoverQuery, "query", arg_name="query")
@routes.output(**JPEG)
def handed_picture(story: int, photo: int, query: HandoverQuery) -> Response:
    """One of their photos, with no metadata, once the story is approved."""
    return picture(handing.handed_picture(open_story(library(), story), photo, query.shape))


@routes.get("/stories/<int:story>/posts")
@routes.output(Page[Post])
def list_posts(story: int) -> Any:
    """Where a story has been sent, the latest first."""
    return {"items": intent.posts_of(open_story(library(), story))}


@routes.post("/stories/<int:story>/posts")
@routes.input(NewPost, arg_name="body")
@routes.output(Post, 202)
def create_post(story: int, body: NewPost) -> Any:
    """Post an approved story. Repeating the call posts nothing more."""
    return intent.request_post(open_story(library(), story), **body.given())


@routes.post("/posts/<int:post>/retry")
@routes.input(Retry, "query", arg_name="query")
@routes.output(**NOTHING)
def retry_post(post: int, query: Retry) -> None:
    """Carry on now, from where it ended."""
    intent.retry_post(library(), post, query.arrived)


@routes.post("/posts/<int:post>/stop")
@routes.output(**NOTHING)
def stop_post(post: int) -> None:
    """Hold back what has not gone out yet."""
    intent.cancel_post(library(), post)
