"""What `photoplay search` prints."""

from collections import defaultdict

import click

from photoplay.service.cli.tables import cells_of, plain_console, table_of, when_of
from photoplay.service.errors import Problem
from photoplay.service.search.finding import Results
from photoplay.service.text import counted, printable
from photoplay.storage.library.store import Row

KEYS = ("id", "name", "taken_at", "caption", "appeal", "relevance", "score", "act", "reason")
ADVICE = {
    "me": "To say who you are, press “This is me” on your page under People in the web app.",
    "us": "To say who “us” is, press “One of us” on their pages under People in the web app.",
}


def search_report(results: Results, length: int) -> Row:
    return results.summary() | {"photos": _listed(results, results.page(length, 0)), "story": None}


def story_report(results: Results, length: int) -> Row:
    from photoplay.service.search.telling import story_from
    from photoplay.service.stories.drafting import MAX_LENGTH
    from photoplay.service.stories.views import story_details

    if length > MAX_LENGTH:
        raise Problem(f"A story holds at most {MAX_LENGTH} photos.")
    story = story_details(story_from(results, length))
    address = f"{results.library.preferences.mine()['address']}/stories/{story['id']}"
    told = {"id": story["id"], "address": address}
    return results.summary() | {"photos": _listed(results, story["photos"]), "story": told}


def print_report(report: Row) -> None:
    for clause in report["understood"]:
        meanings = " or ".join(f"{one['kind']} {one['text']}" for one in clause["meanings"])
        click.echo(
            printable(f"{'without ' * clause['without']}{clause['typed']}: {meanings or 'nothing matches'}")
        )
    if report["only"]:
        click.echo("and nobody else")
    if photos := report["photos"]:
        table = table_of(
            "Id", "Taken", "Photo", "People", *(["Why"] if report["story"] else ["Relevance", "Appeal"])
        )
        for photo in photos:
            why = (
                [photo["reason"]]
                if report["story"]
                else [f"{photo[key]:.2f}" for key in ("relevance", "appeal")]
            )
            table.add_row(
                *cells_of(photo["id"], when_of(photo), photo["name"], ", ".join(photo["people"]), *why)
            )
        plain_console().print(table)
    left_out = f" --everything finds {report['left_out']:,} more." * bool(report["left_out"])
    click.echo(f"{counted(report['total'], 'photo')} found.{left_out}")
    if report["asks"]:
        click.echo(ADVICE[report["asks"]])
    if report["story"]:
        click.echo(printable(f"Edit and approve the draft in the web app, at {report['story']['address']}"))


def _listed(results: Results, photos: list[Row]) -> list[Row]:
    """`path` is null for an upload, and for a photo of a linked account."""
    library, people = results.library, defaultdict[int, list[str]](list)
    for face in library.faces.in_photos([photo["id"] for photo in photos]):
        people[face["photo"]] += [face["name"]] if face["name"] else []
    return [
        {key: photo[key] for key in KEYS if key in photo}
        | {
            "path": next(filter(None, library.files.paths_of(photo["id"])), None),
            "people": people[photo["id"]],
        }
        for photo in photos
    ]
