"""The models of books and films."""

from typing import Annotated, Literal

from apiflask.fields import UploadFile
from pydantic import AfterValidator, BaseModel, Field

from photoplay.analysis.book import sizes
from photoplay.analysis.film import formats
from photoplay.analysis.selection.drawing import Draw
from photoplay.analysis.selection.scalable import MOST_PROMINENCE
from photoplay.service.web.api.shapes import Id, Line, Request, Text
from photoplay.service.web.api.stories import Edit


def _size(name: str) -> str:
    if name not in sizes.SIZES:
        raise ValueError(f"it is not one of {', '.join(sizes.SIZES)}")
    return name


Box = Annotated[list[float], Field(description="x, y, width and height.")]
Share = Annotated[float, Field(ge=0, le=1)]
Prominence = Annotated[float, Field(ge=0, le=MOST_PROMINENCE, description="1 is usual.")]
Size = Annotated[str, AfterValidator(_size), Field(json_schema_extra={"enum": list(sizes.SIZES)})]
Style = Literal["over", "band", "frame"]


class Place(BaseModel):
    photo: int
    box: Box
    crop: list[float] = Field(description="The part of the photo that is shown, in fractions of it.")


class Fill(BaseModel):
    box: Box
    colour: str


class TextLine(BaseModel):
    text: str
    centre: float
    baseline: float
    size: float
    colour: str


class BookPage(BaseModel):
    """Lengths are millimetres from the top left corner of the trimmed page."""

    background: str
    places: list[Place]
    fills: list[Fill]
    lines: list[TextLine]


class Cover(BaseModel):
    photo: int
    style: Style
    page: BookPage


class Captioned(BaseModel):
    id: int
    caption: str


class Spread(BaseModel):
    chapter: int | None = Field(description="The one that it opens.")
    heading: str
    accent: str
    photos: list[Captioned]
    pages: list[BookPage] = Field(description="Two, or one for the back cover.")


class BookCharacter(BaseModel):
    id: int
    name: str
    photos: int = Field(description="In the event.")
    main: bool


class Chapter(BaseModel):
    number: int
    name: str
    photos: int = Field(description="In the book.")
    prominence: float


class Render(BaseModel):
    state: Literal["working", "done", "failed", "outdated"]
    done: int = Field(description="Pages or seconds, out of `total`.")
    total: int
    problem: str | None


class Film(Render):
    seconds: int
    shape: str
    music: str | None


class Book(BaseModel):
    story: int
    revision: int
    title: str
    subtitle: str
    size: str
    width: float
    height: float
    dpi: int
    dark: bool
    pages: int = Field(description="With the cover.")
    most_pages: int
    photos: int
    most_photos: int
    share: float = Field(description="Of the event's distinct shots.")
    character_share: float
    characters: list[BookCharacter]
    chapters: list[Chapter]
    draw: Draw
    cover: Cover
    spreads: list[Spread]
    missing_photos: list[int] = Field(description="They keep their slots. No PDF is made while there is one.")
    can_undo: bool
    story_changed: bool = Field(description="Since the book was made from it.")
    notice: str
    pdf: Render | None


class NewBook(Request):
    afresh: bool = Field(False, description="Start again from the story, without the edits to the book.")


class BookChange(Edit):
    title: Line | None = None
    subtitle: Line | None = None
    size: Size | None = None
    dpi: int | None = Field(None, ge=sizes.LEAST_DPI, le=sizes.MOST_DPI)
    dark: bool | None = None


class Extent(Edit):
    pages: int | None = Field(None, ge=1, le=sizes.MOST_PAGES)
    photos: Id | None = None
    share: Share | None = Field(None, description="Of the event's distinct shots, in place of their number.")


class BookPriorities(Edit):
    character_share: Share | None = None
    characters: list[Id] | None = Field(None, max_length=500)
    draw: Draw | None = None


class ChapterChange(Edit):
    heading: Line | None = None
    prominence: Prominence | None = None


class CoverChoice(Edit):
    photo: Id
    style: Style | None = None


class LayoutChoice(Edit):
    layout: Id = Field(description="Its place among the spread's layouts, from 1.")


class Caption(Edit):
    caption: Text


class FilmWishes(Request):
    seconds: int | None = Field(
        None, ge=1, le=formats.MOST_SECONDS, description="Null suits it to the story."
    )
    shape: Literal["wide", "upright"] | None = None


class MusicUpload(BaseModel):
    file: UploadFile


class FontQuery(Request):
    number: int = Field(ge=0)
