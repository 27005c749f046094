"""python -m training.kinds DATA. It needs fontconfig; the weights vary with the fonts installed."""

from pathlib import Path

import click

from training.common import data_argument
from training.kinds.fit_kind import fit_kind
from training.kinds.fit_printed import fit_printed


@click.command()
@data_argument
def main(data: Path) -> None:
    """Refit the weights for kinds and for printed faces, and print the held-out figures."""
    fit_kind(data)
    fit_printed(data)


main()
