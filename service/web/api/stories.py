"""Stories. Every edit names the revision that it was made on, and answers with the new story."""

from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile
from typing import Any, Literal

from apiflask import APIBlueprint, FileSchema
from flask import Response, send_file
from pydantic import BaseModel, Field

from photoplay.analysis.selection.methods import Method
from photoplay.service.keepsakes.cleanup import erase_expired_renders
from photoplay.service.stories import approval, clips, drafting, editing, losses, views
from photoplay.service.stories.drafting import MAX_LENGTH, open_story
from photoplay.service.stories.material import Source
from photoplay.service.web.api.shapes import NOTHING, Id, Line, Page, Paging, Request, Text
from photoplay.service.web.api.videos import Video
from photoplay.service.web.context import library

routes = APIBlueprint("stories", __name__, url_prefix="/stories")


class StorySummary(BaseModel):
    id: int
    state: Literal["draft", "approved", "published", "rejected"]
    revision: int
    event: int | None
    album: int | None
    audience: int | None = Field(description="The linked account that it was drafted for.")
    title: str = Field(description="As you wrote it.")
    shown_title: str = Field(description="What others see: your title, or else the dates.")
    suggested_title: str = Field(description="It may name a place, so only you see it.")
    cover: int | None
    length: int
    missing_count: int = Field(description="How many of its photos are `missing`.")
    link: str | None = Field(description="A path on this server. It works while the story is published.")
    link_problem: Literal["suspended", "key_changed"] | None = Field(
        description="Why `link` is null although the story has a share link."
    )
    notice: str = Field(description="What Photoplay changed since your last edit.")


class StoryLoss(StorySummary):
    lost_photo_count: int
    lost_clip_count: int


class Shown(BaseModel):
    id: int
    name: str


class Pick(BaseModel):
    id: int = Field(description="Of the photo.")
    taken_at: str | None
    act: int
    reason: str
    pinned: bool
    caption: str
    alt: str
    people: list[Shown]
    replacement: bool = Field(description="Photoplay selected it in place of an excluded or deleted photo.")
    uncertain: bool = Field(description="It may show an excluded person, who was not recognised in it.")
    missing: bool = Field(description="Its file is absent. It keeps its slot, but others do not see it.")


class Camera(BaseModel):
    camera: str
    photos: int
    shift: int = Field(description="Seconds that are added to its clock.")
    given: bool = Field(description="By you, and not found by Photoplay.")


class Story(StorySummary):
    photos: list[Pick]
    method: Method
    clips: list[Video] = Field(description="In time order. Its page and film have them; posts do not.")
    cameras: list[Camera]
    people_share: float
    can_undo: bool


class OfferedClip(Video):
    in_story: bool


class Alternatives(BaseModel):
    take: list[int] = Field([], description="Other takes of the shot.")
    scene: list[int] = []
    person: list[int] = []
    act: list[int] = []


class NewStory(Request):
    event: Id | None = None
    album: Id | None = None
    audience: Id | None = Field(None, description="A linked account to learn from and to fit.")
    length: int | None = Field(None, ge=1, le=MAX_LENGTH, description="20, or what suits the audience.")
    method: Method = "social"


class Deletion(Request):
    album: Id | None = None
    link: Id | None = Field(None, description="A linked account.")
    photo: Id | None = None


class Edit(Request):
    revision: Id = Field(description="The one you saw. If it has changed since, the answer is 409.")


class StoryChange(Edit):
    title: Line | None = None
    cover: Id | None = None


class Sliders(Edit):
    length: int | None = Field(None, ge=1, le=MAX_LENGTH)
    people_share: float | None = Field(None, ge=0, le=1)


class Afresh(Edit):
    method: Method | None = Field(None, description="How to choose from now on. By default as before.")


class Clock(Edit):
    camera: Text
    shift: Line = Field(description="To add to its clock, such as +1h30m, -365d or 0.")


class Choice(Edit):
    photo: Id


class ClipChoice(Edit):
    video: Id


class Swap(Edit):
    replacement: Id


class PickChange(Edit):
    pinned: bool | None = None
    caption: Text | None = None
    alt: Text | None = None
    position: Id | None = Field(None, description="From 1.")


def edit_route[Opened](
    blueprint: APIBlueprint,
    prefix: str,
    open_at: Callable[[int, int], Opened],
    details: Callable[[Opened], Any],
    answer: type[BaseModel],
    method: str,
    path: str,
    model: type[Edit],
    workflow: Callable[..., Opened],
    summary: str,
) -> None:
    """The path's and the body's fields are the workflow's arguments, after what is opened at the revision."""

    def view(story: int, body: Edit, **ids: int) -> Any:
        return details(workflow(open_at(story, body.revision), **ids, **body.given()))

    described = blueprint.doc(summary=summary, responses={409: "It has changed since that revision"})(view)
    checked = blueprint.input(model, arg_name="body")(blueprint.output(answer)(described))
    blueprint.route(prefix + path, methods=[method], endpoint=workflow.__name__)(checked)


def _opened(story: int, revision: int) -> drafting.Story:
    return open_story(library(), story, revision)


_edit = partial(edit_route, routes, "/<int:story>", _opened, views.story_details, Story)
_edit("PATCH", "", StoryChange, editing.change_story, "Set the title or the cover.")
_edit("POST", "/adjust", Sliders, editing.adjust, "Set the length or the share of people photos.")
_edit("POST", "/regenerate", Afresh, editing.regenerate, "Choose afresh, keeping every edit.")
_edit(
    "POST", "/clocks", Clock, editing.set_clock, "Set a camera's clock for these photos, and choose afresh."
)
_edit(
    "POST",
    "/replace-uncertain",
    Edit,
    editing.replace_uncertain_photos,
    "Replace the `uncertain` photos that are not pinned.",
)
_edit("POST", "/undo", Edit, editing.undo, "Undo the last edit.")
_edit("POST", "/photos", Choice, editing.add, "Add a photo.")
_edit("PATCH", "/photos/<int:photo>", PickChange, editing.change_slot, "Pin, move or describe a photo.")
_edit("POST", "/photos/<int:photo>/swap", Swap, editing.swap, "Put another photo in this one's place.")
_edit("POST", "/photos/<int:photo>/remove", Edit, editing.remove, "Take a photo out.")
_edit(
    "POST",
    "/photos/<int:photo>/exclude",
    Edit,
    editing.exclude_photo,
    "Never show a photo, in any story. Undo in this story lifts that.",
)
_edit("POST", "/clips", ClipChoice, clips.add_clip, "Add a video's best seconds.")
_edit("POST", "/clips/<int:video>/remove", Edit, clips.remove_clip, "Take a clip out.")
_edit("POST", "/approve", Edit, approval.approve, "Approve exactly these photos, clips and words.")
_edit("POST", "/reject", Edit, approval.reject, "Reject the story, and revoke its link.")


@routes.get("")
@routes.input(Paging, "query", arg_name="paging")
@routes.output(Page[StorySummary])
def list_stories(paging: Paging) -> Any:
    """Your stories, drafts first."""
    return paging.of(partial(views.stories_page, library()))


@routes.post("")
@routes.input(NewStory, arg_name="body")
@routes.output(Story, 201)
def create_story(body: NewStory) -> Any:
    """Draft the story of an event or an album. If it has an open draft, that is the answer."""
    source = Source(body.event, body.album, link=body.audience)
    return views.story_details(drafting.new_story(library(), source, body.length, method=body.method))


@routes.get("/losses")
@routes.input(Deletion, "query", arg_name="deletion")
@routes.output(Page[StoryLoss])
def list_losses(deletion: Deletion) -> Any:
    """The stories that would lose photos or clips if an album, a linked account or a photo were deleted."""
    return {"items": losses.list_story_losses(library(), **deletion.given())}


@routes.get("/<int:story>")
@routes.output(Story)
def get_story(story: int) -> Any:
    """One story."""
    return views.story_details(open_story(library(), story))


@routes.delete("/<int:story>")
@routes.output(**NOTHING)
def delete_story(story: int) -> None:
    """Delete a story and its link. Its photos stay in the library."""
    library().stories.delete(story)
    erase_expired_renders(library())


@routes.get("/<int:story>/photos/<int:photo>/alternatives")
@routes.output(Alternatives)
def alternatives(story: int, photo: int) -> Any:
    """What could take a photo's place, best first."""
    return editing.alternatives(open_story(library(), story), photo)


@routes.get("/<int:story>/clips")
@routes.output(Page[OfferedClip])
def offered_clips(story: int) -> Any:
    """The videos of its album or its hours, whose best seconds could join it, in time order."""
    return {"items": clips.offered_clips(open_story(library(), story))}


@routes.post("/<int:story>/link")
@routes.output(Story)
def share(story: int) -> Any:
    """Publish an approved story at an unguessable link."""
    return views.story_details(approval.share(open_story(library(), story)))


@routes.delete("/<int:story>/link")
@routes.output(Story)
def revoke_link(story: int) -> Any:
    """Revoke the link for good, also while it is paused or suspended."""
    return views.story_details(approval.revoke_link(open_story(library(), story)))


@routes.get("/<int:story>/download")
@routes.output(FileSchema(), content_type="application/zip")
def download(story: int) -> Response:
    """An approved story's photos, clips, contact sheet and web page."""
    opened = open_story(library(), story)
    archive = TemporaryFile()  # noqa: SIM115 - the response closes it
    approval.write_zip(opened, archive)
    archive.seek(0)
    return send_file(archive, "application/zip", as_attachment=True, download_name=f"story-{story}.zip")
