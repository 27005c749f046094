"""Linked accounts."""

from typing import Annotated, Any, Literal

from apiflask import APIBlueprint
from flask import url_for
from pydantic import BaseModel, Field, StringConstraints

from photoplay.connectors.accounts import catalogue
from photoplay.service.links import checking, linking, picking, unlinking
from photoplay.service.web.api.shapes import NOTHING, Line, Page, Request, Text
from photoplay.service.web.context import library, own_address

routes = APIBlueprint("links", __name__)


class Limits(BaseModel):
    """Of one post. Null where there is no limit."""

    photos: int | None
    threads: bool
    image_bytes: int | None
    image_side: int | None
    aspect: list[float] | None = Field(description="The least and the most width for a height of 1.")
    text: int | None
    alt: int | None


class Visibility(BaseModel):
    name: str
    seen_by: str
    public: bool


class Able(BaseModel):
    can: list[Literal["context", "source", "publish", "draft", "webhook", "pick", "chat"]]
    limits: Limits
    visibilities: list[Visibility] = Field(description="The first is the default.")


class FormField(BaseModel):
    name: str
    label: str
    required: bool


class Connector(Able):
    name: str
    title: str
    sign_in: str
    advice: str
    tested_against: str
    app: str | None = Field(description="What the owner must register first.")
    fields: list[FormField] = Field(description="What linking needs.")


class LinkedAlbum(BaseModel):
    id: int
    role: Literal["photos", "shared", "picked", "picked-shared"]
    photos: int
    waiting: int = Field(description="To be fetched.")
    scanned_at: float = Field(description="When it was last looked at, in Unix seconds; 0 before that.")
    problem: str | None


class Picking(BaseModel):
    id: int
    url: str = Field(description="Open this in a browser.")
    shared: bool
    total: int | None = Field(description="Null until you have chosen.")
    fetched: int
    problem: str | None


class NewPicking(Request):
    shared: bool = Field(False, description="They are photos that you have already shared.")


class Check(BaseModel):
    works: bool
    found: list[str]


class Link(Able):
    id: int
    service: str
    name: str
    typed: dict[str, str] = Field(description="What was given to link it, apart from passwords.")
    signed_out: bool = Field(description="Link the same account again to go on.")
    post_drafts: bool
    albums: list[LinkedAlbum]
    pickings: list[Picking]


class NewLink(Request):
    service: Line
    server: Text = ""
    name: Line = ""
    password: Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)] = ""
    folder: Text = ""
    shared_folder: Text = ""


class Linking(BaseModel):
    link: Link | None = None
    authorize: str | None = Field(None, description="Open this in a browser that is signed in to Photoplay.")
    returns: bool = Field(False, description="The service sends the browser back afterwards.")


class LinkChange(Request):
    post_drafts: bool = Field(description="Put automatic drafts for this account in its private place.")


class UnlinkPreview(BaseModel):
    kept_photo_count: int = Field(description="Picked photos, and those that another album has too.")
    deleted_photo_count: int = Field(description="Photos that the library has only from this account.")


class Unlinked(BaseModel):
    by_hand: str = Field(description="What is left for you to do at the service, if anything.")


class Server(BaseModel):
    id: int
    host: str
    port: int


class NewServer(Request):
    address: Text


@routes.get("/connectors")
@routes.output(Page[Connector])
def list_connectors() -> Any:
    """The services that can be linked."""
    return {"items": catalogue()}


@routes.get("/links")
@routes.output(Page[Link])
def list_links() -> Any:
    """Your linked accounts."""
    return {"items": linking.all_links(library())}


@routes.post("/links")
@routes.input(NewLink, arg_name="body")
@routes.output(Linking)
def begin_link(body: NewLink) -> Any:
    """Link an account, or sign in to one again."""
    return linking.begin_link(
        library(), body.service, body.given(), own_address() + url_for("links.callback")
    )


@routes.get("/links/<int:link>")
@routes.output(Link)
def get_link(link: int) -> Any:
    """One linked account."""
    return linking.link_details(library(), link)


@routes.patch("/links/<int:link>")
@routes.input(LinkChange, arg_name="body")
@routes.output(Link)
def change_link(link: int, body: LinkChange) -> Any:
    """Choose whether drafts are posted there for approval."""
    return linking.change_link(library(), link, body.post_drafts)


@routes.post("/links/<int:link>/sync")
@routes.output(**NOTHING)
def sync(link: int) -> None:
    """Look at the whole account now."""
    library().links.sync_soon(library().links.get(link)["id"])


@routes.post("/links/<int:link>/pickings")
@routes.input(NewPicking, arg_name="body")
@routes.output(Picking, 201)
def start_picking(link: int, body: NewPicking) -> Any:
    """Choose photos at a service that lists none. They are fetched once you have."""
    return picking.start_picking(library(), link, body.shared)


@routes.post("/links/<int:link>/check")
@routes.output(Check)
def check_link(link: int) -> Any:
    """Read a little from the account, and say what was found. Nothing is posted or stored."""
    return checking.check_link(library(), link)


@routes.get("/links/<int:link>/unlink-preview")
@routes.output(UnlinkPreview)
def preview_unlinking(link: int) -> Any:
    """What unlinking would keep and delete. `GET /stories/losses` has the stories that would lose photos."""
    return library().links.count_unlinked_photos(library().links.get(link)["id"])


@routes.delete("/links/<int:link>")
@routes.output(Unlinked)
def unlink(link: int) -> Any:
    """Revoke Photoplay's access, and remove its drafts and the photos synced from it. Picked photos stay."""
    return {"by_hand": unlinking.unlink(library(), link)}


@routes.get("/open-servers")
@routes.output(Page[Server])
def list_open_servers() -> Any:
    """The servers in Photoplay's own network that every account may use."""
    return {"items": library().open_servers.all()}


@routes.post("/open-servers")
@routes.input(NewServer, arg_name="body")
@routes.output(Server, 201)
def open_server(body: NewServer) -> Any:
    """Let every account use a server in Photoplay's own network (owner only)."""
    return linking.open_server(library(), body.address)


@routes.delete("/open-servers/<int:server>")
@routes.output(**NOTHING)
def close_server(server: int) -> None:
    """Take that back (owner only)."""
    library().open_servers.delete(server)
