"""Talking to a terminal."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from photoplay.service.progress import Progress, silent


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    columns = ("{task.description}", rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn())
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        tasks: dict[str, rich.TaskID] = {}

        def update(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bar.add_task(task)
            bar.update(tasks[task], completed=done, total=total)

        yield update
