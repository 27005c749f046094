"""The apps that the owner registers at services, and their webhooks."""

from typing import Annotated, Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, request
from pydantic import BaseModel, Field, StringConstraints

from photoplay.service.links import apps
from photoplay.service.web.api.links import FormField
from photoplay.service.web.api.shapes import NOTHING, Page, Request, Text
from photoplay.service.web.context import library, own_address, site

Key = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[!-~]*$")]
routes = APIBlueprint("apps", __name__, url_prefix="/apps")


class App(BaseModel):
    name: str
    title: str
    console: str = Field(description="Where to register it.")
    steps: list[str]
    fields: list[FormField]
    registered: bool
    typed: dict[str, str | bool] = Field(description="Apart from secrets.")
    redirect: str | None = Field(description="This and the next two are to be pasted at the service.")
    webhook: str | None
    verify_token: str | None
    problem: str | None
    said: str = Field("", description="By the service, when it was tested.")


class Keys(Request):
    client_id: Key = ""
    client_secret: Key = ""
    hook_key: Key = ""
    token: Key = ""
    webhook: bool = False
    gateway: Text | None = Field(None, description="Ask for https://host/path as GATEWAY/host/path.")


@routes.get("")
@routes.output(Page[App])
def list_apps() -> Any:
    """Each service that needs an app, with the steps to register one (owner only)."""
    return {"items": apps.all_apps(library(), own_address())}


@routes.put("/<app>")
@routes.input(Keys, arg_name="body")
@routes.output(App)
def save_app(app: str, body: Keys) -> Any:
    """Give an app's keys. They are kept only if the service accepts them (owner only)."""
    return apps.save_app(library(), app, body.given(), own_address())


@routes.post("/<app>/test")
@routes.output(App)
def try_app(app: str) -> Any:
    """Ask the service about the app's keys (owner only)."""
    return apps.try_app(library(), app, own_address())


@routes.delete("/<app>")
@routes.output(**NOTHING)
def remove_app(app: str) -> None:
    """Forget an app's keys (owner only)."""
    apps.remove_app(library(), app)


@routes.get("/<app>/webhook")
@routes.output(FileSchema(), content_type="text/plain")
@routes.doc(security=[], responses={403: "A wrong token"})
def handshake(app: str) -> Response:
    """For Meta and Dropbox, which first test the address."""
    return Response(apps.handshake(site(), app, request.args), mimetype="text/plain")


@routes.post("/<app>/webhook")
@routes.output(FileSchema(), content_type="text/plain")
@routes.doc(security=[], responses={403: "A wrong signature or secret"})
def call_app(app: str) -> Response:
    """For Meta, Dropbox and Telegram, which each prove themselves in their own way."""
    apps.receive(site(), app, dict(request.headers), request.get_data())
    return Response("", mimetype="text/plain")
