"""Whether the context brings in someone who is seen only once: python -m benchmarks.context DATA

One LFW portrait joins the birthday album, and that person's other portraits are the context.
"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import photoplay
from training.common import data_argument, read_rows

PEOPLE = 30
MIN_PORTRAITS = 5
LENGTH = 10


@click.command()
@data_argument
def main(data: Path) -> None:
    portraits = defaultdict(list)
    for row in read_rows(data / "labelled/identity/labels.csv"):
        portraits[row["identity"]].append(data / "labelled/identity/images" / Path(row["file"]).name)
    people = [files for files in portraits.values() if len(files) >= MIN_PORTRAITS][:PEOPLE]
    with TemporaryDirectory() as home:

        def is_picked(guest: Path, shared: list[Path]) -> bool:
            context = [f"--context={file}" for file in shared]
            story = photoplay(
                Path(home), "story", data / "albums/birthday-dinner", guest, *context, "-n", LENGTH
            )
            return str(guest) in [pick["path"] for pick in story["photos"]]

        known = sum(is_picked(guest, shared) for guest, *shared in people)
        unknown = sum(is_picked(guest, []) for guest, *_ in people)
    click.echo(
        f"Of {len(people)} people, {known} are in the story with the context and {unknown} without it."
    )


if __name__ == "__main__":
    main()
