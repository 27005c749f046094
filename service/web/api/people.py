"""People, their faces, and the taste that was learned."""

from typing import Any, Literal

from apiflask import APIBlueprint
from flask import Response
from pydantic import BaseModel, Field

from photoplay.service.library import people, person_merges
from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.views import taste_summary
from photoplay.service.web.api.photos import JPEG, picture
from photoplay.service.web.api.shapes import NOTHING, Id, Line, Page, Paging, Request, Several
from photoplay.service.web.context import library

Show = Literal["more", "usual", "less", "never"]
Role = Literal["", "me", "us"]
routes = APIBlueprint("people", __name__)


class Person(BaseModel):
    id: int
    name: str
    show: Show
    role: Role = Field(description="Who “me” is in a search, and who else “us” is.")
    photos: int = Field(description="Missing photos are not counted.")
    portrait: int | None = Field(description="The id of a face; null for a person without photos.")
    can_undo_merge: bool


class Face(BaseModel):
    id: int
    photo: int


class PersonChange(Request):
    name: Line | None = None
    show: Show | None = None
    role: Role | None = None


class PersonMerge(Several):
    name: Line | None = Field(None, description="By default their distinct names, joined with “ / ”.")


class Strangers(Request):
    faces: list[Id] = Field(min_length=1, max_length=5000)


class Character(Person):
    in_context: int
    in_story: int
    context_share: float
    story_share: float


class Taste(BaseModel):
    context_people_share: float | None = Field(description="Of shared albums and approved stories.")
    story_people_share: float | None
    people_shift: float = Field(description="Added to the share of people photos, from your edits.")
    removed: int = Field(description="Photos that you took out of drafts.")
    chosen: int = Field(description="Photos that you put in.")
    characters: list[Character]


class TasteQuery(Request):
    story: Id | None = None


@routes.get("/people")
@routes.input(Paging, "query", arg_name="paging")
@routes.output(Page[Person])
def list_people(paging: Paging) -> Any:
    """The named first, then the most photographed."""
    return paging.of(library().people.page)


@routes.get("/people/<int:person>")
@routes.output(Person)
def get_person(person: int) -> Any:
    """One person."""
    return library().people.get(person)


@routes.patch("/people/<int:person>")
@routes.input(PersonChange, arg_name="body")
@routes.output(Person)
def change_person(person: int, body: PersonChange) -> Any:
    """Name someone, say how much to show them, or who they are to you."""
    return people.change_person(library(), person, **body.given())


@routes.delete("/people/<int:person>")
@routes.output(**NOTHING)
def delete_person(person: int) -> None:
    """Delete a person's name, wish and role. Their photos stay, and their faces become an unnamed person.

    Answers 409 for a person who is never shown and still has photos.
    """
    people.delete_person(library(), person)


@routes.post("/people/merge")
@routes.input(PersonMerge, arg_name="body")
@routes.output(Person)
def merge_people(body: PersonMerge) -> Any:
    """Merge people, keeping each name. If one of them is never shown, so is the result."""
    return person_merges.merge_people(library(), body.ids, body.name)


@routes.post("/people/<int:person>/undo-merge")
@routes.output(Page[Person])
def undo_merge(person: int) -> Any:
    """Undo the latest merge into this person, and list the restored people, with their earlier ids."""
    return {"items": person_merges.undo_merge(library(), person)}


@routes.post("/people/<int:person>/split")
@routes.input(Strangers, arg_name="body")
@routes.output(Person, 201)
def split_person(person: int, body: Strangers) -> Any:
    """Make a new person of some faces. If this person is never shown, so is the new one."""
    return people.split_person(library(), person, body.faces)


@routes.get("/people/<int:person>/faces")
@routes.input(Paging, "query", arg_name="paging")
@routes.output(Page[Face])
def list_faces(person: int, paging: Paging) -> Any:
    """Someone's faces."""
    return paging.of(library().faces.of_person, person=library().people.get(person)["id"])


@routes.get("/people/<int:person>/lookalikes")
@routes.output(Page[Person])
def list_lookalikes(person: int) -> Any:
    """Who might be the same person."""
    return {"items": people.lookalikes(library(), person)}


@routes.get("/faces/<int:face>/portrait")
@routes.output(**JPEG)
def portrait(face: int) -> Response:
    """A small square picture of a face."""
    return picture(library().faces.portrait(face))


@routes.get("/taste")
@routes.input(TasteQuery, "query", arg_name="query")
@routes.output(Taste)
def taste(query: TasteQuery) -> Any:
    """What was learned, beside one story's own figures."""
    return taste_summary(library(), open_story(library(), query.story) if query.story else None)
