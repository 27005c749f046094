"""The commands that make a book or a film."""

import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from photoplay.analysis.book import sizes
from photoplay.analysis.film import formats
from photoplay.service.cli import options
from photoplay.service.cli.clips import clip_options, clips_asked
from photoplay.service.cli.options import PATH
from photoplay.service.folders import Folders
from photoplay.service.text import counted, printable

if TYPE_CHECKING:
    from photoplay.service.album import Album
    from photoplay.service.keepsakes.of_album import Wishes
    from photoplay.service.progress import Progress

SECONDS_PER_CLIP = 15


def keepsake_options(suffix: str) -> options.Decorator:
    def checked(_context: click.Context, _option: click.Parameter, out: Path) -> Path:
        if out.suffix.lower() != suffix or out.is_dir():
            raise click.BadParameter(f"name a file that ends in {suffix}.")
        return out

    return options.together(
        click.option(
            "--out",
            required=True,
            type=PATH,
            metavar=f"FILE{suffix}",
            callback=checked,
            help="Where to write.",
        ),
        click.option("--title", help="By default the place, or else the source's name."),
        click.option("--subtitle", help="By default the dates."),
        click.option(
            "--font", "fonts", multiple=True, type=PATH, help="A font file to set the words in. Repeatable."
        ),
        options.scalable_options,
        options.album_options,
        options.json_option,
    )


@click.command()
@click.option(
    "--pages",
    type=click.IntRange(1, sizes.MOST_PAGES),
    help=f"With the cover. By default {sizes.PAGES}, or what the photos fill.",
)
@options.share_option
@click.option(
    "--size",
    type=click.Choice(list(sizes.SIZES), case_sensitive=False),
    help="By default 20x20 cm, or less for small photos.",
)
@click.option(
    "--dpi",
    default=sizes.DPI,
    type=click.IntRange(sizes.LEAST_DPI, sizes.MOST_DPI),
    show_default=True,
    help="No photo is printed larger than this allows.",
)
@keepsake_options(".pdf")
def book(pages: int | None, share: float | None, size: str | None, dpi: int, out: Path, **rest: Any) -> None:
    """Lay out a photo book, as a PDF for print."""
    from photoplay.service.keepsakes.of_album import BookWishes, make_book
    from photoplay.service.keepsakes.output_files import check_replaceable

    check_replaceable(out, [*rest["sources"], *rest["context"]])
    asked = BookWishes(pages, share, size, dpi)
    _make(
        lambda album, wishes, progress: make_book(album, wishes, asked, out, progress),
        lambda report: (
            f"{counted(len(report['pages']), 'page')} of {report['width']:g} × {report['height']:g} mm"
        ),
        **rest,
    )


@click.command()
@click.option(
    "--seconds",
    default=formats.SECONDS,
    type=click.IntRange(1, formats.MOST_SECONDS),
    show_default=True,
    help="How long.",
)
@click.option("--shape", default="wide", type=click.Choice(list(formats.SHAPES)), show_default=True)
@click.option("--music", type=PATH, metavar="FILE", help="It is cut or repeated to fit, and fades out.")
@clip_options
@keepsake_options(".mp4")
def slideshow(seconds: int, shape: str, music: Path | None, out: Path, **rest: Any) -> None:
    """Make a film of the photos, as an MP4 for phones."""
    from photoplay.service.keepsakes.music import Music
    from photoplay.service.keepsakes.of_album import make_film
    from photoplay.service.keepsakes.output_files import check_replaceable

    if sound := Music(str(music), lambda: music.open("rb")) if music else None:
        sound.check()
    check_replaceable(out, [*rest["sources"], *rest["context"], *filter(None, [music])])
    clips_for = clips_asked(rest)

    def make(album: Album, wishes: Wishes, progress: Progress) -> dict[str, Any]:
        reel = clips_for(album, seconds // SECONDS_PER_CLIP, progress)
        return make_film(album, wishes, seconds, shape, sound, out, progress, reel)

    def extent(report: dict[str, Any]) -> str:
        clips = report.get("clips")
        return counted(seconds, "second") + (f" with {counted(len(clips), 'clip')}" if clips else "")

    _make(make, extent, **rest)


def _make(
    make: Callable[[Album, Wishes, Progress], dict[str, Any]],
    extent: Callable[[dict[str, Any]], str],
    title: str | None,
    subtitle: str | None,
    fonts: Sequence[Path],
    as_json: bool,
    **rest: Any,
) -> None:
    from photoplay.service.album import read_album
    from photoplay.service.cli import tables, terminal
    from photoplay.service.keepsakes.fonts import fonts_with
    from photoplay.service.keepsakes.of_album import Wishes

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished file is removed
    wishes = Wishes(options.priorities_from(rest), fonts_with(fonts), title, subtitle)
    with terminal.progress_bar() as progress:
        report = make(
            read_album(folders=Folders.from_environment(), progress=progress, **rest), wishes, progress
        )
    if as_json:
        terminal.print_json(report)
    else:
        tables.print_skipped(report["skipped"])
    done = f"Wrote {report['file']}: {extent(report)}, from {report['photos']} of the photos."
    for note in [*report["notes"], done]:
        click.echo(printable(note), err=as_json)
