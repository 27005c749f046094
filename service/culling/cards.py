"""What the review page shows, in the web app and from the command alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from photoplay.analysis.culling.faces import faces_shown
from photoplay.analysis.culling.files import Group
from photoplay.analysis.culling.verdicts import Judged
from photoplay.analysis.records import Face, Photo

View = Literal["all", "takes", "rejects", "documents"]
VIEWS: dict[View, str] = {
    "all": "All shots",
    "takes": "With several takes",
    "rejects": "With a reject",
    "documents": "Documents",
}


@dataclass(frozen=True)
class Card:
    """One picture."""

    judged: Judged
    label: str
    faces: list[Face]
    copies: list[tuple[str, Judged]]  # its other files, each with its label


@dataclass(frozen=True)
class Panel:
    shot: int | None
    cards: list[Card]
    views: list[View]  # those that show it


def views_of(group: Group) -> list[View]:
    if group.shot is None:
        return ["documents"]
    shown: dict[View, bool] = {
        "all": True,
        "takes": sum(not one.copy_of for one in group.files) > 1,
        "rejects": any(one.verdict == "reject" for one in group.files),
    }
    return [view for view in shown if shown[view]]


def panel_of(group: Group, label: Callable[[Photo], str]) -> Panel:
    cards = {
        one.photo: Card(one, label(one.photo), faces_shown(one.photo.features), [])
        for one in group.files
        if not one.copy_of
    }
    for one in group.files:
        if one.copy_of:
            cards[one.copy_of].copies.append((label(one.photo), one))
    return Panel(group.shot, list(cards.values()), views_of(group))
