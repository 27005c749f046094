import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.crashes.trial import run_trial


@click.command()
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kills: int, seed: int) -> None:
    """It ends at the first broken promise, and then keeps the data folder and the log."""
    sys.unraisablehook = lambda _: None  # the stand-ins' server complains of each client that was killed
    start = time.monotonic()
    with TemporaryDirectory(prefix="photoplay-crashes-", delete=False) as folder:
        click.echo(f"In {folder}", err=True)
        tally = run_trial(Path(folder), kills, seed, lambda line: click.echo(line, err=True))
    shutil.rmtree(folder)
    for name, count in sorted(tally.items()):
        click.echo(f"{name:64}{count:6}")
    click.echo(f"No promise was broken, in {time.monotonic() - start:.0f} s.")


main()
