"""Searching the library, and making a story of a search."""

from typing import Any, Literal

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from photoplay.service.errors import Problem
from photoplay.service.search.finding import Results, search
from photoplay.service.search.telling import story_from
from photoplay.service.stories.drafting import MAX_LENGTH
from photoplay.service.stories.views import story_details
from photoplay.service.web.api.photos import Photo
from photoplay.service.web.api.shapes import Id, Line, Page, Paging, Request
from photoplay.service.web.api.stories import Story
from photoplay.service.web.context import library, models
from photoplay.storage.library.store import Row

routes = APIBlueprint("search", __name__)


class Question(Request):
    q: Line = Field("", description="People, places, dates, albums, events and captions, in plain words.")
    like: Id | None = Field(None, description="Only photos that look like this one.")
    beauty: float | None = Field(
        None, ge=0, le=1, description="0 orders by relevance and 1 by appeal. 0.5, or 0.2 with `like`."
    )

    def results(self, everything: bool = False) -> Results:
        return search(library(), models(), self.q, self.like, self.beauty, everything)


class SearchQuery(Question, Paging):
    everything: bool = Field(False, description="With documents, and the photos that are never shown.")

    def answer(self) -> Row:
        results = self.results(self.everything)
        return self.of(results.page) | results.summary()


class SearchStory(Question):
    audience: Id | None = Field(None, description="A linked account to learn from and to fit.")
    length: int | None = Field(None, ge=1, le=MAX_LENGTH, description="20, or what suits the audience.")


class Found(Photo):
    relevance: float = Field(description="From 0 to 1, among what was found.")
    score: float = Field(description="Of relevance and appeal together, from 0 to 1.")


class Meaning(BaseModel):
    kind: Literal["person", "place", "date", "album", "event", "story", "caption"]
    text: str


class Understood(BaseModel):
    typed: str
    without: bool = Field(description="Photos that match it are left out.")
    meanings: list[Meaning] = Field(description="A photo needs one of them. Empty if nothing matches.")


class Answer(Page[Found]):
    total: int
    left_out: int = Field(description="How many more `everything` would find.")
    understood: list[Understood] = Field(description="A photo must meet all of them.")
    only: bool = Field(description="Nobody but the people named is a subject.")
    asks: Literal["me", "us"] | None = Field(description="Who is unknown or guessed. Set a person's `role`.")
    beauty: float


@routes.get("/search")
@routes.input(SearchQuery, "query", arg_name="query")
@routes.output(Answer)
def find_photos(query: SearchQuery) -> Any:
    """Your photos that match, the best first."""
    return query.answer()


@routes.post("/search/story")
@routes.input(SearchStory, arg_name="body")
@routes.output(Story, 201)
def tell_search(body: SearchStory) -> Any:
    """Draft a story from what a search finds. If those photos have an open draft, that is the answer."""
    if not (body.q or body.like):
        raise Problem("Say what to search for.")
    return story_details(story_from(body.results(), body.length, body.audience))
