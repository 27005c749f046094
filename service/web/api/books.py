"""A story's photo book. Every edit names the book's revision, and answers with the new book."""

from functools import partial
from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, send_file

from photoplay.service.keepsakes import cleanup, editing, proof, renders, views
from photoplay.service.keepsakes.fonts import fonts_with
from photoplay.service.stories.drafting import open_story
from photoplay.service.web.api import book_shapes as shapes
from photoplay.service.web.api.shapes import NOTHING, Page
from photoplay.service.web.api.stories import Alternatives, Edit, Swap, edit_route
from photoplay.service.web.context import library, models
from photoplay.storage.library.store import NotFound

BOOK = "/stories/<int:story>/book"
routes = APIBlueprint("books", __name__)


def opened(story: int, revision: int | None = None) -> proof.Proof:
    return proof.open_book(library(), story, models(), revision)


_edit = partial(edit_route, routes, BOOK, opened, views.book_details, shapes.Book)
_edit("PATCH", "", shapes.BookChange, editing.change_book, "Set the book's words, size or paper.")
_edit("POST", "/extent", shapes.Extent, editing.resize_book, "Set how many pages or photos it has.")
_edit("POST", "/priorities", shapes.BookPriorities, editing.set_priorities, "Say who it is about.")
_edit(
    "PATCH",
    "/chapters/<int:chapter>",
    shapes.ChapterChange,
    editing.change_chapter,
    "Name or weigh a chapter.",
)
_edit("POST", "/cover", shapes.CoverChoice, editing.set_cover, "Choose the cover.")
_edit("POST", "/spreads/<int:spread>/layout", shapes.LayoutChoice, editing.set_layout, "Choose a layout.")
_edit("PATCH", "/photos/<int:photo>", shapes.Caption, editing.caption_photo, "Write a caption.")
_edit("POST", "/photos/<int:photo>/swap", Swap, editing.swap_photo, "Put another photo in this one's place.")
_edit(
    "POST", "/photos/<int:photo>/enlarge", Edit, editing.enlarge_photo, "Make it the largest of its spread."
)
_edit("POST", "/photos/<int:photo>/remove", Edit, editing.remove_photo, "Take a photo out.")
_edit("POST", "/undo", Edit, proof.undo, "Undo the last edit.")


@routes.post(BOOK)
@routes.input(shapes.NewBook, arg_name="body")
@routes.output(shapes.Book, 201)
def create_book(story: int, body: shapes.NewBook) -> Any:
    """Lay out the story's book. If it has one that is up to date or edited, that is the answer."""
    return views.book_details(proof.new_book(open_story(library(), story), models(), body.afresh))


@routes.get(BOOK)
@routes.output(shapes.Book)
def get_book(story: int) -> Any:
    """The book, with every page's layout and the state of its PDF."""
    return views.book_details(opened(story))


@routes.delete(BOOK)
@routes.output(**NOTHING)
def delete_book(story: int) -> None:
    """Delete the book and its PDF. The story stays."""
    library().books.delete(story)
    library().renders.expire(story, "pdf")
    cleanup.erase_expired_renders(library())


@routes.get(f"{BOOK}/covers")
@routes.output(Page[shapes.Cover])
def covers(story: int) -> Any:
    """Covers that have room for the title."""
    return {"items": [views.cover_details(cover, fonts_with()) for cover in editing.covers(opened(story))]}


@routes.get(f"{BOOK}/spreads/<int:spread>/layouts")
@routes.output(Page[shapes.Spread])
def layouts(story: int, spread: int) -> Any:
    """Layouts for a spread, the best first. Spreads count from 1."""
    return {
        "items": [views.spread_details(one, fonts_with()) for one in editing.layouts(opened(story), spread)]
    }


@routes.get(f"{BOOK}/photos/<int:photo>/alternatives")
@routes.output(Alternatives)
def alternatives(story: int, photo: int) -> Any:
    """What could take a photo's place, by how well it suits the spread's colours and balance."""
    return editing.alternatives(opened(story), photo)


@routes.post(f"{BOOK}/pdf")
@routes.output(shapes.Book, 202)
def make_pdf(story: int) -> Any:
    """Start making the PDF of the book as it is now. Answers 409 while it has a missing photo."""
    proof.check_originals(book := opened(story))
    renders.request_pdf(book)
    return views.book_details(book)


@routes.get(f"{BOOK}/download")
@routes.output(FileSchema(), content_type="application/pdf")
def download_book(story: int) -> Response:
    """The PDF, once it is done."""
    file = renders.finished_file(library(), renders.pdf_status(opened(story)))
    return send_file(file, "application/pdf", as_attachment=True, download_name=f"book-{story}.pdf")


@routes.get("/font")
@routes.input(shapes.FontQuery, "query", arg_name="query")
@routes.output(FileSchema(), content_type="font/sfnt")
def font(query: shapes.FontQuery) -> Response:
    """One of the fonts that books are set in, from 0."""
    if query.number >= len(files := fonts_with().files):
        raise NotFound("There is no such font.")
    response = send_file(files[query.number], "font/sfnt")
    response.cache_control.private = True
    return response
