"""What awaits a user's decision after a lost database or a restore: quarantined files and suspensions."""

from dataclasses import asdict
from typing import Any, Literal

from apiflask import APIBlueprint
from flask import g
from pydantic import BaseModel, Field

from photoplay.service import accounts
from photoplay.service.care import quarantine, suspensions
from photoplay.service.web.api.shapes import NOTHING, Id, Page, Request
from photoplay.service.web.context import library, site

routes = APIBlueprint("recovery", __name__)


class QuarantineGroup(BaseModel):
    id: str
    user: int | None = Field(description="Null if no current account is known to have uploaded the files.")
    former_user: int = Field(description="The account id under which the files were stored.")
    former_name: str = Field(description="That account's name at the time; empty if it is unknown.")
    photo_count: int
    video_count: int
    byte_count: int


class QuarantineImport(BaseModel):
    album: int = Field(description="The new album.")
    imported_count: int
    remaining_count: int = Field(description="Files that stay in quarantine, since no exact copy was stored.")


class Assignment(Request):
    user: Id | None = Field(None, description="By default, you.")


class Suspension(BaseModel):
    kind: Literal["token", "share_link", "hook", "target"]
    id: int = Field(description="Of the token or invitation, the story, the hook or the target.")
    description: str


@routes.get("/quarantine")
@routes.output(Page[QuarantineGroup])
def list_quarantine_groups() -> Any:
    """Your uploads that the database has no record of; for the owner, also those of unknown accounts."""
    return {"items": quarantine.describe_groups(site(), g.user["id"])}


@routes.post("/quarantine/<group>/import")
@routes.output(QuarantineImport)
def import_quarantine_group(group: str) -> Any:
    """Import the files into a new album of yours."""
    return asdict(quarantine.import_group(library(), quarantine.get_group(site(), group, g.user["id"])))


@routes.post("/quarantine/<group>/assign")
@routes.input(Assignment, arg_name="body")
@routes.output(**NOTHING)
def assign_quarantine_group(group: str, body: Assignment) -> None:
    """Offer the files to an account, which can then import or delete them (owner only)."""
    accounts.require_owner(library())
    quarantine.assign_group(
        site(), quarantine.get_group(site(), group, g.user["id"]), body.user or g.user["id"]
    )


@routes.delete("/quarantine/<group>")
@routes.output(**NOTHING)
def delete_quarantine_group(group: str) -> None:
    """Delete the files permanently."""
    quarantine.delete_group(site(), quarantine.get_group(site(), group, g.user["id"]))


@routes.get("/suspensions")
@routes.output(Page[Suspension])
def list_suspensions() -> Any:
    """Your tokens, share links, hooks and targets that a restore has suspended."""
    return {"items": suspensions.list_suspensions(library())}


@routes.post("/suspensions/<kind>/<int:id>/confirm")
@routes.output(**NOTHING)
def confirm_suspension(kind: str, id: int) -> None:
    """Make one work again, with the secret or address that it had. To end it, revoke or delete it instead."""
    library().suspensions.confirm(kind, id)
