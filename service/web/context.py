"""What a request works with."""

from flask import current_app, g, request

from photoplay.analysis.models.files import ModelFiles
from photoplay.service.automation.messages import note_address
from photoplay.storage.library import Library, Site


def site() -> Site:
    """In the server each thread keeps its own, since reading the schema costs more than most requests."""
    keeper = current_app.config.get("THREAD_STATE", g)
    if not hasattr(keeper, "site"):
        keeper.site = Site(current_app.config["FOLDERS"].home)
    opened: Site = keeper.site
    return opened


def library() -> Library:
    """The signed-in user's. Views reach data through nothing else, which is the ownership check."""
    return site().library(g.user["id"])


def models() -> ModelFiles:
    return ModelFiles(current_app.config["FOLDERS"].models)


def own_address() -> str:
    """Where the user reaches Photoplay, noted for messages. Origin is right even behind a proxy."""
    origin = request.origin if (request.origin or "").startswith("http") else request.host_url
    address = current_app.config["SETTINGS"].url or str(origin).rstrip("/")
    note_address(library(), address)
    return address


def close(_error: BaseException | None) -> None:
    if opened := g.pop("site", None):
        opened.close()
