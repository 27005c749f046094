"""Accounts, tokens, invitations and allowed folders."""

from typing import Any, Literal

from apiflask import APIBlueprint, FileSchema
from flask import Response, g, session, url_for
from pydantic import BaseModel, Field

from photoplay.service import accounts
from photoplay.service.care.takeaway import takeaway
from photoplay.service.library import directories
from photoplay.service.web.api.links import Unlinked
from photoplay.service.web.api.shapes import NOTHING, Id, Line, Name, Page, Password, Request, Text
from photoplay.service.web.context import library, site
from photoplay.service.web.guard import start_session

routes = APIBlueprint("account", __name__)


class User(BaseModel):
    id: int
    name: str
    is_owner: bool


class Token(BaseModel):
    id: int
    name: str
    kind: Literal["api", "metrics", "invitation"]
    created_at: str
    suspended: bool = Field(False, description="After a restore, until you confirm it: see `/suspensions`.")


class NewToken(Token):
    secret: str = Field(description="Shown only this once.")


class Invitation(Token):
    link: str = Field(description="Shown only this once. It works once, within a week.")


class AllowedFolder(BaseModel):
    id: int
    user: int
    path: str


class TokenName(Request):
    name: Name
    kind: Literal["api", "metrics"] = Field(
        "api", description="`api` can do all that you can. `metrics` can only read `/metrics` (owner only)."
    )


class Invitee(Request):
    name: Line = Field("", description="A reminder of whom it is for.")


class Confirmation(Request):
    password: Password = Field(description="Your own.")


class NewPassword(Confirmation):
    new_password: Password


class Permission(Request):
    path: Text
    user: Id


@routes.get("/me")
@routes.output(User)
def me() -> Any:
    """Who you are."""
    return g.user


@routes.get("/me/download")
@routes.output(FileSchema(), content_type="application/zip")
def download_my_data() -> Response:
    """Your uploads, stories, people and settings."""
    headers = {"Content-Disposition": "attachment; filename=photoplay-export.zip"}
    return Response(takeaway(site().home, g.user["id"]), mimetype="application/zip", headers=headers)


@routes.post("/me/password")
@routes.input(NewPassword, arg_name="body")
@routes.output(**NOTHING)
def change_password(body: NewPassword) -> None:
    """Change your password, which ends your other sessions and revokes your tokens."""
    accounts.change_password(library(), body.password, body.new_password)
    if "token" in session:
        start_session(g.user["id"])


@routes.get("/users")
@routes.output(Page[User])
def list_users() -> Any:
    """Every account (owner only)."""
    accounts.require_owner(library())
    return {"items": site().users.all()}


@routes.delete("/users/<int:user>")
@routes.input(Confirmation, arg_name="body")
@routes.output(Unlinked)
def delete_user(user: int, body: Confirmation) -> Any:
    """Delete your account, or as the owner another's, with all its data."""
    return {"by_hand": "\n".join(accounts.delete_account(library(), user, body.password))}


@routes.get("/tokens")
@routes.output(Page[Token])
def list_tokens() -> Any:
    """Your personal tokens."""
    return {"items": library().tokens.of_kind("api", "metrics")}


@routes.post("/tokens")
@routes.input(TokenName, arg_name="body")
@routes.output(NewToken, 201)
def create_token(body: TokenName) -> Any:
    """Make a personal token."""
    return accounts.create_api_token(library(), body.name, body.kind)


@routes.get("/invitations")
@routes.output(Page[Token])
def list_invitations() -> Any:
    """Your invitations that are still open."""
    return {"items": library().tokens.of_kind("invitation")}


@routes.post("/invitations")
@routes.input(Invitee, arg_name="body")
@routes.output(Invitation, 201)
def invite(body: Invitee) -> Any:
    """Invite someone (owner only)."""
    token = accounts.invite(library(), body.name)
    return token | {"link": url_for("entrance.join", secret=token["secret"])}


@routes.delete("/tokens/<int:token>")
@routes.output(**NOTHING)
def revoke_token(token: int) -> None:
    """Revoke a personal token or an invitation."""
    library().tokens.delete(token)
    library().site.checkpoint_log()


@routes.get("/allowed-folders")
@routes.output(Page[AllowedFolder])
def list_allowed_folders() -> Any:
    """The folders that you may watch; for the owner, everyone's."""
    return {"items": directories.allowed_folders(library())}


@routes.post("/allowed-folders")
@routes.input(Permission, arg_name="body")
@routes.output(AllowedFolder, 201)
def allow_folder(body: Permission) -> Any:
    """Let one user watch a folder on the server (owner only)."""
    return directories.allow_folder(library(), body.path, body.user)


@routes.delete("/allowed-folders/<int:folder>")
@routes.output(**NOTHING)
def disallow_folder(folder: int) -> None:
    """Stop a folder from being watched (owner only)."""
    directories.disallow_folder(library(), folder)
