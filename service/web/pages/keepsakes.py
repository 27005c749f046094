"""A book's proof with its sheets, and a story's slideshow."""

from flask import Blueprint, render_template
from pydantic import Field

from photoplay.analysis.book.sizes import SIZES
from photoplay.analysis.film.formats import MOST_SECONDS
from photoplay.service.keepsakes import editing, renders, views
from photoplay.service.keepsakes.fonts import fonts_with
from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.views import story_summary
from photoplay.service.web.api.books import opened
from photoplay.service.web.api.shapes import Request
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query

routes = Blueprint("keepsakes", __name__, url_prefix="/stories/<int:story>")


class Opening(Request):
    spread: int = Field(0, ge=0)  # 0 is the cover


@routes.get("/book")
def proof(story: int) -> str:
    book = views.book_details(opened(story))
    at = min(query(Opening).spread, len(book["spreads"]))
    return render_template("book.html", book=book, at=at, sizes=SIZES, fonts=len(fonts_with().files))


@routes.get("/book/covers")
def covers_sheet(story: int) -> str:
    book = opened(story)
    covers = [views.cover_details(cover, fonts_with()) for cover in editing.covers(book)]
    return render_template("sheets/covers.html", book=views.book_details(book), covers=covers)


@routes.get("/book/spreads/<int:spread>")
def layouts_sheet(story: int, spread: int) -> str:
    book = opened(story)
    layouts = [views.spread_details(one, fonts_with()) for one in editing.layouts(book, spread)]
    return render_template(
        "sheets/layouts.html", book=views.book_details(book), number=spread, layouts=layouts
    )


@routes.get("/book/photos/<int:photo>")
def place_sheet(story: int, photo: int) -> str:
    related = editing.alternatives(book := opened(story), photo)
    spread = editing.spread_of(book.book, photo)
    return render_template(
        "sheets/place.html",
        story=story,
        photo=photo,
        caption=book.book.captions.get(str(photo), ""),
        is_lead=spread.brief.by_relevance[0] == str(photo),
        related=related,
        photos=library().photos.described([photo, *(id for ids in related.values() for id in ids)]),
    )


@routes.get("/slideshow")
def slideshow(story: int) -> str:
    told = open_story(library(), story)
    return render_template(
        "slideshow.html",
        story=story_summary(told),
        film=renders.film_status(told),
        music=library().music.of(story),
        most_seconds=MOST_SECONDS,
    )
