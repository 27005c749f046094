"""What every group of queries is built on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlite_utils import Database

Row = dict[str, Any]


class NotFound(Exception):
    """It does not exist, or it is another user's: the two must look the same."""


class Store:
    """Queries about one user. Each binds `:user`, and a list or set is bound as JSON, for `json_each`."""

    TABLE: ClassVar[str]
    NOUN: ClassVar[str]

    def __init__(self, database: Database, user: int | None = None) -> None:
        self._database = database
        self._user = user

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. It locks at once, since a reader that later writes fails instead of waiting."""
        if self._database.conn.in_transaction:
            yield
            return
        self._database.execute("begin immediate")
        with self._database.conn:
            yield

    def get(self, id: int) -> Row:
        return self._one(f"select * from {self.TABLE} where id = :id and user is :user", id=id)

    def create(self, **columns: object) -> int:
        return self._insert(self.TABLE, {"user": self._user, **columns})

    def change(self, id: int, /, **columns: object) -> None:
        """Column names come from code, never from a request."""
        settings = ", ".join(["id = id", *(f"{name} = :{name}" for name in columns)])
        query = f"update {self.TABLE} set {settings} where id = :id and user = :user returning id"
        self._one(query, id=id, **columns)

    def delete(self, id: int) -> None:
        self._one(f"delete from {self.TABLE} where id = :id and user = :user returning id", id=id)

    def _insert(self, table: str, columns: Mapping[str, object], verb: str = "insert") -> int:
        names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
        return int(self._run(f"{verb} into {table} ({names}) values ({values})", **columns).lastrowid)

    def _run(self, query: str, /, **values: object) -> Any:
        bound = {k: json.dumps(list(v)) if isinstance(v, list | set) else v for k, v in values.items()}
        return self._database.execute(query, {"user": self._user} | bound)

    def _rows(self, query: str, /, **values: object) -> list[Row]:
        cursor = self._run(query, **values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def _column(self, query: str, /, **values: object) -> list[Any]:
        return [row[0] for row in self._run(query, **values)]

    def _first(self, query: str, /, **values: object) -> Row | None:
        return next(iter(self._rows(query, **values)), None)

    def _one(self, query: str, /, **values: object) -> Row:
        if (row := self._first(query, **values)) is None:
            raise NotFound(f"There is no such {self.NOUN}.")
        return row
