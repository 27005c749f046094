"""photoplay inspect"""

from collections.abc import Sequence
from pathlib import Path

import click

from photoplay.service.cli.options import PATH, json_option, shift_option, sources_argument
from photoplay.service.folders import Folders
from photoplay.service.text import printable


@click.command()
@sources_argument
@shift_option
@click.option("--composition", is_flag=True, help="Add the 55 composition features to the JSON.")
@click.option(
    "--explain", type=PATH, metavar="DIR", help="Draw why each photo scored as it did, with a page."
)
@json_option
def inspect(
    sources: Sequence[Path], shifts: dict[str, int], composition: bool, explain: Path | None, as_json: bool
) -> None:
    """Show what Photoplay sees in each picture."""
    from photoplay.service.analysing.reading import read_pictures
    from photoplay.service.cli import tables, terminal
    from photoplay.service.inspection import inspect_pictures

    with terminal.progress_bar() as progress:
        read, page = read_pictures(sources, Folders.from_environment(), progress, shifts), None
        pictures = inspect_pictures(read, progress, composition)
        if explain:
            from photoplay.service.culling.explaining import write_explanations

            page, explanations = write_explanations(read, explain, progress)
            for file, explanation in explanations.items():
                pictures[file]["explanation"] = explanation
    (terminal.print_json if as_json else tables.print_pictures)(list(pictures.values()))
    for file, reason in read.unread.items():
        click.echo(printable(f"Skipped {file.path}: {reason}."), err=True)
    if page:
        click.echo(printable(f"Open {page} to see why each photo scored as it did."), err=as_json)
