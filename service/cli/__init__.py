"""The command line. Each command imports its work when it runs, so that `--help` answers at once."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from photoplay.service.cli import care, clips, cull, inspect, keepsakes, search, story, worker
from photoplay.service.cli.options import PATH, json_option
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.text import printable
from photoplay.storage.disk import is_full
from photoplay.storage.errors import Refused


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Trouble that the user can mend is one line and exit status 1."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Problem, Refused) as problem:
            message = str(problem)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        except sqlite3.Error as error:
            reason = "the disk is full, or cannot be written" if is_full(error) else error
            message = f"Cannot use the database in {Folders.from_environment().home}: {reason}."
        raise click.ClickException(printable(message))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="photoplay")
def main() -> None:
    """Turn a pile of event photos into a short story worth sharing."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores belong to the workers


for command in (
    story.story,
    inspect.inspect,
    cull.cull,
    clips.clips,
    search.search,
    keepsakes.book,
    keepsakes.slideshow,
    care.backup,
    care.restore,
    care.doctor,
    care.manage_quarantine,
    care.reset_key,
    care.export_user,
    care.delete_user,
    worker.worker,
):
    main.add_command(command)


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to your network.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
def serve(host: str, port: int) -> None:
    """Run the web app and its API."""
    care.stop_as_on_ctrl_c()
    with suppress(KeyboardInterrupt):  # a stop while it starts is no failure either
        from photoplay.service.care.logs import start_logging
        from photoplay.service.cli import terminal
        from photoplay.service.models import ensure_models
        from photoplay.service.web.server import run_server
        from photoplay.storage.database import refuse_newer

        start_logging()
        refuse_newer((folders := Folders.from_environment()).home)
        with terminal.progress_bar() as progress:
            ensure_models(folders.models, progress)
        run_server(folders, host, port, click.echo)


@main.command()
@json_option
def connectors(as_json: bool) -> None:
    """Show the services that can be linked, what each can do, and its limits."""
    from photoplay.connectors.accounts import catalogue
    from photoplay.service.cli import tables, terminal

    (terminal.print_json if as_json else tables.print_connectors)(catalogue())


@main.command("check-links")
@click.option("--user", metavar="NAME", help="Only that account's links. By default everyone's.")
@json_option
def check_links(user: str | None, as_json: bool) -> None:
    """Read a little from each linked account, and say what was found. Nothing is posted or changed."""
    from photoplay.service import accounts
    from photoplay.service.care.startup import require_key
    from photoplay.service.cli import terminal
    from photoplay.service.links.checking import check_link
    from photoplay.storage.library import Site

    site, checks = Site(Folders.from_environment().home, prepare=True), []
    require_key(site)  # with another key, every link would be marked as signed out
    for account in [accounts.user_named(site, user)] if user else site.users.all():
        library = site.library(account["id"])
        checks += [
            {"user": account["name"]} | check_link(library, link["id"]) for link in library.links.all()
        ]
    if as_json:
        terminal.print_json(checks)
    for check in checks * (not as_json):
        click.echo(
            printable(f"{check['user']}, {check['name']}: {'works' if check['works'] else 'DOES NOT WORK'}")
        )
        click.echo("".join(f"  {sentence}\n" for sentence in check["found"]))
    if not checks:
        click.echo("No account is linked.", err=True)
    if not all(check["works"] for check in checks):
        raise click.exceptions.Exit(1)


@main.command("reset-password")
@click.argument("name")
def reset_password(name: str) -> None:
    """Give an account of the web app a new password, and sign it out everywhere."""
    from photoplay.service import accounts
    from photoplay.storage.library import Site

    site = Site(Folders.from_environment().home, prepare=True)
    user = accounts.user_named(site, name)
    password = click.prompt("New password", hide_input=True, confirmation_prompt=True)
    accounts.reset_password(site, user["id"], password)
    click.echo(f"{user['name']} can sign in with the new password. Their API tokens are revoked.")


@main.command()
def models() -> None:
    """Download and prepare the models now, instead of on first use."""
    from photoplay.service.cli import terminal
    from photoplay.service.models import ensure_models

    with terminal.progress_bar() as progress:
        files = ensure_models(Folders.from_environment().models, progress, thorough=True)
    click.echo(printable(f"The models are ready in {files.folder}."))


@main.command()
@click.option("--out", default="demo", type=PATH, metavar="DIR", show_default=True, help="Where to write.")
@click.pass_context
def demo(ctx: click.Context, out: Path) -> None:
    """Stage a small event from sample photos, and tell its story."""
    from photoplay.service.demo import STORY_LENGTH, stage_event

    click.echo("This event is staged from photos that ship with scikit-image: its dates, its place and its")
    click.echo("spoiled retakes are made up. For your own photos, run: photoplay story FOLDER --out story\n")
    ctx.invoke(
        story.story,
        sources=stage_event(out / "photos"),
        context=[],
        shifts={},
        length=STORY_LENGTH,
        out=out / "story",
    )
