"""A good take against its spoiled twin, through `story`: python -m benchmarks.twins DATA"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image, ImageOps

from benchmarks.command import inspect, photoplay
from benchmarks.faults import FAULTS, reframed, save
from training.common import data_argument

PER_ALBUM = 24
random = np.random.default_rng(0)


def good_takes(home: Path, album: Path) -> list[Path]:
    """Evenly spread over the album, one for each shot."""
    pictures = inspect(home, album).values()
    shots = list({p["shot"]: Path(p["path"]) for p in pictures if p["kind"] == "photo"}.values())
    return shots[:: max(1, len(shots) // PER_ALBUM)][:PER_ALBUM]


def write_pairs(files: list[Path], fault: str, folder: Path) -> None:
    """Without dates, and with the twin framed a little differently."""
    folder.mkdir()
    for number, file in enumerate(files):
        good = ImageOps.exif_transpose(Image.open(file)).convert("RGB")
        save(reframed(good, 0), folder / f"{number}-good.jpg")
        save(FAULTS[fault](reframed(good, 1), random), folder / f"{number}-bad.jpg")


@click.command()
@data_argument
@click.option("--album", "others", multiple=True, type=Path, help="Use this instead of DATA's albums.")
def main(data: Path, others: tuple[Path, ...]) -> None:
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        albums = {album.name: good_takes(home, album) for album in others or sorted(data.glob("albums/*/"))}
        for fault in FAULTS:
            wrong, total = [], sum(map(len, albums.values()))
            for name, files in albums.items():
                write_pairs(files, fault, folder := home / f"{name}-{fault}")
                picks = photoplay(home, "story", folder, "-n", 2 * len(files))["photos"]
                wrong += [f"{name}/{stem}" for p in picks if "bad" in (stem := Path(p["path"]).stem)]
            click.echo(
                f"{fault}: the spoiled twin was kept out {total - len(wrong)} times in {total}. {wrong}"
            )


if __name__ == "__main__":
    main()
