"""How well “more like this” finds the other photos of a scene: python -m benchmarks.alike DATA"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.library import Stopwatch
from benchmarks.server import serving
from photoplay.service import accounts
from photoplay.storage.library import Site
from training.common import data_argument, read_rows


@click.command()
@data_argument
def main(data: Path) -> None:
    folder = data / "labelled/scenes"
    groups = {Path(row["file"]).name: row["group"] for row in read_rows(folder / "labels.csv")}
    with TemporaryDirectory() as home:
        site = Site(Path(home), prepare=True)
        library = site.library(accounts.join(site, accounts.setup_token(site), "Ada", "benchmark"))
        with serving(Path(home)) as (address, _):
            call = Stopwatch(address, accounts.issue(library.tokens, "api")["secret"])
            files = [("files", (name, (folder / "images" / name).read_bytes())) for name in groups]
            album = library.albums.create(name="Holidays")
            call.session.post(f"{address}/api/v1/albums/{album}/photos", files=files).raise_for_status()
            while library.queue.progress()["waiting"]:
                time.sleep(1)
            for beauty in (0, 0.2, 0.5):
                firsts, precisions, appeal = [], [], []
                for photo in library.photos.page(len(groups), 0):
                    group = groups[photo["name"]]
                    if not (others := list(groups.values()).count(group) - 1):
                        continue
                    found = call("", "GET", f"/api/v1/search?like={photo['id']}&beauty={beauty}")["items"]
                    ranks = 1 + np.flatnonzero([groups[one["name"]] == group for one in found])
                    precisions.append(((1 + np.arange(len(ranks))) / ranks).sum() / others)
                    firsts.append(1 in ranks)
                    appeal += [one["appeal"] for one in found[:1]]
                click.echo(
                    f"beauty {beauty}: the first is of the same scene for {np.mean(firsts):.0%} and has an "
                    f"appeal of {np.mean(appeal):.2f}; mean average precision {np.mean(precisions):.3f}"
                )


if __name__ == "__main__":
    main()
