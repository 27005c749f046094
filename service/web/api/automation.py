"""Weekly suggestions, notifications, and webhooks in and out."""

import time
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from apiflask import APIBlueprint
from flask import request
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from photoplay.service.automation import hooks, targets, weekly
from photoplay.service.stories.views import story_summary
from photoplay.service.web.api.shapes import NOTHING, Id, Line, Page, Request, Text
from photoplay.service.web.api.stories import StorySummary
from photoplay.service.web.context import library, own_address, site

routes = APIBlueprint("automation", __name__)


def _known_zone(zone: str) -> str:
    if zone not in available_timezones():
        raise ValueError("not a time zone such as Europe/Lisbon")
    return zone


class Preferences(BaseModel):
    address: str = Field(description="Where the links in messages lead.")
    audience: int | None = Field(description="The linked account that automatic drafts are made for.")
    weekly: bool
    weekday: int = Field(description="Monday is 0.")
    hour: int
    zone: str
    next_at: float = Field(description="Of the weekly digest, in Unix seconds.")


class PreferencesChange(Request):
    audience: Annotated[Id | None, BeforeValidator(lambda value: value or None)] = None
    weekly: bool | None = None
    weekday: int | None = Field(None, ge=0, le=6)
    hour: int | None = Field(None, ge=0, le=23)
    zone: Annotated[Line, AfterValidator(_known_zone)] | None = None


PICTURES_DESCRIPTION = "Notifications carry a small copy of the draft's cover, before it is approved."
LOCATIONS_DESCRIPTION = "Notifications carry titles, file names and account names, which may name a place."


class Target(BaseModel):
    id: int
    kind: Literal["notification", "webhook"]
    label: str = Field(
        description="Its service or host. The address is not shown, since it may hold a secret."
    )
    pictures: bool = Field(description=PICTURES_DESCRIPTION)
    locations: bool = Field(description=LOCATIONS_DESCRIPTION)
    enabled: bool
    problem: str | None


class MadeTarget(Target):
    secret: str | None = Field(None, description="Signs a webhook's messages. Shown only this once.")


class NewTarget(Request):
    kind: Literal["notification", "webhook"]
    url: Text = Field(description="An Apprise address, or a webhook's.")
    pictures: bool = Field(False, description=PICTURES_DESCRIPTION)
    locations: bool = Field(False, description=LOCATIONS_DESCRIPTION)


class TargetChange(Request):
    pictures: bool | None = Field(None, description=PICTURES_DESCRIPTION)
    locations: bool | None = Field(None, description=LOCATIONS_DESCRIPTION)


class Hook(BaseModel):
    id: int
    name: str
    url: str
    link: int | None
    called_at: float | None


class MadeHook(Hook):
    secret: str = Field(description="Shown only this once.")


class NewHook(Request):
    name: Line = ""
    link: Id | None = Field(None, description="Also register it at this Immich or Nextcloud.")


@routes.get("/preferences")
@routes.output(Preferences)
def get_preferences() -> Any:
    """How drafts are made for you unasked."""
    return library().preferences.mine()


@routes.patch("/preferences")
@routes.input(PreferencesChange, arg_name="body")
@routes.output(Preferences)
def change_preferences(body: PreferencesChange) -> Any:
    """Set the weekly digest, or the audience of automatic drafts."""
    return weekly.change_preferences(
        library(), **body.model_dump(include={"audience"}, exclude_unset=True) | body.given()
    )


@routes.post("/digest")
@routes.output(Page[StorySummary])
def send_digest() -> Any:
    """Send this week's suggestions now. The schedule stays as it is."""
    return {"items": [story_summary(story) for story in weekly.send_digest(library(), time.time())]}


@routes.get("/targets")
@routes.output(Page[Target])
def list_targets() -> Any:
    """Where your notifications and outgoing webhooks go."""
    return {"items": library().targets.all()}


@routes.post("/targets")
@routes.input(NewTarget, arg_name="body")
@routes.output(MadeTarget, 201)
def create_target(body: NewTarget) -> Any:
    """Add an address for notifications, or an outgoing webhook."""
    own_address()
    if body.kind == "webhook":
        return targets.add_webhook(library(), body.url)
    return targets.add_notification(library(), body.url, body.pictures, body.locations)


@routes.patch("/targets/<int:target>")
@routes.input(TargetChange, arg_name="body")
@routes.output(Target)
def update_target(target: int, body: TargetChange) -> Any:
    """Choose whether notifications to this address carry covers and place names."""
    return targets.update_notification(library(), target, **body.given())


@routes.post("/targets/<int:target>/test")
@routes.output(Target)
def try_target(target: int) -> Any:
    """Send a test message now."""
    own_address()
    return targets.try_target(library(), target)


@routes.delete("/targets/<int:target>")
@routes.output(**NOTHING)
def delete_target(target: int) -> None:
    """Stop sending there."""
    library().targets.delete(target)


@routes.get("/hooks")
@routes.output(Page[Hook])
def list_hooks() -> Any:
    """Your incoming webhooks."""
    return {"items": hooks.all_hooks(library())}


@routes.post("/hooks")
@routes.input(NewHook, arg_name="body")
@routes.output(MadeHook, 201)
def create_hook(body: NewHook) -> Any:
    """Make an incoming webhook."""
    own_address()
    return hooks.add_hook(library(), body.name, body.link)


@routes.delete("/hooks/<int:hook>")
@routes.output(**NOTHING)
def delete_hook(hook: int) -> None:
    """Refuse its calls from now on."""
    hooks.remove_hook(library(), hook)


@routes.post("/hooks/<int:hook>/call")
@routes.output(**NOTHING)
@routes.doc(security=[], responses={403: "A wrong signature or secret", 409: "A replay"})
def call_hook(hook: int) -> None:
    """Say that photos have arrived, with a Standard Webhooks signature or the header X-Photoplay-Secret."""
    hooks.receive(site(), hook, dict(request.headers), request.get_data())
