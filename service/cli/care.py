"""photoplay backup, restore, doctor, quarantine, reset-key, export-user and delete-user"""

import signal
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photoplay.service.cli.options import PATH, json_option
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders, require_library
from photoplay.service.text import counted, printable

if TYPE_CHECKING:
    from photoplay.storage.library import Library, Site
    from photoplay.storage.library.quarantine import Group

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def stop_as_on_ctrl_c() -> None:
    """So that SIGTERM too leaves no half-written file."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, usual))


@click.command()
@click.argument("target", metavar="FILE.zip|FOLDER", type=PATH)
def backup(target: Path) -> None:
    """Save the web app's library and its key as one file. The service can keep running."""
    from photoplay.service.care.backups import back_up, list_problems
    from photoplay.service.cli import terminal

    stop_as_on_ctrl_c()
    with terminal.progress_bar() as progress:
        file, manifest = back_up(Folders.from_environment().home, target, progress)
    click.echo(printable(f"Saved {counted(manifest.accounts, 'account')} in {file} ({_size_of(file)})."))
    click.echo("It holds the key to every linked account, so keep it private.")
    if problems := list_problems(manifest):
        _print_warnings(problems)
        raise Problem("This backup is incomplete, so it replaced no complete one. Run photoplay doctor.")


@click.command()
@click.argument("file", metavar="FILE.zip", type=PATH)
@click.option("--revoke", is_flag=True, help="End every session, invitation, API token and share link.")
@click.option("--keep-access", is_flag=True, help="Suspend nothing: for a move, with a backup just made.")
def restore(file: Path, revoke: bool, keep_access: bool) -> None:
    """Bring a backup back, into a data folder that has no library.

    Sessions end. Tokens, share links, webhooks and notifications are suspended until confirmed.
    """
    if revoke and keep_access:
        raise click.UsageError("--revoke and --keep-access cannot be combined.")
    from photoplay.service.care import backups
    from photoplay.service.cli import terminal

    stop_as_on_ctrl_c()
    home = Folders.from_environment().home
    with terminal.progress_bar() as progress:
        manifest = backups.restore(home, file, progress, revoke, keep_access)
    when = f"{manifest.made_at[:10]} {manifest.made_at[11:16]} UTC"
    click.echo(printable(f"Restored {counted(manifest.accounts, 'account')} to {home}, as of {when}."))
    if keep_access:
        click.echo("Share links and tokens that were revoked since then work again.")
    else:
        subject = "Webhooks" if revoke else "Share links, tokens, invitations, webhooks"
        click.echo(f"{subject} and notifications are suspended until their user confirms each in Settings.")
    click.echo("Passwords are as they were then. photoplay reset-password replaces one.")
    _print_warnings(backups.list_problems(manifest))


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the models, the disk, the database, the uploads and the linked accounts. Nothing is changed."""
    from dataclasses import asdict

    from photoplay.service.care.doctor import examine
    from photoplay.service.cli import terminal

    findings = []
    for finding in examine(Folders.from_environment()):
        findings.append(asdict(finding))
        if not as_json:
            status = click.style(f"{finding.status:8}", COLOURS[finding.status])
            click.echo(f"{status}{finding.check:10}{finding.message}")
    is_well = all(finding["status"] != "failed" for finding in findings)
    if as_json:
        terminal.print_json({"ok": is_well, "findings": findings})
    if not is_well:
        raise click.exceptions.Exit(1)


@click.command("quarantine")
@click.option("--import", "import_id", metavar="GROUP", help="Import this group's files into a new album.")
@click.option("--user", metavar="NAME", help="With --import: the account, if the group belongs to none.")
@click.option("--delete", "delete_id", metavar="GROUP", help="Delete this group's files permanently.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def manage_quarantine(
    import_id: str | None, user: str | None, delete_id: str | None, yes: bool, as_json: bool
) -> None:
    """List, import or delete the uploaded originals that the database has no record of."""
    from photoplay.service.care import quarantine
    from photoplay.storage.library import Site

    if (import_id and delete_id) or (user and not import_id):
        raise click.UsageError("Use either --import, optionally with --user, or --delete.")
    stop_as_on_ctrl_c()
    with closing(Site(require_library(Folders.from_environment().home), prepare=True)) as site:
        if import_id:
            _import_group(site, import_id, user)
        elif delete_id:
            group = _get_group(site, delete_id)
            if not yes:
                question = f"Permanently delete {counted(len(group.files), 'file')}?"
                click.confirm(question, abort=True, err=True)
            quarantine.delete_group(site, group)
        _print_groups(site, as_json)


def _get_group(site: Site, group_id: str) -> Group:
    from photoplay.service.care import quarantine
    from photoplay.storage.library.store import NotFound

    try:
        return quarantine.get_group(site, group_id)
    except NotFound as error:
        raise Problem(f"There is no group {group_id}. photoplay quarantine lists them.") from error


def _import_group(site: Site, group_id: str, user_name: str | None) -> None:
    from photoplay.service.accounts import user_named
    from photoplay.service.care import quarantine

    group = _get_group(site, group_id)
    group_user = quarantine.get_group_user(site, group)
    user = user_named(site, user_name)["id"] if user_name else group_user
    if not user:
        raise Problem("The group belongs to no current account. Choose one with --user.")
    if group_user not in (None, user):
        raise Problem(f"The group belongs to {site.users.get(group_user)['name']}.")
    result = quarantine.import_group(site.library(user), group)
    message = f"Imported {counted(result.imported_count, 'file')} into the album {quarantine.ALBUM_NAME}."
    click.echo(message, err=True)


def _print_groups(site: Site, as_json: bool) -> None:
    from photoplay.service.care.quarantine import describe_groups
    from photoplay.service.cli import terminal

    groups = describe_groups(site)
    if as_json:
        terminal.print_json(groups)
        return
    for group in groups:
        former_owner = f"the former account {group['former_name'] or group['former_user']}"
        owner = site.users.get(group["user"])["name"] if group["user"] else former_owner
        counts = f"{counted(group['photo_count'], 'photo')} and {counted(group['video_count'], 'video')}"
        click.echo(printable(f"{group['id']}  {counts} of {owner}"))
    if not groups:
        click.echo("No file is in quarantine.")


@click.command("reset-key")
@click.option("--yes", is_flag=True, help="Do not ask.")
def reset_key(yes: bool) -> None:
    """Continue without a permanently lost secret.key, using the file that is there or a new one."""
    from photoplay.storage.library import Site

    with closing(Site(require_library(Folders.from_environment().home), prepare=True)) as site:
        if not (problem := site.key_record.get_problem()):
            raise Problem("secret.key is the key of this library, so nothing was changed.")
        click.echo(
            f"{problem}. Without it, users must sign in again, and linked accounts, apps, webhooks and "
            "notifications must be set up again. Share links keep working, but cannot be displayed."
        )
        if not yes:
            click.confirm("Continue with another key?", abort=True)
        site.key_record.accept_key()
    click.echo("The key is replaced. Start the service, and make a new backup.")


@click.command("export-user")
@click.argument("name")
@click.option("--out", required=True, type=PATH, metavar="FILE.zip", help="A file that does not exist yet.")
def export_user(name: str, out: Path) -> None:
    """Write one account's uploads, stories, people and settings to a zip."""
    from photoplay.connectors.out_file import whole_file
    from photoplay.service.care.backups import privately
    from photoplay.service.care.takeaway import takeaway

    stop_as_on_ctrl_c()
    with closing((library := _library_of(name)).site):
        if out.exists():
            raise Problem(f"{out} is there already. Choose another name.")
        with privately(), whole_file(out) as file, file.open("wb") as stream:
            stream.writelines(takeaway(library.site.home, library.user))
    click.echo(printable(f"Wrote {out} ({_size_of(out)})."))


@click.command("delete-user")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete_user(name: str, yes: bool) -> None:
    """Delete one account with all its data, for good. Watched folders are not touched."""
    from photoplay.service import accounts

    with closing((library := _library_of(name)).site):
        accounts.check_erasable(library)
        name = library.site.users.get(library.user)["name"]
        held = f"{counted(len(library.photos.ids()), 'photo')}, {counted(len(library.videos.ids()), 'video')}"
        if files := library.site.quarantine.list_files(library.site.users.get_owner(library.user)):
            held += f", {counted(len(files), 'quarantined file')}"
        if not yes:
            click.confirm(f"Delete {name} with {held} and every story, for good?", abort=True)
        by_hand = accounts.erase(library)
    click.echo(f"{name} is deleted. Earlier backups still hold their data.")
    for sentence in by_hand:
        click.echo(printable(sentence))


def _library_of(name: str) -> Library:
    from photoplay.service.accounts import user_named
    from photoplay.storage.library import Site

    site = Site(require_library(Folders.from_environment().home), prepare=True)
    return site.library(user_named(site, name)["id"])


def _size_of(file: Path) -> str:
    from rich.filesize import decimal

    return decimal(file.stat().st_size)


def _print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        click.echo(printable(warning), err=True)
