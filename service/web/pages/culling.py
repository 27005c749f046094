"""Reviewing the takes of an album or an event, and why a photo scored as it did."""

from collections import Counter

from flask import Blueprint, render_template

from photoplay.analysis.explaining.words import PICTURES, explain
from photoplay.service.culling.cards import VIEWS, View, panel_of, views_of
from photoplay.service.culling.closely import features_of
from photoplay.service.culling.of_files import counts_of
from photoplay.service.culling.of_library import Review, review_of
from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.material import id_of
from photoplay.service.stories.views import story_details
from photoplay.service.web.api.culling import picture_addresses
from photoplay.service.web.api.shapes import Id, Paging, Request
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query

SHOTS = 48
routes = Blueprint("culling", __name__)


class ReviewQuery(Paging):
    view: View = "all"


class WhyQuery(Request):
    story: Id | None = None  # where it is a pick


@routes.get("/albums/<int:album>/cull")
def album_review(album: int) -> str:
    return _page(review_of(library(), album=album), library().albums.get(album)["name"], f"/albums/{album}")


@routes.get("/events/<int:event>/cull")
def event_review(event: int) -> str:
    review = review_of(library(), event=event)
    return _page(review, library().events.described(event)["title"], f"/events/{event}")


@routes.get("/photos/<int:photo>/why")
def why_sheet(photo: int) -> str:
    why, story, reason = explain(features_of(library(), photo)), query(WhyQuery).story, ""
    if story:
        opened = open_story(library(), story)
        reason = story_details(opened)["photos"][opened.draft.index_of(photo)]["reason"]
    return render_template(
        "sheets/why.html",
        photo=library().photos.get(photo),
        why=why,
        reason=reason,
        back=f"/stories/{story}/photos/{photo}" if story else f"/photos/{photo}",
        pictures=PICTURES,
        sources=picture_addresses(photo),
    )


def _page(review: Review, title: str, path: str) -> str:
    asked = query(ReviewQuery, limit=SHOTS)
    views = list(map(views_of, review.groups))
    rows = [{"group": group} for group, its in zip(review.groups, views, strict=True) if asked.view in its]
    page = asked.of(lambda limit, offset: rows[offset : offset + limit])
    return render_template(
        "review.html",
        title=title,
        path=path,
        review=review,
        page=page,
        panels=[panel_of(row["group"], lambda one: review.names[id_of(one)]) for row in page["items"]],
        counts=counts_of(review.groups),
        view=asked.view,
        views=VIEWS,
        sizes=Counter(view for its in views for view in its),
    )
