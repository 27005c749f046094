"""The options that several commands share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from photoplay.service.errors import Problem

if TYPE_CHECKING:
    from photoplay.analysis.selection.scalable import Priorities

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)  # a missing source is a failure, not wrong usage


class Share(click.ParamType[float]):
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        try:
            share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            share = math.nan
        return share if 0 <= share <= 1 else self.fail("write a share as 30% or 0.3.", param, ctx)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _shifts(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[str, int]:
    if not values:
        return {}
    from photoplay.service.cameras import parse_shift

    try:
        return {
            camera.strip(): parse_shift(shift) for camera, _, shift in (v.rpartition("=") for v in values)
        }
    except Problem as problem:
        raise click.BadParameter(str(problem)) from problem


def _prominence(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[int, float]:
    if not values:
        return {}
    from photoplay.analysis.selection.scalable import MOST_PROMINENCE

    try:
        weights = {int(chapter): float(weight) for chapter, weight in (value.split("=") for value in values)}
    except ValueError:
        weights = {0: math.nan}
    if not all(0 <= weight <= MOST_PROMINENCE for weight in weights.values()):
        raise click.BadParameter(
            f"write a chapter's number and a weight from 0 to {MOST_PROMINENCE}, as in 2=1.5."
        )
    return weights


def priorities_from(options: dict[str, Any]) -> Priorities:
    """Takes those of `scalable_options` out of a command's options."""
    from photoplay.analysis.selection.scalable import Priorities

    share, characters, prominence, draw = map(
        options.pop, ("character_share", "characters", "prominence", "draw")
    )
    return Priorities(share, tuple(characters or ()) or None, prominence or {}, draw or "size")


sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")
shift_option = click.option(
    "--shift",
    "shifts",
    multiple=True,
    metavar="CAMERA=TIME",
    callback=_shifts,
    help="Add this to a camera's clock, as in canon=+1h30m; 0 leaves it alone. Repeatable.",
)
album_options = together(  # the arguments of `read_album`
    sources_argument,
    click.option(
        "--context", multiple=True, type=PATH, help="Photos that you have already shared. Repeatable."
    ),
    click.option(
        "--keep-documents", is_flag=True, help="Treat documents, whiteboards and screenshots as photos."
    ),
    shift_option,
)
share_option = click.option("--share", type=Share(), help="How much of the album to take, as in 30%.")
scalable_options = together(
    click.option("--character-share", type=Share(), help="How many of the picks show a main character."),
    click.option(
        "--character",
        "characters",
        multiple=True,
        type=int,
        metavar="ID",
        help="A main character, by their id in story --json. Repeatable.",
    ),
    click.option(
        "--chapter",
        "prominence",
        multiple=True,
        metavar="N=WEIGHT",
        callback=_prominence,
        help="A chapter's prominence: 2=2 gives the second twice its photos. Repeatable.",
    ),
    click.option(
        "--draw",
        type=click.Choice(["size", "relevance"]),
        help="Draw from time clusters in proportion to their size (the default), or in turn, the best first.",
    ),
)
