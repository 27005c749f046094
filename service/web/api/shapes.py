"""What the API's models share."""

import unicodedata
from collections.abc import Callable
from typing import Annotated, Any

from apiflask import EmptySchema
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from photoplay.storage.library.store import Row

NOTHING: dict[str, Any] = {"schema": EmptySchema, "status_code": 204}


def _without_controls(text: str) -> str:
    if any(unicodedata.category(char) == "Cc" and char not in "\n\t" for char in text):
        raise ValueError("control characters are not allowed")
    return text


Id = Annotated[int, Field(ge=1, lt=10**15)]
Line = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_without_controls)
]
Name = Annotated[Line, Field(min_length=1)]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_without_controls)
]
Password = Annotated[str, StringConstraints(max_length=1000)]


class Request(BaseModel):
    """A misspelt field is an error, not silently ignored."""

    model_config = ConfigDict(extra="forbid")

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude={"revision"})


class Several(Request):
    ids: list[Id] = Field(min_length=2, max_length=500, description="The others are merged into the first.")


class Paging(Request):
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, lt=10**15)

    def of(self, rows: Callable[..., list[Row]], **filters: object) -> Row:
        items = rows(limit=self.limit + 1, offset=self.offset, **filters)
        more = len(items) > self.limit
        return {"items": items[: self.limit], "next_offset": self.offset + self.limit if more else None}


class Page[Item](BaseModel):
    items: list[Item]
    next_offset: int | None = Field(None, description="The `offset` of the next page; null on the last.")

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}Page"
