"""photoplay search"""

from typing import TYPE_CHECKING

import click

from photoplay.service.cli.options import Share, json_option
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.text import printable

if TYPE_CHECKING:
    from photoplay.storage.library import Library

LENGTH = 20


@click.command()
@click.argument("words", nargs=-1)
@click.option(
    "--like", type=click.IntRange(1, 10**15), metavar="ID", help="Only photos that look like this one."
)
@click.option("--beauty", type=Share(), help="0 orders by relevance, 1 by appeal. 0.5, or 0.2 with --like.")
@click.option(
    "-n",
    "--length",
    default=LENGTH,
    type=click.IntRange(min=1),
    help=f"How many photos; {LENGTH} by default.",
)
@click.option("--everything", is_flag=True, help="Also find documents, and photos that are never shown.")
@click.option("--story", is_flag=True, help="Draft a story from what is found, to edit in the web app.")
@click.option("--user", metavar="NAME", help="Whose library, where there are several accounts.")
@json_option
def search(
    words: tuple[str, ...],
    like: int | None,
    beauty: float | None,
    length: int,
    everything: bool,
    story: bool,
    user: str | None,
    as_json: bool,
) -> None:
    """Search the web app's library by person, place, date, album, event and caption."""
    from photoplay.analysis.models.files import ModelFiles
    from photoplay.service.cli import found, terminal
    from photoplay.service.search import finding
    from photoplay.storage.library.store import NotFound

    if not (text := printable(" ".join(words)).strip()) and not like:
        raise click.UsageError("Give some words, as in: photoplay search the two of us, last year")
    library, models = _library(user), ModelFiles(Folders.from_environment().models)
    try:
        results = finding.search(library, models, text, like, beauty, everything)
    except NotFound as error:
        raise Problem(str(error)) from error
    report = found.story_report(results, length) if story else found.search_report(results, length)
    (terminal.print_json if as_json else found.print_report)(report)


def _library(user: str | None) -> Library:
    from photoplay.service.accounts import user_named
    from photoplay.storage.library import DATABASE, Site

    home = Folders.from_environment().home
    if not (home / DATABASE).exists() or not (users := (site := Site(home, prepare=True)).users.all()):
        raise Problem(f"There is no library in {home}. Run photoplay serve, and add photos there.")
    if not user and len(users) > 1:
        names = ", ".join(account["name"] for account in users)
        raise click.UsageError(printable(f"Say whose library with --user. The accounts are: {names}."))
    return site.library((user_named(site, user) if user else users[0])["id"])
