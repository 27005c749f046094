"""Joining, signing in and signing out."""

import re

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from photoplay.service import accounts
from photoplay.service.errors import Forbidden, Problem
from photoplay.service.jobs.health import has_stalled_jobs
from photoplay.service.web.context import site
from photoplay.service.web.guard import end_session, start_session

LOCAL_PATH = re.compile(r"(/[a-z0-9-]+)+(\?[!-~]*)?")
routes = Blueprint("entrance", __name__)


@routes.get("/healthz")
def health() -> ResponseReturnValue:
    """Answer 503 if background work has stalled. It needs no sign-in, so the metrics have the details."""
    site().users.all()
    if has_stalled_jobs(site().home):
        return {"status": "stalled"}, 503
    return {"status": "ok"}


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html", has_accounts=bool(site().users.all()))
    try:
        start_session(accounts.authenticate(site(), request.form["name"], request.form["password"]))
    except Forbidden as error:
        return render_template("sign_in.html", has_accounts=True, error=error), 403
    wanted = request.args.get("next", "")
    return redirect(wanted if LOCAL_PATH.fullmatch(wanted) else "/", 303)


@routes.route("/join/<secret>", methods=["GET", "POST"])
def join(secret: str) -> ResponseReturnValue:
    is_owner = accounts.invitation(site(), secret)["kind"] == "setup"
    if request.method != "POST":
        return render_template("join.html", is_owner=is_owner)
    try:
        start_session(accounts.join(site(), secret, request.form["name"], request.form["password"]))
    except Problem as error:
        return render_template("join.html", is_owner=is_owner, error=error), 422
    return redirect("/", 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    end_session()
    response = redirect("/sign-in", 303)
    response.headers["Clear-Site-Data"] = '"cache"'  # the thumbnails
    return response
