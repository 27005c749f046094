"""photoplay story"""

from pathlib import Path
from typing import Any, get_args

import click

from photoplay.analysis.selection.methods import Method
from photoplay.service.cli import options
from photoplay.service.cli.clips import clip_options, clips_asked
from photoplay.service.cli.options import PATH, json_option
from photoplay.service.folders import Folders
from photoplay.service.text import printable
from photoplay.service.videos.clock import between

LENGTH = 20
PHOTOS_PER_CLIP = 5


@click.command()
@click.option("-n", "--length", type=click.IntRange(min=1), help=f"How many photos; {LENGTH} by default.")
@click.option("--method", default="social", type=click.Choice(get_args(Method)), help="How to choose.")
@click.option(
    "--out", type=PATH, metavar="DIR", help="Write the photos, a contact sheet and a web page here."
)
@clip_options
@options.share_option
@options.scalable_options
@options.album_options
@json_option
def story(
    length: int | None, method: Method, out: Path | None, share: float | None, as_json: bool, **rest: Any
) -> None:
    """Choose the photos that tell an event. A SOURCE is a file, a folder or a zip."""
    from photoplay.analysis.selection.scalable import Priorities
    from photoplay.service.album import read_album
    from photoplay.service.cli import terminal
    from photoplay.service.priorities import count_for
    from photoplay.service.report import story_report
    from photoplay.service.storytelling import tell_story

    priorities, page = options.priorities_from(rest), None
    if method != "scalable" and priorities != Priorities():
        raise click.UsageError("--character-share, --character, --chapter and --draw need --method scalable.")
    if length and share is not None:
        raise click.UsageError("Give either --length or --share.")
    clips_for = clips_asked(rest)
    with terminal.progress_bar() as progress:
        album = read_album(folders=Folders.from_environment(), progress=progress, **rest)
        length = length or (LENGTH if share is None else count_for(share, len(album.photos)))
        telling = tell_story(album, length, method, priorities)
        reel = clips_for(album, length // PHOTOS_PER_CLIP, progress)
        if out:
            from photoplay.service.export.folder import write_story

            page = write_story(telling, out, progress, reel.in_order if reel else ())
    report = reel.added_to(story_report(telling)) if reel else story_report(telling)
    if as_json:
        terminal.print_json(report)
    else:
        from photoplay.service.cli.tables import print_story

        print_story(report)
        for clip in reel.in_order if reel else ():
            click.echo(printable(f"Clip: {clip.name}, {between(clip.stretch.start, clip.stretch.end)}."))
    for note in [*report["notes"], *([f"Open {page} to see the story."] if page else [])]:
        click.echo(printable(note), err=as_json)
