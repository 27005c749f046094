"""Joining the parts of a search into clauses, by “and”, “or” and “without”."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from photoplay.service.search.circle import myself, ours, term_for
from photoplay.service.search.terms import Clause, Term
from photoplay.storage.library import Library


@dataclass
class Reading:
    clauses: list[Clause] = field(default_factory=list)
    only: bool = False  # nobody else is a subject
    asks: Literal["me", "us"] | None = None  # who that is, being unknown or guessed

    @property
    def people(self) -> set[int]:
        return {id for clause in self.clauses if not clause.without for t in clause.terms for id in t.people}


@dataclass(frozen=True)
class Circle:
    """“Me”, or “us” with how many we are."""

    typed: str
    count: int | None


def joined(library: Library, parts: Sequence[Term | Circle | str]) -> Reading:
    reading, between = Reading(), set[str]()
    has_names = any(isinstance(part, Term) and part.people for part in parts)
    for part in parts:
        if isinstance(part, str):
            between.add(part)
            continue
        terms = _circle(library, part, reading, has_names) if isinstance(part, Circle) else [part]
        last = reading.clauses[-1] if reading.clauses and "without" not in between else None
        if last and len(terms) == 1 and _is_alternative(last, terms[0], between):
            last.terms += terms
        else:
            reading.clauses += [Clause([term], "without" in between) for term in terms]
        between = set()
    reading.only = (reading.only or "only" in parts) and bool(reading.people)
    return reading


def _is_alternative(clause: Clause, term: Term, between: set[str]) -> bool:
    """No photo is from two years, or from Paris and Rome, so "and" can only mean "or" there."""
    earlier = clause.terms[-1]
    if "or" in between or (clause.without and earlier.people and term.people and between <= {"and"}):
        return True
    if earlier.days and term.days:
        return earlier.days.yearly == term.days.yearly
    places = [{name["subject"] for name in one.subjects.get("place", ())} for one in (earlier, term)]
    return "and" in between and all(places) and places[0].isdisjoint(places[1]) and not term.people


def _circle(library: Library, circle: Circle, reading: Reading, has_names: bool) -> list[Term]:
    """“The two of us” means nobody else. Beside names, those say who the others are."""
    if not (me := myself(library)):
        reading.asks = "me"
        return [Term(circle.typed)]
    terms = [term_for(circle.typed, me, "you")]
    reading.only |= (circle.count or 0) > 1
    if circle.count == 1 or (circle.count and has_names):
        return terms
    others = ours(library, me, circle.count and circle.count - 1)
    if not others or any(person["role"] != "us" for person in others):
        reading.asks = "us"
    for person in others:
        terms.append(term_for(circle.typed, person, "someone", ", a guess" * (person["role"] != "us")))
    return terms if others else [Term(circle.typed)]
