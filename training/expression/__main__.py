"""Fits the smile and eye models: `python -m training.expression DATA`."""

from pathlib import Path

import click

from training.common import data_argument
from training.expression.eyes import fit_eyes
from training.expression.samples import read_samples
from training.expression.smile import fit_smile


@click.command()
@data_argument
def main(data: Path) -> None:
    labelled = data / "labelled"
    genki = read_samples(labelled, "smile")
    fit_smile(labelled, genki).save("smile")
    others = [face for folder in ("identity", "faces", "beauty") for face in read_samples(labelled, folder)]
    fit_eyes(labelled, genki + others).save("eyes")


if __name__ == "__main__":
    main()
