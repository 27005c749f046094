"""Who “me” and “us” are."""

from photoplay.service.search.terms import Term
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row


def myself(library: Library) -> Row | None:
    """Whom the user chose, or else the one person who has the account's name."""
    if chosen := library.people.with_role("me"):
        return chosen[0]
    names = library.search.names(library.site.users.get(library.user)["name"])
    people = [name["subject"] for name in names if name["kind"] == "person"]
    return library.people.get(people[0]) if len(people) == 1 else None


def ours(library: Library, me: Row, count: int | None) -> list[Row]:
    """The others of us, or that many of them: those whom the user chose, then who is most often with them."""
    chosen = [person["id"] for person in library.people.with_role("us") if person["id"] != me["id"]]
    if (count := count or len(chosen) or 1) != len(chosen):
        often = library.people.seen_with(me["id"])
        chosen = sorted(dict.fromkeys([*often, *chosen]), key=lambda id: id not in chosen)[:count]
    people = library.people.described(chosen)
    return [people[id] for id in chosen]


def term_for(typed: str, person: Row, unnamed: str, remark: str = "") -> Term:
    return Term(
        typed, [{"kind": "person", "subject": person["id"], "text": person["name"] or unnamed}], remark=remark
    )


def candidates(library: Library, count: int, with_me: bool) -> list[Row]:
    """Whom to offer: the library's main people, or those most often with the user."""
    if with_me and (me := myself(library)) and (often := ours(library, me, count)):
        return often
    return [person for person in library.people.page(count, 0) if person["show"] != "never"]
