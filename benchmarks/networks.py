"""The bot and Dropbox, against their stand-ins: python -m benchmarks.networks ALBUM..."""

from pathlib import Path

import click

from benchmarks.service import draft, service, timed, wait_until
from tests.standins import running
from tests.standins.dropbox import Dropbox
from tests.standins.hosted import CLIENT
from tests.standins.telegram import TOKEN, Telegram


def by_chat(files: dict[str, bytes]) -> None:
    with running(Telegram()) as telegram, service() as api:
        telegram.patience = 1
        api("PUT", "/apps/telegram", token=TOKEN, gateway=telegram.url)
        telegram.write("/start " + api("POST", "/links", service="telegram")["authorize"].partition("=")[2])
        wait_until(lambda: "paired" in telegram.text())
        with timed("files and /story to the draft"):
            for name, content in files.items():
                telegram.send(content, name=name)
            telegram.write("/story")
            wait_until(lambda: "Nothing goes out" in telegram.text())
        for label in ("Longer", "Approve"):
            with timed(f"“{label}” to the new buttons"):
                telegram.press(before := telegram.buttons()[label])
                wait_until(lambda before=before: before not in telegram.buttons().values())


def by_dropbox(files: dict[str, bytes]) -> None:
    with running(Dropbox()) as dropbox, service() as api:
        dropbox.page_size = 500
        dropbox.put(files)
        api("PUT", "/apps/dropbox", client_id=CLIENT, gateway=dropbox.url)
        with timed("link Dropbox to draft"):
            api("GET", dropbox.agree(api("POST", "/links", service="dropbox")["authorize"]))
            draft(api, len(files))


@click.command()
@click.argument("albums", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
def main(albums: list[Path]) -> None:
    for album in albums:
        files = {file.name: file.read_bytes() for file in sorted(album.iterdir())}
        click.echo(f"{album.name}: {len(files)} photos")
        by_chat(files)
        by_dropbox(files)


if __name__ == "__main__":
    main()
