"""The search page."""

from flask import Blueprint, render_template

from photoplay.service.search.circle import candidates
from photoplay.service.web.api.search import SearchQuery
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query

PHOTOS = 100
PEOPLE = 8
routes = Blueprint("search", __name__)


@routes.get("/search")
def search() -> str:
    asked = query(SearchQuery, limit=PHOTOS)
    page = asked.answer() if asked.q or asked.like else None
    people = []
    if not page or page["asks"]:
        people = candidates(library(), PEOPLE, with_me=bool(page and page["asks"] == "us"))
    return render_template("search.html", asked=asked, page=page, people=people)
