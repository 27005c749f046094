"""photoplay worker"""

from contextlib import suppress

import click

from photoplay.service.cli.care import stop_as_on_ctrl_c
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.text import counted


@click.command()
@click.option(
    "--processes", type=click.IntRange(1), metavar="N", help="Photos at a time. By default one for each core."
)
def worker(processes: int | None) -> None:
    """Analyse photos for a service on another machine, through PHOTOPLAY_BROKER."""
    stop_as_on_ctrl_c()
    with suppress(KeyboardInterrupt):
        from photoplay.service.settings import Settings

        if not (broker := Settings.from_environment().broker):
            raise Problem("Set PHOTOPLAY_BROKER as for the service, such as redis://:PASSWORD@HOST:6379.")

        from photoplay.service.analysing.pool import workers_here
        from photoplay.service.care.logs import start_logging
        from photoplay.service.cli import terminal
        from photoplay.service.models import ensure_models
        from photoplay.service.remote.worker import CeleryWorker

        start_logging()
        with terminal.progress_bar() as progress:
            models = ensure_models(Folders.from_environment().models, progress)
        processes = processes or workers_here()
        click.echo(f"This worker takes {counted(processes, 'photo')} at a time, until Ctrl-C.")
        CeleryWorker(broker, models, processes).work()
