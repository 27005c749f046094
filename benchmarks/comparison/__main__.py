"""python -m benchmarks.comparison DATA OUT [ALBUM]...

Each album is judged as it is, and then several times with things planted in it. OUT gets a contact sheet of
each method's picks, under a letter; `key.json` tells the methods, for after a blind comparison.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image

from benchmarks.comparison.albums import Album, Known, planted, read_album, trip, written
from benchmarks.comparison.pickers import picks_of
from photoplay.service.export.contact_sheet import contact_sheet
from training.common import data_argument, read_views

PLAIN_LENGTH, PLANTED_LENGTH = 10, 20  # the first is Potapova's


def judged(picks: Sequence[Known], album: Album) -> dict[str, float]:
    """The target share of people photos is the mean of the album's and the context's (Obrador 14.1.1.2)."""
    photos = [known for known in picks if not known.is_document]
    shares = [_people_share(some) for some in (album.pictures, album.context) if some]
    key_people = {known.person for known in album.context} - {None}
    return {
        "Days": len({known.time.date() for known in photos if known.time}),
        "Scenes": len({known.scene for known in photos} - {None}),
        "Key people": len({known.person for known in photos} & key_people),
        "Repeated takes": len(picks) - len({known.take for known in picks}),
        "Planted faults": sum(bool(known.fault) for known in picks),
        "Unacceptable": sum(known.is_unacceptable for known in photos),
        "Documents": len(picks) - len(photos),
        "People photos off": np.nan_to_num(
            abs(sum(bool(known.has_people) for known in photos) - len(picks) * np.mean(shares))
        ),
        "Picks": len(picks),
    }


def _people_share(pictures: Sequence[Known]) -> float:
    """NaN unless every photo is labelled."""
    return float(np.array([k.has_people for k in pictures if not k.is_document], float).mean())


def draw_sheets(picks: dict[str, list[Known]], name: str, out: Path) -> dict[str, str]:
    key = dict(zip(ascii_uppercase, np.random.default_rng().permutation(list(picks)).tolist(), strict=False))
    for letter, method in key.items():
        small = [Image.fromarray(read_views(known.file).small) for known in picks[method]]
        sheet = contact_sheet(f"{name}: {letter}", small, [known.file.stem for known in picks[method]])
        sheet.save(out / f"{name}-{letter}.png")
    return key


@click.command()
@data_argument
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", "seeds", multiple=True, default=[4, 5, 6], help="One planting for each. Repeatable.")
@click.option("--bpp", type=click.Path(exists=True, path_type=Path), help="bppicker's command.")
def main(data: Path, out: Path, folders: Sequence[Path], seeds: Sequence[int], bpp: Path | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    albums = [read_album(folder) for folder in folders or sorted(data.glob("albums/*/"))]
    runs = [("As they are", album.name, album, PLAIN_LENGTH) for album in albums]
    for seed in seeds:
        random = np.random.default_rng(seed)
        for album in albums if folders else [*albums, trip(data, random)]:
            runs.append(("Planted", f"{album.name}-{seed}", planted(album, data, random), PLANTED_LENGTH))

    totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    keys, random = {}, np.random.default_rng(0)
    with TemporaryDirectory() as scratch:
        for group, name, source, length in runs:
            folder = Path(scratch, name)
            pictures = written(source.pictures, folder / "album", random)
            album = Album(name, pictures, written(source.context, folder / "context", random))
            picks = picks_of(album, length, Path(scratch), bpp, random)
            keys[name] = draw_sheets(picks, name, out)
            for method, chosen in (picks | {"all there is": pictures}).items():
                totals[group, method].update(judged(chosen, album))
    (out / "key.json").write_text(json.dumps(keys, indent=2))

    columns = list(next(iter(totals.values())))
    click.echo(f"| Albums | Method | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 2)}|")
    for (group, method), total in totals.items():
        click.echo(f"| {group} | {method} | {' | '.join(f'{total[name]:.0f}' for name in columns)} |")


if __name__ == "__main__":
    main()
