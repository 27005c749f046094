"""Who is asking, and the headers of every answer. A route needs a user unless it is named here."""

from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network
from typing import Any

from flask import Flask, Response, abort, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_wtf.csrf import generate_csrf, validate_csrf
from wtforms import ValidationError

from photoplay.service import accounts
from photoplay.service.errors import Forbidden
from photoplay.service.web import context
from photoplay.storage.library.store import Row

HOOKS = ("api.automation.call_hook", "api.apps.handshake", "api.apps.call_app")  # each checks a secret itself
PUBLIC = {
    "static",
    "openapi.spec",
    "entrance.health",
    "entrance.sign_in",
    "entrance.join",
    "shared.page",
    "shared.photo",
    "links.client",
    "shared.fetched",
    *HOOKS,
}
METRICS_ENDPOINT = "api.monitoring.metrics"  # the only one that accepts a metrics token
CHECK_PASSWORDS = ("entrance.sign_in", "api.account.change_password", "api.account.delete_user")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "font-src 'self'; media-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """For each request, since a browser that comes by plain HTTP would drop a Secure cookie."""
        return request.is_secure or app.config["SETTINGS"].url == f"https://{request.host}"


def install(app: Flask) -> None:
    app.session_interface = Sessions()
    app.before_request(_admit)
    app.after_request(_add_headers)
    app.teardown_appcontext(context.close)
    app.jinja_env.globals["csrf_token"] = generate_csrf
    _limit_guesses(app)


def start_session(user: int) -> None:
    """The cookie holds a token that the server can revoke."""
    session.clear()
    session.permanent = True
    session["token"] = accounts.issue(context.site().library(user).tokens, "session")["secret"]


def end_session() -> None:
    context.site().users.drop_token(accounts.hash_of(session.get("token", "")))
    session.clear()


def sender() -> Row | None:
    """Whose token or cookie the request has."""
    if bearer := _bearer():
        kinds = ("api", "metrics") if request.endpoint == METRICS_ENDPOINT else ("api",)
        return accounts.user_with(context.site(), bearer, *kinds)
    secret = session.get("token")
    return accounts.user_with(context.site(), secret, "session") if secret else None


def _bearer() -> str | None:
    return request.authorization.token if request.authorization else None


def _admit() -> ResponseReturnValue | None:
    """A bearer token needs no CSRF token, since a browser never sends one of its own accord."""
    if request.endpoint in (None, "static", *HOOKS):
        return None
    g.user = sender()
    if not g.user and request.endpoint not in PUBLIC:
        if request.path.startswith("/api/"):
            abort(401, "Sign in, or send a personal token as “Authorization: Bearer …”.")
        return redirect(url_for("entrance.sign_in", next=request.full_path.rstrip("/?") or None))
    if request.method not in ("GET", "HEAD", "OPTIONS") and not (_bearer() and g.user):
        try:
            validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
        except ValidationError as error:
            raise Forbidden("This page is out of date. Reload it and try again.") from error
    return None


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _client() -> str:
    """Its address, or with IPv6 its network, in which it can take any address that it likes."""
    with suppress(ValueError):
        address = IPv6Address(get_remote_address())
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return get_remote_address()


def _limit_guesses(app: Flask) -> None:
    """Wrong passwords count, both for the address that they come from and for the account."""
    limiter = Limiter(_client, app=app, storage_uri="memory://")

    def account() -> str:
        return accounts.login_of(request.form.get("name") or (g.get("user") or {}).get("name", ""))

    for scope, key, rate in (
        ("address", _client, "30/5 minutes"),
        ("account", account, "10/5 minutes"),
    ):
        limit = limiter.shared_limit(
            rate,
            scope,
            key_func=key,
            methods=["POST", "DELETE"],
            deduct_when=lambda response: response.status_code == 403,
            error_message="Too many wrong passwords. Wait five minutes.",
        )
        for endpoint in CHECK_PASSWORDS:
            view: Any = app.view_functions[endpoint]
            app.view_functions[endpoint] = limit(view)
