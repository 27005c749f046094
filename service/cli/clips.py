"""photoplay clips, and the options with which clips join a story or a film."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from photoplay.service.cli.options import json_option, sources_argument, together
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.text import printable

if TYPE_CHECKING:
    from photoplay.service.album import Album
    from photoplay.service.progress import Progress
    from photoplay.service.videos.choosing import Reel

clip_options = together(
    click.option("--clips", is_flag=True, help="Add the best seconds of the best videos, in time order."),
    click.option(
        "--clip-count", type=click.IntRange(min=1), metavar="N", help="How many. It implies --clips."
    ),
)


def clips_asked(options: dict[str, Any]) -> Callable[[Album, int, Progress], Reel | None]:
    """Takes those of `clip_options` out of a command's options. The result is given the usual count."""
    wanted, count, sources = options.pop("clips"), options.pop("clip_count"), options["sources"]

    def choose(album: Album, usual: int, progress: Progress) -> Reel | None:
        if not (wanted or count):
            return None
        from photoplay.service.videos.choosing import choose_clips

        return choose_clips(sources, album, count or max(1, usual), Folders.from_environment(), progress)

    return choose


@click.command()
@sources_argument
@click.option("--features", is_flag=True, help="Add the 97 video features to the JSON.")
@json_option
def clips(sources: Sequence[Path], features: bool, as_json: bool) -> None:
    """Rank videos by their appeal, and find each one's best few seconds."""
    from photoplay.service.cli import tables, terminal
    from photoplay.service.gathering import gather
    from photoplay.service.videos.ranking import figures_of, rank_videos

    with terminal.progress_bar() as progress:
        ranking = rank_videos(gather(sources, sought="videos"), Folders.from_environment(), progress)
    for file, reason in ranking.skipped.items():
        click.echo(printable(f"Skipped {file.path}: {reason}."), err=True)
    if not ranking.videos:
        raise Problem("No video could be ranked.")
    videos = [
        {"path": one.file.path, **figures_of(one.video), "taken_at": one.metadata.taken_at}
        | ({"features": one.video.features} if features else {})
        for one in ranking.videos
    ]
    (terminal.print_json if as_json else tables.print_videos)(videos)
