"""photoplay cull"""

from collections.abc import Sequence
from pathlib import Path

import click

from photoplay.service.cli.options import PATH, json_option, shift_option, sources_argument
from photoplay.service.folders import Folders
from photoplay.service.text import printable

IMPORT_STARS = (
    "Every photo has a star, as after an import into darktable, so one star decides no verdict. "
    "--xmp --over-one-star writes over it."
)


@click.command()
@sources_argument
@click.option("--out", type=PATH, metavar="DIR", help="Write a page here, with the takes side by side.")
@click.option("--xmp", is_flag=True, help="Write the verdicts as ratings, in sidecars beside the photos.")
@click.option(
    "--over-one-star", is_flag=True, help="Take one star, which darktable gives on import, for no rating."
)
@click.option("--keep-documents", is_flag=True, help="Judge documents and screenshots as photos.")
@shift_option
@json_option
def cull(
    sources: Sequence[Path],
    out: Path | None,
    xmp: bool,
    over_one_star: bool,
    keep_documents: bool,
    shifts: dict[str, int],
    as_json: bool,
) -> None:
    """Say keep, spare take or reject for each photo. No photo is moved, changed or deleted."""
    from photoplay.service.cli import terminal
    from photoplay.service.culling.of_files import cull_files, cull_report

    with terminal.progress_bar() as progress:
        culled = cull_files(
            sources, Folders.from_environment(), progress, keep_documents, shifts, over_one_star
        )
        report, notes = cull_report(culled), [IMPORT_STARS] * culled.has_import_stars
        if out:
            from photoplay.service.culling.review import write_review

            notes.append(f"Open {write_review(culled, out, progress)} to compare the takes.")
        if xmp:
            from photoplay.service.culling.sidecars import write_sidecars

            outcomes = write_sidecars(culled, sources, over_one_star, progress)
            for photo in report["photos"]:
                photo["sidecars"] = vars(outcomes[photo["path"]])
    if as_json:
        terminal.print_json(report)
    else:
        from photoplay.service.cli.tables import print_cull

        print_cull(report)
    for note in notes:
        click.echo(printable(note), err=as_json)
