"""Linked accounts, automatic drafts, and the preview of a post."""

import calendar
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from photoplay.connectors.accounts import APPS, catalogue
from photoplay.connectors.accounts.bluesky_session import CLIENT_DOCUMENT, client_document
from photoplay.service.automation.hooks import all_hooks
from photoplay.service.links import linking
from photoplay.service.links.apps import all_apps
from photoplay.service.posting import intent
from photoplay.service.posting.handover import handover
from photoplay.service.posting.plan import visibilities_of
from photoplay.service.posting.repeats import describe_repeats
from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.views import story_summary
from photoplay.service.web.api.posts import HandoverQuery, PostQuery
from photoplay.service.web.context import library, own_address, site
from photoplay.service.web.pages.queries import query

routes = Blueprint("links", __name__)


@routes.get("/settings/accounts")
def accounts() -> str:
    return render_template(
        "links.html",
        services=catalogue(),
        unregistered={name for name in APPS if not site().apps.named(name)},
        links=[
            link | {"unlinking": library().links.count_unlinked_photos(link["id"])}
            for link in linking.all_links(library())
        ],
        requests=linking.waiting_requests(library()),
        hooked={hook["link"] for hook in library().hooks.all()},
        servers=library().open_servers.all(),
    )


@routes.get("/settings/apps")
def apps() -> str:
    return render_template("apps.html", apps=all_apps(library(), own_address()))


@routes.get("/stories/<int:story>/share")
def share(story: int) -> str:
    opened, shape = open_story(library(), story), query(HandoverQuery).shape
    return render_template(
        "handover.html", story=story_summary(opened), post=handover(opened, shape), shape=shape
    )


@routes.get("/oauth/callback")
def callback() -> ResponseReturnValue:
    linking.finish_link(library(), request.args)
    return redirect(url_for(".accounts"), 303)


@routes.get(f"/oauth/{CLIENT_DOCUMENT}")
def client() -> ResponseReturnValue:
    address = current_app.config["SETTINGS"].url or f"https://{request.host}"
    return client_document(address + url_for(".callback"), linking.client_key(site()))


@routes.get("/settings/drafts")
def automation() -> str:
    mine = library().preferences.mine()
    return render_template(
        "automation.html",
        mine=mine,
        next_digest=datetime.fromtimestamp(mine["next_at"], ZoneInfo(mine["zone"])),
        weekdays=list(calendar.day_name),
        zones=sorted(available_timezones()),
        links=[link for link in linking.all_links(library()) if {"context", "publish"} <= set(link["can"])],
        targets=library().targets.all(),
        hooks=all_hooks(library()),
    )


@routes.get("/stories/<int:story>/outlets")
def outlets_sheet(story: int) -> str:
    summary = story_summary(open_story(library(), story))
    return render_template(
        "sheets/outlets.html",
        story=summary,
        links=[link for link in linking.all_links(library()) if "publish" in link["can"]],
    )


@routes.get("/stories/<int:story>/post/<int:link>")
def post(story: int, link: int) -> str:
    opened, asked = open_story(library(), story), query(PostQuery)
    preview = intent.post_preview(opened, link, **asked.given())
    return render_template(
        "post.html",
        story=story_summary(opened),
        link=linking.link_details(library(), link),
        visibilities=visibilities_of(library().links.get(link)),
        post=preview,
        repeat_sentences=describe_repeats(preview["repeats"]),
        thread=asked.thread,
        photos=library().photos.described(opened.draft.photos),
        earlier=[post for post in intent.posts_of(opened) if post["link"] == link],
    )
