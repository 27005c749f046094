"""Telling the story of an album."""

from dataclasses import dataclass

from photoplay.analysis.selection.methods import Method
from photoplay.analysis.selection.scalable import Order, Priorities, order_album
from photoplay.analysis.story import Story, compose, compose_scalable
from photoplay.service.album import Album
from photoplay.service.priorities import check_priorities


@dataclass(frozen=True)
class Telling:
    title: str
    story: Story
    album: Album
    notes: list[str]


def tell_story(
    album: Album, length: int, method: Method = "social", priorities: Priorities | None = None
) -> Telling:
    """The `priorities` are for the scalable method."""
    event, taste = album.event, album.taste
    if method == "scalable":
        story = compose_scalable(event, taste, order_of(album, priorities or Priorities()), length)
        limit = f"the number of distinct pictures is {len(album.photos)}"
    else:
        story = compose(event, taste, length, method=method)
        limit = f"the number of distinct shots is {len(event.shots)}, and no shot is shown twice"
    short = [f"The story is shorter than the {length} photos asked for: {limit}."] * (
        len(story.picks) < length
    )
    title = ", ".join(filter(None, album.where_and_when(pick.photo for pick in story.picks)))
    return Telling(title or album.name, story, album, short + album.notes)


def order_of(album: Album, priorities: Priorities) -> Order:
    check_priorities(priorities, album.event)
    return order_album(album.event, album.taste, priorities)
